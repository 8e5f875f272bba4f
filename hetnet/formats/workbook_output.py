"""Saving Excel workbooks."""

import errno
import gc
import io
import os
import sys
from collections.abc import Iterable
from typing import Any, BinaryIO

from hetnet.core.errors import InputError

LONGEST_CELL = 32_767


def save_workbook(book: Any, stream: BinaryIO) -> None:
    """Every failure to write is an OSError, and leaves nothing that complains later."""
    from lxml.etree import SerialisationError

    packed = io.BytesIO()
    try:
        # openpyxl first writes each sheet to a temporary file, by way of lxml.
        book.save(packed)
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


def workbook_of(rows: Iterable[Iterable[Any]]) -> Any:
    """One sheet, in which no text becomes a formula or a number."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    sheet = book.worksheets[0]
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if not isinstance(value, str):
                sheet.cell(line, column, value)
            elif len(value) > LONGEST_CELL:
                problem = f"row {line:,} has a text that is too long for a workbook's cell"
                raise InputError(problem, cure="Write CSV, with the suffix .csv.")
            elif value:
                sheet.cell(line, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
    return book
