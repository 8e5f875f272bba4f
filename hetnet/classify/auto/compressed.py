"""Sparse rows from plain arrays: for one short text, SciPy's conversions are most of the cost."""

import numpy as np
from scipy import sparse


def summed(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """A matrix from cells whose rows are in order; the values of a repeated cell add up."""
    bounds = rows.searchsorted(np.arange(shape[0] + 1, dtype=rows.dtype)).astype(np.int32)
    matrix = sparse.csr_array((values.astype(np.float32), columns.astype(np.int32), bounds), shape)
    matrix.sum_duplicates()
    return matrix


def rows_of_cells(matrix: sparse.csr_array) -> np.ndarray:
    return np.repeat(np.arange(matrix.shape[0]), matrix.indptr[1:] - matrix.indptr[:-1])


def spans(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position from each start to its end, and before those, which span it is in.

    >>> [part.tolist() for part in spans(np.array([5, 0, 1]), np.array([7, 0, 2]))]
    [[0, 0, 2], [5, 6, 1]]
    """
    lengths = ends - starts
    which = np.repeat(np.arange(len(starts)), lengths)
    return which, np.arange(len(which)) + (ends - lengths.cumsum())[which]
