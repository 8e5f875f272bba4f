"""Cells that hold several values, where their column shows that they do."""

import json
import re
from collections import Counter
from collections.abc import Collection
from itertools import chain, islice, repeat

import numpy as np

from hetnet.core.sparse_rows import spans
from hetnet.formats.cells import LIST_SEPARATOR
from hetnet.formats.grid import Cells
from hetnet.formats.protocol import ReadOptions
from hetnet.graph.keys import id_key, label_key, unescaped
from hetnet.graph.missing import MARKS

# A list as Python, NumPy, JSON, R, Spark and PostgreSQL print it.
_BRACKETED = re.compile(r"\[(.*)\]|c?\((.*)\)|\{(.*)\}|(?:set|character|list)\(0?\)", re.DOTALL)
_QUOTED = r"""u?'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\""""
_ITEM = re.compile(rf"""\s*+(?:(?:{_QUOTED})\s*+,?|([^,"'\[\]{{}}():][^,"\[\]{{}}]*+)(?:,|$))""")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(('[^']*'|[^()]*)\)")
_NUMBERS = re.compile(r"(?:\s*+(?:[-+]?[\d.]++(?:e[-+]?\d+)?|nan|-?inf))+\s*")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-f]{2}|\\.")
_JOINED_WORD = re.compile(r"[^\W\d]+;[^\W\d]+")
_DECIMAL = re.compile(r"-?\d+,\d+")


def split(cell: str, separator: str | None) -> list[str]:
    """The values in a cell; the items of a JSON list are always apart."""
    separator = LIST_SEPARATOR if LIST_SEPARATOR in cell else separator
    cell = unescaped(cell) if separator == ";" else cell
    parts = cell.split(separator) if separator else [cell]
    return list(filter(None, map(str.strip, parts)))


def split_all(cells: Cells, separator: str | None) -> tuple[np.ndarray, Cells]:
    """As `split` for each row: all the values in turn, and the row of each.

    >>> rows, items = split_all(Cells.of(["a|b", "", "b", "a|b"]), "|")
    >>> rows.tolist(), items[:]
    ([0, 0, 2, 3, 3], ['a', 'b', 'b', 'a', 'b'])
    """
    values, text = cells.values, "".join(cells.values)
    if LIST_SEPARATOR in text or (separator == ";" and "&" in text):
        values = [LIST_SEPARATOR.join(split(cell, separator)) for cell in values]
        separator = LIST_SEPARATOR
    rows = np.arange(len(cells))
    if separator:
        pieces = Cells.of(chain.from_iterable(map(str.split, values, repeat(separator))))
        ends = np.cumsum([0, *map(str.count, values, repeat(separator))]) + np.arange(
            len(values) + 1
        )
        rows, places = spans(ends[cells.codes], ends[cells.codes + 1])
        cells = Cells(pieces.values, pieces.codes[places])
    cells = cells.mapped(map(str.strip, cells.values))
    return rows[cells.is_filled], cells.filled()


def separator_in_lists(cells: Collection[str]) -> str | None:
    """Which of the usual separators a column has the most of, if any."""
    text = "".join(cells.values if isinstance(cells, Cells) else cells)
    counts = {s: sum(s in cell for cell in cells) for s in (LIST_SEPARATOR, "|") if s in text}
    joined = [c for c in cells if ";" in c and ";" in unescaped(c)] if ";" in text else []
    counts[";"] = 0 if _is_one_name(set(joined), cells) else len(joined)
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else None


def _is_one_name(joined: set[str], cells: Collection[str]) -> bool:
    """Whether a column's only value with a semicolon is a word like TL;DR, whose parts are none."""
    if not all(map(_JOINED_WORD.fullmatch, joined)) or len(set(map(label_key, joined))) != 1:
        return False
    return not joined.issuperset(cells) and not _are_lists(set(cells), ";")


def printed_lists(cells: Collection[str]) -> dict[str, str]:
    """If a column's distinct cells are lists in brackets: each as the cell of a JSON list.

    >>> printed_lists(["['a, b', 'c']", "[]"]), printed_lists(["[sic]", "[?]"])
    ({"['a, b', 'c']": 'a, b\\x1fc\\x1f', '[]': ''}, {})
    """
    bracketed = {c: m for c in cells if c[-1:] in "])}" and (m := _BRACKETED.fullmatch(c))}
    if not bracketed:
        return {}
    lists, is_shown = {}, False
    for cell, match in bracketed.items():
        found = _items(match[match.lastindex] if match.lastindex else "")
        if found is None:
            continue
        items, are_quoted = found
        are_numbers = bool(items) and bool(_NUMBERS.fullmatch(" ".join(items[:3])))
        are_short = len(items) > 1 and all(len(item.split()) < 5 for item in items)
        if are_quoted or not items or cell[0] != "(":
            is_shown |= are_quoted or are_numbers or are_short
            lists[cell] = "".join(item + LIST_SEPARATOR for item in items)
    # R prints a list of one as a plain value, and so do people who add a row.
    others = (cell for cell in cells if cell and cell not in lists and cell not in MARKS)
    is_usual = is_shown and all(len(cell.split()) < 5 for cell in others)
    return lists if is_shown and (is_usual or len(lists) > len(cells) / 2) else {}


