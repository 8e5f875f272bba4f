"""Data frames, whichever library made them."""

from typing import Any


def is_frame(given: Any) -> bool:
    """Whether this is a table in memory. Going through one would give only its columns."""
    return hasattr(type(given), "columns") or hasattr(type(given), "read_next_batch")
