"""Using several cores. NumPy and SciPy release the interpreter's lock, so threads suffice."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from hetnet.core.matrices import stacked

T = TypeVar("T")

# Every thread holds a chunk of its own, so more of them would mostly cost memory.
_MOST_THREADS = 4
_WORTH_SPLITTING = 100_000_000
_PARTS = 16
# So many values stay in the processor's cache. More tiles than this would cost more than they save.
_CACHED, _MOST_TILES = 1_500_000, 32


def thread_count(n_jobs: int | None = -1) -> int:
    """A negative `n_jobs` asks for the cores that there are; `OMP_NUM_THREADS` lowers that."""
    if n_jobs is None or n_jobs > 0:
        return n_jobs or 1
    from joblib import cpu_count

    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cpu_count(), _MOST_THREADS, int(given) if given.isdigit() else _MOST_THREADS))


def in_threads(
    function: Callable[[Any], T], items: Iterable[Any], n_jobs: int | None = -1
) -> Iterator[T]:
    """The results in order. The threads inherit scikit-learn's configuration."""
    from sklearn.utils.parallel import Parallel, delayed

    if (threads := thread_count(n_jobs)) == 1:
        return map(function, items)
    pool = Parallel(
        threads, "threading", return_as="generator", pre_dispatch="n_jobs", batch_size=1
    )
    return pool(map(delayed(function), items))


def ahead(function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
    """As `map`, with threads working a few items ahead: for a stream that is too long to hold."""
    threads, waiting, rest = thread_count(), deque[Future[T]](), iter(items)
    with ThreadPoolExecutor(threads) as pool:
        while True:
            try:
                waiting.append(pool.submit(function, next(rest)))
            except Exception as error:
                # An error in an earlier item comes first.
                yield from (future.result() for future in waiting)
                if isinstance(error, StopIteration):
                    return
                raise
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()


def one_blas_thread() -> AbstractContextManager[Any]:
    """For many small products, where threads would spend their time waiting for each other."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def product(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """`matrix @ values`, in parts of equally many cells if that is much work."""
    if matrix.nnz * values.shape[1] < _WORTH_SPLITTING:
        return matrix @ values
    cuts = matrix.indptr.searchsorted(np.linspace(0, matrix.nnz, _PARTS + 1)[1:-1])
    bounds, values = [0, *cuts.tolist(), matrix.shape[0]], np.ascontiguousarray(values)
    result = np.empty((matrix.shape[0], values.shape[1]), np.result_type(matrix.dtype, values))

    def fill(rows: slice) -> None:
        result[rows] = matrix[rows] @ values

    list(in_threads(fill, map(slice, bounds[:-1], bounds[1:])))
    return result


def multiplier(matrix: sparse.csr_array, width: int) -> Callable[[np.ndarray], np.ndarray]:
    """For many products of one matrix with values of about this width.

    A large product spends its time waiting for rows of values from memory. So the cells are taken
    tile by tile, each tile a range of columns whose values fit in the cache.
    """
    tiles = min(matrix.shape[1] * width // _CACHED, _MOST_TILES)
    if tiles < 4:
        return partial(product, matrix)
    shares = np.linspace(0, matrix.nnz, thread_count() + 1)[1:-1]
    bounds = [0, *matrix.indptr.searchsorted(shares).tolist(), matrix.shape[0]]
    parts = [_tiled(matrix, start, end, tiles) for start, end in pairwise(bounds)]
    return lambda values: stacked(list(in_threads(lambda part: part @ values, parts)))


def _tiled(matrix: sparse.csr_array, start: int, end: int, tiles: int) -> sparse.coo_array:
    """Some rows. SciPy multiplies by this format's cells in the order in which they are stored."""
    span = slice(matrix.indptr[start], matrix.indptr[end])
    rows = np.arange(end - start, dtype=np.int32).repeat(np.diff(matrix.indptr[start : end + 1]))
    given = matrix.data[span], rows, matrix.indices[span]
    numbers = (given[2] // -(-matrix.shape[1] // tiles)).astype(np.uint8)
    found, done = [np.empty_like(array) for array in given], 0
    # Sorting would take more room than the matrix does.
    for tile in range(tiles):
        cells = np.flatnonzero(numbers == tile)
        places = slice(done, done := done + len(cells))
        for array, own in zip(given, found, strict=True):
            own[places] = array[cells]
    return sparse.coo_array((found[0], (found[1], found[2])), (end - start, matrix.shape[1]))
