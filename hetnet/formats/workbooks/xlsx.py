"""The workbooks of Excel 2007 and later."""

import io
import re
from collections.abc import Iterator
from typing import Any

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.packing import Opener, Unpacker
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source
from hetnet.formats.workbooks.sheet import SAVE_AGAIN, Sheets, fill_merged, shown

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')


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
