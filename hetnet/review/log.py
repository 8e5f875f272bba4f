"""The decision log: who decided what, and when."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from hetnet.errors import InputError
from hetnet.files import PathLike
from hetnet.review.log_file import LogFile

DECIDING = ("accept", "correct")
_CLAIM_SECONDS = 15 * 60


@dataclass(frozen=True)
class Entry:
    """One act of a reviewer. The log fills in `time` and `number`."""

    action: Literal["accept", "correct", "skip", "undo"]
    reviewer: str
    entity: str
    iri: str
    name: str = ""
    labels: tuple[str, ...] = ()
    proposed: tuple[str, ...] = ()
    # The text of a document that is in no graph.
    text: str | None = None
    undoes: int | None = None
    time: str = ""
    number: int = 0


_COLUMNS = [field.name for field in fields(Entry)]
_LISTS = "labels", "proposed"
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM entries WHERE number > ? ORDER BY number"
_INSERT = f"INSERT INTO entries ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})"


class DecisionLog:
    """An append-only SQLite file that threads and processes may share; in memory without a path.

    An entry is on disk when `append` returns. Of several decisions on an entity the last stands.

    >>> log = DecisionLog()
    >>> _ = log.append(Entry("accept", "first", "p1", "urn:p1", labels=("a",)))
    >>> _ = log.append(Entry("correct", "second", "p1", "urn:p1", labels=("b",)))
    >>> log.decision("urn:p1").labels, len(log.disagreements())
    (('b',), 1)
    >>> log.undo("second").labels, log.decision("urn:p1").labels
    (('b',), ('a',))
    """

    def __init__(self, path: PathLike | None = None, *, create: bool = True) -> None:
        self.path = None if path is None else Path(path)
        self._file = LogFile(self.path, create)
        self._entries: list[Entry] = []
        # What has not been undone, by number: skips, and for each IRI its decisions.
        self._skips: dict[int, Entry] = {}
        self._decisions: dict[str, dict[int, Entry]] = {}
        try:
            self._catch_up()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """The number of entries; it grows with every change, whichever process made it."""
        with self._reading():
            return len(self._entries)

    def close(self) -> None:
        self._file.close()

    def append(self, entry: Entry) -> Entry:
        return self.extend([entry])[0]

    def extend(self, entries: Iterable[Entry]) -> list[Entry]:
        """Add all of the entries or none."""
        # A generator that read the log in the transaction would see what may yet be rolled back.
        entries = list(entries)
        with self._writing() as db:
            return [_insert(db, entry) for entry in entries]

    def undo(self, reviewer: str) -> Entry | None:
        """Take back the reviewer's last decision or skip, and return it."""
        with self._writing() as db:
            own = (entry for entry in reversed(self._entries) if entry.reviewer == reviewer)
            last = next((entry for entry in own if entry.number in self._holder(entry)), None)
            if last is not None:
                undo = Entry("undo", reviewer, last.entity, last.iri, last.name, undoes=last.number)
                _insert(db, undo)
            return last

    def entries(self) -> list[Entry]:
        """The whole history, oldest first."""
        with self._reading():
            return list(self._entries)

    def decision(self, iri: str) -> Entry | None:
        """The decision that stands on an entity."""
        with self._reading():
            return next(reversed(self._decisions.get(iri, {}).values()), None)

    def decisions(self) -> dict[str, Entry]:
        """The decision that stands on each entity, by its IRI."""
        with self._reading():
            return {iri: made[max(made)] for iri, made in self._decisions.items() if made}

    def skipped(self, reviewer: str | None = None) -> set[str]:
        """The IRIs that a reviewer, or anyone, has skipped."""
        with self._reading():
            return {e.iri for e in self._skips.values() if reviewer in (None, e.reviewer)}

    def opinions(self) -> dict[str, dict[str, Entry]]:
        """By an entity's IRI, the last decision of each reviewer."""
        with self._reading():
            return {
                iri: {entry.reviewer: entry for entry in made.values()}
                for iri, made in self._decisions.items()
                if made
            }

    def disagreements(self) -> list[list[Entry]]:
        """For each entity on which reviewers differ, their last words; the final one stands."""
        return [
            sorted(view.values(), key=lambda entry: entry.number)
            for view in self.opinions().values()
            if len({frozenset(entry.labels) for entry in view.values()}) > 1
        ]

    def claim(
        self, reviewer: str, iris: Iterable[str], seconds: float = _CLAIM_SECONDS
    ) -> str | None:
        """Reserve the first entity that nobody has decided or holds, and this one has not skipped.

        A reviewer holds one entity at a time.
        """
        with self._writing() as db:
            now, query = time.time(), "SELECT iri FROM claims WHERE reviewer != ? AND until > ?"
            taken = {iri for (iri,) in db.execute(query, (reviewer, now))} | self.skipped(reviewer)
            iri = next((i for i in iris if i not in taken and not self._decisions.get(i)), None)
            if iri is not None:
                db.execute(
                    "REPLACE INTO claims (reviewer, iri, until) VALUES (?, ?, ?)",
                    (reviewer, iri, now + seconds),
                )
            return iri

    def release(self, reviewer: str) -> None:
        """Let others have the entity that a reviewer holds."""
        with self._writing() as db:
            db.execute("DELETE FROM claims WHERE reviewer = ?", (reviewer,))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._file.reading():
            self._catch_up()
            yield

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._file.writing() as db:
            self._catch_up()
            yield db

    def _catch_up(self) -> None:
        """Read what has been added, here or by others. Ctrl-C in between does no harm."""
        with self._file.reading() as db:
            for row in db.execute(_SELECT, (len(self._entries),)).fetchall():
                try:
                    entry = _parsed(row, len(self._entries) + 1)
                except (TypeError, ValueError) as error:
                    raise self._file.damaged() from error
                if entry.undoes is None:
                    self._holder(entry)[entry.number] = entry
                else:
                    self._holder(self._entries[entry.undoes - 1]).pop(entry.undoes, None)
                self._entries.append(entry)

    def _holder(self, entry: Entry) -> dict[int, Entry]:
        return self._skips if entry.action == "skip" else self._decisions.setdefault(entry.iri, {})


