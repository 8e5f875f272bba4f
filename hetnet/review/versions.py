"""A decision is made against the version of its record that the reviewer saw.

A record's history is the log's entries on it, undos included. Its version is the number of the
last of them, or 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hetnet.core.errors import InputError

if TYPE_CHECKING:
    from hetnet.review.log import Entry

_CURE = "Look at the record again, and decide on its present version."


class Conflict(InputError):
    """The record has changed since the reviewer saw it, and nothing was recorded."""


def version_of(history: Sequence[Entry]) -> int:
    return history[-1].number if history else 0


def standing_in(history: Sequence[Entry]) -> list[Entry]:
    """The entries that have not been undone."""
    undone = {entry.undoes for entry in history}
    return [entry for entry in history if entry.action != "undo" and entry.number not in undone]


def check_version(version: int | None, entries: int) -> None:
    """One from another log, as after a restore, would pass for the newest."""
    if version is not None and version > entries:
        raise Conflict(f"the log has no version {version}", cure=_CURE)


def repeated(history: Sequence[Entry], entry: Entry, version: int | None) -> Entry | None:
    """The earlier entry of which this one is a second sending; None if it is new.

    Without a version there is no conflict, and only what stands can be repeated.
    """
    standing = standing_in(history)
    if version is None:
        return next((last for last in standing[-1:] if _says(last) == _says(entry)), None)
    twins = [e for e in history if e.number > version and _says(e) == _says(entry)]
    if kept := [twin for twin in twins if twin in standing]:
        return kept[0]
    seen = standing_in([earlier for earlier in history if earlier.number <= version])
    if twins or seen != standing:
        last = history[-1]
        act = "taken back a decision on" if last.action == "undo" else "decided"
        raise Conflict(f"{last.reviewer} has {act} this record since you saw it", cure=_CURE)
    return None


def _says(entry: Entry) -> object:
    kind = "correct" if entry.action == "accept" else entry.action
    return kind, entry.reviewer, set(entry.labels), entry.reason, entry.note, entry.occasion
