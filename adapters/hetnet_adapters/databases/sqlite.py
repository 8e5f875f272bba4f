"""SQLite files."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import groupby
from pathlib import Path
from typing import Any

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.formats import Source
from hetnet_adapters.databases.base import Database, Declared, Definition, Kind, Name, Reference

# Where the full-text, R*Tree and vector modules keep a virtual table.
_SHADOW = re.compile(
    r"(.+?)_(?:data|idx|content|docsize|config|segments|segdir|stat|node|parent|rowids?|info"
    r"|auxiliary|(?:vector_|metadata)?chunks\d*|metadatatext\d+)"
)
_DECLARED: dict[Declared, str] = {
    "boolean": "BOOL|^BIT$",
    "date": "DATE|TIMESTAMP",
    "text": "CHAR|CLOB|TEXT",
    "binary": "BLOB|BINARY|IMAGE",
}
_CURES = {
    "SQLITE_BUSY": "Try again when the program that is using it has finished.",
    "SQLITE_READONLY_ROLLBACK": "A write was interrupted: open it once with sqlite3 to undo that.",
    "SQLITE_CORRUPT": "Copy or download it again.",
    "SQLITE_NOTADB": "Check that it is a whole SQLite file, and not encrypted.",
}


class Sqlite(Database):
    is_loose = True

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def catalog(self) -> dict[Name, Kind]:
        sql = "SELECT name, type, rootpage FROM sqlite_master WHERE type IN ('table', 'view')"
        rows = [row for row in self.run(sql) if not row[0].startswith("sqlite_")]
        virtual = {name for name, type, page in rows if type == "table" and not page}
        return {
            ("", name): "table" if page else "view"
            for name, _, page in rows
            if not ((shadow := _SHADOW.fullmatch(name)) and shadow[1] in virtual)
        }

    def definition(self, name: Name) -> Definition:
        def pragma(sql: str) -> list[Any]:
            return self._connection.execute(sql, name[1:]).fetchall()

        columns = pragma("SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1")
        keys = pragma(
            'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY 1, seq'
        )
        references = []
        for _, rows in groupby(keys, lambda row: row[0]):
            _, tables, own, to = zip(*rows, strict=True)
            references.append(Reference(own, ("", tables[0]), to if all(to) else ()))
        return Definition(
            name,
            {column: _declared(type.upper()) for column, type, _ in columns},
            [column for column, _, place in sorted(columns, key=lambda row: row[2]) if place],
            references[::-1],
        )

    def run(self, sql: str, values: tuple[Any, ...] = ()) -> Iterable[Sequence[Any]]:
        return self._connection.execute(sql, values)

    def cursor(self, sql: str) -> AbstractContextManager[Any]:
        return nullcontext(self._connection.execute(sql))


def _declared(type: str) -> Declared:
    return next((kind for kind, words in _DECLARED.items() if re.search(words, type)), "")


@contextmanager
def reading(source: Source) -> Iterator[Database]:
    with source.on_disk("-wal") as path, _reported(source):
        # A read-only connection would make a log and an index of it, and leave them behind.
        is_at_rest = source.bytes(19)[18:] == b"\2" and not Path(f"{path}-wal").exists()
        changed = path.stat().st_mtime_ns
        uri = f"{path.as_uri()}?mode=ro{'&immutable=1' * is_at_rest}"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            decoder = connection.text_factory = _Decoder(source.encoding)
            # Python sees Ctrl-C only while it runs.
            connection.set_progress_handler(lambda: 0, 1_000_000)
            connection.execute("PRAGMA query_only = ON")
            connection.execute("BEGIN")
            yield Sqlite(connection)
        if is_at_rest and path.stat().st_mtime_ns != changed:
            raise InputError("it changed while it was read", file=source, cure="Try again.")
    if decoder.has_guessed:
        notice(f"{source}: some text is read as cp1252. If accents look wrong, set --encoding.")


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    with _reported(path), closing(sqlite3.connect(path.resolve(), isolation_level=None)) as opened:
        opened.text_factory = _Decoder(None)
        opened.execute("BEGIN IMMEDIATE")
        yield Sqlite(opened)


class _Decoder:
    """SQLite stores as text whatever bytes it is given."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding, self.has_guessed = encoding, False

    def __call__(self, data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            self.has_guessed = not self._encoding
            return data.decode(self._encoding or "cp1252", errors="replace")


@contextmanager
def _reported(place: object) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorname", "")
        if code == "SQLITE_INTERRUPT":
            raise KeyboardInterrupt from None
        raise InputError(f"SQLite says: {error}", file=place, cure=_CURES.get(code, "")) from error
