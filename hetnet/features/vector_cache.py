"""Vectors kept on disk between runs."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from hetnet.core.errors import InputError
from hetnet.core.matrices import chunks


def default_folder() -> Path:
    """`$HETNET_CACHE`, else `hetnet` in the user's cache folder."""
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HETNET_CACHE") or shared / "hetnet")


class VectorCache:
    """Vectors by key, in a SQLite file that many threads and processes may use at once."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
        """The vectors of those keys that have one."""
        found = {}
        with self._connection() as connection:
            for rows in chunks(len(keys), 500):
                marks = ",".join("?" * len(keys[rows]))
                query = f"SELECT key, vector FROM vectors WHERE key IN ({marks})"
                for key, vector in connection.execute(query, keys[rows]):
                    found[key] = np.frombuffer(vector, "<f4")
        return found

    def put(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        rows = ((key, vector.astype("<f4").tobytes()) for key, vector in vectors.items())
        with self._connection() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=120)) as connection, connection:
                connection.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                yield connection
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"the cache of embeddings cannot be used: {error}",
                file=self.path,
                cure="Delete the file, or set HETNET_CACHE to a writable folder.",
            ) from error
