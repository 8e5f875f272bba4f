"""Parquet as columns of Python values, by way of DuckDB."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.source import Source
from hetnet.formats.typed import TypedColumn, typed_columns, whole_numbers_in

# As Spark, Arrow, DuckDB, Dask, Polars, Hive and Hugging Face name the parts of one table.
_PART = re.compile(r"(?:part|data|chunk)[-_.]?\d.*|[\d_]+|[0-9a-f-]{32,}.*|.*-\d+-of-\d+.*")
_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL", "")
_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", date: "DATE", datetime: "TIMESTAMP"}


def is_parquet(source: Source) -> bool:
    """Whether this is a Parquet file, or a folder with the parts or partitions of one table."""
    if not source.is_folder:
        return source.suffix == ".parquet" or source.bytes(5) == b"PAR1\x15"
    inside = _visible(source)
    return bool(inside) and all(
        ("=" in child.filename if child.is_folder else _PART.fullmatch(child.stem))
        and is_parquet(child)
        for child in inside
    )


def read_parquet(source: Source) -> list[TypedColumn]:
    """The columns of all parts, by name. Folders such as year=2020 are a column too."""
    columns, categories = read_values(source)
    return typed_columns(columns.items(), str(source), categories)


def read_values(source: Source) -> tuple[dict[str, list[Any]], set[str]]:
    """The values by column, and the columns that pandas held as categories."""
    if "_delta_log" in source.children:
        problem = "this is a Delta table, whose files also hold deleted rows"
        raise InputError(problem, file=source, cure="Read it as a data frame, or export it.")
    columns: dict[str, list[Any]] = {}
    categories, partitions, size = set[str](), set[str](), 0
    with _database() as (database, folder):
        for number, (part, constants) in enumerate(_parts(source, {})):
            # DuckDB reads neither streams nor names with * or ? in them.
            with part.open() as stream, (copy := folder / f"{number}.parquet").open("wb") as out:
                shutil.copyfileobj(stream, out)
            with _reading(part, copy):
                rows, own = _values(database, str(copy), size, source)
                categories |= _categories(database, str(copy))
            copy.unlink()
            partitions |= constants.keys() - own.keys()
            own |= {name: [value] * rows for name, value in constants.items() if name not in own}
            for name in [*columns, *(name for name in own if name not in columns)]:
                if name not in columns:
                    columns[name] = [None] * size
                columns[name] += own.get(name) or [None] * rows
            size += rows
    return columns | {name: whole_numbers_in(columns[name]) for name in partitions}, categories


def write_parquet(columns: Mapping[str, Sequence[Any]], stream: BinaryIO) -> None:
    """Write columns whose values are of one plain type each, or None."""
    types = {f"c{i}": _type_of(values) for i, values in enumerate(columns.values())}
    names = ", ".join(f"c{i} AS {_quoted(name)}" for i, name in enumerate(columns))
    with _database() as (database, folder):
        lines, out = folder / "rows.jsonl", folder / "rows.parquet"
        # Without Arrow or pandas, this is DuckDB's one quick way in that keeps types and gaps.
        with lines.open("w", encoding="utf-8") as text:
            for row in zip(*columns.values(), strict=True):
                text.write(json.dumps(dict(zip(types, row, strict=True)), default=str) + "\n")
        rows = database.read_json(str(lines), columns=types, format="newline_delimited")
        rows.project(names).write_parquet(str(out))
        with out.open("rb") as written:
            shutil.copyfileobj(written, stream)


def _visible(folder: Source) -> list[Source]:
    """Writers start the names of their markers and logs with an underscore."""
    return [c for name, c in folder.children.items() if not name.startswith("_") or "=" in name]


def _parts(source: Source, constants: dict[str, Any]) -> Iterator[tuple[Source, dict[str, Any]]]:
    if not source.is_folder:
        yield source, constants
    # Part 10 follows part 9.
    for child in sorted(_visible(source), key=lambda c: (len(c.filename), c.filename)):
        name, _, value = map(unquote, child.filename.partition("="))
        own = {name: None if value in _NO_VALUE else value} if child.is_folder else {}
        yield from _parts(child, constants | own)


def _values(
    database: Any, path: str, earlier: int, table: Source
) -> tuple[int, dict[str, list[Any]]]:
    sizes = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
    limits.check_whole_file(database.execute(sizes, [path]).fetchall()[0][0], table)
    found = database.read_parquet(path, hive_partitioning=False)
    rows, width = len(found), len(found.columns)
    limits.check_table((earlier + rows) * width, width, table)
    # Python gets a time with a zone only where pytz is installed. Without one, it is in UTC.
    types = (str(type).replace(" WITH TIME ZONE", "") for type in found.types)
    casts = ", ".join(
        f"#{i}" if type == str(own) else f"CAST(#{i} AS {type})"
        for i, (own, type) in enumerate(zip(found.types, types, strict=True), 1)
    )
    values = zip(*found.project(casts).fetchall(), strict=True) if rows else [()] * width
    return rows, dict(zip(found.columns, map(list, values), strict=True))


def _categories(database: Any, path: str) -> set[str]:
    """Parquet has no such type, so pandas notes it in the file."""
    query = "SELECT value FROM parquet_kv_metadata(?) WHERE key = 'pandas'::BLOB"
    notes = (json.loads(note) for (note,) in database.execute(query, [path]).fetchall())
    described = (column for note in notes for column in note.get("columns", ()))
    return {c.get("field_name") for c in described if c.get("pandas_type") == "categorical"}


def _type_of(values: Sequence[Any]) -> str:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int} and not all(-(2**63) <= value < 2**63 for value in values if value):
        return "UBIGINT" if all(0 <= value < 2**64 for value in values if value) else "VARCHAR"
    if len(kinds) == 1:
        return _TYPES.get(kinds.pop(), "VARCHAR")
    return "DOUBLE" if kinds == {int, float} else "VARCHAR"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def _database() -> Iterator[tuple[Any, Path]]:
    """One that stays off the network, with a folder for its files."""
    import duckdb

    offline: Any = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with (
        tempfile.TemporaryDirectory(prefix="hetnet-") as folder,
        duckdb.connect(config=offline) as database,
    ):
        database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        try:
            yield database, Path(folder)
        except duckdb.IOException as error:
            raise OSError(str(error).splitlines()[0]) from error


@contextmanager
def _reading(part: Source, copy: Path) -> Iterator[None]:
    import duckdb

    try:
        yield
    except (duckdb.Error, json.JSONDecodeError, UnicodeError, OverflowError) as error:
        detail = str(error).splitlines()[0].replace(str(copy), part.filename)
        cure = "Check that it is complete, or write it again."
        raise InputError(f"it cannot be read as Parquet: {detail}", file=part, cure=cure) from error
