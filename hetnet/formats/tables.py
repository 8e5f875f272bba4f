"""Tables with a header, which read the same however they were saved."""

import re
from array import array
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.formats.cells import Row, column_key, tidy
from hetnet.formats.delimited import delimited_rows, separator_of
from hetnet.formats.grid import Cells, Grid
from hetnet.formats.json import json_rows
from hetnet.formats.layout import has_row_names, header_and_body, header_and_grid
from hetnet.formats.parquet import is_parquet, read_parquet
from hetnet.formats.protocol import Reading, ReadOptions
from hetnet.formats.registry import check_is_data
from hetnet.formats.source import Source
from hetnet.formats.typed import ColumnType as ColumnType, TypedColumn
from hetnet.formats.workbooks import is_workbook, sheets

HEADER_WORDS = frozenset({"entity", "id", "label"})
# Fewer bytes are read before Arrow is ready.
_WORTH_ARROW = 1 << 19
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')


@dataclass(frozen=True)
class ForeignKey:
    """Columns whose values name a row of `table`, by its columns `to`. All go by column key."""

    columns: tuple[str, ...]
    table: str
    to: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Every row has one text cell per column, without the spaces around it.

    >>> table = read_table(Source.of_bytes(b"sep=;\\nID ; Label\\n\\n007;NA\\n", "a.csv"))
    >>> table.header, table.rows, table.lines, table.position("label")
    (['ID', 'Label'], [['007', 'NA']], [4], 1)
    """

    source: Source
    header: list[str]
    rows: Sequence[list[str]]
    # The line on which each row starts.
    lines: Sequence[int]
    header_line: int = 1
    # The sheet's name, in a workbook that has several.
    sheet: str | None = None
    separator: str | None = None
    # For a row of several lines: the last, by the first.
    last_lines: dict[int, int] = field(default_factory=dict)
    # By column key, from `without_missing`: what stood for no value, and what is left to ask.
    missing: dict[str, tuple[str, ...]] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    # What a data frame or a database states. Types go by column key.
    name: str | None = None
    types: dict[str, ColumnType] = field(default_factory=dict)
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    # Of a piece of a large table: the number of rows before it.
    first_row: int = 0
    # Of a sample of one, by column key: the share of all the cells that are no repeat.
    varieties: dict[str, float] = field(default_factory=dict)

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.header]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key: position for position, key in reversed(list(enumerate(self.keys)))}

    def position(self, *names: str) -> int | None:
        """The column with the first of these names that there is, whatever its case and spaces."""
        found = self._positions
        return next((found[key] for key in map(column_key, names) if key in found), None)

    def required(self, *columns: str | tuple[str, ...]) -> list[int]:
        """The positions of columns that it must have, each by its name or by several."""
        names = [(column,) if isinstance(column, str) else column for column in columns]
        found = [place for own in names if (place := self.position(*own)) is not None]
        if len(found) < len(columns):
            problem = f"its columns are {listed(self.header)}"
            cure = f"Start it with the header {','.join(own[0] for own in names)}."
            raise InputError(problem, file=self.source, line=self.header_line, cure=cure)
        return found

    def check_has_rows(self) -> None:
        if not self.rows:
            cure = "Check that it is complete."
            raise InputError("the table has no rows", file=self.source, cure=cure)

    @cached_property
    def grid(self) -> Grid:
        """The rows by column."""
        return Grid.of(self.rows, len(self.header))

    def cells(self, position: int) -> Cells:
        return self.grid.columns[position]

    def column(self, position: int) -> list[str]:
        if isinstance(self.rows, Grid):
            return list(self.cells(position))
        return list(map(itemgetter(position), self.rows))

    def where(self, is_kept: np.ndarray) -> "Table":
        """With the rows that are marked."""
        if is_kept.all():
            return self
        lines = _compact(np.fromiter(self.lines, np.int32, len(is_kept))[is_kept])
        return replace(self, rows=self.grid.where(is_kept), lines=lines)

    def respelt(self, spellings: Mapping[int, Mapping[str, str]]) -> "Table":
        """With other texts for some cells: by the column's position, and the present text."""
        columns = list(self.grid.columns)
        for position, spelling in spellings.items():
            if spelling:
                values = columns[position].values
                columns[position] = columns[position].mapped(map(spelling.get, values, values))
        return replace(self, rows=Grid(columns, len(self.rows)))


