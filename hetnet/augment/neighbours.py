"""The closest entities or terms: by similarity or by co-occurrence."""

import numpy as np
from scipy import sparse

from hetnet.augment.mixing import heaviest, scale_columns
from hetnet.core.matrices import divide, without
from hetnet.features.products import top_products
from hetnet.features.weighting import document_frequency

# The pairs of a text grow with the square of its length, so only its main terms are paired.
_TERMS_PER_TEXT = 100


def greatest_products(
    left: sparse.csr_array, right: sparse.csr_array, count: int, own: np.ndarray
) -> sparse.csr_array:
    """For each row of `left`, its `count` greatest products with rows of `right` but its `own`."""
    if not left.nnz or not right.nnz:
        return sparse.csr_array((left.shape[0], right.shape[0]))
    return heaviest(without(top_products(left, right.T, count + 1), own), count)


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
