"""The greatest products of sparse vectors, without computing all of them at once."""

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from hetnet.augment.mixing import heaviest, scale_columns
from hetnet.matrices import divide
from hetnet.represent.weighting import document_frequency

# The pairs of a text grow with the square of its length, so only its main terms are paired.
_TERMS_PER_TEXT = 100


def greatest_products(
    left: sparse.csr_array, right: sparse.csr_array, count: int, own: np.ndarray
) -> sparse.csr_array:
    """For each row of `left`, its `count` greatest products with rows of `right` but its `own`."""
    if not left.nnz or not right.nnz:
        return sparse.csr_array((left.shape[0], right.shape[0]))
    found = sp_matmul_topn(_plain(left), _plain(right.T), top_n=count + 1, threshold=0)
    return heaviest(without(sparse.csr_array(found), own), count)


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


def _plain(matrix: sparse.csr_array) -> sparse.csr_matrix:
    plain = sparse.csr_matrix(matrix, dtype=float)
    plain.indices, plain.indptr = sparse.safely_cast_index_arrays(plain)
    return plain
