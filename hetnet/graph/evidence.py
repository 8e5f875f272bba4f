"""The labels that a classifier may look at, and the paths that lead to them."""

import numpy as np
from scipy import sparse

from hetnet.graph.assignments import assignments
from hetnet.graph.classes import Class
from hetnet.graph.entities import Entities
from hetnet.graph.graph import Graph
from hetnet.graph.labels import Labels
from hetnet.graph.paths import Path, Step, distinct_steps
from hetnet.matrices import indicator


def known_labels(graph: Graph, training: Entities, labels: Labels) -> sparse.csr_array:
    """Entities by classes: the training labels, and the labels that other types have in `graph`."""
    rows = training.rows_by_entity(graph)
    trained = np.flatnonzero(rows >= 0)
    positions, columns = labels.matrix[rows[trained]].nonzero()

    entities, values = assignments(graph, training.hiding.label or "")
    distinct, inverse = np.unique(values, return_inverse=True)
    column_of = {str(label): column for column, label in enumerate(labels.classes)}

    def column(value: int) -> int:
        member = Class.of(graph, value)
        found = training.classes.find(member.iri or member.id)
        return column_of.get(found.id, -1) if found else -1

    others = np.array([column(value) for value in distinct.tolist()], np.int32)[inverse]
    usable = (others >= 0) & (rows[entities] < 0)
    cells = np.r_[trained[positions], entities[usable]], np.r_[columns, others[usable]]
    return indicator(*cells, (len(graph), len(labels.classes)))


def paths_to_labels(X: Entities, labels: Labels, steps: int, most: int = 24) -> list[Path]:
    """The paths of up to `steps` steps that lead from `X` to other labelled entities.

    Shorter paths come first, and among equally long ones those that serve more entities.
    """
    graph = X.graph
    known = known_labels(graph, X, labels)
    is_labelled = np.diff(known.indptr) > 0
    sample = X.index[:: max(1, len(X) // 300)]
    start = np.zeros(len(graph), bool)
    start[sample] = True
    frontier: list[tuple[tuple[Step, ...], np.ndarray]] = [((), start)]
    found: list[Path] = []
    for _ in range(steps):
        longer = [
            ((*taken, step), reached)
            for taken, here in frontier
            for step in distinct_steps(graph)
            if (reached := (~step).matrix(graph) @ here > 0).any()
            and not (taken and _only_returns(graph, taken[-1], step))
        ]
        longer.sort(key=lambda entry: -entry[1].sum())
        candidates = [Path.of(*taken) for taken, reached in longer if is_labelled[reached].any()]
        reach = {path: _reach(path, graph, sample, is_labelled) for path in candidates[: 2 * most]}
        found += sorted((p for p in reach if reach[p] >= 0.02), key=lambda path: -reach[path])
        frontier = longer[: 4 * most]
        if len(found) >= most:
            break
    return found[:most]


def _only_returns(graph: Graph, last: Step, step: Step) -> bool:
    """Whether `step` undoes `last` and can lead nowhere but back."""
    return step == ~last and np.diff(step.matrix(graph).indptr).max() <= 1


def _reach(path: Path, graph: Graph, starts: np.ndarray, is_labelled: np.ndarray) -> float:
    arriving = path.gather(graph, starts, is_labelled[:, None]).toarray().ravel()
    return float((arriving - path.returns(graph, starts) > 1e-9).mean())
