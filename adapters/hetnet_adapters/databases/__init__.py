"""Relational databases: SQLite and DuckDB files, and servers by their address."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

from hetnet.core.errors import InputError, import_extra, placed
from hetnet.core.files import atomic_path
from hetnet.core.notices import silenced
from hetnet.formats import NO, SURE, Format, Reading, ReadOptions, Source
from hetnet.formats.protocol import Cutting, NewTable, Piecewise
from hetnet.formats.registry import is_decision_log
from hetnet.formats.table_pieces import LargeTable
from hetnet_adapters.databases.base import Database
from hetnet_adapters.databases.reading import large_tables, size_of, tables_of
from hetnet_adapters.databases.writing import add_table
from hetnet_adapters.tables.assembly import TableSet
from hetnet_adapters.tables.pieces import read_in_pieces

__all__ = ["FORMATS"]


def _engine(name: str) -> ModuleType:
    """Every command that reads a file imports this module; few need a database's library."""
    if name == "servers":
        import_extra("sqlalchemy", "databases")
    return import_module(f"{__name__}.{name}")


@contextmanager
def _opened(engine: str, source: Source) -> Iterator[Database]:
    if is_decision_log(source):
        raise InputError("this is a decision log", file=source, cure="Name it with --log.")
    if engine == "servers" and not source.address:
        raise InputError("this is a file", file=source, cure="Give the server's address.")
    with _engine(engine).reading(source) as database:
        yield database


def _read(engine: str, source: Source, reading: Reading) -> None:
    with placed(source), _opened(engine, source) as database:
        tables = tables_of(database, source, reading)
    for table in tables:
        reading.builder.report.records += len(table.rows)
        reading.collector(TableSet).add(table)


def _piecewise(engine: str) -> Piecewise:
    def size(source: Source, options: ReadOptions) -> float:
        with placed(source), silenced(), _opened(engine, source) as database:
            return size_of(database, source, Reading(options))

    def tables(source: Source, cutting: Cutting) -> list[LargeTable]:
        with placed(source):
            return large_tables(
                cutting.stack.enter_context(_opened(engine, source)), source, cutting
            )

    return Piecewise(size, read_in_pieces, tables)


def _add_table(engine: str, place: Path, table: NewTable) -> None:
    with placed(place), ExitStack() as stack:
        if engine != "servers" and not place.exists():
            # A new file appears whole or not at all.
            place = stack.enter_context(atomic_path(place, keep=not table.is_trial))
        add_table(stack.enter_context(_engine(engine).writing(place)), table)


def _sniff(offset: int, magic: bytes, source: Source) -> int:
    start = b"" if source.is_folder else source.bytes(64)
    # Text may have DuckDB's word there, but has no zero bytes.
    return SURE if start.startswith(magic, offset) and b"\0" in start else NO


FORMATS = (
    Format(
        "sqlite",
        "an SQLite database",
        (".sqlite", ".sqlite3", ".db"),
        sniff=partial(_sniff, 0, b"SQLite format 3\0"),
        read=partial(_read, "sqlite"),
        add_table=partial(_add_table, "sqlite"),
        piecewise=_piecewise("sqlite"),
    ),
    Format(
        "duckdb",
        "a DuckDB database",
        (".duckdb", ".ddb"),
        sniff=partial(_sniff, 8, b"DUCK"),
        read=partial(_read, "duck"),
        add_table=partial(_add_table, "duck"),
        piecewise=_piecewise("duck"),
    ),
    Format(
        "database",
        "a PostgreSQL, MySQL or MariaDB database, by its address",
        read=partial(_read, "servers"),
        add_table=partial(_add_table, "servers"),
        piecewise=_piecewise("servers"),
        schemes=("postgresql", "postgres", "mysql", "mariadb"),
    ),
)
