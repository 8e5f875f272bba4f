"""The decision log's SQLite file: its format, its transactions and its faults."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hetnet.core.errors import InputError
from hetnet.core.overwriting import LOG_MARK

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(LOG_MARK)
_WAIT_SECONDS = 60
_REFUSE = "BEGIN SELECT RAISE(ABORT, 'the decision log is append-only'); END"
_NO_UPDATE = f"CREATE TRIGGER no_update BEFORE UPDATE ON entries {_REFUSE}"
# No checksum of an entry can tell that the last entries are gone.
_TALLY = (
    "CREATE TABLE tally (entries INTEGER NOT NULL)",
    "INSERT INTO tally SELECT count(*) FROM entries",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_CLAIMS = """CREATE TABLE claims (reviewer TEXT NOT NULL, iri TEXT PRIMARY KEY,
    until REAL NOT NULL)"""
# In the order in which a checksum takes them.
_COLUMNS = {
    "number": "INTEGER PRIMARY KEY",
    "time": "TEXT NOT NULL",
    "reviewer": "TEXT NOT NULL",
    "action": "TEXT NOT NULL CHECK (action IN ('accept', 'correct', 'skip', 'undo'))",
    **dict.fromkeys(("entity", "iri", "name", "labels", "proposed"), "TEXT NOT NULL"),
    "undoes": "INTEGER REFERENCES entries CHECK ((undoes IS NOT NULL) = (action = 'undo'))",
    "text": "TEXT",
}
# Those that format 1 lacks.
_ADDED = {"record": "TEXT", "reason": "TEXT", "note": "TEXT", "occasion": "TEXT", "pool": "INTEGER"}
_CHECKED = _COLUMNS | _ADDED
_SCHEMA = (
    f"CREATE TABLE entries ({', '.join(map(' '.join, _CHECKED.items()))}, checksum TEXT)",
    _NO_UPDATE,
    f"CREATE TRIGGER no_delete BEFORE DELETE ON entries {_REFUSE}",
    # REPLACE deletes a row without firing the trigger above.
    f"""CREATE TRIGGER no_replace BEFORE INSERT ON entries
        WHEN NEW.number IN (SELECT number FROM entries) {_REFUSE}""",
    _CLAIMS,
    f"PRAGMA application_id = {_APPLICATION_ID}",
    *_TALLY,
)

_DAMAGED = "the decision log is damaged", "Restore it from a copy, or move it away to start anew."
_FOREIGN = "this is not a decision log, or it is damaged", "Check the name, or restore a copy."
_NO_ROOM = "Make room on the disk and try again; the earlier decisions are whole."
_FAULTS = {
    sqlite3.SQLITE_BUSY: (
        "another program keeps the decision log locked",
        "Close that program, and try again.",
    ),
    sqlite3.SQLITE_CANTOPEN: (
        "the decision log cannot be opened",
        "Check that its folder exists and is writable, or name another with --log.",
    ),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: ("the disk is full, so nothing was recorded", _NO_ROOM),
    sqlite3.SQLITE_IOERR: ("the disk refused a read or write, so nothing was recorded", _NO_ROOM),
    sqlite3.SQLITE_NOTADB: _FOREIGN,
    sqlite3.SQLITE_READONLY: (
        "the decision log cannot be written",
        "Make it and its folder writable. If it was moved, start hetnet again.",
    ),
}


class LogError(InputError):
    """The fault lies with the log's file, not with what was to be recorded."""


