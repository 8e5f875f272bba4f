"""A temporary DuckDB database that stays off the network, and that a signal can stop."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import numpy as np
from sqlglot import exp

from hetnet.core.errors import InputError
from hetnet.core.files import atomic_output
from hetnet.core.interrupting import interruptibly
from hetnet.rules.engines.base import EngineError, Workspace
from hetnet.rules.joins import create_table

T = TypeVar("T")
_SETTINGS = {
    # Every way to a URL is an extension that DuckDB would fetch, or load from the home folder.
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "preserve_insertion_order": False,
    "python_enable_replacements": False,
}


class Database(Workspace):
    """What does not fit in memory spills to a temporary folder, which `close` removes."""

    dialect = "duckdb"

    def __init__(self, memory: str | None = None, threads: int | None = None) -> None:
        self._limits = {"memory_limit": memory, "threads": threads}
        self._cleanup = ExitStack()

    def store(self, name: str, query: exp.Query, repeated: bool = False) -> None:
        self._call(lambda: self._connection.execute(self.sql(create_table(name, query))))

    def register(self, name: str, columns: Mapping[str, np.ndarray]) -> None:
        self._connection.register(name, columns)

    def columns(self, query: exp.Query) -> dict[str, str]:
        """The name and type of each column of a query, which is not run."""
        found = self._call(lambda: self._connection.sql(self.sql(query)))
        return dict(zip(found.columns, map(str, found.types), strict=True))

    def arrays(self, query: exp.Query) -> list[Any]:
        found = self._call(lambda: self._connection.execute(self.sql(query)).fetchnumpy())
        return list(found.values())

    def arrow(self, sql: str) -> Any:
        """The result of a query in DuckDB's own dialect."""
        return self._call(lambda: self._connection.sql(sql).to_arrow_table())

    def execute(self, sql: str) -> None:
        self._call(lambda: self._connection.execute(sql))

    def rows(self, query: exp.Query) -> Iterator[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            self._call(lambda: cursor.execute(self.sql(query)), cursor)
            while batch := self._call(lambda: cursor.fetchmany(10_000), cursor):
                yield from batch

    def write_parquet(self, query: exp.Query, path: str) -> None:
        with tempfile.TemporaryDirectory(prefix="hetnet-rules-") as folder:
            draft = Path(folder, "result.parquet")
            self._call(lambda: self._connection.sql(self.sql(query)).write_parquet(str(draft)))
            with draft.open("rb") as written, atomic_output(path) as stream:
                shutil.copyfileobj(written, stream)

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def _connection(self) -> duckdb.DuckDBPyConnection:
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hetnet-rules-"))
        config: dict[str, Any] = {**_SETTINGS, "temp_directory": folder}
        config |= {name: value for name, value in self._limits.items() if value}
        try:
            connection = self._cleanup.enter_context(duckdb.connect(config=config))
        except duckdb.Error as error:
            cure = "Write the memory like 4g."
            raise InputError(f"DuckDB refused its settings: {error}", cure=cure) from error
        connection.execute("SET enable_progress_bar = false")
        return connection

    def _call(self, work: Callable[[], T], cursor: duckdb.DuckDBPyConnection | None = None) -> T:
        """In the main thread, DuckDB would put off SIGTERM and turn Ctrl-C into a RuntimeError."""
        try:
            return interruptibly(work, (cursor or self._connection).interrupt)
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            raise EngineError(
                f"DuckDB could not finish: {str(error).splitlines()[0].rstrip('.')}. "
                "Give it more with --memory, make room in TMPDIR, or use --engine spark."
            ) from error
