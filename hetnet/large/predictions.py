"""Predictions for more entities than memory holds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from hetnet.core.blocks import Blocks, each, kept
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike, atomic_output, check_suffix
from hetnet.core.notices import stage, track
from hetnet.formats.parquet import arrow_table
from hetnet.formats.registry import spark_uri
from hetnet.graph import Entities
from hetnet.large.duck import full_disk_reported
from hetnet.results import Predictions
from hetnet.results.own_values import own_labels
from hetnet.results.table import save_table

STREAMED_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
_BY_ROW = ("scores", "assigned", "certainty", "evidence", "primary")


@dataclass(frozen=True, eq=False, repr=False)
class StoredPredictions:
    """Iterate for the `Predictions` of one block after the other, while the graph is open."""

    # `Predictions` without their model, on the content of each block; and their entities' numbers.
    blocks: Blocks
    model: Any
    # Some of the entities in a graph that has their links, drawn at random; or else all of them.
    X: Entities
    is_held: bool
    # The `SparkSpace`, if the blocks are on a cluster.
    cluster: Any = None

    def __len__(self) -> int:
        return self._totals[0]

    def __iter__(self) -> Iterator[Predictions]:
        parts = track(self.blocks.blocks(), "Writing", self.blocks.layout.count)
        return (replace(part, model=self.model) for part, _ in parts if len(part))

    def without_evidence(self) -> tuple[int, int]:
        """As `Predictions.without_evidence`."""
        return self._totals[1], self._totals[2]

    @cached_property
    def _totals(self) -> list[int]:
        counts = each(lambda own: (len(own[0]), *own[0].without_evidence()), self.blocks)
        return np.sum([*counts.blocks()], axis=0).tolist()

    def rows(self) -> Iterator[dict[str, Any]]:
        """As `Predictions.rows`."""
        return (row for part in self for row in part.rows())

    def held(self) -> Predictions:
        """Those for `X`, as a model in memory gives them."""
        wanted = np.unique(self.X.index)

        def chosen(part: Predictions, nodes: np.ndarray) -> tuple[Predictions, np.ndarray]:
            rows = np.flatnonzero(np.isin(nodes, wanted))
            own = {name: getattr(part, name)[rows] for name in _BY_ROW if hasattr(part, name)}
            return replace(part, X=None, **own), nodes[rows]  # type: ignore[arg-type]

        parts, numbers = zip(*each(lambda own: chosen(*own), self.blocks).blocks(), strict=True)
        order = np.concatenate(numbers).searchsorted(self.X.index)
        columns = {n: [getattr(part, n) for part in parts] for n in _BY_ROW if hasattr(parts[0], n)}
        whole = {
            name: sparse.vstack(own, format="csr")
            if sparse.issparse(own[0])
            else np.concatenate(own)
            for name, own in columns.items()
        }
        rows = {name: column[order] for name, column in whole.items()}
        return replace(parts[0], X=self.X, model=self.model, **rows)

    def tables(self) -> tuple[Blocks, pa.Schema]:
        """Each block's `to_columns` as an Arrow table, and the schema that they all have."""
        (classes,) = self.blocks.layout.collect(
            lambda read: read(None)[0].classes, self.blocks, numbers=[0]
        )
        labels = own_labels(classes, self.model.training_, self.model)
        with full_disk_reported():
            tables = kept(each(_as_arrow, self.blocks, labels))
        schema = _common([*each(_types_in, tables).blocks()])
        return each(_cast, tables, schema), schema

    def to_spark(self) -> Any:
        """A Spark DataFrame with the columns of `save`. It outlasts the graph."""
        if self.cluster is None:
            raise InputError("these labels are not on Spark", cure='Use engine="spark".')
        return self.cluster.frame(*self.tables())

    def save(self, path: PathLike) -> None:
        """Write a table, as the suffix says. Spark writes Parquet as a folder, also at a URI."""
        if self.cluster and is_for_cluster(path):
            with stage("Writing"):
                return self.cluster.write_parquet(*self.tables(), len(self), path)
        if self.is_held:
            return self.held().save(path)
        check_streamed(path)
        if Path(path).suffix.lower() != ".parquet":
            return save_table(self.rows(), path)
        tables, schema = self.tables()
        with atomic_output(path) as stream, pq.ParquetWriter(stream, schema) as writer:
            for table in track(tables.blocks(), "Writing", tables.layout.count):
                writer.write_table(table)
        return None


def is_for_cluster(path: PathLike) -> bool:
    """Whether Spark's executors write it."""
    return bool(spark_uri(path)) or Path(path).suffix.lower() == ".parquet"


def check_streamed(path: PathLike) -> None:
    check_suffix(path, STREAMED_SUFFIXES, "the labels of a graph that is not held in memory")


def _as_arrow(block: tuple[Predictions, np.ndarray], labels: dict[str, Any]) -> pa.Table:
    return arrow_table(block[0].to_columns(labels))


def _types_in(table: pa.Table) -> pa.Schema:
    """A column without any value says nothing of its type."""
    columns = zip(table.column_names, table.columns, strict=True)
    return pa.schema({n: pa.null() if c.null_count == len(c) else c.type for n, c in columns})


def _common(schemas: list[pa.Schema]) -> pa.Schema:
    """Ids that are numbers in one block may be words in another, and then all are text."""
    types: dict[str, set[pa.DataType]] = {}
    for schema in sorted(schemas, key=len, reverse=True):
        for field in schema:
            types.setdefault(field.name, set()).update({field.type} - {pa.null()})
    return pa.schema({n: own.pop() if len(own) == 1 else pa.string() for n, own in types.items()})


def _cast(table: pa.Table, schema: pa.Schema) -> pa.Table:
    names = table.column_names
    columns = [
        table[f.name].cast(f.type) if f.name in names else pa.nulls(len(table), f.type)
        for f in schema
    ]
    return pa.table(columns, schema=schema)
