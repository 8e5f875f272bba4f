"""What an update brings, put together with what a model has learned from."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError, listed
from hetnet.core.frames import plain_values
from hetnet.core.matrices import indicator, row_counts
from hetnet.graph import Entities, Graph, Labels, align
from hetnet.graph.classes import NO_CLASS, Class, Classes
from hetnet.graph.growth import growth_of
from hetnet.graph.labels import check_row_each, checked_weights, is_absent, is_collection
from hetnet.graph.reconciling import FROM_LIST


@dataclass(frozen=True, eq=False)
class News:
    """All training entities and labels after an update, in a graph with all that is known."""

    X: Entities
    labels: Labels
    # How many entities gained a label, lost it, or have another one or another weight;
    # a class that is new, or has new names, counts as one.
    changed: int
    # Whether the graph now says something else of a training entity.
    revises: bool
    # The entities that came with labels, and those labels.
    given: tuple[np.ndarray, Labels] | None = None

    @classmethod
    def of(cls, X: Entities, y: Any, model: Any, sample_weight: Any = None) -> News:
        known, old = model.training_, model.labels_
        # The model may also score classes of the vocabulary that `classes_` lacks.
        width = len(model.classes_) + (NO_CLASS in old.classes[len(model.classes_) :].tolist())
        old = replace(old, matrix=old.matrix[:, :width], classes=old.classes[:width])
        is_named = model._starts_from_names(known, old)
        renamed = _listed_anew(X.classes, known.classes) if is_named else {}
        members = (*known.classes, *(c for c in X.classes if c.id not in known.classes))
        classes, added = Classes(tuple(renamed.get(c.id, c) for c in members)), len(renamed)
        if y is None and sample_weight is not None:
            raise InputError("there are weights but no labels", cure="Pass y.")
        rows, labels = (None, None) if y is None else _read(X, y, sample_weight, old, classes)
        if labels is not None and labels.weights is not None and not model._takes_weights:
            problem = f"{type(model).__name__} takes no sample weights but 0 and 1"
            raise InputError(problem, cure="Leave them out, or use another model.")
        aligned = align(X, known, joined=True) if len(X) else known[:0]
        graph, index = aligned.graph, aligned.index
        is_listed = len(X) and X.graph.nodes.iris[X.index[0]].startswith(FROM_LIST)
        if is_listed and len(graph) > len(known.graph):
            index = _as_known_texts(aligned, known)
        before = graph.nodes.canonical[known.index]
        revises = graph is not known.graph and _is_revised(known, graph)
        if labels is None:
            known = replace(known, classes=classes) if added else known
            return cls(replace(known, graph=graph, index=before), old, added, revises)
        index = index[rows]
        outsiders = np.setdiff1d(index, np.r_[known.hiding.members(graph), before])
        graph = known.hiding.apply(graph, outsiders) if len(outsiders) else graph
        after, merged, changed = _merged(before, old, index, labels)
        if not merged.matrix.nnz and not is_named:
            raise InputError("the update would leave no labels", cure="Keep some.")
        if len(classes):
            classes = classes.led_by(merged.classes)
        X = Entities(graph, after, classes, known.hiding)
        return cls(X, merged, changed + added, revises, (index, labels))

    def added_to(self, index: np.ndarray, labels: Labels) -> tuple[np.ndarray, Labels]:
        """Other entities and labels, with those that the update gave."""
        index = self.X.graph.nodes.canonical[index]
        return (index, labels) if self.given is None else _merged(index, labels, *self.given)[:2]


def without_unlabelled(X: Entities, y: Any, sample_weight: Any) -> tuple[Entities, Any, Any]:
    """The same three, less the entities whose label is None."""
    rows, y = _labelled(X, y)
    if len(rows) == len(X):
        return X, y, sample_weight
    weights = None if sample_weight is None else checked_weights(sample_weight, len(X))[rows]
    return X[rows], y, weights


def _listed_anew(given: Classes, known: Classes) -> dict[str, Class]:
    """The listed classes that are new, or have other names or another description."""
    words = attrgetter("listed", "names", "description")
    return {c.id: c for c in given if c.listed and words(c) != words(known[c.id])}


def _labelled(X: Entities, y: Any) -> tuple[np.ndarray, Any]:
    rows = np.arange(len(X))
    if isinstance(y, str):
        raise InputError(f"y is the text {y!r}", cure="Give a list, with an item for each entity.")
    y = plain_values(y)
    is_flat = isinstance(y, list | tuple) or len(getattr(y, "shape", ())) == 1
    if is_flat and len(y) == len(X):
        rows = np.flatnonzero([is_collection(item) or not is_absent(item) for item in y])
        y = list(map(list(y).__getitem__, rows.tolist()))
    return rows, y


def _read(
    X: Entities, y: Any, sample_weight: Any, old: Labels, classes: Classes
) -> tuple[np.ndarray, Labels]:
    """The rows of `X` that have labels, and those labels as the model spells them."""
    rows, y = _labelled(X, y)
    labels = Labels.of(y, X.classes.ids or old.classes.tolist())
    check_row_each(rows, labels)
    if sample_weight is not None:
        labels = replace(labels, weights=checked_weights(sample_weight, len(X))[rows])
    if not old.multilabel and row_counts(labels.matrix).max(initial=0) > 1:
        problem = "an entity has several labels, and the model gives one"
        raise InputError(problem, cure="Fit a new model on sets of labels.")
    spelt = _spelt(labels.classes.tolist(), old.classes, classes)
    names, columns = np.unique(np.array(spelt), return_inverse=True)
    cells = labels.matrix.nonzero()
    matrix = indicator(cells[0], columns[cells[1]], (len(rows), len(names)))
    is_even = labels.weights is None or (labels.weights == 1).all()
    return rows, Labels(matrix, names, old.multilabel, None if is_even else labels.weights)


def _spelt(given: list[Any], known: np.ndarray, classes: Classes) -> list[Any]:
    """A class may come by its name, and a number as text."""
    own = {str(label): label for label in known.tolist()}
    if known.dtype.kind not in "UO" and len(known):
        spelt = [own.get(str(label), label) for label in given]
        if texts := [label for label in spelt if isinstance(label, str)]:
            problem = f"the model's classes are numbers, unlike {listed(texts)}"
            raise InputError(problem, cure="Give a number for each class.")
        # A column of integers with gaps comes as floats.
        return [int(n) if known.dtype.kind in "iu" and n % 1 == 0 else n for n in spelt]
    return [c if c in own else (classes.find(c) or classes[c]).id for c in map(str, given)]


def _merged(
    before: np.ndarray, old: Labels, index: np.ndarray, new: Labels
) -> tuple[np.ndarray, Labels, int]:
    """Entities in the order of their first label, each with its last; and how many changed."""
    classes = old.classes.tolist()
    more = [label for label in new.classes.tolist() if label not in set(classes)]
    # As after `fit`, unless the order is that of an indicator matrix's columns.
    is_sorted = not old.multilabel and classes == sorted(classes)
    classes = sorted(classes + more) if is_sorted else classes + more
    both = old.over(classes), new.over(classes)
    matrix = sparse.vstack([labels.matrix for labels in both], format="csr")
    weights = np.concatenate([np.ones(len(p)) if p.weights is None else p.weights for p in both])
    entities = np.r_[before, index].astype(np.int32)
    last = {entity: row for row, entity in enumerate(entities.tolist())}
    # An entity that `fit` was given twice counts twice, until it gets a new label.
    firsts = np.unique(index, return_index=True)[1]
    arrivals = np.sort(firsts[~np.isin(index[firsts], before)]) + len(before)
    places = np.r_[: len(before), arrivals]
    rows = np.array([last[entity] for entity in entities[places].tolist()], int)
    rows = np.where(rows >= len(before), rows, places)
    differs = row_counts(matrix[rows] != matrix[places]) + (weights[rows] != weights[places]) > 0
    counts = (weights[rows] > 0) & (old.multilabel | (row_counts(matrix[rows]) > 0))
    changed = int(np.where(places < len(before), differs, counts).sum()) + len(more)
    rows = rows[counts]
    kept = None if (weights[rows] == 1).all() else weights[rows]
    return entities[rows], Labels(matrix[rows], np.array(classes), old.multilabel, kept), changed


def _as_known_texts(X: Entities, known: Entities) -> np.ndarray:
    """A text of a list has no key, so it is the training entity that alone has the same text.

    Lists are numbered from 0, and the new texts get numbers that go on from the known ones.
    """
    start = sum(iri.startswith(FROM_LIST) for iri in known.graph.nodes.iris)
    new = np.unique(X.index[X.index >= len(known.graph)]).tolist()
    X.graph.nodes.set_ids({entity: str(number) for number, entity in enumerate(new, start)})
    texts = known.texts()
    uses, entities = Counter(texts), dict(zip(texts, known.index.tolist(), strict=True))
    found = np.array([entities[t] if t and uses[t] == 1 else -1 for t in X.texts()], np.int32)
    return np.where(found >= 0, found, X.index)


def _is_revised(known: Entities, graph: Graph) -> bool:
    """Whether training entities were merged, or lost or gained values or features."""
    growth = growth_of(graph)
    if growth and not np.isin(growth.revised, known.index).any():
        return False
    if (graph.nodes.canonical[known.index] != known.index).any():
        return True
    is_known = np.zeros(len(graph), bool)
    is_known[known.index] = True
    tables = (g.statements for g in (known.graph, graph))
    if not np.array_equal(*(t.object[(t.object < 0) & is_known[t.subject]] for t in tables)):
        return True
    after = replace(known, graph=graph)
    widths = {name: block.matrix.shape[1] for name, block in known.graph.features.items()}
    return any((known.features(*item) != after.features(*item)).nnz for item in widths.items())
