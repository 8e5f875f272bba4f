"""Spark, on this machine or a cluster. Files are read and written by the executors."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from sqlglot import exp

from hetnet.errors import InputError, import_extra
from hetnet.rules.engines.base import Engine, EngineError
from hetnet.rules.engines.duck import DuckDB
from hetnet.rules.joins import table
from hetnet.rules.relations import File, Layout, Tuples
from hetnet.rules.scalars import Symbols
from hetnet.rules.shapes import Kind

_SETTINGS = {
    # Otherwise Spark would expand ${...} inside a program's constants.
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.csv.parser.columnPruning.enabled": "false",
}
_LOCAL = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
}
_KINDS = dict.fromkeys(("byte", "short", "integer", "long"), Kind.NUMERAL)
_KINDS |= dict.fromkeys(("float", "double", "decimal"), Kind.NUMBER)


class Spark(Engine):
    """Runs in a `session` of yours, or starts one at `master` (by default on this machine).

    `memory`, such as "4g", is that of the driver and of each executor in a session started here.
    """

    dialect = "spark"

    def __init__(
        self, master: str | None = None, session: Any = None, memory: str | None = None
    ) -> None:
        self.master, self.session, self.memory = master, session, memory
        self._private: Any = None

    @property
    def spark(self) -> Any:
        """A session of this run's own, so that the caller's views and settings are untouched."""
        if self._private is None:
            self.session = self.session or self._start()
            self._private = self.session.newSession()
            for key, value in self.session.conf.getAll.items():
                if self._private.conf.isModifiable(key):
                    self._private.conf.set(key, value)
            for key, value in _SETTINGS.items():
                self._private.conf.set(key, value)
        return self._private

    def describe(self, file: File) -> Layout:
        if not file.remote:
            # Starting Spark takes seconds, and a mistake in the program should not wait for it.
            reader = DuckDB(threads=1)
            try:
                return reader.describe(file)
            finally:
                reader.close()
        with _running(file):
            fields = self._scan(file, None).schema.fields
        kinds = [_KINDS.get(field.dataType.typeName(), Kind.TEXT) for field in fields]
        return Layout(file, [field.name for field in fields], kinds)

    def load(self, inputs: Mapping[str, Tuples | Layout], constants: Iterable[str]) -> Symbols:
        for name, each in inputs.items():
            if isinstance(each, Tuples):
                self._frame(each).createOrReplaceTempView(name)
                continue
            with _running(each.file):
                names = [f"f{index}" for index in range(len(each.names))]
                self._scan(each.file, each).toDF(*names).createOrReplaceTempView(f"_raw_{name}")
                frame = self.spark.sql(self.sql(each.select().from_(table(f"_raw_{name}"))))
                frame = frame.localCheckpoint() if each.file.delimiter else frame
                frame.createOrReplaceTempView(name)
            self.refuse_missing_numbers(name, each)
        return Symbols()

    def store(self, name: str, query: exp.Query, repeated: bool = False) -> None:
        with _running():
            frame = self.spark.sql(self.sql(query))
            if isinstance(query, exp.Select) and query.is_star:
                frame.createOrReplaceTempView(name)
            elif repeated:
                # A checkpoint keeps Spark's guess at its size, and guesses that multiply each
                # round soon have millions of digits. Caching first puts the true size there.
                frame.persist().count()
                frame.select("*").localCheckpoint().createOrReplaceTempView(name)
                frame.unpersist()
            else:
                frame.localCheckpoint(eager=False).createOrReplaceTempView(name)

    def rows(self, query: exp.Query) -> Iterator[tuple[Any, ...]]:
        with _running():
            frame = self.spark.sql(self.sql(query))
            yield from map(
                tuple, frame.collect() if query.args.get("limit") else frame.toLocalIterator()
            )

    def cells(self, query: exp.Query, axes: Sequence[Sequence[str]]) -> list[np.ndarray]:
        with _running():
            *columns, weights = self.spark.sql(self.sql(query)).toArrow().columns
        found = []
        for column, axis in zip(columns, axes, strict=True):
            positions = {name: index for index, name in enumerate(axis)}
            found.append(np.array([positions.get(t, -1) for t in column.to_pylist()], dtype=int))
        return [*found, weights.to_numpy()]

    def write_parquet(self, query: exp.Query, path: str) -> None:
        """Spark writes a folder of parts. One that it wrote before is replaced; nothing else is."""
        with _running():
            writer = self.spark.sql(self.sql(query)).write
            if File(path).remote:
                writer.parquet(path)
                return
            target = Path(path).resolve()
            if not target.parent.is_dir() or (target.is_dir() and not _written_by_spark(target)):
                cure = "Name a new path in a folder that exists."
                raise InputError("cannot be written", file=path, cure=cure)
            draft = target.with_name(f"{target.name}.{secrets.token_hex(4)}.part")
            try:
                writer.parquet(f"file:{draft}")
                shutil.rmtree(target) if target.is_dir() else target.unlink(missing_ok=True)
                draft.rename(target)
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def close(self) -> None:
        self._private = None

    def _start(self) -> Any:
        sessions = import_extra("pyspark.sql", "spark").SparkSession
        if not self.master and (active := sessions.getActiveSession()):
            return active
        if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
            raise EngineError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
        master = self.master or "local[*]"
        settings = {"spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
        settings |= _LOCAL if master.startswith("local") else {}
        if self.memory:
            settings |= dict.fromkeys(("spark.driver.memory", "spark.executor.memory"), self.memory)
        with _running():
            return (
                sessions.builder.master(master).appName("hetnet").config(map=settings).getOrCreate()
            )

    def _scan(self, file: File, layout: Layout | None) -> Any:
        path = file.path if file.remote else f"file:{Path(file.path).resolve()}"
        if not file.delimiter:
            frame = self.spark.read.parquet(path)
            if layout is None:
                return frame
            return frame.select([self.sql(exp.to_identifier(n, quoted=True)) for n in layout.names])
        schema = ", ".join(f"f{i} STRING" for i in range(len(layout.names))) if layout else None
        return self.spark.read.csv(
            path, schema, file.delimiter, header=True, escape='"', multiLine=True, mode="FAILFAST"
        )

    def _frame(self, tuples: Tuples) -> Any:
        arrow = import_extra("pyarrow", "spark")
        data = {
            f"c{index}": arrow.array(column.values, arrow.string()).take(column.codes)
            for index, column in enumerate(tuples.columns)
        }
        with _running():
            return self.spark.createDataFrame(arrow.table(data | {"w": tuples.weights * 1.0}))


def _written_by_spark(folder: Path) -> bool:
    return all(
        each.name.startswith(("part-", ".part-", "_SUCC", "._SUCC")) for each in folder.iterdir()
    )


@contextmanager
def _running(file: File | None = None) -> Iterator[None]:
    failures = (
        import_extra("pyspark.errors", "spark").PySparkException,
        import_extra("py4j.protocol", "spark").Py4JError,
    )
    try:
        yield
    except failures as error:
        lines = [line for line in str(error).splitlines() if line and line[0] != "\t"]
        detail = " ".join(lines[:2])[:500]
        if file:
            raise file.error(f"Spark cannot read it: {detail}") from error
        raise EngineError(f"Spark could not finish: {detail}") from error