class LogFile:
    """One connection, which threads use in turn; in memory without a path."""

    def __init__(self, path: Path | None, create: bool) -> None:
        self._path, self._lock = path, threading.RLock()
        if path and not create and not path.is_file():
            raise LogError("there is no such log", file=path, cure="hetnet review makes one.")
        with self._explained():
            self._db = sqlite3.connect(
                path.absolute() if path else ":memory:",
                timeout=_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._prepare(create)
            self._check()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            yield self._db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that keeps other writers out, and is on disk when the block ends."""
        with self.reading() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def rows_after(self, known: int) -> list[dict[str, Any]]:
        """The entries that follow the first `known`, if all are there and as they were written."""
        with self.reading() as db:
            # In this order, a writer in between can only add to what is read last.
            is_checked = _version(db) != 1
            tally = db.execute("SELECT entries FROM tally").fetchall() if is_checked else [(0,)]
            query = "SELECT * FROM entries WHERE number > ? ORDER BY number"
            rows = [dict(row) for row in db.execute(query, (known,))]
        try:
            ((least,),) = tally
            is_whole = known + len(rows) >= least and all(
                row.pop("checksum") == _checksum(row)
                for row in rows
                if is_checked or "checksum" in row
            )
        except (KeyError, TypeError, ValueError) as error:
            raise self.damaged() from error
        if not is_whole:
            raise self.damaged()
        return rows

    def add(self, row: dict[str, Any]) -> None:
        """Within `writing`. A log of the first format becomes one of the present format."""
        db = self._db
        _upgrade(db)
        names = [*_CHECKED, "checksum"]
        db.execute(
            f"INSERT INTO entries ({', '.join(names)}) VALUES (:{', :'.join(names)})",
            row | {"checksum": _checksum(row)},
        )
        db.execute("UPDATE tally SET entries = :number", row)

    def hold(self, reviewer: str, iris: list[str], until: float) -> None:
        """Within `writing`. In earlier logs a reviewer could hold only one entity."""
        db = self._db
        if db.execute("SELECT pk FROM pragma_table_info('claims')").fetchone()[0]:
            held = db.execute("SELECT reviewer, iri, until FROM claims ORDER BY until").fetchall()
            db.execute("DROP TABLE claims")
            db.execute(_CLAIMS)
            db.executemany("REPLACE INTO claims VALUES (?, ?, ?)", held)
        db.executemany("REPLACE INTO claims VALUES (?, ?, ?)", [(reviewer, i, until) for i in iris])

    def upgrade(self) -> None:
        with self.reading() as db:
            if _version(db) == 1:
                with self.writing():
                    _upgrade(db)

    def damaged(self) -> LogError:
        return self._fault(*_DAMAGED)

    def _prepare(self, create: bool) -> None:
        def is_empty() -> bool:
            return not db.execute("SELECT 1 FROM sqlite_master").fetchall()

        with self.reading() as db:
            db.row_factory, db.text_factory = sqlite3.Row, bytes.decode
            # The default rollback journal keeps the log in one file, which can be sent as it is.
            # Its commits outlast a power cut only with EXTRA and, on macOS, with fullfsync.
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("PRAGMA fullfsync = ON")
            if create and is_empty():
                with self.writing():
                    # Another process may have been quicker.
                    for statement in _SCHEMA if is_empty() else ():
                        db.execute(statement)

    def _check(self) -> None:
        with self.reading() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise self._fault(*_FOREIGN)
            if (version := _version(db)) > FORMAT_VERSION:
                raise self._fault(
                    f"it has format version {version}, and this hetnet reads up to "
                    f"{FORMAT_VERSION}",
                    "Upgrade hetnet to a newer release.",
                )
            # SQLite reads a last page that was cut short as if it ended in zeros.
            page = db.execute("PRAGMA page_size").fetchone()[0]
            is_cut = self._path and self._path.stat().st_size % page
            if is_cut or db.execute("PRAGMA quick_check(1)").fetchall()[0][0] != "ok":
                raise self.damaged()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            # The low byte of an extended result code is its kind.
            kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
            other = f"the decision log cannot be used: {error}", ""
            raise self._fault(*_FAULTS.get(kind, other)) from error
        except UnicodeDecodeError as error:
            raise self.damaged() from error
        except UnicodeEncodeError as error:
            raise InputError("a name or text holds a broken character") from error

    def _fault(self, problem: str, cure: str) -> LogError:
        return LogError(problem, file=self._path, cure=cure)


def _version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _checksum(row: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([row[name] for name in _CHECKED]).encode()).hexdigest()[:16]


def _upgrade(db: sqlite3.Connection) -> None:
    if _version(db) != 1:
        return
    for name, kind in (*_ADDED.items(), ("checksum", "TEXT")):
        db.execute(f"ALTER TABLE entries ADD COLUMN {name} {kind}")
    db.execute("DROP TRIGGER IF EXISTS no_update")
    sums = [(_checksum(dict(row)), row["number"]) for row in db.execute("SELECT * FROM entries")]
    db.executemany("UPDATE entries SET checksum = ? WHERE number = ?", sums)
    # An earlier release that still has the log open would add entries that look damaged.
    checked = """CREATE TRIGGER checked BEFORE INSERT ON entries WHEN NEW.checksum IS NULL
        BEGIN SELECT RAISE(ABORT, 'a newer hetnet has upgraded the log'); END"""
    for statement in (_NO_UPDATE, checked, *_TALLY):
        db.execute(statement)
