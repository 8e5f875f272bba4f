"""A fitted relational or hybrid classifier as a program that gives the same scores."""

import re
from collections.abc import Callable
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hetnet.classify import (
    KNN,
    Classifier,
    ContentClassifier,
    HybridClassifier,
    NaiveBayes,
    RelationalClassifier,
)
from hetnet.core.errors import InputError
from hetnet.features import Representation
from hetnet.graph import Graph, Step
from hetnet.graph.paths import TERM, Hop, Hops
from hetnet.rules.dictionary import dictionary
from hetnet.rules.graph_view import predicate_names
from hetnet.rules.plan import unused_name
from hetnet.rules.syntax import Constant, number_text

# For a member's name and the member: what `_model` should call it.
Reference = Callable[[str, Classifier], str]

_LABELS = """\
# The labels that serve as evidence, and those that must not count for their own entity.
label(Entity, Class) :- part_of(Entity, Class);
label(Entity, Class) :- known_label(Entity, Class);
own_label SUM(Doc, Class) :- test_doc(Doc) & label(Doc, Class);"""


def export(model: Classifier, reference: Reference | None = None) -> str:
    """The text of the program.

    A member that the library cannot express becomes a `_model`, named by `reference`.
    """
    check_is_fitted(model)
    if not isinstance(model, HybridClassifier | RelationalClassifier):
        raise InputError(
            f"only relational and hybrid models export as rules, not {type(model).__name__}",
            cure="Train one with --model hybrid, or use this one in a program with _model.",
        )
    if model.augment:
        cure = "Train it without them, and import the library's augmenters into the program."
        raise InputError("a model with augmenters cannot be written as rules", cure=cure)
    writer = _Writer(model.training_.graph, reference or (lambda name, _: name))
    if isinstance(model, RelationalClassifier):
        writer.blocks.append(f"score(Class, Doc) :- {writer.member('links', model)}(Class, Doc);")
        return writer.text()
    lines = ["# The weight of each member."]
    weights = model.combiner_.effective_shares
    for (name, member), weight in zip(model.members_.items(), weights, strict=True):
        as_it_is = model.normalise == "total" and isinstance(member, RelationalClassifier)
        atom = f"{writer.member(name, member)}(Class, Doc){'' if as_it_is else ' | (Doc)'}"
        lines.append(f"{weight:.13g} mixed SUM(Class, Doc) :- {atom};")
    writer.blocks.append("\n".join([*lines, "score(Class, Doc) :- mixed(Class, Doc) | (Doc);"]))
    return writer.text()


def same_settings(one: Any, other: Any) -> bool:
    """Whether two estimators would learn the same. Thresholds play no part in scores."""
    if type(one) is not type(other):
        return False
    if not isinstance(one, BaseEstimator):
        return bool(one == other)
    ours, theirs = one.get_params(deep=False), other.get_params(deep=False)
    return all(
        same_settings(ours[key], theirs[key])
        or {repr(ours[key]), repr(theirs[key])} <= {"()", "[]"}
        for key in ours.keys() - {"decide"}
    )


