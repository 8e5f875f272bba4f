"""The columns of a data frame as Python values."""

from collections.abc import Iterator
from typing import Any

import narwhals as nw
from narwhals.dependencies import is_pandas_like_dataframe, is_pyarrow_table

from hetnet.core.errors import InputError
from hetnet.formats.tables import Table
from hetnet_adapters.frames.cells import typed_table


def frame_table(frame: Any, name: str | None = None, *, index: bool = True) -> Table:
    """A frame of pandas, Polars, Arrow or whatever else narwhals takes, as a typed table.

    With `index`, a pandas index that names the rows gives the first columns.
    """
    if index and is_pandas_like_dataframe(frame):
        frame = _with_index(frame)
    columns = list(_columns(frame))
    categories = {
        heading for heading, series in columns if series.dtype in (nw.Categorical, nw.Enum)
    }
    values = ((heading, _values(series)) for heading, series in columns)
    return typed_table(values, name, categories=categories)


def _with_index(frame: Any) -> Any:
    """Whole numbers with no name only count rows, even after a filter or a shuffle."""
    index = frame.index
    for level in reversed(range(index.nlevels)):
        values = index.get_level_values(level)
        is_counter = values.name is None and values.dtype.kind in "iu"
        if not is_counter and values.name not in frame.columns:
            is_key = index.nlevels == 1 and values.is_unique and values.dtype.kind == "O"
            name = values.name
            if name is None:
                name = "id" if is_key and "id" not in frame.columns else f"level {level}"
            frame = frame.copy(deep=False)
            frame.insert(0, name, values, allow_duplicates=True)
    return frame


def _columns(frame: Any) -> Iterator[tuple[str, nw.Series[Any]]]:
    # narwhals refuses names that repeat, which pandas and Arrow allow.
    if is_pandas_like_dataframe(frame):
        natives = frame.items()
    elif is_pyarrow_table(frame):
        natives = zip(frame.column_names, frame.columns, strict=True)
    else:
        natives = ((series.name, series) for series in _collected(frame).iter_columns())
    for name, series in natives:
        parts = name if isinstance(name, tuple) else (name,)
        yield ".".join(filter(None, map(str, parts))), nw.from_native(series, series_only=True)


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


def _values(series: nw.Series[Any]) -> list[Any]:
    """pandas has four marks for a missing value."""
    gaps = series.is_null().to_list()
    return [None if is_gap else value for value, is_gap in zip(series.to_list(), gaps, strict=True)]
