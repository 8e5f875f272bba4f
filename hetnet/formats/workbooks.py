"""From Excel workbooks to rows of cells."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from hetnet.errors import InputError, listed
from hetnet.formats import limits
from hetnet.formats.cells import Row
from hetnet.formats.packing import Opener, Unpacker
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source

WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')
_CURE = "Save it again as .xlsx or CSV."


def sheets(source: Source, reading: Reading | None = None) -> dict[str, list[Row]]:
    """The filled rows of each visible sheet, formulas by their last results.

    A `reading` is told of what is left out.
    """
    if source.suffix in OTHER_WORKBOOKS:
        raise InputError(f"{source.suffix} workbooks are not read", file=source, cure=_CURE)
    data = source.bytes()
    try:
        with warnings.catch_warnings(action="ignore"):
            return _read(data, source, reading)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        problem = f"it is not a readable workbook ({error})"
        raise InputError(problem, file=source, cure=_CURE) from error


def _read(data: bytes, source: Source, reading: Reading | None) -> dict[str, list[Row]]:
    parts = Unpacker(source.name, len(data)).members(data, ".zip")
    found, hidden = {}, []
    for sheet in _open(data, results=True).worksheets:
        if sheet.sheet_state != "visible":
            hidden.append(sheet.title)
            continue
        rows, blanks = [], set()
        for line, cells in _stored_cells(sheet, source):
            row = [""] * max(cell.column for cell in cells)
            for cell in cells:
                row[cell.column - 1] = _shown(cell)
                if cell.value is None and cell.data_type == "n":
                    blanks.add((line, cell.column))
            if any(row):
                rows.append((line, row))
        if reading and blanks:
            _check_formulas(_open(data, results=False)[sheet.title], blanks, source, reading)
        _fill_merged(dict(rows), parts[sheet._worksheet_path])
        found[sheet.title] = rows
    if reading and hidden:
        reading.warn(f"passed over the hidden sheets {listed(hidden)}", source)
    return found


def _open(data: bytes, results: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)


def _stored_cells(sheet: Any, source: Source) -> Iterator[tuple[int, list[Any]]]:
    """openpyxl fills the gaps between cells, and between rows, with empty ones."""
    from openpyxl.cell.read_only import EMPTY_CELL

    # Some programs declare a wrong size, at which openpyxl would stop.
    sheet.reset_dimensions()
    size = 0
    for line, cells in enumerate(sheet.iter_rows(), 1):
        size += len(cells)
        limits.check_table(size, len(cells), source)
        if line > limits.SHEET_ROWS:
            problem = f"a sheet has more than {limits.SHEET_ROWS:,} rows"
            raise InputError(problem, file=source, cure=_CURE)
        if stored := [cell for cell in cells if cell is not EMPTY_CELL]:
            yield line, stored


def _fill_merged(rows: dict[int, list[str]], markup: Opener) -> None:
    """A cell merged over several rows belongs to each. Read-only sheets do not list such cells."""
    from openpyxl.utils import column_index_from_string

    with markup() as stream:
        ranges = _MERGED.findall(stream.read())
    end = max(rows, default=0)
    for letters, first, last in ranges:
        column = column_index_from_string(letters.decode())
        value = "".join(rows.get(int(first), [])[column - 1 : column])
        for line in range(int(first) + 1, min(int(last), end) + 1):
            if row := rows.get(line):
                row += [""] * (column - len(row))
                row[column - 1] = value


def _check_formulas(
    sheet: Any, blanks: set[tuple[int, int]], source: Source, reading: Reading
) -> None:
    """A program that writes formulas, but is no spreadsheet, stores no results for them."""
    for line, cells in _stored_cells(sheet, source):
        for cell in cells:
            if cell.data_type == "f" and (line, cell.column) in blanks:
                problem = f"the formula in {sheet.title}!{cell.coordinate} has no stored result"
                reading.bad(problem, source, line, "Open the file in a spreadsheet and save it")


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, int | float) and float(value).is_integer():
        # The format 000 is how a spreadsheet shows the id 007.
        zeros = cell.number_format if set(cell.number_format) == {"0"} else ""
        return str(int(value)).zfill(len(zeros))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    # Excel writes the carriage return in a cell's line break as an escape.
    return str(value).replace("_x000D_", "")
