"""Rows of text cells, which is what every kind of table is read into."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from hetnet.core.errors import listed
from hetnet.core.files import unguard_cell
from hetnet.graph.keys import column_key as column_key, label_key
from hetnet.graph.names import is_iri
from hetnet.graph.views import finite_number as finite_number

# The line on which a row starts, and its cells.
Row = tuple[int, list[str]]

# Joins the items of a JSON list in one cell. People do not type it.
LIST_SEPARATOR = "\x1f"
# Not LIST_SEPARATOR, which Python also takes for a space. The last ends a DOS file.
_SPACES = " \t\r\n\v\f\xa0\u2007\u2009\u200b\u202f\u3000\ufeff\x1a"
# A comma that cannot stand between thousands.
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))")


def tidy(rows: list[Row]) -> list[Row]:
    """The rows that hold something, their cells cleaned in place."""
    for _, row in rows:
        row[:] = tidy_cells(row)
    # A code fence is what a table keeps when it is copied from a web page.
    return [(line, row) for line, row in rows if any(row) and (row[1:] or row[0][:3] != "```")]


def tidy_cells(cells: Iterable[str]) -> list[str]:
    return [c.strip(_SPACES) if c.isascii() and c[:1] != "'" else _clean(c) for c in cells]


def clean(cell: str) -> str:
    """macOS saves an accent as a character of its own; an IRI must stay as it is."""
    if not cell.isascii() and not is_iri(cell):
        cell = unicodedata.normalize("NFC", cell)
    return cell.strip(_SPACES)


def _clean(cell: str) -> str:
    return unguard_cell(clean(cell).strip()).strip(" ") if cell[:1] == "'" else clean(cell)


def numbers_in(cells: Sequence[str], separator: str | None) -> list[float]:
    """The finite number in each cell, or NaN. 1,200 is none unless commas are plainly decimal.

    >>> numbers_in(["0,5", "1,200"], ","), numbers_in(["2", "1,200"], ",")
    ([0.5, 1.2], [2.0, nan])
    """
    if separator == ";" or any(map(_DECIMAL_COMMA.fullmatch, cells)):
        cells = [cell.replace(",", ".") for cell in cells]
    return list(map(finite_number, cells))


def spelling_twins(values: Iterable[str], column: str) -> str | None:
    """A warning if some values of a column differ only in case, spaces or a final full stop."""
    seen: dict[str, str] = {}
    twins = []
    for value in values:
        if (first := seen.setdefault(label_key(value).rstrip("."), value)) != value:
            twins.append(f"{first!r} and {value!r}")
    if not twins:
        return None
    return f"in the column {column!r}, these count as two values: {listed(twins, 3)}"
