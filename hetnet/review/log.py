"""The decision log: who decided what, and when."""

from __future__ import annotations

import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from hetnet.errors import InputError
from hetnet.files import PathLike

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"hnDL")
_SCHEMA = (
    """CREATE TABLE entries (
        action TEXT NOT NULL CHECK (action IN ('accept', 'correct', 'skip', 'undo')),
        reviewer TEXT NOT NULL, entity TEXT NOT NULL, iri TEXT NOT NULL, name TEXT NOT NULL,
        labels TEXT NOT NULL, proposed TEXT NOT NULL, text TEXT,
        undoes INTEGER REFERENCES entries, time TEXT NOT NULL, number INTEGER PRIMARY KEY)""",
    *(
        f"""CREATE TRIGGER no_{change} BEFORE {change} ON entries
            BEGIN SELECT RAISE(ABORT, 'the decision log is append-only'); END"""
        for change in ("update", "delete")
    ),
    "CREATE TABLE claims (reviewer TEXT PRIMARY KEY, iri TEXT NOT NULL, until REAL NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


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


class DecisionLog:
    """An append-only SQLite file that threads and processes may share; in memory without a path.

    An entry is on disk when `append` returns. Of several decisions on an entity the last stands.

    >>> log = DecisionLog()
    >>> _ = log.append(Entry("accept", "first", "p1", "urn:p1", labels=("a",)))
    >>> _ = log.append(Entry("correct", "second", "p1", "urn:p1", labels=("b",)))
    >>> log.decisions()["urn:p1"].labels, len(log.disagreements())
    (('b',), 1)
    >>> log.undo("second").labels, log.decisions()["urn:p1"].labels
    (('b',), ('a',))
    """

    def __init__(self, path: PathLike | None = None, *, create: bool = True) -> None:
        self.path = None if path is None else Path(path)
        if self.path and not create and not self.path.is_file():
            raise InputError("there is no such log", file=path, cure="hetnet review makes one.")
        self._lock = threading.RLock()
        self._entries: list[Entry] = []
        # The entries that are neither an undo nor undone, oldest first.
        self._live: dict[int, Entry] = {}
        with self._guarded():
            where = self.path.absolute() if self.path else ":memory:"
            self._db = sqlite3.connect(where, 60, isolation_level=None, check_same_thread=False)
            try:
                self._open(create)
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """The number of entries; it grows with every change, whichever process made it."""
        with self._current():
            return len(self._entries)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def append(self, entry: Entry) -> Entry:
        return self.extend([entry])[0]

    def extend(self, entries: Iterable[Entry]) -> list[Entry]:
        """Add all of the entries or none."""
        with self._writing():
            return [self._insert(entry) for entry in entries]

    def undo(self, reviewer: str) -> Entry | None:
        """Take back the reviewer's last decision or skip, and return it."""
        with self._writing():
            last = next((e for e in reversed(self._live.values()) if e.reviewer == reviewer), None)
            if last is not None:
                self._insert(
                    Entry("undo", reviewer, last.entity, last.iri, last.name, undoes=last.number)
                )
            return last

    def entries(self) -> list[Entry]:
        """The whole history, oldest first."""
        with self._current():
            return list(self._entries)

    def decisions(self) -> dict[str, Entry]:
        """The decision that stands on each entity, by its IRI."""
        with self._current():
            return {entry.iri: entry for entry in self._live.values() if entry.action != "skip"}

    def skipped(self, reviewer: str | None = None) -> set[str]:
        """The IRIs that a reviewer, or anyone, has skipped."""
        with self._current():
            skips = (entry for entry in self._live.values() if entry.action == "skip")
            return {entry.iri for entry in skips if reviewer in (None, entry.reviewer)}

    def opinions(self) -> dict[str, dict[str, Entry]]:
        """By an entity's IRI, the last decision of each reviewer."""
        views: dict[str, dict[str, Entry]] = {}
        with self._current():
            for entry in self._live.values():
                if entry.action != "skip":
                    views.setdefault(entry.iri, {})[entry.reviewer] = entry
        return views

    def disagreements(self) -> list[list[Entry]]:
        """For each entity on which reviewers differ, their last words; the final one stands."""
        return [
            sorted(view.values(), key=lambda entry: entry.number)
            for view in self.opinions().values()
            if len({frozenset(entry.labels) for entry in view.values()}) > 1
        ]

    def claim(self, reviewer: str, iris: Iterable[str], seconds: float = 900) -> str | None:
        """Reserve the first entity that nobody has decided or holds, and this one has not skipped.

        A reviewer holds one entity at a time.
        """
        with self._writing():
            now, query = time.time(), "SELECT iri FROM claims WHERE reviewer != ? AND until > ?"
            taken = {iri for (iri,) in self._db.execute(query, (reviewer, now))}
            taken |= self.decisions().keys() | self.skipped(reviewer)
            iri = next((iri for iri in iris if iri not in taken), None)
            if iri is not None:
                self._db.execute(
                    "REPLACE INTO claims VALUES (?, ?, ?)", (reviewer, iri, now + seconds)
                )
            return iri

    def release(self, reviewer: str) -> None:
        """Let others have the entity that a reviewer holds."""
        with self._writing():
            self._db.execute("DELETE FROM claims WHERE reviewer = ?", (reviewer,))

    def _open(self, create: bool) -> None:
        # A rollback journal keeps the log in one file, which can be copied or sent as it is.
        self._db.execute("PRAGMA synchronous = EXTRA")
        tables = "SELECT 1 FROM sqlite_master"
        if create and not self._db.execute(tables).fetchall():
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                for statement in () if self._db.execute(tables).fetchall() else _SCHEMA:
                    self._db.execute(statement)
        if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError("this is not a decision log", file=self.path, cure="Check the name.")
        if (version := self._db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise InputError(
                f"it has format version {version}, and this hetnet reads up to {FORMAT_VERSION}",
                file=self.path,
                cure="Upgrade hetnet to a newer release.",
            )

    def _insert(self, entry: Entry) -> Entry:
        if not entry.reviewer.strip():
            raise InputError("the reviewer has no name", cure="Give one.")
        entry = replace(entry, time=datetime.now(UTC).isoformat(timespec="seconds"))
        values = [json.dumps(v) if isinstance(v, tuple) else v for v in astuple(entry)[:-1]]
        added = self._db.execute(f"INSERT INTO entries VALUES ({'?, ' * len(values)}NULL)", values)
        if entry.action != "undo":
            held = entry.reviewer, entry.iri
            self._db.execute("DELETE FROM claims WHERE reviewer = ? AND iri = ?", held)
        return replace(entry, number=added.lastrowid or 0)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            with self._current():
                yield

    @contextmanager
    def _current(self) -> Iterator[None]:
        """Catch up with the file, which others may have added to."""
        with self._guarded():
            last = self._entries[-1].number if self._entries else 0
            query = "SELECT * FROM entries WHERE number > ? ORDER BY number"
            for row in self._db.execute(query, (last,)).fetchall():
                values = dict(zip(_COLUMNS, row, strict=True))
                values |= {key: tuple(json.loads(values[key])) for key in ("labels", "proposed")}
                entry = Entry(**values)
                self._entries.append(entry)
                if entry.undoes is None:
                    self._live[entry.number] = entry
                else:
                    self._live.pop(entry.undoes, None)
            yield

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.Error as error:
                raise InputError(
                    f"the decision log cannot be used: {error}",
                    file=self.path,
                    cure="Check the name, and that the folder exists, is writable and has room.",
                ) from error
            except UnicodeEncodeError as error:
                raise InputError("a name or text holds a broken character") from error


def log_beside(model_file: PathLike) -> Path:
    """Where a model's log lies unless another is named.

    >>> log_beside("library.hetnet").name
    'library.decisions.sqlite'
    """
    return Path(model_file).with_suffix(".decisions.sqlite")
