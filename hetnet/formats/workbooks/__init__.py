"""From workbooks to rows of cells. A file's first bytes say what kind it is, not its suffix."""

import warnings

from hetnet.core.errors import InputError, listed
from hetnet.formats.cells import Row
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source
from hetnet.formats.workbooks.excel import SAVE_AGAIN, read_xls, read_xlsx
from hetnet.formats.workbooks.markup import read_markup

WORKBOOKS = (".xlsx", ".xlsm")
_UNREAD = (".xlsb", ".ods", ".numbers")
WORKBOOK_SUFFIXES = (*WORKBOOKS, ".xls", *_UNREAD)
# Under other suffixes, such as .docx, .doc and .hetnet, the same first bytes are no workbook.
_MISNAMED = ("", ".xls", ".csv", ".tsv", ".txt")
_ZIP = b"PK\x03\x04"
# A compound file, and the bare records of Excel 2 to 4.
_BINARY = (b"\xd0\xcf\x11\xe0", b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00")


def is_workbook(source: Source) -> bool:
    """Many programs give the suffix .xls to delimited text, which is no workbook."""
    if source.is_folder:
        return False
    if source.suffix in WORKBOOKS + _UNREAD:
        return True
    if source.suffix in _MISNAMED and source.bytes(4) in (_ZIP, *_BINARY):
        return True
    return source.suffix == ".xls" and source.head.lstrip().startswith(("<", "MIME-Version"))


def sheets(source: Source, reading: Reading | None = None) -> dict[str, list[Row]]:
    """The filled rows of each visible sheet, formulas by their last results.

    A `reading` is told of what is left out.
    """
    if source.suffix in _UNREAD:
        raise InputError(f"{source.suffix} workbooks are not read", file=source, cure=SAVE_AGAIN)
    try:
        with warnings.catch_warnings(action="ignore"):
            if source.bytes(4) in _BINARY:
                found = read_xls(source)
            elif source.bytes(4) == _ZIP or source.suffix in WORKBOOKS:
                found = read_xlsx(source, reading)
            else:
                found = read_markup(source)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The libraries have no one error type for a damaged file.
        problem = f"it is not a readable workbook ({str(error) or 'it is damaged'})"
        raise InputError(problem, file=source, cure=SAVE_AGAIN) from error
    if reading and (hidden := [name for name, rows in found.items() if rows is None]):
        reading.warn(f"passed over the hidden sheets {listed(hidden)}", source)
    return {name: rows for name, rows in found.items() if rows is not None}
