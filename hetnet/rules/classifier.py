"""A rule program as a classifier."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from functools import lru_cache
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from hetnet.classify import Classifier
from hetnet.core.errors import InputError, listed, suggestion
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.graph import Entities, Labels
from hetnet.results.explanation import Contribution, Explanation
from hetnet.rules.engines import engine_named
from hetnet.rules.program import Program
from hetnet.rules.relations import Relations
from hetnet.rules.run import MAX_ROUNDS, Run
from hetnet.rules.syntax import Atom, Constant, Place
from hetnet.rules.task_view import TaskView, reads_graph
from hetnet.rules.why import Derivation
from hetnet.text import Analyzer


@register("rules")
@estimator
class RuleClassifier(Classifier):
    """Scores are the weights of the program's `score(Class, Doc)`.

    `models` are classifiers by name. Each is trained with this one, and its scores are a relation
    (Class, Doc) of that name. `imports` holds the text of imported files; `file` is for messages.

    >>> rules = "_import(naive_bayes); 5 score(dog, D) :- test_term(bone, D);"
    >>> rules += "score(C, D) :- super.score(C, D);"
    >>> model = RuleClassifier(rules).fit(["cats purr", "dogs bark"], ["cat", "dog"])
    >>> model.predict(["a cat", "a cat with a bone"]).tolist()
    ['cat', 'dog']
    """

    stores = ("imports_", "models_")
    heeds_time = False

    program: str = "_import(naive_bayes);"
    models: Mapping[str, Classifier] | None = None
    _: KW_ONLY
    imports: Mapping[str, str] | None = None
    file: str | None = None
    analyzer: Analyzer | None = None
    engine: str = "duckdb"
    master: str | None = None
    max_rounds: int = MAX_ROUNDS

    @classmethod
    def from_file(cls, path: PathLike, **settings: Any) -> Self:
        """Read a program and its imports, once: the classifier never needs the files again."""
        program = Program.from_file(path)
        return cls(program.text, imports=program.imports, file=program.file, **settings)

    def why(self, entity: Entities, label: str, *, depth: int = 3, width: int = 3) -> Derivation:
        """How the rules score one entity for a class."""
        view = self._view(self._as_scored(self._aligned(entity)))
        fact = Atom("score", (Constant(str(label)), Constant(view.test_names[0])))
        relations, engine = view.relations(self.models_), engine_named(self.engine, self.master)
        return self._program().why(
            str(fact), relations, engine, max_rounds=self.max_rounds, depth=depth, width=width
        )

    def _fit(self, X: Entities, labels: Labels) -> None:
        if self._vector_augmenters:
            cure = "Import an augmenter of the rule library, such as field_weights."
            raise InputError("rules have no vectors to augment", cure=cure)
        self.imports_ = Program(self.program, self.file, self.imports).imports
        self.models_ = {name: clone(model) for name, model in (self.models or {}).items()}
        self._check_program(TaskView(X, labels, X[:0], self.analyzer).relations(self.models_))
        for model in self.models_.values():
            model.fit(X, labels)

    def _check_program(self, relations: Relations) -> None:
        program = self._program()
        rules = program.linked.rules.get("score")
        if not rules or len(rules[0].head.terms) != 2:
            raise (rules[0].place if rules else Place(self.file)).error(
                "a classifier must define score(Class, Doc)",
                "Write a rule for it, or import one: _import(knn);",
            )
        program.check("score", relations=relations)

    def _scores(self, X: Entities) -> np.ndarray:
        view, program = self._view(X), self._program()
        names, rows = view.distinct_test_names()
        # An expert may call a class by its name where the labels use an IRI.
        column_of = {label: column for column, label in enumerate(view.classes)}
        for text in program.linked.constants - column_of.keys():
            if (member := X.classes.find(text)) and member.id in column_of:
                column_of[text] = column_of[member.id]
        relations, engine = view.relations(self.models_), engine_named(self.engine, self.master)
        with program.running(["score"], relations, engine, max_rounds=self.max_rounds) as run:
            classes, entities, weights = run.cells("score", list(column_of), names)
            if (classes < 0).any():
                self._notice_unknown_classes(run, list(column_of))
        kept = (classes >= 0) & (entities >= 0)
        columns = np.array(list(column_of.values()))[classes[kept]]
        scores = np.zeros((len(names), len(view.classes)))
        np.add.at(scores, (entities[kept], columns), weights[kept])
        return self._checked(scores)[rows]

    def _checked(self, scores: np.ndarray) -> np.ndarray:
        cure = "Turn logarithms into probabilities: score(C, D) :- log_score EXP(C, D) | (D);"
        if not np.isfinite(scores).all():
            raise InputError("some scores are infinite", file=self.file, cure=cure)
        if scores.size and (scores < 0).all():
            raise InputError("all scores are below zero", file=self.file, cure=cure)
        if (scores < -1e-9).any():
            notice("Some scores of the rules are below zero, and count as zero.")
        return np.maximum(scores, 0)

    def _notice_unknown_classes(self, run: Run, known: list[str]) -> None:
        unknown = sorted({row[1] for row in run.rows("score")}.difference(known))
        hint = suggestion(unknown[0], known) or f"It is score(Class, Doc), with {listed(known)}."
        notice(f"The rules score {listed(unknown)}, which no training entity has. {hint}".strip())

    def _explain(self, X: Entities, column: int) -> Explanation:
        """The score, split among the rules for `score`. `why` goes deeper."""
        score = float(self.as_probabilities(self.class_scores(X))[0, column])
        root = self.why(X, self.labels_.classes[column], depth=1, width=10_000)
        shares: dict[str, float] = {}
        for match in [root] if root.rule else root.parts:
            if match.weight:
                source = match.rule or "a rule for score"
                shares[source] = shares.get(source, 0) + match.weight
        if not (total := sum(shares.values())):
            return Explanation("", "", "", "", score, baseline=score)
        sources = tuple(Contribution(rule, score * part / total) for rule, part in shares.items())
        return Explanation("", "", "", "", score, sources=sources)

    @property
    def _reads_graph(self) -> bool:
        # With a time, each date has its own training entities; and Spark runs no job in a task.
        is_plain = self.training_.times is None and self.engine == "duckdb"
        return not is_plain or reads_graph(self._program(), "score", self.models_)

    def _view(self, X: Entities) -> TaskView:
        return TaskView(self.training_, self.labels_, X, self.analyzer)

    def _program(self) -> Program:
        return _linked(self.program, self.file, tuple(self.imports_.items()))


@lru_cache(maxsize=8)
def _linked(text: str, file: str | None, imports: tuple[tuple[str, str], ...]) -> Program:
    return Program(text, file, dict(imports))
