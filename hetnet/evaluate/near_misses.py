"""Credit for a wrong class that is close to a right one: F1_U and ES.

Closeness is a sparse matrix D: D[i, j], from 0 to 1, is how acceptable j is when i is true.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.stats import hmean

from hetnet.core.errors import InputError, placed
from hetnet.core.files import PathLike
from hetnet.core.matrices import Matrix, divide, indicator, row_sums, unit_rows
from hetnet.core.settings import check_choice, check_number
from hetnet.evaluate.outcome import Outcome
from hetnet.evaluate.score_tables import stored
from hetnet.formats import Source
from hetnet.formats.cells import numbers_in
from hetnet.formats.tables import read_table
from hetnet.graph import Class, Classes, Graph, Labels
from hetnet.graph.names import RDFS, SKOS

SHARED_MEMBERS = ("overlap", "dice", "jaccard")
_PARENT, _CHILD, _SIBLING = 0.75, 0.5, 0.25


@dataclass(frozen=True)
class NearMissQuality:
    """F1_U with its precision and recall; ES with its specificity and exhaustivity."""

    micro_f1_u: float
    macro_f1_u: float
    micro_precision_u: float
    micro_recall_u: float
    micro_es: float
    macro_es: float
    micro_specificity: float
    micro_exhaustivity: float


def measure_near_misses(
    outcome: Outcome, closeness: Matrix, tolerance: float = 0.4
) -> NearMissQuality:
    """F1_U counts a label as right if its closeness passes `tolerance`; ES adds closeness up.

    A class earns no more recall than it has members.

    >>> assigned = np.array([[0, 1], [0, 1]], bool)
    >>> outcome = Outcome(Labels.of(["a", "b"]), assigned * 1.0, assigned)
    >>> found = measure_near_misses(outcome, np.array([[1, 0.5], [0, 1]]))
    >>> found.micro_precision_u, found.micro_recall_u, found.micro_specificity
    (1.0, 0.5, 0.75)
    """
    check_number("the tolerance", tolerance, 0, 1)
    truth, (rows, columns) = outcome.truth, stored(outcome.assigned).nonzero()
    width = len(truth.classes)
    closeness = sparse.csr_array(closeness, dtype=float)
    if closeness.shape != (width, width):
        raise InputError(f"the closeness of {width} classes cannot have shape {closeness.shape}")
    # Every assigned label, paired with each true class of its entity.
    assignment, true = truth.matrix[rows].nonzero()
    credit, exact = np.zeros(len(rows)), np.zeros(len(rows), bool)
    if len(assignment):
        np.maximum.at(credit, assignment, closeness[true, columns[assignment]])
        exact[assignment[true == columns[assignment]]] = True
    given = np.bincount(columns, minlength=width)

    def measures(earned: np.ndarray) -> tuple[float, float, float, float]:
        sums = np.bincount(columns, np.where(exact, 1.0, earned), minlength=width)
        capped = np.minimum(sums, truth.sizes)
        by_class = hmean([divide(sums, given), divide(capped, truth.sizes)])
        precision, recall = divide(sums.sum(), given.sum()), divide(capped.sum(), truth.sizes.sum())
        macro = divide(by_class.sum(), np.count_nonzero(given + truth.sizes))
        return float(hmean([precision, recall])), float(macro), float(precision), float(recall)

    return NearMissQuality(*measures(credit > tolerance), *measures(credit))


def closeness_by_members(labels: Labels, kind: str = "overlap") -> sparse.csr_array:
    """From the entities that classes share. Overlap is the share of i's members that are in j.

    >>> closeness_by_members(Labels.of([["corn", "grain"], ["grain"]])).toarray().tolist()
    [[1.0, 1.0], [0.5, 1.0]]
    """
    check_choice("kind of closeness", kind, SHARED_MEMBERS)
    shared = (labels.matrix.T @ labels.matrix).tocoo().astype(float)
    true, other = labels.sizes[shared.row], labels.sizes[shared.col]
    whole = {"overlap": true, "dice": (true + other) / 2, "jaccard": true + other - shared.data}
    return sparse.csr_array((shared.data / whole[kind], shared.coords), shape=shared.shape)


def closeness_by_centroids(labels: Labels, vectors: Matrix) -> sparse.csr_array:
    """The cosine between the classes' mean vectors."""
    centroids = unit_rows(sparse.csr_array(labels.matrix.T @ vectors))
    cosines = sparse.csr_array(centroids @ centroids.T)
    cosines.data = np.clip(cosines.data, 0, 1)
    return cosines


def closeness_by_hierarchy(classes: Sequence[Class], graph: Graph) -> sparse.csr_array:
    """0.75 for the parent of the true class, 0.5 for a child and 0.25 for a sibling."""
    graph = graph.whole
    up = [graph.links_of(iri).matrix for iri in (SKOS + "broader", RDFS + "subClassOf")]
    up.append(graph.links_of(SKOS + "narrower").matrix.T)
    entities = Classes(tuple(classes)).entities(graph)
    placed = np.flatnonzero(entities >= 0)
    places = indicator(placed, entities[placed], (len(classes), len(graph)))
    parents = places @ sum(up[1:], up[0])
    if not row_sums(parents).any():
        raise InputError(
            "no class has a broader one", cure="Add the vocabulary, with its skos:broader links."
        )
    is_parent = ((parents @ places.T) != 0).astype(float)
    closeness = sparse.eye_array(len(classes), format="csr")
    for related in (_PARENT * is_parent, _CHILD * is_parent.T):
        closeness = closeness.maximum(related)
    return closeness.maximum(_SIBLING * ((parents @ parents.T) != 0))


def read_closeness(
    path: PathLike, classes: Sequence[Class], encoding: str | None = None
) -> sparse.csr_array:
    """From a table with the columns true, assigned and closeness."""
    names = ("true", "assigned", "closeness")
    table, known = read_table(Source.at(path, encoding), known=names), Classes(tuple(classes))
    true, assigned, value = table.required(*names)
    cells: dict[tuple[int, int], float] = {}
    closeness = sparse.eye_array(len(classes), format="lil")
    numbers = numbers_in(table.column(value), table.separator)
    for line, row, number in zip(table.lines, table.rows, numbers, strict=True):
        with placed(path, line):
            pair = known.position(row[true]), known.position(row[assigned])
            if not 0 <= number <= 1:
                raise InputError(f"the closeness is {row[value]!r}", cure="Use one from 0 to 1.")
            if cells.setdefault(pair, number) != number:
                raise InputError("this pair has two values", cure="Remove one of the rows.")
        closeness[pair] = number
    return closeness.tocsr()
