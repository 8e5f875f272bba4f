"""Sparse rows from plain arrays: for one short text, SciPy's conversions are most of the cost."""

import numpy as np
from scipy import sparse

from hetnet.core.matrices import entry_rows

# A sparse matrix as the rows of its cells in order, their columns and their values.
Triples = tuple[np.ndarray, np.ndarray, np.ndarray]


def summed(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """A matrix from cells whose rows are in order; the values of a repeated cell add up."""
    bounds = rows.searchsorted(np.arange(shape[0] + 1, dtype=rows.dtype)).astype(np.int32)
    matrix = sparse.csr_array((values.astype(np.float32), columns.astype(np.int32), bounds), shape)
    matrix.sum_duplicates()
    return matrix


def times(cells: Triples, height: int, matrix: sparse.csr_array) -> Triples:
    """The product of a matrix, given by its cells, and another."""
    if height == 1:
        row = row_times(*cells[1:], matrix)
        columns = row.nonzero()[0]
        return np.zeros(len(columns), int), columns, row[columns]
    product = summed(*cells, (height, matrix.shape[0])) @ matrix
    return entry_rows(product), product.indices, product.data


def row_times(columns: np.ndarray, values: np.ndarray, matrix: sparse.csr_array) -> np.ndarray:
    """One sparse row times a matrix.

    >>> row_times(np.array([1]), np.array([2.0]), sparse.csr_array([[1, 0], [0, 3]])).tolist()
    [0.0, 6.0]
    """
    which, places = spans(matrix.indptr[columns], matrix.indptr[columns + 1])
    amounts = values[which] * matrix.data[places]
    return np.bincount(matrix.indices[places], amounts, matrix.shape[1]).astype(amounts.dtype)


def first_of_each(rows: np.ndarray, columns: np.ndarray, width: int) -> np.ndarray:
    """Where each cell is first listed, in the order of the cells."""
    return np.unique(rows.astype(np.int64) * width + columns, return_index=True)[1]


def spans(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position from each start to its end, and before those, which span it is in.

    >>> [part.tolist() for part in spans(np.array([5, 0, 1]), np.array([7, 0, 2]))]
    [[0, 0, 2], [5, 6, 1]]
    """
    lengths = ends - starts
    which = np.arange(len(starts)).repeat(lengths)
    return which, np.arange(len(which)) + (ends - lengths.cumsum())[which]
