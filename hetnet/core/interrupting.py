"""Work in compiled code that Ctrl-C and `kill` must still end at once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")


def interruptibly(work: Callable[[], T], interrupt: Callable[[], object]) -> T:
    """Only the main thread sees signals, so another does the work. `interrupt` makes it stop."""
    with ThreadPoolExecutor(1) as worker:
        future = worker.submit(work)
        try:
            # Windows cannot interrupt a wait without end.
            while not wait([future], 0.2).done:
                pass
            return future.result()
        finally:
            while not future.done():
                interrupt()
                wait([future], 0.05)
