"""Writing tables that people open in a spreadsheet program, in which their text stays text."""

import errno
import gc
import io
import os
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from typing import Any, BinaryIO, TextIO

from hetnet.core.errors import InputError
from hetnet.core.files import as_text, csv_writer, guard_cell

SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
LONGEST_CELL = 32_767
_MOST_ROWS = 1_048_576
_ROWS_AT_ONCE = 1000
_USE_CSV = "Write CSV, with the suffix .csv."
Rows = Iterable[Iterable[Any]]


@dataclass(frozen=True)
class Layout:
    """How a workbook looks. Columns are given by their names."""

    title: str = "Sheet"
    widths: Mapping[str, int] = field(default_factory=dict)
    # The first cell that scrolls.
    frozen: str = "A2"
    # The columns that people fill in. With any, the sheet is a form, and shows long texts whole.
    answers: Collection[str] = ()


def write_spreadsheet(
    header: Sequence[str], rows: Rows, stream: BinaryIO, suffix: str, layout: Layout | None = None
) -> None:
    """A workbook for the suffix .xlsx, comma-separated text for .csv, and else tab-separated."""
    if suffix == ".xlsx":
        return _write_workbook(header, rows, stream, layout or Layout())
    with as_text(stream) as text:
        # Excel takes a file without this mark for one in the system's own encoding.
        text.write("\ufeff")
        write_delimited(chain([header], rows), text, "," if suffix == ".csv" else "\t")


def write_delimited(rows: Rows, text: TextIO, separator: str) -> None:
    writer, rest = csv_writer(text, separator), map(tuple, rows)
    while batch := list(islice(rest, _ROWS_AT_ONCE)):
        for width, alike in groupby(batch, len):
            columns = list(map(_as_cells, zip(*(own := list(alike)), strict=True)))
            lines = "\n".join([*map(separator.join, zip(*columns, strict=True)), ""])
            # Most rows need no quotes, and the writer would look at each letter.
            marks = sum(map(lines.count, (separator, "\n", "\r", '"')))
            if width > 1 and marks == width * len(own):
                text.write(lines)
            else:
                writer.writerows(zip(*columns, strict=True) if width else own)


def _as_cells(column: Sequence[Any]) -> Sequence[str]:
    """Most columns are of one kind, and need no guard, which is quick to see."""
    kinds = set(map(type, column))
    if kinds == {str} and ("a" + "".join({cell[:1] for cell in column})).isalnum():
        return column
    if kinds == {bool}:
        return list(map(("false", "true").__getitem__, column))
    return list(map(str if kinds <= {int, float} else _as_cell, column))


def _as_cell(value: Any) -> str:
    if isinstance(value, str):
        return guard_cell(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _write_workbook(header: Sequence[str], rows: Rows, stream: BinaryIO, layout: Layout) -> None:
    """Every failure to write is an OSError, and leaves nothing that complains later."""
    from lxml.etree import SerialisationError

    try:
        # openpyxl first writes each sheet to a temporary file, by way of lxml.
        packed = _workbook(header, rows, layout)
    except SerialisationError as error:
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
    else:
        stream.write(packed.getbuffer())
        return
    # The half-written sheet would fail once more as it is freed, with a traceback.
    hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    gc.collect()
    sys.unraisablehook = hook
    raise OSError(code, os.strerror(code))


def _workbook(header: Sequence[str], rows: Rows, layout: Layout) -> io.BytesIO:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    book, packed = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet(layout.title)
    sheet.freeze_panes = layout.frozen
    for column, name in enumerate(header, 1):
        if name in layout.widths:
            sheet.column_dimensions[get_column_letter(column)].width = layout.widths[name]

    def cell_of(line: int, name: str, value: Any) -> Any:
        if is_text := isinstance(value, str):
            # Reading a table takes a guard off, even in a workbook.
            value = ILLEGAL_CHARACTERS_RE.sub(" ", guard_cell(value) if value[:1] == "'" else value)
            if len(value) > LONGEST_CELL:
                problem = f"row {line:,} has a text that is too long for a workbook's cell"
                raise InputError(problem, cure=_USE_CSV)
        cell = WriteOnlyCell(sheet, None if value == "" else value)
        if is_text and value:
            cell.data_type = "s"
        if line == 1:
            cell.font = Font(bold=True)
        if layout.answers:
            cell.alignment = Alignment(vertical="top", wrap_text=True)
            cell.number_format = "@" if is_text else "General"
        if name in layout.answers:
            cell.fill = PatternFill("solid", fgColor="FFF6D5")
        return cell

    try:
        for line, row in enumerate(chain([header], rows), 1):
            if line > _MOST_ROWS:
                raise InputError(f"a workbook holds only {_MOST_ROWS:,} rows", cure=_USE_CSV)
            sheet.append([cell_of(line, *pair) for pair in zip(header, row, strict=True)])
    except InputError:
        # Only saving removes the temporary file.
        book.save(packed)
        raise
    book.save(packed)
    return packed
