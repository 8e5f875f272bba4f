"""Spark, on this machine or a cluster. Files are read and written by the executors."""

import os
import re
import shlex
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from sqlglot import exp

from hetnet.core.errors import InputError, import_extra
from hetnet.core.files import PathLike, atomic_folder
from hetnet.rules.engines.base import Engine, EngineError, Workspace
from hetnet.rules.engines.duck import DuckDB
from hetnet.rules.joins import table
from hetnet.rules.relation_files import File, Layout
from hetnet.rules.relations import Tuples
from hetnet.rules.scalars import Symbols
from hetnet.rules.shapes import Kind

_SETTINGS = {
    # Otherwise Spark would expand ${...} inside a program's constants.
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.ansi.enabled": "true",
    # Otherwise a folder named id=007 would give 7.
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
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


@dataclass
class Spark(Engine):
    """Runs in a `session` of yours, or starts one at `master` (by default on this machine).

    `memory`, such as "4g", is that of the driver and of each executor in a session started here.
    """

    master: str | None = None
    _: KW_ONLY
    session: Any = None
    memory: str | None = None

    def start(self) -> Any:
        """The SparkSession, which is started if need be. It lasts until Python ends."""
        if self.session is not None:
            return self.session
        sessions = import_extra("pyspark.sql", "spark").SparkSession
        if active := sessions.getActiveSession():
            # Spark would hand this one back whatever was asked for.
            if self.master not in (None, current := active.conf.get("spark.master")):
                raise InputError(f"Spark already runs at {current}", cure="Stop that session.")
            return active
        if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
            raise EngineError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
        master = self.master or "local[*]"
        settings = {"spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
        settings |= _LOCAL if master.startswith("local") else {}
        if os.environ.get("TMPDIR"):
            # Java would take /tmp, which may be small or in memory.
            option = shlex.quote(f"-Djava.io.tmpdir={tempfile.gettempdir()}")
            settings["spark.driver.defaultJavaOptions"] = option
        if self.memory:
            if not re.fullmatch(r"\d+[mgt]b?", self.memory.lower()):
                raise InputError(f"{self.memory!r} is no size for Spark", cure="Write it like 4g.")
            size = self.memory.lower().removesuffix("b")
            settings |= dict.fromkeys(("spark.driver.memory", "spark.executor.memory"), size)
        with running(), without_pandas_warning():
            builder = sessions.builder.master(master).appName("hetnet")
            session = builder.config(map=settings).getOrCreate()
        if master.startswith("local") and "PYSPARK_PYTHON" not in os.environ:
            # Spark would take the first Python on the PATH, which need not have hetnet.
            session.sparkContext.pythonExec = sys.executable
        return session

    def private_session(self) -> Any:
        """A session of one run's own, so that the caller's views and settings are untouched."""
        shared = self.start()
        private = shared.newSession()
        for key, value in (shared.conf.getAll | _SETTINGS).items():
            # Spark warns of a deprecated setting with every query, even if it has its default.
            if private.conf.isModifiable(key) and private.conf.get(key) != value:
                private.conf.set(key, value)
        return private

    def _open(self) -> Workspace:
        return _SparkWorkspace(self)


class _SparkWorkspace(Workspace):
    dialect = "spark"

    def __init__(self, engine: Spark) -> None:
        self.engine = engine

    @cached_property
    def spark(self) -> Any:
        return self.engine.private_session()

    def describe(self, file: File) -> Layout:
        if not file.remote:
            # Starting Spark takes seconds, and a mistake in the program should not wait for it.
            with closing(DuckDB(threads=1)._open()) as reader:
                return reader.describe(file)
        with running(file):
            fields = self._scan(file, None).schema.fields
        kinds = [_KINDS.get(field.dataType.typeName(), Kind.TEXT) for field in fields]
        return Layout(file, [field.name for field in fields], kinds)

    def load(self, inputs: Mapping[str, Tuples | Layout], constants: Iterable[str]) -> Symbols:
        for name, each in inputs.items():
            if isinstance(each, Tuples):
                self._frame(each).createOrReplaceTempView(name)
                continue
            with running(each.file):
                scan = self._scan(each.file, each).toDF(*each.positional)
                scan.createOrReplaceTempView(f"_raw_{name}")
                frame = self.spark.sql(self.sql(each.select().from_(table(f"_raw_{name}"))))
                frame = frame.localCheckpoint() if each.file.delimiter else frame
                frame.createOrReplaceTempView(name)
            self.refuse_missing_numbers(name, each)
        return Symbols()

    def store(self, name: str, query: exp.Query, repeated: bool = False) -> None:
        with running():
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
        with running():
            frame = self.spark.sql(self.sql(query))
            yield from map(
                tuple, frame.collect() if query.args.get("limit") else frame.toLocalIterator()
            )

    def cells(self, query: exp.Query, axes: Sequence[Sequence[str]]) -> list[np.ndarray]:
        with running():
            *columns, weights = self.spark.sql(self.sql(query)).toArrow().columns
        found = []
        for column, axis in zip(columns, axes, strict=True):
            positions = {name: index for index, name in enumerate(axis)}
            found.append(np.array([positions.get(t, -1) for t in column.to_pylist()], dtype=int))
        return [*found, weights.to_numpy()]

    def write_parquet(self, query: exp.Query, path: str) -> None:
        with running():
            writer = self.spark.sql(self.sql(query)).write
            write_folder(writer.parquet, path, self.close)

    def close(self) -> None:
        if "spark" in vars(self):
            # Each thread has one connection to Java, and a signal may have left this one's busy.
            with suppress(EngineError, ConnectionError), running(), ThreadPoolExecutor(1) as pool:
                pool.submit(self.spark.interruptAll).result()

    def _scan(self, file: File, layout: Layout | None) -> Any:
        # Spark takes each path for a pattern. A URI may be meant as one.
        local = re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", _uri(Path(file.path).resolve()))
        path = file.path if file.remote else local
        if not file.delimiter:
            frame = self.spark.read.parquet(path)
            if layout is None:
                return frame
            return frame.select([self.sql(exp.to_identifier(n, quoted=True)) for n in layout.names])
        schema = ", ".join(f"{name} STRING" for name in layout.positional) if layout else None
        return self.spark.read.csv(
            path, schema, file.delimiter, header=True, escape='"', multiLine=True, mode="FAILFAST"
        )

    def _frame(self, tuples: Tuples) -> Any:
        import pyarrow as arrow

        data = {
            f"c{index}": arrow.array(column.values, arrow.string()).take(column.codes)
            for index, column in enumerate(tuples.columns)
        }
        with running():
            return self.spark.createDataFrame(arrow.table(data | {"w": tuples.weights * 1.0}))


def write_folder(write: Callable[..., None], path: str, stop: Callable[[], None]) -> None:
    """Spark writes a folder of parts. One that it wrote before is replaced; nothing else is."""
    if File(path).remote:
        write(path)
        return
    check_folder(path)
    with atomic_folder(path, replace=True) as draft:
        try:
            write(_uri(draft), mode="overwrite")
        finally:
            # Tasks that go on would bring back the draft after it is removed.
            stop()


def check_folder(path: PathLike) -> None:
    target = Path(path).resolve()
    if not target.parent.is_dir() or (target.is_dir() and not _written_by_spark(target)):
        cure = "Name a new path in a folder that exists."
        raise InputError("cannot be written", file=path, cure=cure)


def without_pandas_warning() -> AbstractContextManager[None]:
    """PySpark doubts new releases of pandas, though only Arrow passes through it here."""
    return warnings.catch_warnings(action="ignore", category=FutureWarning)


def _uri(path: Path) -> str:
    """Hadoop escapes a path itself."""
    return f"file:///{path.as_posix().removeprefix('/')}"


def _written_by_spark(folder: Path) -> bool:
    return all(
        each.name.startswith(("part-", ".part-", "_SUCC", "._SUCC")) for each in folder.iterdir()
    )


@contextmanager
def running(file: File | None = None) -> Iterator[None]:
    failures = (
        import_extra("pyspark.errors", "spark").PySparkException,
        import_extra("py4j.protocol", "spark").Py4JError,
    )
    try:
        yield
    except failures as error:
        text = str(error)
        # The last line of a traceback says what went wrong in an executor's Python.
        raised = re.findall(r"Traceback .*\n(?: .*\n)+(.*)", text)
        lines = raised[:1] or [line for line in text.splitlines() if line and line[0] != "\t"]
        detail = " ".join(lines[:2])[:500]
        if file:
            raise file.error(f"Spark cannot read it: {detail}") from error
        raise EngineError(f"Spark could not finish: {detail}") from error
