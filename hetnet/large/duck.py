"""One machine: tables are Parquet files in a temporary folder, and DuckDB runs the queries."""

import errno
import glob
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sqlglot import exp

from hetnet.core.blocks.backend import Handle
from hetnet.core.blocks.disk import Disk
from hetnet.core.memory import GIB, resident_memory, trim_memory
from hetnet.core.parallel import thread_count
from hetnet.large.space import Space
from hetnet.rules.engines import DuckDB
from hetnet.rules.engines.base import EngineError

# DuckDB's limit counts its tables and buffers, and not all that it allocates.
_SHARE_FOR_QUERIES = 0.5
_LEAST_FOR_QUERIES = 0.2 * GIB
_ROW_GROUP = 61_440
_FILES = "files"
_DISK_IS_FULL = (
    *map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)),
    "max_temp_directory_size",
)


class DuckSpace(Space):
    """The whole process keeps within `memory` bytes."""

    def __init__(self, memory: float, threads: int | None = None) -> None:
        self._memory, self._threads = memory, threads or thread_count()
        self._folder = Path(tempfile.mkdtemp(prefix="hetnet-"))
        self._removal = weakref.finalize(self, _remove, self._folder)
        (self._folder / _FILES).mkdir()
        self.backend = Disk(self._folder / _FILES, memory)
        self._tables: dict[str, list[Path]] = {}
        self._names = count()

    def fill(self, name: str, pieces: Iterable[Callable[[], pa.Table]], schema: pa.Schema) -> None:
        with (
            self._new_table(name) as path,
            pq.ParquetWriter(path, schema) as writer,
            ThreadPoolExecutor(1) as scribe,
        ):
            # One piece is written while the next is made.
            written = scribe.submit(int)
            for piece in pieces:
                table = piece()
                written.result()
                written = scribe.submit(writer.write_table, table, _ROW_GROUP)
            written.result()

    def put(self, name: str, table: pa.Table) -> None:
        self.fill(name, [lambda: table], table.schema)

    def store(self, name: str, query: str) -> None:
        with self._new_table(name) as path:
            self._copy(query, path)

    def append(self, name: str, query: str) -> None:
        self._copy(query, path := self._new_path())
        self._tables[name].append(path)

    def arrow(self, query: str) -> pa.Table:
        with self._database(query) as database:
            return database.arrow(query)

    def blocks(self, query: str, count: int) -> Handle:
        path = self._new_path()
        self._copy(f"SELECT * FROM ({query}) ORDER BY block", path)
        with pq.ParquetFile(path) as file:
            handle = self.backend.scatter(_by_block(file, count))
        path.unlink()
        return handle

    def close(self) -> None:
        _remove(self._folder)
        self._removal.detach()

    def _copy(self, query: str, path: Path) -> None:
        options = f"FORMAT parquet, ROW_GROUP_SIZE {_ROW_GROUP}"
        with self._database(query) as database:
            database.execute(f"COPY ({query}) TO {_quoted(str(path))} ({options})")

    @contextmanager
    def _database(self, query: str) -> Iterator[Any]:
        """A new one for each query: it gets the memory that is free, and gives all of it back."""
        trim_memory()
        free = max(_LEAST_FOR_QUERIES, _SHARE_FOR_QUERIES * (self._memory - resident_memory()))
        threads = max(1, min(self._threads, int(free / _LEAST_FOR_QUERIES)))
        database: Any = DuckDB(memory=f"{int(free)}b", threads=threads)._open()
        with closing(database):
            for name, paths in self._tables.items():
                if name in query:
                    files = ", ".join(_quoted(glob.escape(str(path))) for path in paths)
                    scan = f"read_parquet([{files}], hive_partitioning = 0)"
                    database.execute(f"CREATE VIEW {name} AS SELECT * FROM {scan}")
            yield database

    @contextmanager
    def _new_table(self, name: str) -> Iterator[Path]:
        yield (path := self._new_path())
        for earlier in self._tables.get(name, ()):
            earlier.unlink()
        self._tables[name] = [path]

    def _new_path(self) -> Path:
        return self._folder / _FILES / f"{next(self._names)}.parquet"


@contextmanager
def full_disk_reported() -> Iterator[None]:
    """One message, whichever library was writing."""
    try:
        yield
    except (OSError, EngineError) as error:
        said = str(error.__cause__ or "") + str(error)
        if not any(sign in said for sign in _DISK_IS_FULL):
            raise
        raise EngineError(
            f"the disk is full: {tempfile.gettempdir()} has no room for the temporary files. "
            "Make room, or set TMPDIR to a folder on a larger disk."
        ) from error


def _remove(folder: Path) -> None:
    # After Ctrl-C, threads may still be writing blocks. They then find no folder to write to.
    with suppress(OSError):
        (folder / _FILES).rename(folder / "removed")
    shutil.rmtree(folder, ignore_errors=True)


def _by_block(file: pq.ParquetFile, count: int) -> Iterator[pa.Table]:
    """From a file that is sorted by `block`."""
    groups, rest = iter(range(file.num_row_groups)), file.schema_arrow.empty_table()
    for block in range(count):
        parts = [rest]
        while not len(parts[-1]) or parts[-1]["block"][-1].as_py() <= block:
            if (group := next(groups, None)) is None:
                break
            parts.append(file.read_row_group(group, use_threads=False))
        rows = pa.concat_tables(parts)
        end = int(rows["block"].to_numpy().searchsorted(block, "right"))
        rest = rows[end:]
        # A slice would be stored with all the rows around it.
        yield rows.take(np.arange(end))


def _quoted(text: str) -> str:
    return exp.convert(text).sql("duckdb")
