"""A cluster: tables are DataFrames that the executors keep on their disks."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import sqlglot
from pyspark import RDD
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema
from sqlglot import exp

from hetnet.core.blocks import Blocks
from hetnet.core.blocks.backend import Handle
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.core.notices import stage
from hetnet.formats.registry import spark_uri
from hetnet.large.space import Space
from hetnet.large.spark.arrow import boxed, by_block, frame_of, joined
from hetnet.large.spark.blocks import SparkBlocks
from hetnet.large.spark.frames import as_source
from hetnet.large.spark.jobs import Jobs
from hetnet.large.spark.pieces import outcomes
from hetnet.rules.engines.base import EngineError
from hetnet.rules.engines.spark import Spark, running, write_folder
from hetnet.rules.relation_files import File

_SMALL_TABLE = 50_000
_SETTINGS = {
    # Otherwise a long LIMIT would bring that many rows from every partition to one place.
    "spark.sql.execution.topKSortFallbackThreshold": "10000",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "100000",
    # Otherwise rows from the driver would be part of the plan of every later query.
    "spark.sql.execution.arrow.localRelationThreshold": str(_SMALL_TABLE),
}


class SparkSpace(Space):
    backend: SparkBlocks
    # Each block sends a piece to every other.
    many_blocks = 1000

    def __init__(self, engine: Spark) -> None:
        self._shared = engine.start()
        if not isinstance(self._shared, SparkSession):
            problem = "Spark Connect has no RDDs, which hetnet needs"
            raise InputError(problem, cure="Use a classic session, as spark-submit starts it.")
        self._session = engine.private_session()
        self._context: Any = self._shared.sparkContext
        for key, value in _SETTINGS.items():
            self._session.conf.set(key, value)
        self._tables: dict[str, DataFrame] = {}
        self._inputs: list[RDD] = []
        self._jobs = Jobs(self._context)
        self._jobs.check_executors()
        self.backend = SparkBlocks(self._jobs)

    def sources(self, inputs: Sequence[Any], size: int) -> list[Any]:
        """DataFrames, and Parquet at a URI, become sources whose pieces the executors hold."""
        found: list[Any] = []
        for given in inputs:
            for name, table in given.items() if isinstance(given, Mapping) else [(None, given)]:
                if uri := spark_uri(table):
                    name = name or uri.rstrip("/").rpartition("/")[2].removesuffix(".parquet")
                    table = self._jobs.run(partial(self._read_parquet, uri))
                if isinstance(table, DataFrame):
                    with stage(f"Reading {name or 'rows'}"):
                        source, rdd = as_source(table, str(name or "rows"), size, self._jobs)
                    self._inputs.append(rdd)
                    found.append(source)
                else:
                    found.append(given if name is None else {name: table})
        return found

    def run(self, pieces: Iterable[Callable[[], Any]]) -> Iterator[Any]:
        found = outcomes(pieces, lambda *pair: [pair], self._jobs, self.backend)
        return (result for _, result in sorted(self._jobs.run(found.collect)))

    def fill(self, name: str, pieces: Iterable[Callable[[], pa.Table]], schema: pa.Schema) -> None:
        rows = outcomes(pieces, lambda _, own: boxed(own, schema), self._jobs, self.backend)
        # So far the pieces are only handed out.
        with stage("Reading"):
            self._keep(name, lambda: frame_of(self._session, rows, schema))

    def put(self, name: str, table: pa.Table) -> None:
        self._keep(name, lambda: self._session.createDataFrame(table), table.nbytes < _SMALL_TABLE)

    def store(self, name: str, query: str) -> None:
        self._keep(name, lambda: self._session.sql(for_spark(query)))

    def arrow(self, query: str) -> pa.Table:
        return self._jobs.run(lambda: self._session.sql(for_spark(query)).toArrow())

    def blocks(self, query: str, count: int) -> Handle:
        def pieces() -> tuple[RDD, pa.Schema]:
            rows = self._session.sql(for_spark(query)).sortWithinPartitions("block")
            runs = rows.mapInArrow(by_block, "block INT, piece BINARY").rdd
            return runs.map(lambda row: (row[0], bytes(row[1]))), to_arrow_schema(rows.schema)

        pickles, schema = self._jobs.run(pieces)
        return self.backend.gathered(pickles, count, partial(joined, schema))

    def frame(self, tables: Blocks, schema: pa.Schema) -> DataFrame:
        """Blocks of Arrow tables as a DataFrame of the caller's session, which outlasts the run."""
        rows = self._rows(tables, schema)
        # It is cut off from the blocks, which `close` frees, and goes when the DataFrame does.
        return self._jobs.run(
            lambda: frame_of(self._shared, rows, schema).localCheckpoint(True, self._jobs.level)
        )

    def write_parquet(self, tables: Blocks, schema: pa.Schema, size: int, path: PathLike) -> None:
        """The executors write a folder, with a part for each block and `size` rows in all."""
        rows, uri = self._rows(tables, schema), spark_uri(path)

        def write(place: str, **options: str) -> None:
            writer = self._jobs.run(lambda: frame_of(self._session, rows, schema).write)
            self._jobs.run(lambda: writer.parquet(place, **options))
            # Spark reports success even if each executor wrote to a disk of its own.
            parts = Path(place.removeprefix("file://")).glob("*.parquet")
            if not uri and sum(pq.read_metadata(part).num_rows for part in parts) != size:
                cure = "Name a folder that all machines share, or an address such as hdfs://…"
                raise InputError("Spark's executors cannot write here", file=path, cure=cure)

        write_folder(write, uri or str(path), self._jobs.wait_for_tasks)

    def close(self) -> None:
        self.backend.close()
        while self._tables:
            self._jobs.chores.put(self._tables.popitem()[1].unpersist)
        while self._inputs:
            self._jobs.chores.put(self._inputs.pop().unpersist)
        with suppress(EngineError, ConnectionError):
            self._jobs.run(self._forget)
        self._jobs.close()

    def _forget(self) -> None:
        """Spark removes the shuffle files of a query when Java has collected its plan."""
        self._session._jsparkSession.sessionState().catalog().clearTempTables()
        gc.collect()
        self._context._jvm.System.gc()

    def _read_parquet(self, uri: str) -> DataFrame:
        with running(File(uri)):
            return self._session.read.parquet(uri)

    def _rows(self, tables: Blocks, schema: pa.Schema) -> RDD:
        return tables.layout.run(self.backend.items, lambda read: boxed(read(None), schema), tables)

    def _keep(self, name: str, make: Callable[[], DataFrame], is_small: bool = False) -> None:
        def keep() -> None:
            frame = make() if is_small else _without_plan(make()).persist(self._jobs.level)
            if name in self._tables:
                self._jobs.chores.put(self._tables[name].unpersist)
            self._tables[name] = frame
            if not is_small:
                frame.write.format("noop").mode("append").save()
            frame.createOrReplaceTempView(name)

        self._jobs.run(keep)


