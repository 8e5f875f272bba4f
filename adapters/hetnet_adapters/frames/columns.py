"""The columns of a data frame as Python values."""

from dataclasses import dataclass
from typing import Any

import narwhals as nw
from narwhals.dependencies import is_pandas_like_dataframe, is_pyarrow_table

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.tables import Table
from hetnet_adapters.frames.cells import typed_table


@dataclass(frozen=True, eq=False)
class FrameColumn:
    name: str
    # A series of narwhals, or a NumPy array.
    series: Any

    @property
    def is_category(self) -> bool:
        return isinstance(self.series.dtype, nw.Categorical | nw.Enum)

    def values(self) -> list[Any]:
        if not isinstance(self.series, nw.Series):
            return self.series.tolist()
        return self.series.to_list()


def frame_table(frame: Any, name: str | None = None) -> Table:
    """A frame of pandas, Polars, Arrow or whatever else narwhals takes, as a typed table.

    A pandas index that says more than the rows' numbers gives the first columns.
    """
    if is_pandas_like_dataframe(frame):
        frame = _with_index(frame)
    return table_of(columns_of(frame), name)


def table_of(columns: list[FrameColumn], name: str | None) -> Table:
    cells = sum(len(column.series) for column in columns)
    limits.check_table(cells, len(columns), name or "the data frame")
    categories = {column.name for column in columns if column.is_category}
    return typed_table(((c.name, c.values()) for c in columns), name, categories=categories)


def columns_of(frame: Any) -> list[FrameColumn]:
    """All but an index. The levels of a name are joined by dots."""
    # narwhals refuses names that repeat, which pandas and Arrow allow.
    if is_pandas_like_dataframe(frame):
        natives = frame.items()
    elif is_pyarrow_table(frame):
        natives = zip(frame.column_names, frame.columns, strict=True)
    else:
        natives = ((series.name, series) for series in _collected(frame).iter_columns())
    return [
        FrameColumn(_name(name), nw.from_native(series, series_only=True))
        for name, series in natives
    ]


def _name(name: Any) -> str:
    return ".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)


def _with_index(frame: Any) -> Any:
    """Whole numbers with no name only count rows, even after a filter or a shuffle."""
    index, frame = frame.index, frame.copy(deep=False)
    frame.columns = names = list(map(_name, frame.columns))
    for level in reversed(range(index.nlevels)):
        values = index.get_level_values(level)
        if values.name is not None:
            name = _name(values.name)
        elif values.dtype.kind in "iu":
            continue
        else:
            is_key = index.nlevels == 1 and values.is_unique and values.dtype.kind == "O"
            name = "id" if is_key and "id" not in map(str.lower, names) else f"level {level}"
        # With drop=False, set_index leaves the column where it was.
        if name not in names:
            frame.insert(0, name, values, allow_duplicates=True)
    return frame


def _collected(frame: Any) -> nw.DataFrame[Any]:
    found = nw.from_native(frame, pass_through=True)
    if isinstance(found, nw.LazyFrame):
        return found.collect()
    if isinstance(found, nw.DataFrame):
        return found
    if hasattr(frame, "__arrow_c_stream__"):
        return nw.from_arrow(frame, backend="pyarrow")
    problem = f"a {type(frame).__name__} cannot be read as a table"
    raise InputError(problem, cure="Pass a table of pandas, Polars or Arrow.")
