"""Rows between Arrow tables in RDDs and DataFrames, without a Python object for each."""

import pickle
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import RDD
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from hetnet.large.spark.tasks import as_task

_ROWS_A_BATCH = 50_000


def boxed(table: pa.Table, schema: pa.Schema) -> Iterator[tuple[bytes]]:
    """Rows for `frame_of`. Spark knows fewer types than Arrow."""
    for batch in table.cast(_in_spark(schema)).to_batches(_ROWS_A_BATCH):
        yield (batch.serialize().to_pybytes(),)


def frame_of(session: Any, batches: RDD, schema: pa.Schema) -> DataFrame:
    plain = _in_spark(schema)

    def opened(given: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with as_task():
            for data in (data for batch in given for data in batch[0]):
                yield pa.ipc.read_record_batch(pa.py_buffer(data.as_py()), plain)

    rows = session.createDataFrame(batches, "batch BINARY")
    return rows.mapInArrow(opened, from_arrow_schema(plain))


def _in_spark(schema: pa.Schema) -> pa.Schema:
    # Only ids need 64 bits without a sign.
    fields = (f.with_type(pa.decimal128(20)) if f.type == pa.uint64() else f for f in schema)
    return to_arrow_schema(from_arrow_schema(pa.schema(fields)))


def by_block(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """From rows in the order of their `block`."""
    with as_task():
        for batch in batches:
            blocks, starts = np.unique(batch["block"].to_numpy(), return_index=True)
            # A slice would be pickled with all the rows around it.
            runs = map(batch.take, np.split(np.arange(len(batch)), starts)[1:])
            pieces = pa.array([pickle.dumps(run) for run in runs], pa.binary())
            yield pa.record_batch({"block": blocks.astype(np.int32), "piece": pieces})


def joined(schema: pa.Schema, batches: list[pa.RecordBatch]) -> pa.Table:
    return pa.Table.from_batches(batches, batches[0].schema if batches else schema)
