"""The decision log's SQLite file: its format, its transactions and its faults."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hetnet.errors import InputError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"hnDL")
_WAIT_SECONDS = 60
_REFUSE = "BEGIN SELECT RAISE(ABORT, 'the decision log is append-only'); END"
_SCHEMA = (
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        reviewer TEXT NOT NULL,
        action TEXT NOT NULL CHECK (action IN ('accept', 'correct', 'skip', 'undo')),
        entity TEXT NOT NULL,
        iri TEXT NOT NULL,
        name TEXT NOT NULL,
        labels TEXT NOT NULL,
        proposed TEXT NOT NULL,
        undoes INTEGER REFERENCES entries CHECK ((undoes IS NOT NULL) = (action = 'undo')),
        text TEXT)""",
    f"CREATE TRIGGER no_update BEFORE UPDATE ON entries {_REFUSE}",
    f"CREATE TRIGGER no_delete BEFORE DELETE ON entries {_REFUSE}",
    # REPLACE deletes a row without firing the trigger above.
    f"""CREATE TRIGGER no_replace BEFORE INSERT ON entries
        WHEN NEW.number IN (SELECT number FROM entries) {_REFUSE}""",
    "CREATE TABLE claims (reviewer TEXT PRIMARY KEY, iri TEXT NOT NULL, until REAL NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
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
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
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
