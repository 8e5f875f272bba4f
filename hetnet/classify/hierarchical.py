"""Classifying into classes that have parents, as the graph, a table or a mapping gives them."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import KW_ONLY, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from hetnet.classify.base import Classifier
from hetnet.classify.wrapper import Wrapper
from hetnet.core.cache import derived
from hetnet.core.errors import InputError, listed
from hetnet.core.files import PathLike
from hetnet.core.matrices import divide
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.decide import Decider, RCut
from hetnet.decide.hierarchy import FallBack, Hierarchy
from hetnet.formats import Source
from hetnet.formats.loading import as_entities
from hetnet.formats.tables import read_table
from hetnet.graph import Class, Classes, Entities, Labels
from hetnet.graph.keys import label_key, label_text
from hetnet.graph.labels import is_absent
from hetnet.graph.missing import missing_marks
from hetnet.graph.names import SCHEMA_PREDICATES, SKOS
from hetnet.results.explanation import Contribution, Explanation, merge_sources

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl")
_CHILD = ("class", "child", "label", "narrower")
_PARENT = ("parent", "broader")


@register("hierarchical")
@estimator
class HierarchicalClassifier(Wrapper):
    """Any classifier, on classes that form a hierarchy.

    `hierarchy` is the relation from a class to its parents, a table of the two, or a mapping.
    `close_labels` adds the ancestors to training labels and to decisions. `consistent` keeps a
    parent's score at or above its children's. Where no assigned class scores `fall_back`, the
    nearest ancestor that does is assigned in its place.

    >>> from hetnet.classify import KNN, ContentClassifier
    >>> model = HierarchicalClassifier(
    ...     ContentClassifier(KNN()), {"cat": "pet", "dog": "pet"}, fall_back=0.6
    ... ).fit(["purr", "bark", "moo"], ["cat", "dog", "cow"])
    >>> model.predict(["purr", "purr or bark"]).tolist()
    ['cat', 'pet']
    """

    stores = MappingProxyType({"tree": "_tree"})

    classifier: Classifier | None = None
    hierarchy: PathLike | Mapping[str, Any] = "broader"
    _: KW_ONLY
    close_labels: bool = False
    consistent: bool = True
    fall_back: float | None = 0.5

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, time: Any = None) -> Self:
        """The ancestors of the labels follow them in `classes_`."""
        if self.fall_back is not None:
            check_number("fall_back", self.fall_back, 0, 1)
        X = as_entities(X, y=y)
        labels = Labels.of(y, X.classes.ids)
        labels = replace(labels, classes=labels.classes.astype(str))
        parents, members = parents_in(self.hierarchy, X, labels)
        ids, unexplored = dict.fromkeys(labels.classes.tolist()), labels.classes.tolist()
        while unexplored:
            new = [parent for parent in parents.get(unexplored.pop(), ()) if parent not in ids]
            ids, unexplored = ids | dict.fromkeys(new), unexplored + new
        tree = Hierarchy.of(list(ids), parents)
        if not tree.steps.nnz:
            raise InputError(
                f"the hierarchy gives no parent to any of the classes {listed(labels.classes)}",
                cure="Load the vocabulary too, or name a table of classes and their parents.",
            )
        labels = tree.closed(labels.over(ids)) if self.close_labels else labels.over(ids)
        classes = Classes((*X.classes, *(members[label] for label in ids if label in members)))
        # The base class clears fitted attributes before it calls `_fit`.
        self._tree = tree
        return super().fit(
            replace(X, classes=classes.led_by(ids)), labels, sample_weight, time=time
        )

    def predict_proba(self, X: Any) -> np.ndarray:
        """A parent's score holds its children's, so a row may sum to more than 1."""
        return self.as_probabilities(self.class_scores(X))

    def outcome(self, X: Any = None, y: Any = None, **limits: Any) -> Any:
        if X is not None:
            y = Labels.of(y, self.classes_.tolist())
            y = replace(y, classes=y.classes.astype(str)).over(self.classes_)
            y = self._tree.closed(y) if self.close_labels else y
        return super().outcome(X, y, **limits)

    def _fit(self, X: Entities, labels: Labels) -> None:
        self.model_ = self._new_model().set_params(decide=None).fit(X, labels)

    def as_probabilities(self, scores: np.ndarray) -> np.ndarray:
        own, tree = super().as_probabilities(scores), self._tree
        has_examples = self.labels_.sizes > 0
        if not self.labels_.multilabel:
            rolled = tree.summed(own).clip(max=1)
            return rolled if self.consistent else np.where(has_examples, own, rolled)
        # A class without examples applies if any of its descendants does.
        any_below = -np.expm1(tree.summed(np.log1p(-own.clip(max=1 - 1e-12))))
        rolled = np.where(has_examples, own, any_below)
        return tree.raised(rolled) if self.consistent else rolled

    def _unfitted_decider(self) -> Decider:
        inner = self._inner_decider(self.training_, self.labels_)
        if inner is None:
            inner = self._new_model()._default_decider() if self.labels_.multilabel else RCut(1)
        summed = self.consistent and not self.labels_.multilabel
        return FallBack(inner, self._tree, self.fall_back, summed=summed, close=self.close_labels)

    @derived
    def decider_(self) -> Decider:
        return self._unfitted_decider().fit(self.held_out_.scores, self.labels_)

    def _explain(self, X: Entities, column: int) -> Explanation:
        scores = self.class_scores(X)
        own, score = super().as_probabilities(scores)[0], self.as_probabilities(scores)[0, column]
        if self.labels_.sizes[column] and np.isclose(own[column], score) and not self.augmenters_:
            return self.model_._explain(X, column)
        family = [column, *self._tree.steps[:, [column]].nonzero()[0]]
        shares = divide(own[family], own[family].sum()) * score
        names = (f"the score of {X.classes[label].name}" for label in self.classes_[family])
        sources = merge_sources(map(Contribution, names, shares.tolist()))
        return Explanation("", "", "", "", float(score), sources=sources)


def parents_in(
    given: PathLike | Mapping[str, Any], X: Entities, labels: Labels
) -> tuple[dict[str, list[str]], dict[str, Class]]:
    """The parents of each class by id, and the classes that the graph adds."""
    members: dict[str, Class] = {}
    known = X.classes.led_by(labels.classes)
    others: dict[str, str] = {}

    def id_of(name: Any) -> str:
        member = known.find(str(name))
        return member.id if member else others.setdefault(label_key(name), label_text(name))

    if isinstance(given, Mapping):
        lists = ((c, p if isinstance(p, list | tuple | set) else [p]) for c, p in given.items())
        pairs = [
            (id_of(child), id_of(p)) for child, above in lists for p in above if not is_absent(p)
        ]
    elif isinstance(given, os.PathLike) or Path(given).suffix.lower() in _TABLES:
        pairs = [(id_of(child), id_of(parent)) for child, parent in _table_pairs(given, known)]
    else:
        pairs, members = _graph_pairs(X, given, known)
    parents: dict[str, list[str]] = defaultdict(list)
    for child, parent in dict.fromkeys(pairs):
        parents[child] += [parent] * (parent != child)
    return parents, members


def _table_pairs(path: PathLike, known: Classes) -> list[tuple[str, str]]:
    table = read_table(Source.at(path), known=(*_CHILD, *_PARENT))
    child, parent = table.required(_CHILD, _PARENT)
    pairs = [(row[child], row[parent]) for row in table.rows if row[child] and row[parent]]
    # R writes NA for the parent of a root.
    marks = missing_marks({name for pair in pairs for name in pair}).sure - {c for c, _ in pairs}
    return [pair for pair in pairs if pair[1] not in marks or pair[1] in known]


def _graph_pairs(
    X: Entities, relation: str, known: Classes
) -> tuple[list[tuple[str, str]], dict[str, Class]]:
    graph = X.graph.whole
    if relation == "broader":
        up, down = graph.links_of(SCHEMA_PREDICATES["broader"]), graph.links_of(SKOS + "narrower")
        ends = np.r_[up.sources, down.targets], np.r_[up.targets, down.sources]
    else:
        ends = graph.relation(relation).sources, graph.relation(relation).targets
    if not len(ends[0]):
        cure = "Load the vocabulary too, or name a table of classes and their parents."
        raise InputError(
            f"the hierarchy needs the relation {relation}, which is missing", cure=cure
        )
    by_entity = dict(zip(known.entities(graph).tolist(), known, strict=True))
    for entity in np.unique(ends).tolist():
        by_entity[entity] = by_entity.get(entity) or Class.of(graph, entity)
    pairs = [(by_entity[a].id, by_entity[b].id) for a, b in np.transpose(ends).tolist()]
    return pairs, {member.id: member for member in by_entity.values()}
