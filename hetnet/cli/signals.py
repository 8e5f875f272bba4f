"""How a command ends when it is told to."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Windows has no SIGHUP, the signal of a closed terminal.
_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def unwind_on_signals() -> None:
    """End as on Ctrl-C, so that half-written files are removed and worker processes stop."""
    for ending in _heeded(_ENDINGS):
        signal.signal(ending, lambda number, frame: sys.exit(128 + number))


@contextmanager
def ended_at_once() -> Iterator[None]:
    """Let signals end the process directly, for work that never returns to Python to see them."""
    handlers = {n: signal.signal(n, signal.SIG_DFL) for n in _heeded([signal.SIGINT, *_ENDINGS])}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _heeded(numbers: list[signal.Signals]) -> list[signal.Signals]:
    """A signal that the caller has switched off, as nohup does, stays off."""
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