def read_tables(
    source: Source,
    reading: Reading | None = None,
    *,
    known: Collection[str] = HEADER_WORDS,
    ragged: bool = False,
    quotes: bool = True,
) -> list[Table]:
    """The table in delimited text, JSON Lines, a JSON array or Parquet; or a workbook's sheets.

    A row near the top with one of the `known` column keys is the header. With `ragged`, rows
    longer than the header are returned as they are, for the caller to mend. Without `quotes`, a
    quote is an ordinary character.
    """
    reading = reading or Reading(ReadOptions())
    check_is_data(source)
    if is_parquet(source):
        return [table_of_values(source, read_parquet(source))]
    if is_workbook(source):
        filled = {n: rows for n, found in sheets(source, reading).items() if (rows := tidy(found))}
        return [
            _table(
                source,
                header_and_body(source, rows, reading, known, padded=True),
                sheet=name if len(filled) > 1 else None,
            )
            for name, rows in filled.items()
        ]
    if _JSON.match(source.head) or source.suffix in (".jsonl", ".ndjson"):
        header, *rows = json_rows(source, reading)
        rows = tidy(rows)
        return [_table(source, [header, *rows])] if rows else []
    separator = separator_of(source)
    first = re.split(r"[\r\n]", source.head.lstrip()[:100])[0].strip('"')
    # As one heading, "class<tab>name" would pass for "class name".
    if "\t" not in first.strip() and column_key(first) in known:
        separator = None
    if separator and source.size >= _WORTH_ARROW:
        from hetnet.formats.regular import regular_rows

        if (found := regular_rows(source, separator, quotes)) and len(found.rows):
            (line, names), grid, lines = header_and_grid(source, *found[:2], reading, known)
            details = None, separator, found.last_lines
            return [Table(source, names, grid, _compact(lines), line, *details)]
    raw = delimited_rows(source, separator, reading, quotes)
    last = {line: line + breaks for line, row in raw if (breaks := "".join(row).count("\n"))}
    if not (rows := tidy(raw)):
        return []
    if not ragged and has_row_names(rows, source.head.lstrip().startswith('"')):
        rows[0][1].insert(0, "")
    rows = header_and_body(source, rows, reading, known, ragged=ragged, separator=separator)
    return [_table(source, rows, separator=separator, last_lines=last)]


def read_table(
    source: Source,
    reading: Reading | None = None,
    *,
    known: Collection[str] = HEADER_WORDS,
    **options: bool,
) -> Table:
    """The one table of a file. Of several sheets, the first that has a `known` column.

    The `options` are those of `read_tables`.
    """
    tables = read_tables(source, reading, known=known, **options)
    if not tables:
        raise InputError("the table is empty", file=source, cure="Export or download it again.")
    table = next((t for t in tables if any(key in known for key in t.keys)), tables[0])
    if others := [other.sheet for other in tables if other is not table]:
        notice(f"{source}: reading the sheet {table.sheet}, and not {listed(others)}.")
    return table


def table_of_values(source: Source, columns: list[TypedColumn], name: str | None = None) -> Table:
    """A table that has no lines: its rows go by their numbers."""
    header, types, cells = zip(*columns, strict=True)
    rows = Grid(cells, len(cells[0]))
    by_key = dict(zip(map(column_key, header), types, strict=True))
    return Table(source, list(header), rows, range(1, len(rows) + 1), name=name, types=by_key)


def _compact(lines: np.ndarray) -> Sequence[int]:
    """Without an object for each number."""
    if len(lines) and (np.diff(lines) == 1).all():
        return range(lines[0], lines[-1] + 1)
    return array("i", lines.astype(np.int32).tobytes())


def _table(source: Source, rows: list[Row], **details: Any) -> Table:
    (header_line, header), *body = rows
    cells, lines = [row for _, row in body], [line for line, _ in body]
    return Table(source, header, cells, lines, header_line, **details)
