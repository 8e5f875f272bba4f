"""Data frames, whichever library made them: telling one, and making one from results."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from hetnet.core import html
from hetnet.core.errors import import_extra


def is_frame(given: Any) -> bool:
    """Whether this is a table in memory. Going through one would give only its columns."""
    return hasattr(type(given), "columns") or hasattr(type(given), "read_next_batch")


def plain_values(column: Any) -> Any:
    """A column of Arrow or Polars as a list, as their items are no plain values; else as it is."""
    if is_frame(column):
        return column
    if hasattr(column, "to_pylist"):
        return column.to_pylist()
    return column.to_list() if hasattr(column, "to_list") else column


def by_column(rows: Iterable[dict[str, Any]], names: Sequence[str] = ()) -> dict[str, list[Any]]:
    """None stands for a key that a row lacks. `names` are the columns if there is no row.

    >>> by_column([{"a": 1}, {"a": 2, "b": 3}])
    {'a': [1, 2], 'b': [None, 3]}
    """
    rows = list(rows)
    found = dict.fromkeys(name for row in rows for name in row) or names
    return {name: [row.get(name) for row in rows] for name in found}


def pandas_frame(columns: dict[str, list[Any]]) -> Any:
    pandas = import_extra("pandas", "pandas")

    def series(values: list[Any]) -> Any:
        # For the sake of a gap, pandas would make floats of whole numbers.
        is_nullable = set(map(type, values)) in ({int, type(None)}, {bool, type(None)})
        return pandas.array(values) if is_nullable else values

    return pandas.DataFrame({name: series(values) for name, values in columns.items()})


class Tabular:
    """A result with `rows`. It becomes a data frame, and a notebook shows it as a table."""

    def rows(self) -> Iterable[dict[str, Any]]:
        raise NotImplementedError

    def to_columns(self) -> dict[str, list[Any]]:
        """The table by column, as plain values of one type each; None is missing."""
        return by_column(self.rows())

    def to_pandas(self) -> Any:
        """The table as a pandas DataFrame."""
        return pandas_frame(self.to_columns())

    def to_polars(self) -> Any:
        """The table as a Polars DataFrame."""
        return import_extra("polars", "polars").DataFrame(self.to_columns(), strict=False)

    def _caption(self) -> str:
        return ""

    def _repr_html_(self) -> str:
        return html.table(by_column(islice(self.rows(), html.ROWS + 1)), self._caption())
