"""What surrounds the work in an executor. It imports little, as every new worker does so again."""

import gc
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from hetnet.core.errors import HetnetError


class _Sent(Exception):
    """Spark brings only the text of a task's error to the driver."""


@contextmanager
def as_task() -> Iterator[None]:
    """Around the work in an executor. `Jobs.run` raises hetnet's errors as one machine would."""
    try:
        yield
    except HetnetError as error:
        raise _Sent(pickle.dumps(error).hex()) from None
    _set_aside_libraries(len(sys.modules))


def error_in(text: str) -> HetnetError | None:
    """The error that a task sent, from the text of Spark's."""
    sent = re.search(r"_Sent: ([0-9a-f]+)", text)
    return pickle.loads(bytes.fromhex(sent[1])) if sent else None


@cache
def _set_aside_libraries(modules: int) -> None:
    """Spark collects garbage after each task, and going through SciPy takes longer than most."""
    gc.collect()
    gc.freeze()