class _Writer:
    def __init__(self, graph: Graph, reference: Reference) -> None:
        self.reference = reference
        self.relations = {graph.relations[n].iri: p for n, p in predicate_names(graph).items()}
        self.taken = {"label", "own_label", "mixed", *self.relations.values()}
        self.taken |= {predicate.name for predicate in dictionary()}
        self.header: list[str] = []
        self.hops: dict[Hop, str] = {}
        self.hop_rules: list[str] = []
        self.carried: dict[Hops, str] = {(): "label"}
        self.blocks: list[str] = []

    def text(self) -> str:
        steps = [
            "# Steps along links: each divides an entity's weight among them.",
            *self.hop_rules,
        ]
        shared = [_LABELS, "\n".join(steps)] if self.hops else []
        return "\n\n".join(filter(None, ["\n".join(self.header), *shared, *self.blocks])) + "\n"

    def member(self, name: str, member: Classifier) -> str:
        """Write a member's rules, and return the predicate that holds its scores."""
        if type(member) is RelationalClassifier and member.paths_ and not member.augment:
            return self._relational(name, member)
        if predicate := self._from_library(member):
            return predicate
        predicate = self._fresh(name)
        self.header.append(f"_model({predicate}, {Constant(self.reference(name, member))});")
        return predicate

    def _from_library(self, member: Classifier) -> str | None:
        learner, seed = getattr(member, "learner", None), member.random_state
        if isinstance(learner, NaiveBayes) and "_import(naive_bayes);" not in self.header:
            plain = ContentClassifier(NaiveBayes(learner.alpha), random_state=seed)
            if same_settings(member, plain):
                alpha = learner.alpha or getattr(getattr(member, "learner_", None), "alpha_", 1)
                self.header += ["_import(naive_bayes);", f"{number_text(alpha)} smoothing();"]
                return "bayes_score"
        if isinstance(learner, KNN) and "_import(knn);" not in self.header:
            for scheme in (None, "ltc", "tfc"):
                vectors = Representation(scheme) if scheme else None
                if same_settings(
                    member, ContentClassifier(KNN(learner.k), vectors, random_state=seed)
                ):
                    nearest = f"neighbour(Train, Doc) :- similarity(Train, Doc):{learner.k} (Doc);"
                    self.header += ["_import(knn);", f"_import({scheme or 'ltc'});", nearest]
                    return "knn_score"
        return None

    def _relational(self, name: str, member: RelationalClassifier) -> str:
        votes, score = self._fresh(f"{name} vote"), self._fresh(f"{name} score")
        paths = ", ".join(" ".join(str(path).split()) for path in member.paths_)
        lines = [f"# The labels at the end of {paths}, less the entity's own."]
        for hops in (hops for path in member.paths_ for hops in path.alternatives):
            ends = self._carry(hops[1:], lines)
            first = f"{self._hop(hops[0])}(Doc, X)"
            lines.append(f"{votes} SUM(Class, Doc) :- test_doc(Doc) & {first} & {ends}(X, Class);")
            stops = ["Doc", *(f"X{i}" for i in range(1, len(hops))), "Doc"]
            loop = (f"{self._hop(hop)}({stops[i]}, {stops[i + 1]})" for i, hop in enumerate(hops))
            lines.append(
                f"-1 {votes} SUM(Class, Doc) :- own_label(Doc, Class) & {' & '.join(loop)};"
            )
        lines.append(f"{score}(Class, Doc) :- {votes}(Class, Doc) @ W & W > 1e-12 & [W];")
        self.blocks.append("\n".join(lines))
        return score

    def _carry(self, hops: Hops, lines: list[str]) -> str:
        """Labels are carried back a step at a time, so that no rule lists every pair of a path."""
        if hops not in self.carried:
            further = self._carry(hops[1:], lines)
            name = self.carried[hops] = self._fresh(f"{self._hop(hops[0])} {further}")
            body = f"{self._hop(hops[0])}(X, Y) & {further}(Y, Class)"
            lines.append(f"{name} SUM(X, Class) :- {body};")
        return self.carried[hops]

    def _hop(self, hop: Hop) -> str:
        if hop not in self.hops:
            ways = (f"{'from' if step.inverse else 'to'} {self._relation(step)}" for step in hop)
            name = self.hops[hop] = self._fresh(" or ".join(ways))
            links = [f"{self._relation(s)}{'(Y, X)' if s.inverse else '(X, Y)'}" for s in hop]
            if len(links) > 1:
                either = self._fresh(f"{name} link")
                self.hop_rules += [f"{either}(X, Y) :- {link};" for link in links]
                links = [f"{either}(X, Y)"]
            self.hop_rules.append(f"{name}(X, Y) :- {links[0]} | (X);")
        return self.hops[hop]

    def _relation(self, step: Step) -> str:
        return self.relations.get(
            step.relation, "term_link" if step.relation == TERM else step.name
        )

    def _fresh(self, words: str) -> str:
        base = re.sub(r"\W+", "_", words.replace("^", " back ").lower()).strip("_")
        return unused_name(base if base[:1].isalpha() else f"member_{base}", self.taken)