def _items(text: str) -> tuple[list[str], bool] | None:
    """What stands between the brackets, and whether any of it is in quotes."""
    text = _NUMPY_SCALAR.sub(r"\1", text).strip()
    if "," not in text and _NUMBERS.fullmatch(text):
        return text.split(), False
    items, are_quoted, position = [], False, 0
    while position < len(text):
        if not (item := _ITEM.match(text, position)):
            return None
        value, position = item[item.lastindex or 0].strip(), item.end()
        if item[3] is None:
            value, are_quoted = _ESCAPES.sub(_character, value), True
        items.append("" if item[3] and value in MARKS else value)
    return items, are_quoted


def _character(escape: re.Match[str]) -> str:
    text = escape[0].replace("\\x", "\\u00")
    if len(text) == 2:
        return " " if text[1] in "nrt" else text[1]
    return json.loads(f'"{text}"').encode(errors="replace").decode()


def label_separator(
    cells: Collection[str], column: str, options: ReadOptions, tried: str = "\n,"
) -> tuple[str | None, str]:
    """What separates the labels in a column's distinct cells, and the refusal if that is unclear.

    Each of the separators `tried` may also be part of a label, as in "Anemia, Aplastic".

    >>> label_separator(["a, b", "b, a"], "label", ReadOptions())
    (',', '')
    >>> label_separator(["Anemia, Aplastic", "Asthma"], "label", ReadOptions())
    (None, '')
    """
    if given := options.label_separator:
        return (None if given.lower() == "none" else given.replace("\\n", "\n")), ""
    for separator in tried:
        are_lists = _are_lists(cells, separator)
        if are_lists:
            return separator, ""
        if are_lists is None:
            example = min(cell for cell in cells if separator in cell)
            return None, (
                f"{example!r} in {column!r} may be one label or several. Say which: "
                f"--label-separator {separator!r} for several, or --label-separator none for one."
            )
    return None, ""


def doubt_about_flags(cells: Collection[str], column: str, separator: str | None) -> str:
    """The refusal for labels such as [0, 1, 0], which do not say what the classes are."""
    rows = [split(cell, separator) for cell in islice(cells, 20)]
    if len(set(map(len, rows))) != 1 or len(rows[0]) < 2 + (len(rows) < 2):
        return ""
    if not all(id_key(item) in ("0", "1") for row in rows for item in row):
        return ""
    return (
        f"{column!r} holds a flag for each class, and no names. Give each class a column of its "
        "own, and name each with --label."
    )


def _are_lists(cells: Collection[str], separator: str) -> bool | None:
    """In a list any value may come first or stand alone. The end of a name does neither."""
    if not any(separator in cell for cell in cells):
        return False
    rows = {tuple(map(label_key, split(cell, separator))) for cell in cells} - {()}
    several = [row for row in rows if len(row) > 1]
    if not several:
        return False
    leading, alone = {row[0] for row in rows}, {row[0] for row in rows if len(row) == 1}
    later = Counter(part for row in several for part in row[1:])
    mixing = [row for row in several if not leading.isdisjoint(row[1:])]
    written = [cell for cell in cells if separator in cell]
    if separator == "," and all(map(_DECIMAL.fullmatch, written)):
        return None if len(mixing) >= len(several) / 2 and len(alone) > 1 else False
    if len(mixing) >= len(several) / 2 and (len(mixing) > 1 or alone.issuperset(mixing[0])):
        return True
    # A number after the comma qualifies what is before it: Diabetes Mellitus, Type 2.
    extending = [row for row in several if row[0] in alone and not re.search(r"\d", row[-1])]
    if separator == "\n":
        # The second line may as well be a remark.
        return None if mixing or extending else False
    if separator != ",":
        return bool(mixing or extending or max(later.values()) > 1)
    # Names have a space after a comma, and a capital.
    is_unspaced = all(re.search(r"[^\W\d]{2},\w", cell) for cell in written)
    are_tags = len(several) > len(rows) / 2 and all(map(str.islower, written))
    is_unclear = len(mixing) >= len(several) / 4 or len(extending) > len(several) / 2
    return None if is_unclear or is_unspaced or are_tags else False
