"""A task as relations: training entities with labels, entities to classify, and models."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.cache import cached
from hetnet.core.dependencies import reachable
from hetnet.core.errors import InputError
from hetnet.core.matrices import row_chunks
from hetnet.features import Representation
from hetnet.features.space import TermSpace
from hetnet.graph import Entities, Labels, Task, join, known_labels
from hetnet.graph.entities import same_entities
from hetnet.graph.snapshots import has_dated_links
from hetnet.rules.graph_view import GraphView
from hetnet.rules.link import SUPER
from hetnet.rules.program import Program
from hetnet.rules.relations import Column, Loader, Relations, Tuples
from hetnet.text import Analyzer

# The relations that say nothing of other nodes than those that train and those to classify.
_OF_CONTENT = {"term", "test_term", "term_field", "train_doc", "test_doc", "part_of", "stem"}


def reads_graph(program: Program, goal: str, models: Iterable[str] = ()) -> bool:
    """Whether a predicate rests on more than the content and the labels of a task's entities."""
    linked = program.linked
    read = {
        name.removeprefix(SUPER)
        for name in reachable([goal], linked.needs)
        if name not in linked.rules
    }
    return not read <= {*_OF_CONTENT, *models}


def task_relations(task: Task, *, analyzer: Analyzer | None = None) -> Relations:
    """The relations of a task's graph, with its training labels and its entities to classify."""
    check_has_one_date(task)
    return TaskView(task.X, task.labels, task.unlabelled, analyzer).relations()


def check_has_one_date(task: Task) -> None:
    if has_dated_links(task.X):
        cure = "Give one date for all entities, or use the program as a model, with --model."
        raise InputError("a program that runs once would read rows of all dates", cure=cure)


class TaskView:
    """Training entities and those to classify, in one graph. `test` must be aligned to `train`."""

    def __init__(
        self, train: Entities, labels: Labels, test: Entities, analyzer: Analyzer | None = None
    ) -> None:
        self._given = test
        known, graph = train.graph, test.graph
        index = same_entities(known, graph)[train.index]
        if (index < 0).any():
            graph, moved = cached(graph, known, lambda: join(known, self._given.graph), "joined")
            index, test = train.index, replace(test, graph=graph, index=moved[test.index])
        self.train, self.labels, self.test = replace(test, index=index), labels, test
        self.view = GraphView(graph, analyzer, np.union1d(index, test.index))
        self.classes = [str(label) for label in labels.classes.tolist()]

    @property
    def test_names(self) -> list[str]:
        """What the rules call each entity to classify."""
        return self.view.names[self.test.index].tolist()

    def distinct_test_names(self) -> tuple[list[str], np.ndarray]:
        """Each name once, and each entity's position among them."""
        names, positions = np.unique(self.view.names[self.test.index], return_inverse=True)
        return names.tolist(), positions

    def relations(self, models: Mapping[str, Any] | None = None) -> Relations:
        """The built-in relations, the graph's own, and the scores of each fitted model."""
        view, trained, tested = self.view, self.train.index, np.unique(self.test.index)
        found = view.relations(
            term=partial(self._terms, trained),
            test_term=partial(self._terms, tested),
            term_field=partial(view.field_terms, np.union1d(trained, tested)),
            train_doc=partial(view.members, trained),
            test_doc=partial(view.members, tested),
            part_of=partial(self._labelled, trained, self.labels.matrix),
            known_label=self._other_labels,
        )
        found.setdefault("term_link", Loader.of_text(("Subject", "Object"), self._term_links))
        for name, model in (models or {}).items():
            found[name] = model_relation(model, self._given, self.test_names)
        return found

    @cached_property
    def _content(self) -> TermSpace:
        return Representation("count", content=["attributes", "features"]).fit(self.train).space_

    def _terms(self, entities: np.ndarray) -> Tuples:
        """The words, and then whatever else the Python classifiers treat like a term."""
        words, graph = self.view.terms(entities), self.view.graph
        if not (graph.features or graph.fields_of("category") or graph.fields_of("number")):
            return words
        terms, owners = words.columns
        cells = sparse.coo_array(self._content.values(self.train.select(entities)))
        values = [*terms.values, *self._content.columns]
        columns = [
            Column(np.r_[terms.codes, len(terms.values) + cells.col], values),
            self.view.column(np.r_[owners.codes, entities[cells.row]]),
        ]
        return Tuples(columns, np.r_[words.weights, cells.data])

    def _term_links(self) -> Tuples:
        occurrences = self.view.terms(np.arange(len(self.view.graph)))
        return Tuples(occurrences.columns[::-1], occurrences.weights)

    def _labelled(self, entities: np.ndarray, matrix: sparse.csr_array) -> Tuples:
        rows, columns = matrix.nonzero()
        pairs = [self.view.column(entities[rows]), Column(columns, self.classes)]
        return Tuples(pairs, np.ones(len(rows)))

    def _other_labels(self) -> Tuples:
        others = np.setdiff1d(np.arange(len(self.view.graph)), self.train.index)
        return self._labelled(
            others, known_labels(self.view.graph, self.train, self.labels)[others]
        )


def model_relation(model: Any, X: Entities, names: Iterable[str] | None = None) -> Loader:
    """A fitted classifier's scores for some entities, as tuples (Class, Doc).

    Scores of 0 are left out. `names` are what the rules call the entities; by default their ids.
    """

    def load() -> Tuples:
        called, first = np.unique(np.array(list(names or X.ids), object), return_index=True)
        classes = [str(label) for label in model.labels_.classes.tolist()]
        parts = [sparse.coo_array((0, len(classes)))]
        for rows in row_chunks((len(first), len(classes))):
            parts.append(sparse.coo_array(model.class_scores(X[first[rows]])))
        scores = sparse.vstack(parts, format="coo")
        return Tuples([Column(scores.col, classes), Column(scores.row, called)], scores.data)

    return Loader.of_text(("Class", "Doc"), load)
