"""Parquet as columns of Python values."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from hetnet.core.arrow import coded
from hetnet.core.errors import InputError
from hetnet.core.parallel import ahead
from hetnet.formats import limits
from hetnet.formats.source import Source
from hetnet.formats.typed import Repeated, TypedColumn, typed_columns, whole_numbers_in

# As Spark, Arrow, DuckDB, Dask, Polars, Hive and Hugging Face name the parts of one table.
_PART = re.compile(r"(?:part|data|chunk)[-_.]?\d.*|[\d_]+|[0-9a-f-]{32,}.*|.*-\d+-of-\d+.*")
_CODED = pa.types.is_string, pa.types.is_large_string, pa.types.is_integer, pa.types.is_temporal
_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL", "")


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


def read_values(source: Source) -> tuple[dict[str, Repeated], set[str]]:
    """The values by column, and the columns that hold categories."""
    parts: list[tuple[int, dict[str, Repeated]]] = []
    categories, partitions, size = set[str](), set[str](), 0
    for part, constants in parts_of_table(source):
        rows, own, noted = _read(part, size)
        categories |= noted
        partitions |= constants.keys() - own.keys()
        own |= {name: _all(value, rows) for name, value in constants.items() if name not in own}
        parts.append((rows, own))
        size += rows
    columns = {
        name: _stacked([own.get(name) or _all(None, rows) for rows, own in parts])
        for name in dict.fromkeys(name for _, own in parts for name in own)
    }
    for name in partitions:
        columns[name] = Repeated(whole_numbers_in(columns[name].values), columns[name].codes)
    return columns, categories


def parts_of_table(source: Source) -> Iterator[tuple[Source, dict[str, Any]]]:
    """Each file, with the values that its folders give to all its rows."""
    if "_delta_log" in source.children:
        problem = "this is a Delta table, whose files also hold deleted rows"
        raise InputError(problem, file=source, cure="Read it as a data frame, or export it.")
    return _parts(source, {})


def range_indexes(schema: pa.Schema, rows: int) -> dict[str, range]:
    """Of a named index that runs in even steps, pandas only notes the ends."""
    found = {
        str(index["name"]): range(index["start"], index["stop"], index["step"])
        for index in (schema.pandas_metadata or {}).get("index_columns", ())
        if isinstance(index, dict) and index["name"] is not None
    }
    return {name: steps for name, steps in found.items() if len(steps) == rows}


@contextmanager
def parquet_errors(part: Source) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        problem = f"it cannot be read as Parquet: {' '.join(str(error).split())}"
        cure = "Check that it is complete, or write it again."
        raise InputError(problem, file=part, cure=cure) from error


def arrow_values(column: pa.ChunkedArray) -> Repeated:
    """A column of Arrow as Python values, of which only the distinct ones are made."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_timestamp(column.type):
        # Python has no nanoseconds. Without its zone, a time is in UTC.
        column = column.cast(pa.timestamp("us"), safe=False)
    if not any(is_so(column.type) for is_so in _CODED):
        return Repeated(column.to_pylist(), np.arange(len(column), dtype=np.int32))
    values, codes = coded(column)
    return Repeated(values.to_pylist(), codes)


def _all(value: Any, rows: int) -> Repeated:
    return Repeated([value][:rows], np.zeros(rows, np.int32))


def _stacked(parts: list[Repeated]) -> Repeated:
    values, codes = list[Any](), []
    for part in parts:
        codes.append(part.codes + len(values))
        values += part.values
    return Repeated(values, np.concatenate(codes))


def write_parquet(columns: Mapping[str, Sequence[Any]], stream: BinaryIO) -> None:
    import pyarrow.parquet as pq

    pq.write_table(arrow_table(columns), stream)


def arrow_table(columns: Mapping[str, Sequence[Any]]) -> Any:
    """Of columns whose values are of one plain type each, or None."""

    def array(values: Sequence[Any]) -> Any:
        whole = [value for value in values if type(value) is int]
        least, most = min(whole, default=0), max(whole, default=0)
        if least >= -(2**63) and most < 2**63:
            # Few programs read a column without a type.
            return pa.array(values, pa.string() if all(v is None for v in values) else None)
        if least >= 0 and most < 2**64:
            return pa.array(values, pa.uint64())
        return pa.array([None if value is None else str(value) for value in values])

    return pa.table({name: array(values) for name, values in columns.items()})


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


def _read(part: Source, earlier: int) -> tuple[int, dict[str, Repeated], set[str]]:
    """The number of rows, the columns and the categories of a file that follows `earlier` rows."""
    import pyarrow.parquet as pq

    with parquet_errors(part):
        file = pq.ParquetFile(io.BytesIO(part.bytes()), coerce_int96_timestamp_unit="us")
        about = file.metadata
        rows, groups = about.num_rows, map(about.row_group, range(about.num_row_groups))
        limits.check_table((earlier + rows) * about.num_columns, about.num_columns, part)
        limits.check_whole_file(sum(group.total_byte_size for group in groups), part)
        table, columns = file.read(), dict[str, Repeated]()
        notes = table.schema.pandas_metadata or {}
        for name, steps in range_indexes(table.schema, rows).items():
            columns[name] = Repeated(list(steps), np.arange(rows))
        found = zip(table.column_names, ahead(arrow_values, table.columns), strict=True)
        for position, (name, values) in enumerate(found, 1):
            columns[f"{name} {position}" if name in columns else name] = values
        described = notes.get("columns", ())
        categories = {c["field_name"] for c in described if c["pandas_type"] == "categorical"}
        categories |= {field.name for field in table.schema if pa.types.is_dictionary(field.type)}
    return rows, columns, categories
