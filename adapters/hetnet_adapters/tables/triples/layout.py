"""Whether rows of three cells are triples, and which column holds the relation."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from hetnet.formats.cells import column_key
from hetnet_adapters.tables import headings

Rows = Sequence[Sequence[str]]
# The positions of head, relation and tail; the commonest order first.
ORDERS = (0, 1, 2), (0, 2, 1), (1, 0, 2)
Order = tuple[int, int, int]
_NUMBER = re.compile(r"[-+]?[\d.,]+(?:e[-+]?\d+)?", re.IGNORECASE)
# No count or measurement is written so: 00260881.
_NUMERIC_ID = re.compile(r"0\d{3,}")
# Ids such as Q42, /m/027rn and wd:Q42 are unlike any heading.
_ID = re.compile(r"\d|\w:[\w/]|^/")
_HEADING = re.compile(r"[_ ](?i:id|name|type|code|key)$|[a-z](?:Id|ID|Name|Type|Code|Key)$")


def is_link_header(row: Sequence[str]) -> bool:
    return any(set(map(column_key, row)).issuperset(ends) for ends in headings.ENDS)


def has_header(row: Sequence[str]) -> bool:
    return is_link_header(row) or not headings.KNOWN.isdisjoint(map(column_key, row))


def evident_order(rows: Rows, relations: Collection[str] = ()) -> Order | None:
    """The ends of triples name the same things, and a relation is none of those.

    >>> evident_order([("a", "b", "knows"), ("b", "c", "knows")])
    (0, 2, 1)
    >>> evident_order([("a", "red", "x"), ("b", "red", "y")]) is None
    True
    """
    columns = [set(column) for column in zip(*rows, strict=True)]
    known = [order for order in ORDERS if not columns[order[1]].isdisjoint(relations)]
    if len(known) == 1:
        return known[0]

    def shared(one: int, other: int) -> float:
        both = columns[one] & columns[other]
        return len(both) / min(len(columns[one]), len(columns[other]))

    for order in ORDERS:
        head, relation, tail = order
        ends = columns[head] | columns[tail]
        if (
            shared(head, tail) > max(0.01, 3 * shared(head, relation), 3 * shared(tail, relation))
            and (len(columns[relation]) < len(rows) or len(rows) < 10)
            and _are_names(columns[relation])
            and (_are_names(ends) or any(map(_NUMERIC_ID.fullmatch, ends)))
        ):
            return order
    return None


def likeliest_order(rows: Rows) -> Order:
    """For rows that are said to be triples: the usual one, unless the last cells vary least."""
    sizes = [len(set(column)) for column in zip(*rows, strict=True)]
    return ORDERS[1] if sizes[2] * 2 < min(sizes[:2]) else ORDERS[0]


def verdict(rows: Rows, is_plain_text: bool) -> Literal["triples", "doubt", "table"]:
    """A table's first row is unlike the others. Plain text, unlike CSV, seldom has a header."""
    first, *rest = rows
    rest = [row for row in rest if row != first]
    if not rest:
        return "table"
    columns = list(zip(*rest, strict=True))
    if any(sum(cell.count(" ") > 7 for cell in column) > len(rest) / 2 for column in columns):
        return "table"
    recurs = [cell in column for cell, column in zip(first, columns, strict=True)]
    if (order := evident_order(rows)) is None:
        return "doubt" if any(recurs) or (is_plain_text and _are_ids(first, columns)) else "table"
    head, relation, tail = order
    ends = {*columns[head], *columns[tail]}
    # Only a large vocabulary has, by chance, the words that head two of its columns.
    are_ends = {first[head], first[tail]} <= ends and len(ends) < 500
    if recurs[relation] or are_ends or _are_ids(first, columns):
        return "triples"
    if is_plain_text or {first[head], first[tail]} & ends:
        return "doubt"
    has_key = len(set(columns[0])) == len(rest)
    return "table" if has_key or _stands_out(first, columns) else "doubt"


def _stands_out(first: Sequence[str], columns: Rows) -> bool:
    """Whether a cell is worded as a heading, or is written as few of those below it are."""

    def style(cell: str) -> tuple[bool, bool]:
        return cell[0].isupper(), any(map(str.isdigit, cell))

    return any(
        _HEADING.search(cell) or sum(style(c) == style(cell) for c in column) < len(column) / 10
        for cell, column in zip(first, columns, strict=True)
    )


def _are_names(cells: Collection[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) <= len(cells) / 2


def _are_ids(first: Sequence[str], columns: Rows) -> bool:
    """Whether two of the first row's cells are written like the ids below them."""

    def shape(cell: str) -> str:
        return re.sub(r"\d+", "0", cell)[:2] if _ID.search(cell) else ""

    alike = (
        shape(cell) and sum(shape(other) == shape(cell) for other in column) > len(column) / 2
        for cell, column in zip(first, columns, strict=True)
    )
    return sum(map(bool, alike)) >= 2
