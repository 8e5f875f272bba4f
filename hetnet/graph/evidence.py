"""The labels that a classifier may look at, and the paths that lead to them."""

import numpy as np
from scipy import sparse

from hetnet.core.matrices import indicator, scale_rows, without
from hetnet.graph.classes import Class
from hetnet.graph.entities import Entities
from hetnet.graph.exploring import explore
from hetnet.graph.graph import Graph
from hetnet.graph.labels import Labels
from hetnet.graph.paths import Path


def known_labels(graph: Graph, training: Entities, labels: Labels) -> sparse.csr_array:
    """Entities by classes: the training labels, and the labels that other types have in `graph`."""
    rows = training.rows_by_entity(graph)
    trained = np.flatnonzero(rows >= 0)
    positions, columns = labels.matrix[rows[trained]].nonzero()

    entities, values = graph.assignments(training.hiding.label or "")
    distinct, inverse = np.unique(values, return_inverse=True)
    column_of = {str(label): column for column, label in enumerate(labels.classes)}

    def column(value: int) -> int:
        member = Class.of(graph, value)
        found = training.classes.find(member.iri or member.id)
        return column_of.get(found.id, -1) if found else -1

    others = np.array([column(value) for value in distinct.tolist()], np.int32)[inverse]
    usable = (others >= 0) & (rows[entities] < 0)
    cells = np.r_[trained[positions], entities[usable]], np.r_[columns, others[usable]]
    known = indicator(*cells, (len(graph), len(labels.classes)))
    if labels.weights is None:
        return known
    return scale_rows(known, np.where(rows >= 0, labels.weights[rows], labels.weights.mean()))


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
