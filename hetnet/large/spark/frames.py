"""Spark DataFrames as input. Each is read as a Parquet file of its name would be."""

from __future__ import annotations

import hashlib
import io
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from hetnet.formats import Reading, Source
from hetnet.formats.pieces import piece_of
from hetnet.formats.registry import format_named
from hetnet.formats.table_pieces import PARQUET_BYTES, LargeTable, TablePiece
from hetnet.formats.tables import Table, read_table
from hetnet.large.spark.pieces import Item
from hetnet.large.spark.tasks import as_task

if TYPE_CHECKING:
    from hetnet.large.spark.jobs import Jobs


def as_source(frame: DataFrame, name: str, size: int, jobs: Jobs) -> tuple[Source, Any]:
    """A source, and the RDD that keeps its rows, in pieces of about `size` statements."""

    def stored() -> tuple[Any, list[Any]]:
        cut = frame.mapInArrow(partial(_cut, size), "data BINARY, rows LONG, worth DOUBLE")
        rdd = cut.rdd.map(lambda row: (bytes(row[0]), *row[1:])).persist(jobs.level)
        return rdd, rdd.mapPartitionsWithIndex(_described).collect()

    rdd, found = jobs.run(stored)
    empty = _as_parquet(to_arrow_schema(frame.schema).empty_table())
    items = [Item(jobs, rdd, partition, place) for partition, place, *_ in found]
    # The digest of a source tells its keyless rows from those of another.
    digest = hashlib.sha256(repr([name, *(own[-1] for own in found)]).encode()).digest()
    source = Source(name, f"{name}.parquet", partial(io.BytesIO, digest))

    def read_whole(_: Source, reading: Reading) -> None:
        parts = [empty, *(data for data, *_ in jobs.run(rdd.collect))]
        whole = pa.concat_tables(
            pq.read_table(pa.BufferReader(data)) for data in parts[1:] or parts
        )
        parquet.read(piece_of(source, _as_parquet(whole), source.digest), reading)

    pieces, before = [], 0
    for item, (_, _, rows, *_) in zip(items, found, strict=True):
        pieces.append(TablePiece(partial(_table, source, item), before))
        before += rows
    pieces = pieces or [TablePiece(partial(_table, source, lambda: (empty,)))]
    parquet: Any = format_named("parquet")
    piecewise = replace(
        parquet.piecewise,
        size=lambda *_: sum(own[3] for own in found),
        tables=lambda *_: [LargeTable(source, lambda: iter(pieces), len(pieces))],
    )
    return replace(source, format=replace(parquet, read=read_whole, piecewise=piecewise)), rdd


def _cut(size: int, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    def pieces(held: list[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        table = pa.Table.from_batches(held)
        step = math.ceil(len(table) / max(1, round(_worth(table) / size)))
        for rows in (table[start : start + step] for start in range(0, len(table), step)):
            data = {"data": [_as_parquet(rows)], "rows": [len(rows)], "worth": [_worth(rows)]}
            yield pa.record_batch(data)

    with as_task():
        held = []
        for batch in filter(len, batches):
            held.append(batch)
            if sum(map(_worth, held)) >= size:
                yield from pieces(held)
                held = []
        yield from pieces(held) if held else ()


def _worth(rows: pa.Table | pa.RecordBatch) -> float:
    return rows.num_rows * rows.num_columns / 2 + rows.nbytes / PARQUET_BYTES


def _described(partition: int, items: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    for place, (data, rows, worth) in enumerate(items):
        yield partition, place, rows, worth, hashlib.sha256(data).digest()


def _as_parquet(rows: pa.Table) -> bytes:
    pq.write_table(rows, data := io.BytesIO(), write_statistics=False)
    return data.getvalue()


def _table(source: Source, item: Callable[[], Any], reading: Reading) -> Table:
    return read_table(piece_of(source, item()[0], ""), reading)
