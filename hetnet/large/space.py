"""What an engine supplies to one run: tables, SQL on them, and blocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hetnet.core.blocks import Backend
from hetnet.core.blocks.backend import Handle


class Space(ABC):
    """The tables of one run. A name that is used again replaces its table.

    Queries are in DuckDB's dialect, and keep to what Spark has too. They give the same rows
    whenever they run, since a cluster computes again what it loses.
    """

    backend: Backend
    # Past so many blocks, larger ones are better than more.
    many_blocks = float("inf")

    def sources(self, inputs: Sequence[Any], size: int) -> Sequence[Any]:
        """The inputs, with those that only this engine can read as sources in pieces of `size`."""
        return inputs

    @abstractmethod
    def fill(self, name: str, pieces: Iterable[Callable[[], pa.Table]], schema: pa.Schema) -> None:
        """Make a table of what the pieces give. Each is pure, and may run anywhere."""

    @abstractmethod
    def put(self, name: str, table: pa.Table) -> None:
        """Make a table of rows that the driver has."""

    @abstractmethod
    def store(self, name: str, query: str) -> None:
        """Make a table of a query's result."""

    @abstractmethod
    def arrow(self, query: str) -> pa.Table:
        """Bring a result of bounded size to the driver."""

    @abstractmethod
    def blocks(self, query: str, count: int) -> Handle:
        """For each value below `count` of the column `block`, an Arrow table of its rows."""

    @abstractmethod
    def close(self) -> None:
        """Remove all that the run has stored."""

    def run(self, pieces: Iterable[Callable[[], Any]]) -> Iterator[Any]:
        """What the pieces give, which is small, in their order."""
        return (piece() for piece in pieces)

    def append(self, name: str, query: str) -> None:
        """Add rows that have the table's columns, under the same names and types."""
        self.store(name, f"SELECT * FROM {name} UNION ALL {query}")

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return list(zip(*(column.to_pylist() for column in self.arrow(query).columns), strict=True))

    def arrays(self, query: str) -> list[np.ndarray]:
        return [column.to_numpy() for column in self.arrow(query).columns]

    def count(self, rows: str) -> int:
        """`rows` is what follows FROM."""
        return self.rows(f"SELECT count(*) FROM {rows}")[0][0]

    def put_numbers(self, name: str, **columns: Any) -> None:
        self.put(name, pa.table({key: np.asarray(own, np.int64) for key, own in columns.items()}))

    def put_texts(self, name: str, /, **columns: Iterable[str]) -> None:
        self.put(
            name, pa.table({k: pa.array(list(own), pa.string()) for k, own in columns.items()})
        )


def among(column: str, numbers: Iterable[int]) -> str:
    """The condition that a column holds one of a few numbers. Text never goes into a query."""
    listed = ", ".join(str(int(number)) for number in numbers)
    return f"{column} IN ({listed})" if listed else "FALSE"
