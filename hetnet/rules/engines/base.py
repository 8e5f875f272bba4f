"""What an engine must do. The meaning of a program lies in the SQL, which engines share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sqlglot import ErrorLevel, exp

from hetnet.core.errors import HetnetError
from hetnet.rules.joins import all_of
from hetnet.rules.relation_files import File, Layout
from hetnet.rules.relations import Tuples
from hetnet.rules.scalars import Symbols
from hetnet.rules.shapes import Kind


class EngineError(HetnetError):
    """An engine could not finish: it ran out of memory or disk, or lost its cluster."""


class Engine(ABC):
    """Where programs run. It holds only settings, so runs can share it."""

    @abstractmethod
    def _open(self) -> "Workspace":
        """A place for the tables of one run, which the caller closes. It starts on first use."""


class Workspace(ABC):
    """The tables of one run: `load`, then any of the others, then `close`."""

    dialect: str

    @abstractmethod
    def describe(self, file: File) -> Layout:
        """The columns of a file, without reading its rows."""

    @abstractmethod
    def load(self, inputs: Mapping[str, Tuples | Layout], constants: Iterable[str]) -> Symbols:
        """Make a table of each input, and say how their text and the constants are stored."""

    @abstractmethod
    def store(self, name: str, query: exp.Query, repeated: bool = False) -> None:
        """Make or replace a table. `repeated` says that this happens in a loop."""

    @abstractmethod
    def rows(self, query: exp.Query) -> Iterator[tuple[Any, ...]]:
        """The result of a query, a part at a time."""

    @abstractmethod
    def cells(self, query: exp.Query, axes: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """Each column of stored text as positions in its axis, or -1; then the weights."""

    @abstractmethod
    def write_parquet(self, query: exp.Query, path: str) -> None:
        """Write the result of a query without passing it through Python."""

    @abstractmethod
    def close(self) -> None:
        """Drop the tables of this run."""

    def sql(self, tree: exp.Expr) -> str:
        return tree.sql(self.dialect, unsupported_level=ErrorLevel.RAISE)

    def refuse_missing_numbers(self, name: str, layout: Layout) -> None:
        kinds = layout.schema.kinds
        numbers = {f"c{i}": layout.arguments[i] for i, k in enumerate(kinds) if k == Kind.NUMBER}
        numbers |= {} if layout.weight is None else {"w": layout.weight}
        for column, index in numbers.items():
            missing = all_of(name).where(exp.column(column).is_(exp.null()))
            for cells in self.rows(missing.limit(1)):
                others = ", ".join(str(cell) for cell in cells if cell is not None)
                raise layout.file.error(
                    f"the column {layout.names[index]} has no number in the row with {others}",
                    "Give each row a finite number there, written like 0.5.",
                )
