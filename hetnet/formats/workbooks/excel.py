"""Excel's own workbooks: .xlsx, and the binary ones of Excel 2003 and earlier."""

import datetime
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.cells import Row
from hetnet.formats.packing import Opener, Unpacker
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source

SAVE_AGAIN = "Save it again as .xlsx or CSV."
# The filled rows of each sheet by its name; None for a hidden one.
Sheets = dict[str, list[Row] | None]
# The days up to the year 10000, counted from 1904.
_LAST_DAY = 2_957_004
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')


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


def read_xls(source: Source) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=source.bytes(),
        logfile=io.StringIO(),
        formatting_info=True,
        ragged_rows=True,
    )
    return {sheet.name: None if sheet.visibility else _rows(sheet) for sheet in book.sheets()}


def _rows(sheet: Any) -> list[Row]:
    import xlrd

    book = sheet.book
    formats = [getattr(book.format_map.get(xf.format_key), "format_str", "") for xf in book.xf_list]

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < _LAST_DAY:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return shown(moment if cell.value >= 1 else moment.time())
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return shown(bool(cell.value))
        return shown(cell.value, "".join(formats[cell.xf_index : cell.xf_index + 1]))

    every = ((line, list(map(text, cells))) for line, cells in enumerate(sheet.get_rows(), 1))
    rows = [(line, row) for line, row in every if any(row)]
    fill_merged(rows, ((left + 1, top + 1, end) for top, end, left, _ in sheet.merged_cells))
    return rows


def read_xlsx(source: Source, reading: Reading | None) -> Sheets:
    data = source.bytes()
    parts = Unpacker(source.name, len(data)).members(data, ".zip")
    found: Sheets = {}
    for sheet in _open(data, results=True).worksheets:
        if sheet.sheet_state != "visible":
            found[sheet.title] = None
            continue
        rows, blanks = [], set()
        for line, cells in _stored_cells(sheet, source):
            row = [""] * max(cell.column for cell in cells)
            for cell in cells:
                is_number = cell.data_type == "n"
                row[cell.column - 1] = shown(cell.value, cell.number_format if is_number else "")
                if cell.value is None and is_number:
                    blanks.add((line, cell.column))
            if any(row):
                rows.append((line, row))
        if reading and blanks:
            _check_formulas(_open(data, results=False)[sheet.title], blanks, source, reading)
        fill_merged(rows, _merged(parts[sheet._worksheet_path]))
        found[sheet.title] = rows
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
            raise InputError(problem, file=source, cure=SAVE_AGAIN)
        if stored := [cell for cell in cells if cell is not EMPTY_CELL]:
            yield line, stored


def _merged(markup: Opener) -> Iterator[tuple[int, int, int]]:
    """Read-only sheets do not list their merged cells."""
    from openpyxl.utils import column_index_from_string

    with markup() as stream:
        for letters, first, last in _MERGED.findall(stream.read()):
            yield column_index_from_string(letters.decode()), int(first), int(last)


def _check_formulas(
    sheet: Any, blanks: set[tuple[int, int]], source: Source, reading: Reading
) -> None:
    """A program that writes formulas, but is no spreadsheet, stores no results for them."""
    for line, cells in _stored_cells(sheet, source):
        for cell in cells:
            if cell.data_type == "f" and (line, cell.column) in blanks:
                problem = f"the formula in {sheet.title}!{cell.coordinate} has no stored result"
                reading.bad(problem, source, line, "Open the file in a spreadsheet and save it")
