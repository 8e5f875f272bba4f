"""The binary workbooks of Excel 2003 and earlier."""

import io
from typing import Any

from hetnet.formats.cells import Row
from hetnet.formats.source import Source
from hetnet.formats.workbooks.sheet import Sheets, fill_merged, shown

# The days up to the year 10000, counted from 1904.
_LAST_DAY = 2_957_004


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
