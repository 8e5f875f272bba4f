"""Bringing a model file of an earlier format up to date, in memory."""

from collections.abc import Callable

from hetnet.models.archive import Stored

# The first step changes format 1 into 2, the second 2 into 3. Adding one raises the version.
STEPS: list[Callable[[Stored], None]] = []


def format_version() -> int:
    """The version that is written."""
    return len(STEPS) + 1


def migrate(stored: Stored) -> None:
    version = stored.manifest["format_version"]
    if version < 1:
        raise ValueError("versions start at 1")
    for step in STEPS[version - 1 :]:
        step(stored)
