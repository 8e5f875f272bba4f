"""Tables that list entities, with or without their labels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hetnet.core.errors import InputError, listed
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.formats.cells import LIST_SEPARATOR, spelling_twins
from hetnet.formats.ids import check_not_rounded, is_index, whole_numbers
from hetnet.formats.lists import doubt_about_flags, label_separator, printed_lists, split
from hetnet.formats.missing import without_missing
from hetnet.formats.protocol import Reading, ReadOptions
from hetnet.formats.source import Source
from hetnet.formats.tables import HEADER_WORDS, Table, read_table
from hetnet.graph import LabelRow
from hetnet.graph.keys import column_key, flags_in, one_spelling, report_respelt
from hetnet.graph.names import is_iri

# pandas and R number a name that a table repeats.
_LABEL = re.compile(r"labels?(?:\.+\d+)?")


def read_label_rows(
    path: PathLike,
    encoding: str | None = None,
    skip_bad: bool = False,
    *,
    time: Sequence[str] = (),
    **options: Any,
) -> list[LabelRow]:
    """The entity is in the column `entity`, else the first; the label in `label`, else the last.

    A column that `time` names dates the entities.
    The `options` are `missing`, `label_separator` and `exact_labels`, as for `load`.
    """
    reading = Reading(ReadOptions(skip_bad=skip_bad, **options))
    table, dates = _without_dates(_listing(path, encoding, reading), time)
    if len(table.header) < 2:
        raise InputError(
            "the table has only one column",
            file=path,
            line=table.header_line,
            cure="Give it the columns entity and label, separated by commas or tabs.",
        )
    named = [position for position, key in enumerate(table.keys) if _LABEL.fullmatch(key)]
    entity = _entity_column(table, named or [len(table.header) - 1])
    others = [p for p in range(len(table.header)) if p != entity and not _is_index(table, p)]
    last = others[-1:] or [1 - entity]
    table = _checked(table, entity, named or last)
    clean = without_missing(table, reading, named or others or last, [entity])
    columns = named or _flag_columns(clean, others) or last
    if clean.keys[entity] not in ("entity", "id") or (not named and len(others) > 1):
        labels = listed(repr(table.header[position]) for position in columns)
        taken = f"entities from the column {table.header[entity]!r} and labels from {labels}"
        if table.header_line:
            notice(f"{path}: taking {taken}.")
    are_flags = len(columns) > 1 and not named
    found = [
        _flagged(clean, p) if are_flags else _labels(clean, p, entity, reading.options)
        for p in columns
    ]
    rows = []
    for id, line, name, row, *cells in zip(
        _ids(table, entity), table.lines, _names(table), clean.rows, *found, strict=True
    ):
        given = [label for cell in cells for label in cell]
        unflagged = are_flags and not given and any(row[position] for position in columns)
        rows += [
            LabelRow(id, label, str(path), line, name, unflagged, dates.get(line))
            for label in given or [""]
        ]
    uses = Counter(row.label for row in rows)
    spelling = {} if reading.options.exact_labels else one_spelling(uses)
    report_respelt(spelling)
    if twins := spelling_twins(dict.fromkeys(spelling.values() or uses), table.header[columns[0]]):
        notice(f"{path}: {twins}")
    return [row._replace(label=spelling.get(row.label, row.label)) for row in rows]


def read_entity_rows(
    path: PathLike, encoding: str | None = None, skip_bad: bool = False
) -> list[LabelRow]:
    """The entities in the column `entity`, else the first."""
    table = _listing(path, encoding, Reading(ReadOptions(skip_bad=skip_bad)))
    entity = _entity_column(table, [])
    table = _checked(table, entity, [])
    if table.header_line and table.keys[entity] not in ("entity", "id"):
        notice(f"{path}: taking entities from the column {table.header[entity]!r}.")
    rows = zip(_ids(table, entity), table.lines, strict=True)
    return [LabelRow(id, "", str(path), line) for id, line in rows]


def _listing(path: PathLike, encoding: str | None, reading: Reading) -> Table:
    table = read_table(Source.at(path, encoding), reading)
    is_one_object = table.source.head.lstrip().startswith("{") and len(table.rows) == 1
    if is_one_object and HEADER_WORDS.isdisjoint(table.keys):
        cure = 'Write an object for each row, such as {"entity": "p1", "label": "x"}.'
        raise InputError("its one object has no key called entity", file=path, cure=cure)
    return table


def _without_dates(table: Table, time: Sequence[str]) -> tuple[Table, dict[int, tuple[str, str]]]:
    """The table without the column of dates, and that column's name and cell by line."""
    if (position := table.position(*map(column_key, time))) is None:
        return table, {}
    cells = zip(table.lines, table.column(position), strict=True)
    dates = {line: (table.header[position], cell) for line, cell in cells if cell}
    header, *rows = ([*row[:position], *row[position + 1 :]] for row in (table.header, *table.rows))
    return replace(table, header=header, rows=rows), dates


