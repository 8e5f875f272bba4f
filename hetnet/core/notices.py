"""Notices and progress. The library reports; the command line decides how that looks."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Tracker = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

logger = logging.getLogger("hetnet")
_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)
_is_silent = ContextVar("is_silent", default=False)


def notice(message: str) -> None:
    """Tell the user of a choice made for them, or of something left out."""
    if not _is_silent.get():
        logger.warning(message)


@contextmanager
def silenced() -> Iterator[None]:
    """For work that is done again, or on a part, and would give its notices twice."""
    token = _is_silent.set(True)
    try:
        yield
    finally:
        _is_silent.reset(token)


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate over coarse steps of long work, with a progress bar if one is wanted."""
    tracker = _tracker.get()
    if tracker is None:
        return steps
    if total is None and isinstance(steps, Sized):
        total = len(steps)
    return tracker(steps, description, total)


@contextmanager
def stage(description: str) -> Iterator[None]:
    """Long work that is one step."""
    for _ in track([None], description):
        yield


@contextmanager
def notices_collected() -> Iterator[list[str]]:
    """Gather the notices of this block, from any thread, in place of showing them."""
    found: list[str] = []

    def collect(record: logging.LogRecord) -> bool:
        if record.getMessage() not in found[-100:]:
            found.append(record.getMessage())
        return False

    logger.addFilter(collect)
    try:
        yield found
    finally:
        logger.removeFilter(collect)


@contextmanager
def tracking(tracker: Tracker) -> Iterator[None]:
    """Send the progress of the work in this block to `tracker`."""
    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)
