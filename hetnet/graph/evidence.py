"""The labels that a classifier may look at, and the paths that lead to them."""

import numpy as np
from scipy import sparse

from hetnet.core.blocks import each, kept, times
from hetnet.core.matrices import indicator, one_hot, row_counts, scale_rows, without
from hetnet.graph.classes import Class, Classes
from hetnet.graph.entities import Entities
from hetnet.graph.exploring import explore
from hetnet.graph.graph import Graph
from hetnet.graph.labels import Labels
from hetnet.graph.paths import Path
from hetnet.graph.stored import StoredGraph


def known_labels(graph: Graph, training: Entities, labels: Labels) -> sparse.csr_array:
    """Entities by classes: the training labels, and the labels that other types have in `graph`."""
    label, column_of = training.hiding.label or "", _Columns(training.classes, labels)
    if not isinstance(graph, StoredGraph):
        given = column_of.stated(graph, label)
    else:
        given = graph.per_node(lambda own, places: column_of.stated(own, label)[places])
        if label in graph.relations:
            is_class = each(row_counts, graph.matrix({(label, True): 1})) > 0
            classes = each(column_of.nodes, graph.per_node(lambda *own: own), is_class)
            given = given + times(graph.matrix({(label, False): 1}).astype(bool), classes)
    return kept(each(_known, training.rows_by_entity(graph), given, labels))


def _known(rows: np.ndarray, given: sparse.csr_array, labels: Labels) -> sparse.csr_array:
    trained, (entities, others) = np.flatnonzero(rows >= 0), given.nonzero()
    positions, columns = labels.matrix[rows[trained]].nonzero()
    usable = rows[entities] < 0
    cells = np.r_[trained[positions], entities[usable]], np.r_[columns, others[usable]]
    known = indicator(*cells, given.shape)
    if labels.weights is None:
        return known
    return scale_rows(known, np.where(rows >= 0, labels.weights[rows], labels.weights.mean()))


class _Columns:
    """Finds the column of the class that a statement's object stands for."""

    def __init__(self, classes: Classes, labels: Labels) -> None:
        self.classes = classes
        self.by_id = {str(label): column for column, label in enumerate(labels.classes)}

    def stated(self, graph: Graph, label: str) -> sparse.csr_array:
        """Entities by the classes that a relation gives them."""
        entities, values = graph.assignments(label)
        distinct, inverse = np.unique(values, return_inverse=True)
        columns = self._of(graph, distinct)[inverse]
        shape = len(graph), len(self.by_id)
        return indicator(entities[columns >= 0], columns[columns >= 0], shape)

    def nodes(self, own: tuple[Graph, np.ndarray], is_class: np.ndarray) -> sparse.csr_array:
        """Some nodes of a graph by the classes that the marked ones are."""
        columns = np.full(len(is_class), -1)
        columns[is_class] = self._of(own[0], own[1][is_class])
        return one_hot(columns, len(self.by_id))

    def _of(self, graph: Graph, values: np.ndarray) -> np.ndarray:
        members = (Class.of(graph, value) for value in values.tolist())
        found = (self.classes.find(member.iri or member.id) for member in members)
        return np.array([self.by_id.get(own.id, -1) if own else -1 for own in found], np.int32)


def paths_to_labels(X: Entities, labels: Labels, steps: int, most: int = 24) -> list[Path]:
    """The paths of up to `steps` steps that lead from `X` to other labelled entities.

    Shorter paths come first, and among equally long ones those that serve more entities.
    """
    is_labelled = np.diff(known_labels(X.graph, X, labels).indptr) > 0
    home, *others = explore(X.graph, X.index, steps, through_hubs=True)
    coverage = {
        walks.path: np.mean(without(walks.reach.copy(), home.reach.indices) @ is_labelled > 0)
        for walks in others
    }
    found = (path for path, share in coverage.items() if share >= 0.02)
    return sorted(found, key=lambda path: (len(path.alternatives[0]), -coverage[path]))[:most]