def _is_index(table: Table, position: int) -> bool:
    return is_index(table.keys[position], table.column(position))


def _entity_column(table: Table, labels: list[int]) -> int:
    """Row numbers name the entities only where nothing else can."""
    free = [position for position in range(len(table.header)) if position not in labels]
    real = [position for position in free if not _is_index(table, position)] or free or [0]
    names = ("entity",) if real[0] == 0 and table.header[0] else ("entity", "id")
    named = table.position(*names)
    if named is None and free and all(cell.count(" ") > 1 for cell in table.column(real[0])[:20]):
        # Beside a column of texts, the index is all that there is.
        return free[0]
    return real[0] if named is None else named


def _checked(table: Table, entity: int, labels: list[int]) -> Table:
    """With its first row as data, and header_line 0, if that is no header."""
    if HEADER_WORDS.isdisjoint(table.keys) and _header_is_data(table, entity, labels):
        notice(f"{table.source} has no header, so its first row counts as data.")
        header = [f"column {position + 1}" for position in range(len(table.header))]
        header[entity] = "entity"
        for position in labels:
            header[position] = "label"
        rows, lines = [table.header, *table.rows], [table.header_line, *table.lines]
        table = replace(table, header=header, rows=rows, lines=lines, header_line=0)
    if not table.rows:
        raise InputError(
            "the table has no rows", file=table.source, cure="Add some below its header."
        )
    for line, row in zip(table.lines, table.rows, strict=True):
        if not row[entity]:
            cure = f"Fill in the column {table.header[entity]!r}, or remove the row."
            raise InputError("the row names no entity", file=table.source, line=line, cure=cure)
    check_not_rounded(table, entity)
    return table


def _header_is_data(table: Table, entity: int, labels: list[int]) -> bool:
    first = table.header[entity]
    # pandas calls columns that have no name 0 and 1.
    if not first or table.header in (["", "0"], ["", "0", "1"]) or _is_index(table, 0):
        return False
    if is_iri(first.strip("<>")) or any(table.header[p] in table.column(p) for p in labels):
        return True
    if table.keys[entity] == "v1":
        return all(re.fullmatch(r"[vV]\d+", cell) for cell in table.column(entity)[:5])
    return any(c.isdigit() for c in first) and all(
        any(c.isdigit() for c in cell) for cell in table.column(entity)[:5]
    )


def _ids(table: Table, position: int) -> list[str]:
    cells = table.column(position)
    floats = whole_numbers(set(cells))
    return [floats.get(cell, cell) for cell in cells]


def _names(table: Table) -> list[str]:
    """In hetnet's own sheets and results, each id has its record's name beside it."""
    is_ours = table.keys[:2] == ["entity", "name"] and not {"text", "score"}.isdisjoint(table.keys)
    return table.column(1) if is_ours else [""] * len(table.rows)


def _flag_columns(table: Table, positions: list[int]) -> list[int]:
    """The columns of flags at a table's end, one for each class."""
    found: list[int] = []
    for position in reversed(positions):
        if flags_in(filter(None, table.column(position))) is None:
            break
        found.insert(0, position)
    if flags_in(cell for position in found for cell in table.column(position) if cell) is None:
        return []
    if len(found) == 2 and any(
        all(row) for row in zip(*(_flagged(table, p) for p in found), strict=True)
    ):
        first, second = (table.header[position] for position in found)
        raise InputError(
            f"{first!r} and {second!r} may be a class each, or only one may hold the labels",
            file=table.source,
            cure="Call that one label, or give a row for each entity and label.",
        )
    return found if len(found) > 1 else []


def _flagged(table: Table, position: int) -> list[list[str]]:
    cells = table.column(position)
    flags = flags_in(filter(None, cells)) or {}
    return [[table.header[position]] if flags.get(cell) else [] for cell in cells]


def _labels(table: Table, position: int, entity: int, options: ReadOptions) -> list[list[str]]:
    """The labels in each cell of a column."""
    cells = table.column(position)
    distinct = set(cells) - {""}
    lists = {} if options.label_separator else printed_lists(distinct)
    separator, doubt = None, ""
    if not lists and not any(LIST_SEPARATOR in cell for cell in distinct):
        # A table that gives an entity a row for each label has no need of commas.
        pairs = {(row[entity], row[position]) for row in table.rows}
        is_long = len(pairs) > 1.1 * len(set(table.column(entity)))
        tried = "|;" if is_long else "|;\n,"
        separator, doubt = label_separator(distinct, table.header[position], options, tried)
    if (
        doubt := table.doubts[table.keys[position]]
        or doubt
        or doubt_about_flags(list(lists.values()), table.header[position], None)
    ):
        raise InputError(doubt, file=table.source)
    return [split(lists.get(cell, cell), separator) for cell in cells]
