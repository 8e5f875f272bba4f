"""Where a table lies among the rows of a file: below any title, and above any totals."""

import re
from collections.abc import Collection

import numpy as np

from hetnet.core.errors import shortened
from hetnet.formats import limits
from hetnet.formats.cells import Row, column_key
from hetnet.formats.grid import Grid
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source
from hetnet.graph.missing import MARKS

# How far down a header may lie.
_TOP = 30
# The rows that show what the table is like.
_SAMPLE = 200
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_IN_BRACKETS = re.compile(r"\(.{,20}\)|\[.{,20}\]")
_UNIT = re.compile(
    r"(?i:(?:[kcmµμun]?(?:[gmsl]|mol|hz|pa|wh?|j|v)|h|min|days?|years?|yrs?|lbs?|ft|in|mph|ppm|kcal"
    r"|usd|eur|gbp|mmhg|bpm|units?|count|deg\w*|°[cf]?|[%$€£])[²³23]?(?:/\w{1,4})*)"
)


def header_and_body(
    source: Source,
    rows: list[Row],
    reading: Reading,
    known: Collection[str],
    *,
    padded: bool = False,
    ragged: bool = False,
    separator: str | None = None,
) -> list[Row]:
    """The header, then the rows of data, each with a cell for every column that is in use.

    `padded` says that a short row is no mistake. With `ragged` it always is, and a long one
    is kept as it is.
    """
    (header_line, header), *body = _laid_out(
        source, rows, reading, known, padded, ragged, separator
    )
    used = [i for i, name in enumerate(header) if name or any(row[i] for _, row in body)]
    if len(used) < (width := len(header)):
        header = [header[i] for i in used]
        body = [(line, [row[i] for i in used] + row[width:]) for line, row in body]
    return [(header_line, header), *body]


def header_and_grid(
    source: Source, rows: Grid, lines: np.ndarray, reading: Reading, known: Collection[str]
) -> tuple[Row, Grid, np.ndarray]:
    """As `header_and_body`, for equally wide rows: of those, only a few could be no data."""
    is_suspect = np.zeros(len(rows), bool)
    is_suspect[: _TOP + _SAMPLE + 1] = is_suspect[-1] = True
    names = [" ".join(name.split()) for name in rows[_header_position(rows[:_SAMPLE], known)]]
    named = zip(rows.columns, names[: _used_width(names)], strict=False)
    is_suspect |= np.logical_and.reduce([column.holds(name) for column, name in named])
    suspects = list(zip(lines[is_suspect].tolist(), rows[is_suspect], strict=True))
    (header_line, header), *body = _laid_out(source, suspects, reading, known)
    is_kept = ~is_suspect
    is_kept[lines.searchsorted([line for line, _ in body])] = True
    rows = rows.where(is_kept)
    used = [i for i, name in enumerate(header) if name or any(rows.columns[i].values)]
    grid = Grid((rows.columns[i] for i in used), len(rows))
    return (header_line, [header[i] for i in used]), grid, lines[is_kept]


def _laid_out(
    source: Source,
    rows: list[Row],
    reading: Reading,
    known: Collection[str],
    padded: bool = False,
    ragged: bool = False,
    separator: str | None = None,
) -> list[Row]:
    start = _header_position([row for _, row in rows[:_SAMPLE]], known)
    for line, row in rows[:start]:
        reading.warn(f"passed over {_excerpt(row)}, above the header", source, line)
    (header_line, header), body = rows[start], rows[start + 1 :]
    width = max(len(row) for _, row in rows[start:]) if padded else len(header)
    limits.check_table(width * len(body), width, source)
    header = [" ".join(name.split()) for name in header] + [""] * (width - len(header))
    named = _used_width(header)
    padded = padded or (not ragged and _omits_empty_ends(body, named))
    kept, lines = [], []
    if body and _are_units(header, [row for _, row in body[:_SAMPLE]], known):
        line, row = body.pop(0)
        reading.warn(f"passed over a row of units: {_excerpt(row)}", source, line)
    for line, row in body:
        if row[:named] == header[:named] and named > 1:
            reading.warn("passed over a repeat of the header", source, line)
        elif line == body[-1][0] and _is_total(row):
            reading.warn("passed over a row of totals", source, line)
        elif (len(row) < named and not padded) or (any(row[width:]) and not ragged):
            problem = f"the header has {named} cells, and this row has {len(row)}: {_excerpt(row)}"
            cure = f"Put quotes around a cell that holds {separator!r}"
            reading.bad(problem, source, line, "Complete the row" if len(row) < named else cure)
        else:
            row += [""] * (width - len(row))
            kept.append(row if len(row) == width or ragged else row[:width])
            lines.append(line)
    return [(header_line, header), *zip(lines, kept, strict=True)]


