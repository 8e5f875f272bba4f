"""Columns of ids as programs damage them: turned into floats, rounded, or added as row numbers."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal

from hetnet.core.errors import InputError
from hetnet.formats.tables import Table
from hetnet.graph.keys import id_key

_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d", re.ASCII)
# A column with no name, and what pandas, R and Spark call it when they read or save it again.
_UNNAMED = re.compile(r"|column_1|unnamed:_\d+(?:\.\d+)*|\.\.\.\d+|index_level_\d|c0")
_INDEX = re.compile(r"(?:df_)?index|idx|level_0|row_?(?:names?|n[or]\.?|num(?:ber)?|index)?|#")
# What R makes of it, which is also a name for a coordinate.
_RENAMED = re.compile(r"x(?:\.?\d)?")


def whole_numbers(cells: Collection[str]) -> dict[str, str]:
    """If a column's distinct cells are whole numbers: those saved as floats, each with its id.

    >>> whole_numbers(["1.0", "2"]), whole_numbers(["1.0", "1.5"])
    ({'1.0': '1'}, {})
    """
    floats = {}
    for cell in cells:
        if not cell.isdigit():
            key = id_key(cell)
            if not key.removeprefix("-").isdigit():
                return {}
            floats[cell] = key
    return floats


def composite(cells: Sequence[str]) -> str:
    """One id for the cells of a key. As in SQL, a key with a gap names nothing.

    >>> composite(["1871", "BS1"]), composite(["a/b", "c"]), composite(["1871", ""])
    ('1871/BS1', 'a%2Fb/c', '')
    """
    if len(cells) == 1:
        return cells[0]
    return "/".join(c.replace("%", "%25").replace("/", "%2F") for c in cells) if all(cells) else ""


def is_unnamed(key: str) -> bool:
    """Whether a column had no name when it was first saved, as the index of pandas and R."""
    return bool(_UNNAMED.fullmatch(key))


def is_index(key: str, cells: Sequence[str]) -> bool:
    """Whether a column holds the row numbers that a program added, in whatever order."""
    if _RENAMED.fullmatch(key):
        return len(cells) > 1 and counts_rows(cells)
    is_named = is_unnamed(key) or (_INDEX.fullmatch(key) and len(set(cells)) == len(cells))
    return bool(is_named) and any(cells) and all(cell.isdigit() or not cell for cell in cells)


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column runs 0, 1, 2 or 1, 2, 3."""
    return any(all(cell == str(n) for n, cell in enumerate(cells, first)) for first in (0, 1))


def is_rounded(id: str) -> bool:
    """Whether an id has an exponent, or only the 15 digits that a spreadsheet keeps.

    >>> is_rounded("1.23457E+17"), is_rounded("123456789012346000"), is_rounded("1e+05")
    (True, True, False)
    """
    if id.isascii() and id.isdigit() and 16 < len(id) < 40 and id[0] != "0":
        kept = f"{int(id):.14e}"
        return int(id) in (int(float(kept)), int(Decimal(kept)))
    return bool(_EXPONENT.fullmatch(id)) and not id_key(id).isdigit()


def rounded_ids(cells: Collection[str]) -> set[str]:
    """The rounded ids among a column's cells. Some long ids end in zeros by chance."""
    if max(map(len, cells), default=0) <= 16 and "+" not in "".join(cells):
        return set()
    rounded = {cell for cell in cells if cell[:1].isdigit() and is_rounded(cell)}
    is_chance = any(len(cell) > 16 and cell.isdigit() and cell not in rounded for cell in cells)
    return {cell for cell in rounded if not (is_chance and cell.isdigit())}


def check_not_rounded(table: Table, position: int, cure: str = "", repeated: bool = False) -> None:
    """Refuse rounded ids; with `repeated`, only if different rows now share one."""
    rounded, rows = rounded_ids(table.cells(position).values), dict[str, list[str]]()
    for line, row in zip(table.lines, table.rows, strict=True) if rounded else ():
        id = row[position]
        # Digits alone may be whole ids, unless they make two rows one.
        if id in rounded and (rows.setdefault(id, row) != row if repeated else not id.isdigit()):
            raise InputError(
                f"the id {id} in {table.header[position]!r} was rounded, as spreadsheets do to "
                "long numbers, and may stand for several",
                file=table.source,
                line=line,
                cure=f"Export the ids again as text{', or ' * bool(cure)}{cure}.",
            )
