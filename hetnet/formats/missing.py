"""Emptying the cells of a table that stand for no value."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from hetnet.core.cache import once_each
from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.formats.cells import column_key
from hetnet.formats.lists import separator_in_lists, split
from hetnet.formats.protocol import Reading, ReadOptions
from hetnet.formats.tables import Table
from hetnet.graph import Graph
from hetnet.graph.cells import cell_text
from hetnet.graph.keys import id_key
from hetnet.graph.missing import (
    ERRORS,
    MARKS,
    MINUS_ONE,
    doubt_about,
    given_marks,
    label_marks,
    missing_marks,
)

_ALL_MARKS = (MARKS | MINUS_ONE) - {""}


def without_missing(
    table: Table, reading: Reading, labels: Collection[int] = (), ids: Collection[int] = ()
) -> Table:
    """With empty cells for NA and the like, and with `doubts` where a mark may be a class.

    `labels` and `ids` are the positions of the columns that hold those. In a column with a type,
    only the marks that the user names stand for no value.
    """
    options = reading.options
    table, na_is_text = without_bare_na(table)
    columns = [column.values for column in table.grid.columns]
    has_na = ["NA" in own and "NA" in missing_marks(set(own) - {""}).sure for own in columns]
    with_na = sum(has_na)
    missing = dict.fromkeys(table.keys, tuple[str, ...]())
    doubts, emptied = dict.fromkeys(table.keys, ""), {}
    for position, (name, own) in enumerate(zip(table.header, columns, strict=True)):
        key = column_key(name)
        given = _given(key, options) if position not in ids else set()
        is_typed = key in table.types
        if not given and (is_typed or (_ALL_MARKS.isdisjoint(own) and position not in labels)):
            continue
        has_gaps, cells = "" in own, set(own) - {""}
        # A mark may be one of the labels in a cell.
        separator = separator_in_lists(cells) if position in labels else None
        items = {cell: split(cell, separator) for cell in cells} if separator in ("|", ";") else {}
        cells = set().union(*items.values()) if items else cells
        gone = {cell for cell in cells if id_key(cell) in given} if given else set()
        values = cells - gone - ({"NA"} if position in na_is_text else set())
        sure, doubtful = label_marks(values, name, has_gaps, with_na > has_na[position])
        if position in ids:
            # A node may be called null, but not among p1, p2 and p3.
            are_numbered = sure and all(any(map(str.isdigit, c)) for c in values - MARKS)
            sure, doubtful = sure - MINUS_ONE if are_numbered else frozenset(), frozenset()
        elif _is_screening(table, key, values - sure):
            sure, doubtful = sure | (MINUS_ONE & values), doubtful - MINUS_ONE
        if position in labels:
            sure |= ERRORS & values
        if is_typed:
            sure = doubtful = frozenset()
        if options.exact_labels:
            sure, doubtful = frozenset() if position in labels else sure, frozenset()
        if options.like is not None and (sure or doubtful):
            # The earlier graph has settled the doubt: what it does not know is no class.
            sure |= doubtful if position in labels else set()
            sure, doubtful = sure - known_values(options.like, name), frozenset()
        elif position in labels and sure:
            notice(f"{table.source}: in {name!r}, {listed(sorted(sure))} means unlabelled.")
        missing[key] = tuple(sorted(given.union(map(id_key, sure))))
        doubts[key] = doubt_about(doubtful, name)
        gone |= sure
        emptied[position] = dict.fromkeys(gone, "") | {
            cell: (separator or "").join(item for item in found if item not in gone)
            for cell, found in items.items()
            if not gone.isdisjoint(found)
        }
    return replace(table.respelt(emptied), missing=missing, doubts=doubts)


def _is_screening(table: Table, key: str, values: set[str]) -> bool:
    """ASReview writes 1 for included, 0 for excluded and -1 for not yet seen."""
    is_named = "include" in key or "asreview" in key
    are_papers = {"title", "abstract"} <= set(table.keys) and key in ("label", "relevant")
    return (is_named or are_papers) and {"0"} <= set(map(id_key, values)) <= {"-1", "0", "1"}


def without_bare_na(table: Table) -> tuple[Table, set[int]]:
    """R quotes all text and no NA. Also gives the columns in which an NA that is left is text."""
    if not table.separator or not table.source.head.startswith('"'):
        return table, set()
    holding = [column.holds("NA") for column in table.grid.columns if "NA" in column]
    if not holding:
        return table, set()
    marked, lines = (
        np.flatnonzero(np.logical_or.reduce(holding)).tolist(),
        list(table.source.lines()),
    )
    field = re.compile(
        rf'(?:^|{re.escape(table.separator)})("(?:[^"]|"")*+"|[^{table.separator}]*)'
    )

    def written(number: int) -> list[str]:
        line = table.lines[number]
        found = field.findall("".join(lines[line - 1 : table.last_lines.get(line, line)]).rstrip())
        return found if len(found) == len(table.header) else table.rows[number]

    sample = map(written, range(0, len(table.rows), len(table.rows) // 50 + 1))
    quoted = {
        position
        for position, cells in enumerate(zip(*sample, strict=True))
        if all(cell == "NA" or cell[:1] == '"' for cell in cells) and set(cells) != {"NA"}
    }
    rows, has_bare = list(table.rows), False
    for number in marked if quoted else ():
        bare = {position for position, cell in enumerate(written(number)) if cell == "NA"}
        rows[number] = ["" if i in bare & quoted else cell for i, cell in enumerate(rows[number])]
        has_bare |= bool(bare)
    return replace(table, rows=rows), quoted if has_bare else set()


@once_each
def known_values(graph: Graph, column: str) -> set[str]:
    """The values that a column gave to the entities of a graph that was read earlier."""
    graph = graph.whole
    found = (graph.assignments(iri)[1] for iri in graph.predicate_catalog.candidates(column))
    values = (value for part in found for value in np.unique(part).tolist())
    return {cell_text(graph, v) for v in values}


def _given(key: str, options: ReadOptions) -> set[str]:
    """The marks that the user named, and those that the column had in an earlier graph."""
    kept = () if options.like is None else _earlier_marks(options.like.whole).get(key, ())
    return given_marks(options.missing, lambda column: column_key(column) == key).union(kept)


@once_each
def _earlier_marks(graph: Graph) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for column in graph.report.columns:
        found.setdefault(column_key(column.name), set()).update(column.missing)
    return found
