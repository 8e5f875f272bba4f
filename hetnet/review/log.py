"""The decision log: who decided what, and when."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.core.overwriting import LOG_SUFFIX
from hetnet.graph import Entities
from hetnet.graph.descriptions import Description
from hetnet.graph.identity import is_same
from hetnet.graph.records import is_local
from hetnet.review.log_file import LogFile

DECIDING = ("accept", "correct")
CLAIM_SECONDS = 15 * 60
# The IRIs of documents that only the log holds start with this.
TEXTS = "urn:hetnet:text:"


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
    # What finds the record in another export, and the similarity of its nearest neighbour.
    record: Description | None = None
    runner_up: float = 0.0
    # The same for entries that were made on one export, and so share its ids.
    export: str = ""
    # Why a record was excluded, and anything else that the reviewer wrote.
    reason: str | None = None
    note: str | None = None
    # In screening, how it came to be decided, if "known", "imported" or "settled".
    occasion: str | None = None
    # If a screening's ranking offered the record: among how many, read or not.
    pool: int | None = None


_LISTS = "labels", "proposed"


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
        self._file = LogFile(self.path, create)
        self._entries: list[Entry] = []
        self._standing: dict[int, Entry] = {}
        # Entries of format 1 describe no record; the entities of the log's model then do.
        self.trained: Entities | None = None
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
        self._catch_up()
        return len(self._entries)

    def close(self) -> None:
        self._file.close()

    def save_copy(self, path: Path) -> None:
        """The log as it is now, for another machine."""
        with self._file.reading() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)
        forget_places(path)

    def add_checksums(self) -> None:
        """Bring a log of format 1 to the present format now, and not with its next entry."""
        self._file.upgrade()

    def append(self, entry: Entry, earlier: Callable[[], Entry | None] = lambda: None) -> Entry:
        """Add an entry, unless it repeats an `earlier` one, asked for while no one can write."""
        with self._writing() as db:
            return earlier() or self._insert(db, entry)

    def extend(self, entries: Iterable[Entry]) -> list[Entry]:
        """Add all of the entries or none."""
        # A generator that read the log in the transaction would see what may yet be rolled back.
        entries = list(entries)
        with self._writing() as db:
            return [self._insert(db, entry) for entry in entries]

    def undo(self, reviewer: str, number: int | None = None) -> Entry | None:
        """Take back the reviewer's last decision or skip, or that of a `number`, and return it.

        With a number, asking again takes back nothing more.
        """
        with self._writing() as db:
            among = self._standing.values() if number is None else self._entries[:number][-1:]
            own = (e for e in reversed(among) if e.reviewer == reviewer and e.action != "undo")
            last = next((entry for entry in own if number in (None, entry.number)), None)
            if last is not None and last.number in self._standing:
                undo = Entry("undo", reviewer, last.entity, last.iri, last.name, undoes=last.number)
                self._insert(db, undo)
            return last

    def entries(self, after: int = 0) -> list[Entry]:
        """The whole history, oldest first, or what follows the entry of a number."""
        self._catch_up()
        return self._entries[after:]

    def standing(self) -> list[Entry]:
        """The decisions and skips that have not been undone, oldest first."""
        with self._file.reading():
            self._catch_up()
            return list(self._standing.values())

    def decisions(self) -> dict[str, Entry]:
        """The decision that stands on each record, by its IRI."""
        return {iri: made[-1] for iri, made in _by_record(self.standing()).items()}

    def disagreements(self) -> list[list[Entry]]:
        """For each entity on which reviewers differ, their last words; the final one stands."""
        views = ({e.reviewer: e for e in made} for made in _by_record(self.standing()).values())
        return [
            sorted(view.values(), key=lambda entry: entry.number)
            for view in views
            if len({frozenset(entry.labels) for entry in view.values()}) > 1
        ]

    def claim(
        self,
        reviewer: str,
        iris: Iterable[str],
        done: Callable[[], Set[str]],
        seconds: float = CLAIM_SECONDS,
    ) -> str | None:
        """Reserve the first entity that is not `done` and that nobody else holds, and no other.

        `done` is asked while no one else can write.
        """
        with self._writing() as db:
            db.execute("DELETE FROM claims WHERE reviewer = ?", (reviewer,))
            return next(iter(self._hold(reviewer, (), iris, 1, done, seconds)), None)

    def hold(
        self,
        reviewer: str,
        keep: Iterable[str],
        iris: Iterable[str] = (),
        count: int = 0,
        done: Callable[[], Set[str]] = frozenset,
        seconds: float = CLAIM_SECONDS,
    ) -> list[str]:
        """Like `claim`, for `count` more entities; those to `keep` are held anew if they can be."""
        with self._writing():
            return self._hold(reviewer, keep, iris, count, done, seconds)

    def holders(self) -> dict[str, str]:
        """Who holds which entity, by its IRI."""
        with self._file.reading() as db:
            query = "SELECT iri, reviewer FROM claims WHERE until > ?"
            return dict(db.execute(query, (time.time(),)).fetchall())

    def release(self, reviewer: str, iris: Iterable[str] | None = None) -> None:
        """Let others have the entities that a reviewer holds, or some of them."""
        with self._writing() as db:
            query = "DELETE FROM claims WHERE reviewer = ? AND iri = coalesce(?, iri)"
            db.executemany(query, [(reviewer, iri) for iri in ([None] if iris is None else iris)])

    def set(self, name: str, value: Any) -> None:
        """Keep a setting that all reviewers share, such as their target. It is stored as JSON."""
        with self._writing() as db:
            db.execute("CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT)")
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def setting(self, name: str) -> Any:
        with self._file.reading() as db:
            if not db.execute("PRAGMA table_info(settings)").fetchall():
                return None
            found = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return found and json.loads(found[0])

    def remember(self, name: str, file: PathLike) -> None:
        """Note a file that later sittings need. It may move together with the log."""
        if self.path and self.remembered(name) != (path := Path(file).resolve()):
            folder = self.path.resolve().parent
            place = os.path.relpath(path, folder) if path.drive == folder.drive else path
            with self._writing() as db:
                db.execute("CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, path BLOB)")
                db.execute("REPLACE INTO files VALUES (?, ?)", (name, os.fsencode(place)))

    def remembered(self, name: str) -> Path | None:
        with self._file.reading() as db:
            if not self.path or not db.execute("PRAGMA table_info(files)").fetchall():
                return None
            found = db.execute("SELECT path FROM files WHERE name = ?", (name,)).fetchone()
        return found and (self.path.resolve().parent / os.fsdecode(found[0])).resolve()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._file.writing() as db:
            self._catch_up()
            yield db

    def _hold(
        self,
        reviewer: str,
        keep: Iterable[str],
        iris: Iterable[str],
        count: int,
        done: Callable[[], Set[str]],
        seconds: float,
    ) -> list[str]:
        taken = {iri for iri, holder in self.holders().items() if holder != reviewer}
        kept = [iri for iri in keep if iri not in taken]
        taken.update(kept, done())
        more = list(islice((iri for iri in iris if iri not in taken), count))
        self._file.hold(reviewer, kept + more, time.time() + seconds)
        return more

    def _catch_up(self) -> None:
        """Read what has been added, here or by others. Ctrl-C in between does no harm."""
        with self._file.reading():
            for row in self._file.rows_after(len(self._entries)):
                try:
                    entry = _parsed(row, len(self._entries) + 1)
                except (KeyError, TypeError, ValueError) as error:
                    raise self._file.damaged() from error
                if entry.undoes is None:
                    self._standing[entry.number] = entry
                else:
                    self._standing.pop(entry.undoes, None)
                self._entries.append(entry)

    def _insert(self, db: sqlite3.Connection, entry: Entry) -> Entry:
        number = db.execute("SELECT coalesce(max(number), 0) + 1 FROM entries").fetchone()[0]
        entry = replace(entry, time=datetime.now(UTC).isoformat(timespec="seconds"), number=number)
        row = vars(entry) | {k: json.dumps(getattr(entry, k), ensure_ascii=False) for k in _LISTS}
        context = {key: row.pop(key) for key in ("runner_up", "export")}
        if entry.record is not None:
            row["record"] = json.dumps(asdict(entry.record) | context, ensure_ascii=False)
        # Nothing can be removed later, so nothing may go in that could not be read back.
        try:
            entry = _parsed(row, number)
        except (TypeError, ValueError) as error:
            raise InputError(f"the entry cannot be recorded: {error}") from error
        self._file.add(row)
        if entry.action != "undo":
            db.execute("DELETE FROM claims WHERE reviewer = :reviewer AND iri = :iri", row)
        return entry


def text_entry(text: str, labels: tuple[str, ...], reviewer: str) -> Entry:
    """The labels of a document that is in no graph."""
    digest = hashlib.blake2s(text.encode(errors="replace"), digest_size=10).hexdigest()
    iri = TEXTS + digest
    return Entry("correct", reviewer, iri, iri, labels=labels, text=text)


def forget_places(path: Path) -> None:
    """Take out what means nothing elsewhere: the files that a log remembers, and the holds."""
    with DecisionLog(path, create=False) as log, log._writing() as db:
        db.execute("PRAGMA secure_delete = ON")
        db.execute("DROP TABLE IF EXISTS files")
        db.execute("DELETE FROM claims")


def log_beside(model_file: PathLike) -> Path:
    """Where a model's log lies unless another is named.

    >>> log_beside("library.hetnet").name
    'library.decisions.sqlite'
    """
    return Path(model_file).with_suffix(LOG_SUFFIX)


def _by_record(entries: list[Entry]) -> dict[str, list[Entry]]:
    """The decisions on each record. Two exports may give it two IRIs, or its IRI to another."""
    groups: list[list[Entry]] = []
    by_iri: dict[str, list[list[Entry]]] = defaultdict(list)
    by_content: dict[Description | None, list[Entry]] = {}
    for entry in (entry for entry in entries if entry.action in DECIDING):
        alike = (group for group in by_iri[entry.iri] if _on_one_record(group[-1], entry))
        group = by_content.get(entry.record) or next(alike, None)
        if group is None:
            groups.append(group := [])
        if all(other is not group for other in by_iri[entry.iri]):
            by_iri[entry.iri].append(group)
        group.append(entry)
        if entry.record and entry.record.texts and entry.runner_up < 1:
            by_content[entry.record] = group
    found: dict[str, list[Entry]] = {}
    for group in groups:
        iri = group[-1].iri
        found[f"{iri} {group[-1].number}" if iri in found else iri] = group
    return found


def _on_one_record(first: Entry, second: Entry) -> bool:
    if not is_local(first.iri):
        return True
    if first.record is None or second.record is None:
        return first.name == second.name
    return is_same(first.record, second.record, by_key=True, runner_up=first.runner_up)


def _parsed(row: dict[str, Any], number: int) -> Entry:
    """The entry that is due at `number`. SQLite would store any type in any column."""
    values: dict[str, Any] = dict(row)
    lists = {key: json.loads(values[key]) for key in _LISTS}
    values |= {key: tuple(found) for key, found in lists.items()}
    if values.get("record") is not None:
        record = json.loads(values["record"])
        texts, details = (tuple(map(tuple, record[key])) for key in ("texts", "details"))
        values["record"] = Description(texts, details, tuple(record["identifiers"]))
        values["runner_up"], values["export"] = float(record["runner_up"]), str(record["export"])
    entry = Entry(**values)
    optional = (text or "" for text in (entry.text, entry.reason, entry.note, entry.occasion))
    words = entry.reviewer, entry.entity, entry.iri, entry.name, entry.time, *optional
    if not all(isinstance(found, list) for found in lists.values()):
        raise TypeError("its labels must be a list")
    if not all(isinstance(text, str) for text in (*words, *entry.labels, *entry.proposed)):
        raise TypeError("its names and labels must be text")
    if not isinstance(entry.pool, int | None):
        raise TypeError("its pool must be a count")
    if not entry.reviewer.strip():
        raise ValueError("the reviewer has no name")
    if entry.action not in (*DECIDING, "skip", "undo"):
        raise ValueError(f"there is no action {entry.action!r}")
    if entry.undoes not in (range(1, number) if entry.action == "undo" else [None]):
        raise ValueError("an undo, and only an undo, names an earlier entry")
    if entry.number != number:
        raise ValueError("an entry is missing")
    return entry