def log_beside(model_file: PathLike) -> Path:
    """Where a model's log lies unless another is named.

    >>> log_beside("library.hetnet").name
    'library.decisions.sqlite'
    """
    return Path(model_file).with_suffix(".decisions.sqlite")


def _insert(db: sqlite3.Connection, entry: Entry) -> Entry:
    entry = replace(entry, time=datetime.now(UTC).isoformat(timespec="seconds"))
    lists = {key: json.dumps(getattr(entry, key), ensure_ascii=False) for key in _LISTS}
    row = vars(entry) | lists
    number = db.execute("SELECT coalesce(max(number), 0) + 1 FROM entries").fetchone()[0]
    row["number"] = number
    # Nothing can be removed later, so nothing may go in that could not be read back.
    try:
        entry = _parsed(row, number)
    except (TypeError, ValueError) as error:
        raise InputError(f"the entry cannot be recorded: {error}") from error
    db.execute(_INSERT, row)
    if entry.action != "undo":
        db.execute("DELETE FROM claims WHERE reviewer = :reviewer AND iri = :iri", row)
    return entry


def _parsed(row: sqlite3.Row | dict, number: int) -> Entry:
    """The entry that is due at `number`. SQLite would store any type in any column."""
    values: dict[str, Any] = dict(row)
    lists = {key: json.loads(values[key]) for key in _LISTS}
    values |= {key: tuple(found) for key, found in lists.items()}
    entry = Entry(**values)
    texts = entry.reviewer, entry.entity, entry.iri, entry.name, entry.time, entry.text or ""
    if not all(isinstance(found, list) for found in lists.values()):
        raise TypeError("its labels must be a list")
    if not all(isinstance(text, str) for text in (*texts, *entry.labels, *entry.proposed)):
        raise TypeError("its names and labels must be text")
    if not entry.reviewer.strip():
        raise ValueError("the reviewer has no name")
    if entry.action not in (*DECIDING, "skip", "undo"):
        raise ValueError(f"there is no action {entry.action!r}")
    if entry.undoes not in (range(1, number) if entry.action == "undo" else [None]):
        raise ValueError("an undo, and only an undo, names an earlier entry")
    if entry.number != number:
        raise ValueError("an entry is missing")
    return entry
