"""What the exports that are tables share: their headers, and columns that the user added."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations, islice
from weakref import WeakKeyDictionary

from hetnet.formats import Reading, ReadOptions, Source, lists
from hetnet.formats.missing import without_missing
from hetnet.formats.tables import Table, column_key
from hetnet.formats.workbooks import is_workbook, sheets
from hetnet.graph import names
from hetnet.graph.columns import Column
from hetnet.graph.keys import label_text
from hetnet_adapters.bibliographic.marks import PREDICTED
from hetnet_adapters.tables.headings import predicate_iri

_SCREENING = re.compile(
    r"(?:label_|final_)?included?(?:_label|_final|_flag)?|asreview_label|label_\w+"
)
_LABEL = re.compile(r"labels?|class|categor(?:y|ies)|topics?|themes?|decision|relevant")
_ID = re.compile(r"(?:\w+_)?(?:id|key|no|nr|number)|(?:ref|paper|study|record|article)id")
_ABSTRACT = re.compile(r"abstract(?:s|_?text)?|text|body|content|description|summary")
# Long text that is no abstract: a reader's own words, or lists of names and addresses.
_REMARKS = re.compile(
    "note|comment|remark|reason|decision|screen|label|[ie][nx]clu|relevan"
    "|auth|affil|address|fund|ref|cit|url|link|term|word"
)
# Characters in the average row, from which a column is taken for abstracts.
_PROSE = 200
# As ASReview, R and pandas write it.
_UNSCREENED = re.compile(r"-1(?:\.0+)?|n/?a|nan|<na>|none|null", re.IGNORECASE)
_ABSENT = re.compile(r"\[No [\w ]+ (?:available|found)\]|#?N/?A|nan|NaN|None|NULL|<NA>|\[\]")
_TOP, _LONGEST_ROW = 12, 2**20
# Many formats ask for the header of one file.
_HEADERS: WeakKeyDictionary[Source, list[set[str]]] = WeakKeyDictionary()


def header_keys(source: Source) -> list[set[str]]:
    """The column keys of each of the first rows, one of which may be a header."""
    if source not in _HEADERS:
        rows = _first_rows(source)
        _HEADERS[source] = [{column_key(cell.strip(' "')) for cell in row} for row in rows]
    return _HEADERS[source]


def json_keys(source: Source) -> set[str]:
    """The column keys of JSON Lines whose cells are all text, as those of `dedupe` are."""
    if source.is_folder or source.suffix != ".jsonl":
        return set()
    try:
        row = json.loads(source.bytes(_LONGEST_ROW).partition(b"\n")[0])
    except (ValueError, RecursionError):
        return set()
    is_flat = isinstance(row, dict) and all(isinstance(cell, str) for cell in row.values())
    return set(map(column_key, row)) if is_flat else set()


def _first_rows(source: Source) -> list[list[str]]:
    if is_workbook(source):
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


def unnamed_roles(
    table: Table, roles: Mapping[str, list[int]], options: ReadOptions
) -> dict[str, list[int]]:
    """The ids and abstracts of a homemade table that calls them something else."""

    def is_id(position: int) -> bool:
        cells = table.column(position)
        return bool(_ID.fullmatch(table.keys[position])) and len({*cells} - {""}) == len(cells)

    def is_abstract(position: int) -> bool:
        cells, key = set(table.column(position)), table.keys[position]
        is_prose = sum(map(len, cells)) >= _PROSE * len(table.rows) and not _REMARKS.search(key)
        return is_prose or bool(_ABSTRACT.fullmatch(key))

    taken = {position for found in roles.values() for position in found}
    free = [
        p for p, key in enumerate(table.keys) if p not in taken and key not in options.label_keys
    ]
    return {
        role: list(islice(filter(fits, free), 1))
        for role, fits in (("id", is_id), ("abstract", is_abstract))
        if not roles[role]
    }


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
        asked = set(options.label_keys) - set(names.SCHEMA_PREDICATES)
        known = options.like.whole.fields_of("category") if options.like else ()
        wanted = asked | {column_key(field.name) for field in known}
        # Many columns after the last one mean that they were put in another order.
        end = max((keys.index(key) for key in last.split() if key in keys[-4:]), default=len(keys))

        def is_own(position: int, key: str) -> bool:
            if (
                not key
                or key in (PREDICTED, "hetnet_origin", "hetnet_labels")
                or (position in used and key not in wanted)
            ):
                return False
            is_named = key in wanted or _SCREENING.fullmatch(key) or _LABEL.fullmatch(key)
            return bool(is_named) or position > end or (is_homemade and _repeats(table, position))

        own = [position for position, key in enumerate(keys) if is_own(position, key)]
        stages = {p: table.header[p] for p in own if _SCREENING.fullmatch(keys[p])}
        # In a screening tool's export, the format itself says what stands for unseen.
        unseen = () if is_homemade or options.exact_labels else stages
        table = table.respelt({p: _unscreened(table.column(p)) for p in unseen})
        if own:
            table = without_missing(table, reading, [p for p in own if keys[p] in asked])
        # For each of the user's columns, its name and the values in each row.
        self._columns: list[tuple[str, list[list[str]]]] = []
        for position, (name, key) in enumerate(zip(table.header, keys, strict=True)):
            column = Column(table.source.name, name, "ignored", "--label reads it as labels")
            if position in own:
                values, doubt = _values(table.column(position), name, options)
                self._columns.append((name, values))
                reading.builder.predicate(name, iri=predicate_iri(name, key))
                column = replace(
                    column,
                    role="category",
                    reason="not part of the export, or asked for",
                    missing=table.missing[key],
                    doubt=table.doubts[key] or doubt,
                )
            elif position in used:
                column = replace(column, role=used[position], reason="part of the export")
            report.columns.append(column)
        # One stage of screening gives away the next.
        iris = [predicate_iri(name, keys[position]) for position, name in stages.items()]
        report.restatements += combinations(iris, 2)
        final = [name for name in stages.values() if "include" in name.lower()]
        report.label_relations += final or stages.values()

    def values(self, row: int) -> list[tuple[str, str]]:
        """The name of each column with each of its values, in the row with this number."""
        return [(name, value) for name, values in self._columns for value in values[row]]


def _repeats(table: Table, position: int) -> bool:
    filled = list(filter(None, table.column(position)))
    return 0 < 2 * len(set(filled)) <= len(filled)


def _unscreened(cells: list[str]) -> dict[str, str]:
    return {cell: "" for cell in set(cells) if _UNSCREENED.fullmatch(cell)}


def _values(cells: list[str], name: str, options: ReadOptions) -> tuple[list[list[str]], str]:
    """The values in each cell of a column, and the refusal if it is unclear what parts them."""
    distinct = set(cells) - {""}
    printed = {} if options.label_separator else lists.printed_lists(distinct)
    separator, doubt = lists.separator_in_lists(distinct), ""
    if options.label_separator or not (separator or printed):
        separator, doubt = lists.label_separator(distinct, name, options)
    found = {c: list(map(label_text, lists.split(printed.get(c, c), separator))) for c in distinct}
    return [found.get(cell, []) for cell in cells], doubt
