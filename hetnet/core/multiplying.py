"""Products of a sparse matrix with a table, which are most of the work on a large graph."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.matrices import Matrix, distinct, stacked
from hetnet.core.parallel import thread_count

# In multiplications: from when a call of GraphBLAS pays, and from when threads do.
_WORTH_VECTORS, _WORTH_THREADS = 1_000_000, 30_000_000
# The multiplications of one part, which then stays in the processor's cache.
_PART = 16_000_000
# So many cells of a sparse table stay there too.
_GATHERED = 1_000_000
# GraphBLAS works on so many columns at a time.
PANEL = 16
_LINE = 64


def product(matrix: Matrix, values: Matrix) -> Matrix:
    """`matrix @ values`."""
    if sparse.issparse(values):
        is_worth = values.nnz > _GATHERED > 4 * values.shape[1] and values.format == "csr"
        return _gathered(matrix, values) if is_worth and _is_by_rows(matrix) else matrix @ values
    if not _is_much_work(matrix, values):
        return matrix @ values
    result = new_table((matrix.shape[0], values.shape[1]), np.result_type(matrix.dtype, values))
    product_in_parts(matrix, values, result.__setitem__)
    return result


def weighted_rows(matrix: Matrix, weights: np.ndarray) -> np.ndarray:
    """`matrix.T @ weights`. If few rows have a weight, only those are read."""
    used = np.flatnonzero(weights.any(axis=1))
    if len(used) < len(weights) / 8:
        matrix, weights = matrix[used], weights[used]
    return matrix.T @ weights


def product_in_parts(
    matrix: Matrix, values: np.ndarray, use: Callable[[slice, np.ndarray], None]
) -> None:
    """Give `use` some rows of `matrix @ values` at a time, on any thread."""
    if not _is_much_work(matrix, values):
        return use(slice(None), matrix @ values)
    values = np.ascontiguousarray(values, np.result_type(matrix.dtype, values))
    (height, _), width = matrix.shape, values.shape[1]

    def work(start: int, end: int) -> None:
        rows = slice(start, end)
        use(rows, _multiplied(_rows_of(matrix, rows, values.dtype), values))

    cuts = np.arange(0, matrix.nnz, _PART // width + 1, dtype=matrix.indptr.dtype)
    every = np.r_[: height : _PART // 16 // width + 1, height]
    bounds = distinct(matrix.indptr.searchsorted(cuts), every).tolist()
    if matrix.nnz * width < _WORTH_THREADS or (threads := thread_count()) == 1:
        list(map(work, bounds[:-1], bounds[1:]))
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, bounds[:-1], bounds[1:]))
    return None


def new_table(shape: tuple[int, ...], kind: Any) -> np.ndarray:
    """As `np.empty`, but it starts at a line of the cache, so that a row spans as few as it can."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    room = np.empty(size + _LINE, np.uint8)
    return room[-room.ctypes.data % _LINE :][:size].view(kind).reshape(shape)


def _gathered(matrix: sparse.csr_array, values: sparse.csr_array) -> sparse.csr_array:
    """SciPy would wait for each row of a large table twice. Here it finds them side by side."""
    sizes = values.indptr[matrix.indices + 1] - values.indptr[matrix.indices]
    batches = np.r_[0, sizes.cumsum()][matrix.indptr[:-1]] // _GATHERED
    bounds, parts = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), matrix.shape[0]], []
    for rows in map(slice, bounds[:-1], bounds[1:]):
        part = _rows_of(matrix, rows, matrix.dtype)
        cells = part.data, np.arange(part.nnz, dtype=part.indptr.dtype), part.indptr
        parts.append(sparse.csr_array(cells, (part.shape[0], part.nnz)) @ values[part.indices])
    return stacked(parts)


def _is_by_rows(matrix: Matrix) -> bool:
    return getattr(matrix, "format", "") == "csr"


def _is_much_work(matrix: Matrix, values: np.ndarray) -> bool:
    is_usual = _is_by_rows(matrix) and np.ndim(values) == 2
    return is_usual and matrix.nnz * values.shape[1] >= _WORTH_VECTORS


def _rows_of(matrix: sparse.csr_array, rows: slice, kind: np.dtype) -> sparse.csr_array:
    bounds = matrix.indptr[rows.start : rows.stop + 1]
    part, cells = sparse.csr_array((len(bounds) - 1, matrix.shape[1])), slice(bounds[0], bounds[-1])
    # SciPy's constructor would copy them.
    part.data = np.ascontiguousarray(matrix.data[cells], kind)
    part.indices, part.indptr = np.ascontiguousarray(matrix.indices[cells]), bounds - bounds[0]
    return part


def _multiplied(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    # GraphBLAS takes the cells of a full matrix to be in order.
    is_sparse = 0 < matrix.nnz < matrix.shape[0] * matrix.shape[1]
    if not (is_sparse and values.dtype in (np.float32, np.float64) and _has_graphblas()):
        return matrix @ values
    from hetnet.core.graphblas import multiplied

    return multiplied(matrix, values)


@cache
def _has_graphblas() -> bool:
    """It is installed only where it has vector kernels."""
    return find_spec("suitesparse_graphblas") is not None
