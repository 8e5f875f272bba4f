"""What the sheets of all kinds of workbook share."""

import datetime
from collections.abc import Iterable
from typing import Any

from hetnet.formats.cells import Row

SAVE_AGAIN = "Save it again as .xlsx or CSV."
# The filled rows of each sheet by its name; None for a hidden one.
Sheets = dict[str, list[Row] | None]


def shown(value: Any, number_format: str = "") -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, int | float) and float(value).is_integer():
        # The format 000 is how a spreadsheet shows the id 007.
        zeros = number_format if set(number_format) == {"0"} else ""
        return str(int(value)).zfill(len(zeros))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    # Excel writes the carriage return in a cell's line break as an escape.
    return str(value).replace("_x000D_", "")


def fill_merged(rows: list[Row], merged: Iterable[tuple[int, int, int]]) -> None:
    """A cell merged over rows belongs to each: (column, first row, last row), from 1."""
    by_line = dict(rows)
    end = max(by_line, default=0)
    for column, first, last in merged:
        value = "".join(by_line.get(first, [])[column - 1 : column])
        for line in range(first + 1, min(last, end) + 1):
            if row := by_line.get(line):
                row += [""] * (column - len(row))
                row[column - 1] = value
