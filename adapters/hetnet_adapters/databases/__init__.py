"""Relational databases: SQLite and DuckDB files, and servers by their address."""

from functools import partial
from importlib import import_module
from types import ModuleType

from hetnet.core.errors import InputError, import_extra
from hetnet.core.overwriting import LOG_SUFFIX
from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet_adapters.databases.reading import tables_of
from hetnet_adapters.tables.assembly import TableSet

__all__ = ["FORMATS"]


def _engine(name: str) -> ModuleType:
    """Every command that reads a file imports this module; few need a database's library."""
    if name == "servers":
        import_extra("sqlalchemy", "databases")
    return import_module(f"{__name__}.{name}")


def _read(engine: str, source: Source, reading: Reading) -> None:
    if source.filename.endswith(LOG_SUFFIX):
        raise InputError("this is a decision log", file=source, cure="Name it with --log.")
    if engine == "servers" and not source.address:
        raise InputError("this is a file", file=source, cure="Give the server's address.")
    try:
        with _engine(engine).reading(source) as database:
            tables = tables_of(database, source, reading)
    except InputError as error:
        error.file = error.file or source.name
        raise
    for table in tables:
        reading.builder.report.records += len(table.rows)
        reading.collector(TableSet).add(table)


def _sniff(offset: int, magic: bytes, source: Source) -> int:
    is_marked = not source.is_folder and source.bytes(64)[offset:].startswith(magic)
    # Text may have DuckDB's word there, but has no zero bytes.
    return SURE if is_marked and b"\0" in source.bytes(64) else NO


FORMATS = (
    Format(
        "sqlite",
        "an SQLite database",
        (".sqlite", ".sqlite3", ".db"),
        sniff=partial(_sniff, 0, b"SQLite format 3\0"),
        read=partial(_read, "sqlite"),
    ),
    Format(
        "duckdb",
        "a DuckDB database",
        (".duckdb", ".ddb"),
        sniff=partial(_sniff, 8, b"DUCK"),
        read=partial(_read, "duck"),
    ),
    Format(
        "database",
        "a PostgreSQL, MySQL or MariaDB database, by its address",
        read=partial(_read, "servers"),
        schemes=("postgresql", "postgres", "mysql", "mariadb"),
    ),
)
