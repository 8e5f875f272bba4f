"""Using several cores. NumPy and SciPy release the interpreter's lock, so threads suffice."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

# Every thread holds a chunk of its own, so more of them would mostly cost memory.
_MOST_THREADS = 4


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


def ahead(function: Callable[[Any], T], items: Iterable[Any], lead: int = 2) -> Iterator[T]:
    """As `map`, with each thread up to `lead` items ahead: for a stream too long to hold."""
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
            if len(waiting) > lead * threads:
                yield waiting.popleft().result()


def one_blas_thread() -> AbstractContextManager[Any]:
    """For many small products, where threads would spend their time waiting for each other."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
