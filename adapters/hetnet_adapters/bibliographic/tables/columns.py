"""What the exports that are tables share: their headers, and columns that the user added."""

import re
from collections.abc import Mapping
from itertools import combinations
from weakref import WeakKeyDictionary

from hetnet.formats import Reading, Source
from hetnet.formats.tables import Table, column_key
from hetnet.formats.workbooks import WORKBOOKS, sheets
from hetnet.graph import names
from hetnet.graph.columns import Column
from hetnet_adapters.bibliographic.cleaning import split, whole_number
from hetnet_adapters.bibliographic.marks import PREDICTED
from hetnet_adapters.tables.headings import predicate_iri

_SCREENING = re.compile(
    r"(?:label_|final_)?included?(?:_label|_final|_flag)?|asreview_label|label_\w+"
)
_LABEL = re.compile(r"labels?|class|categor(?:y|ies)|topics?|themes?|decision|relevant")
# As ASReview, R and pandas write it.
_UNSCREENED = re.compile(r"-1(?:\.0+)?|n/?a|nan|<na>|none|null", re.IGNORECASE)
_ABSENT = re.compile(r"\[No [\w ]+ (?:available|found)\]|#?N/?A|nan|NaN|None|NULL|<NA>|\[\]")
_TOP = 12
# Many formats ask for the header of one file.
_HEADERS: WeakKeyDictionary[Source, list[set[str]]] = WeakKeyDictionary()


def header_keys(source: Source) -> list[set[str]]:
    """The column keys of each of the first rows, one of which may be a header."""
    if source not in _HEADERS:
        rows = _first_rows(source)
        _HEADERS[source] = [{column_key(cell.strip(' "')) for cell in row} for row in rows]
    return _HEADERS[source]


def _first_rows(source: Source) -> list[list[str]]:
    if source.suffix in WORKBOOKS and not source.is_folder:
        filled = [rows for rows in sheets(source).values() if rows]
        return [row for _, row in filled[0][:_TOP]] if len(filled) == 1 else []
    if source.head.lstrip()[:1] in ("{", "[", "<"):
        return []
    lines = [line for line in source.head.splitlines() if line.strip(",;\t ")]
    return [_cells(line, max(",;\t|", key=line.count)) for line in lines[:_TOP]]


def _cells(line: str, separator: str) -> list[str]:
    return re.findall(f'"[^"]*"|[^{separator}]+', line)


def present(cell: str) -> str:
    """The cell of an export's own column; empty if it holds a mark for a missing value."""
    return "" if _ABSENT.fullmatch(cell) else cell


def is_screening(key: str) -> bool:
    return bool(_SCREENING.fullmatch(key))


def _repeats(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return 0 < 2 * len(set(filled)) <= len(filled)


class UserColumns:
    """The columns that hold the user's own labels: named so, asked for, or after the `last`."""

    def __init__(
        self,
        table: Table,
        reading: Reading,
        used: Mapping[int, str],
        last: str,
        is_homemade: bool = False,
    ) -> None:
        options, report, keys = reading.options, reading.builder.report, table.keys
        wanted = {column_key(options.label or "")} - set(names.SCHEMA_PREDICATES)
        if options.like:
            wanted |= {column_key(field.name) for field in options.like.whole.fields_of("category")}
        # Many columns after the last one mean that they were put in another order.
        end = max((keys.index(key) for key in last.split() if key in keys[-4:]), default=len(keys))
        self._columns: list[tuple[int, str, bool]] = []
        for position, (name, key) in enumerate(zip(table.header, keys, strict=True)):
            is_own = position > end or is_screening(key) or _LABEL.fullmatch(key)
            if is_homemade and not is_own and position not in used:
                is_own = _repeats(table.column(position))
            if (
                name
                and key not in (PREDICTED, "hetnet_origin")
                and (key in wanted or (is_own and position not in used))
            ):
                self._columns.append((position, name, is_screening(key)))
                reading.builder.predicate(name, iri=predicate_iri(name, key))
                role, reason = "category", "not part of the export, or asked for"
            elif position in used:
                role, reason = used[position], "part of the export"
            else:
                role, reason = "ignored", "--label reads it as labels"
            report.columns.append(Column(table.source.name, name, role, reason))
        # One stage of screening gives away the next.
        stages = [name for _, name, screening in self._columns if screening]
        report.restatements += combinations([predicate_iri(s, column_key(s)) for s in stages], 2)
        report.label_relations += [name for name in stages if "include" in name.lower()] or stages

    def values(self, row: list[str]) -> list[tuple[str, str]]:
        return [
            (name, whole_number(value) if screening else value)
            for position, name, screening in self._columns
            for value in split(row[position], ";|")
            if not (screening and _UNSCREENED.fullmatch(value))
        ]