def has_row_names(rows: list[Row], is_quoted: bool) -> bool:
    """R's write.table starts each row with its name, and gives that column no cell in the header.

    Its header is in quotes. Without them, only numbers tell row names from a stray separator.
    """
    header, *body = (row for _, row in rows)
    if not body or any(len(row) != len(header) + 1 for row in body):
        return False
    names = {row[0] for row in body}
    # Write-back may have had nothing to put in its column.
    is_trailing = not any(row[-1] for row in body) and header[-1] != "hetnet_predicted"
    if len(names) < len(body) or is_trailing:
        return False
    are_ids = column_key(header[0]) in ("id", "entity") and not is_quoted
    is_counted = all(map(str.isdigit, names)) and len(body) > 1
    return not are_ids and (is_quoted or is_counted)


def _are_units(header: list[str], body: list[list[str]], known: Collection[str]) -> bool:
    """Whether the first row has words above columns of numbers, and nothing above the others."""
    first, *rest = body
    if rest and len(first) > 1 and not "".join(first).strip("-–—"):
        return True
    units, has_blank = [], False
    for position, (name, cell) in enumerate(zip(header, first, strict=False)):
        below = [row[position] for row in rest if position < len(row)]
        below = [value for value in below if value and value not in MARKS]
        are_numbers = bool(below) and all(map(_NUMBER.fullmatch, below))
        if not cell or cell in MARKS:
            has_blank |= bool(below) and (not are_numbers or column_key(name) in known)
        elif _IN_BRACKETS.fullmatch(cell) or (not position and cell.lower() in ("unit", "units")):
            units += [cell] * are_numbers
        elif are_numbers and column_key(name) not in known and len(cell) < 20:
            if _NUMBER.fullmatch(cell):
                return False
            units.append(cell)
        else:
            return False
    is_plain = any(_UNIT.fullmatch(unit) or _IN_BRACKETS.fullmatch(unit) for unit in units)
    return is_plain or (has_blank and bool(units) and len(header) > 2)


def _header_position(rows: list[list[str]], known: Collection[str]) -> int:
    """The first row that spans the table, unless one just below has the expected names."""
    spans = sorted(sum(map(bool, row)) for row in rows)
    full, end = spans[-1 - len(spans) // 10], sorted(map(_used_width, rows))[-1 - len(rows) // 10]
    for position, row in enumerate(rows[:_TOP]):
        filled = sum(map(bool, row))
        if _names_known(row, known) and filled >= min(2, full):
            return position
        is_title = (filled <= full / 2 and _used_width(row) < end) or row[0].startswith("# ")
        if not is_title and not any(_names_known(r, known) > 1 for r in rows[position:][1:4]):
            return position
    return 0


def _names_known(row: list[str], known: Collection[str]) -> int:
    return len({key for cell in row if len(cell) < 80 and (key := column_key(cell)) in known})


def _omits_empty_ends(rows: list[Row], width: int) -> bool:
    """Some programs leave out a row's empty last cells: many rows are short, and none is padded."""
    short = sum(len(row) < width for _, row in rows[:-1])
    return short > 1 and all(row[-1] for _, row in rows)


def _is_total(row: list[str]) -> bool:
    rest = "".join(row[1:])
    is_named = column_key(row[0]).rstrip(":") in ("total", "totals", "grand_total")
    return is_named and len(row) > 2 and not any(map(str.isalpha, rest))


def _used_width(row: list[str]) -> int:
    return max((position + 1 for position, cell in enumerate(row) if cell), default=0)


def _excerpt(row: list[str]) -> str:
    return repr(shortened(", ".join(filter(None, row)), 60))
