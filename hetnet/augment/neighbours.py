"""The closest entities or terms: by a path, by similarity or by co-occurrence."""

import numpy as np
from scipy import sparse

from hetnet.augment.mixing import heaviest, scale_columns
from hetnet.graph import Graph, Path
from hetnet.matrices import chunks, divide
from hetnet.represent.products import top_products
from hetnet.represent.weighting import document_frequency

# The pairs of a text grow with the square of its length, so only its main terms are paired.
_TERMS_PER_TEXT = 100
# Through a hub, every entity reaches every other.
_ENDS_PER_WALK = 500


def bounded_walk(path: Path, graph: Graph, starts: np.ndarray) -> sparse.csr_array:
    """`path.walk`, but after each step a walk's weight is shared among its 500 heaviest ends."""
    parts = [sparse.csr_array((0, len(graph)))]
    for rows in chunks(len(starts), 256):
        fronts = []
        for first, *rest in path._transitions(graph):
            front = _thinned(first[starts[rows]])
            for hop in rest:
                reached = np.unique(front.indices)
                front = _thinned(front[:, reached] @ _thinned(hop[reached]))
            fronts.append(front[:, : len(graph)])
        parts.append(sum(fronts[1:], fronts[0]))
    return sparse.vstack(parts, format="csr")


def greatest_products(
    left: sparse.csr_array, right: sparse.csr_array, count: int, own: np.ndarray
) -> sparse.csr_array:
    """For each row of `left`, its `count` greatest products with rows of `right` but its `own`."""
    if not left.nnz or not right.nnz:
        return sparse.csr_array((left.shape[0], right.shape[0]))
    return heaviest(without(top_products(left, right.T, count + 1), own), count)


def without(matrix: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """The matrix, changed in place, less one column of each row."""
    matrix.data[matrix.indices == np.repeat(columns, np.diff(matrix.indptr))] = 0
    matrix.eliminate_zeros()
    return matrix


def co_occurrences(vectors: sparse.csr_array, wanted: np.ndarray, count: int) -> sparse.csr_array:
    """Terms by terms: the number of texts that each shares with its closest `wanted` ones.

    Closeness is the cosine of the sets of texts. Meeting once does not count.

    >>> vectors = sparse.csr_array([[1.0, 1, 1], [1, 1, 0], [0, 0, 1]])
    >>> co_occurrences(vectors, np.ones(3, bool), 2).toarray().tolist()
    [[0.0, 2.0, 0.0], [2.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
    """
    repeated = scale_columns(vectors, document_frequency(vectors) > 1)
    present = (heaviest(repeated, _TERMS_PER_TEXT) > 0).astype(float)
    lengths = np.sqrt(document_frequency(present))
    unit = scale_columns(present, divide(1, lengths))
    own = np.arange(len(lengths))
    shared = greatest_products(unit.T, scale_columns(unit, wanted).T, count, own)
    both = np.repeat(lengths, np.diff(shared.indptr)) * lengths[shared.indices]
    shared.data = np.rint(shared.data * both)
    shared.data[shared.data < 2] = 0
    shared.eliminate_zeros()
    return shared


def _thinned(walks: sparse.csr_array) -> sparse.csr_array:
    for row in np.flatnonzero(np.diff(walks.indptr) > _ENDS_PER_WALK).tolist():
        cells = slice(*walks.indptr[row : row + 2])
        weights, total = walks.data[cells], walks.data[cells].sum()
        # Ties go by a hash of the entity, since files are often sorted by class.
        shuffled = walks.indices[cells].astype(np.uint32) * np.uint32(2654435761)
        weights[np.lexsort((shuffled, -weights))[_ENDS_PER_WALK:]] = 0
        weights *= divide(total, weights.sum())
    walks.eliminate_zeros()
    return walks