def _without_plan(frame: DataFrame) -> DataFrame:
    """Plans within plans double with every table. The RDD still knows how to make lost rows again.

    A local checkpoint would end the plan too, but be lost with an executor.
    """
    session, own = frame.sparkSession, frame._jdf
    rows = own.queryExecution().toRdd()
    return DataFrame(
        session._jsparkSession.internalCreateDataFrame(rows, own.schema(), False), session
    )


def for_spark(query: str) -> str:
    """From DuckDB's dialect.

    >>> for_spark("SELECT a // 2 FROM t WHERE a NOT IN (SELECT b FROM u)")
    'SELECT a DIV 2 FROM t WHERE NOT COALESCE(a IN (SELECT b FROM u), FALSE)'
    """
    tree = sqlglot.parse_one(query, "duckdb")
    for call in list(tree.find_all(exp.Anonymous)):
        if call.name.lower() == "hash":
            # Spark's hashes have a sign.
            hashed = exp.Anonymous(this="xxhash64", expressions=call.expressions)
            call.replace(
                exp.Anonymous(this="shiftrightunsigned", expressions=[hashed, exp.convert(1)])
            )
    for negation in list(tree.find_all(exp.Not)):
        if isinstance(negation.this, exp.In) and negation.this.args.get("query"):
            # To look for NULLs, Spark would bring the whole subquery to the driver.
            negation.set("this", exp.Coalesce(this=negation.this, expressions=[exp.false()]))
    return tree.sql("spark", unsupported_level=sqlglot.ErrorLevel.RAISE)
