"""A sample of each large table, from which the same keys and roles follow as from all its rows.

It is the first rows, a few from all over, and the ids that the first rows of any table name.
"""

import heapq
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hetnet.core.notices import silenced, track
from hetnet.formats import ReadOptions
from hetnet.formats.grid import Cells, Grid
from hetnet.formats.ids import counts_rows
from hetnet.formats.missing import without_bare_na
from hetnet.formats.pieces import PieceReading
from hetnet.formats.protocol import Cutting
from hetnet.formats.table_pieces import LargeTable, TablePiece
from hetnet.formats.tables import Table
from hetnet.graph.keys import id_key
from hetnet.graph.missing import MARKS
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.values import Values

# The distinct cells that a sketch keeps, which then tells their number to about 5%.
_SKETCHED = 400
# For a column that is empty at first, as labels may be: the rows to take from a piece, and in all.
_FILLED_OF_EACH, _FILLED = 200, 2000


_Rows = list[list[str]]


class Start(NamedTuple):
    """The first rows of a table, and whether those are all."""

    table: Table
    is_whole: bool


@dataclass
class _Sketch:
    """The cells of a column with the least hashes, with their counts."""

    filled: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, cells: Cells) -> "_Sketch":
        counts = dict(zip(cells.values, np.bincount(cells.codes).tolist(), strict=True))
        for mark in ("", *MARKS):
            counts.pop(mark, None)
        return cls(sum(counts.values()), _least(counts))

    def add(self, other: "_Sketch") -> None:
        self.filled, self.counts = self.filled + other.filled, _least(self.counts + other.counts)

    @property
    def variety(self) -> float:
        if max(self.counts.values(), default=1) == 1:
            return 1
        distinct: float = len(self.counts)
        if distinct == _SKETCHED:
            distinct *= 2**32 / max(map(_hash, self.counts))
        return min(distinct / self.filled, 0.999)


def start_of(large: LargeTable, options: ReadOptions, cells: int) -> Start:
    pieces = large.pieces()
    table = _raw(next(pieces), options, None)
    rows = max(cells // len(table.header), 50)
    is_whole = len(table.rows) <= rows and next(pieces, None) is None
    table = table.where(np.arange(len(table.rows)) < rows)
    return Start(replace(table, source=large.source), is_whole)


def named_by(starts: Iterable[Table]) -> set[str]:
    """The values that may be keys."""
    found = set[str]()
    for table in starts:
        for key, cells in zip(table.keys, table.grid.columns, strict=True):
            if not headings.TEXT.fullmatch(key) and (values := Values(cells)).words <= 30:
                found.update(values.items.union(map(id_key, values.items)))
    return found


def surveyed(
    large: LargeTable,
    start: Table,
    named: Any,
    cutting: Cutting,
) -> tuple[Table, list[int]]:
    """The sample, and the number of rows before each piece. `named` is shared."""
    columns = list(map(Values, start.grid.columns))
    # The columns that keys may refer to, with the values that the sample has.
    wanted = {
        position: set(values.distinct)
        for position, values in enumerate(columns)
        if values.cells and values.words < 3
        if values.variety == 1 or start.keys[position] in headings.ROW_ID
    }
    empty = [position for position, values in enumerate(columns) if len(values.cells) < 50]
    spread = max(1, len(start.rows) // 100 // large.count)
    like, options = replace(start, rows=[], lines=[]), replace(cutting.options, like=None)
    look = partial(_look, like, start.lines[-1], named, list(wanted), empty, spread, options)
    sketches, before = [_Sketch() for _ in columns], [0]
    rows, filled = list(start.rows), 0
    looks = cutting.run(partial(look, piece) for piece in large.pieces())
    for count, own, more, with_labels, ids in track(looks, "Surveying", large.count):
        before.append(before[-1] + count)
        for sketch, other in zip(sketches, own, strict=True):
            sketch.add(other)
        rows += more + (with_labels := with_labels[: max(0, _FILLED - filled)])
        filled += len(with_labels)
        for row in ids:
            if any(row[p] in named.value and row[p] not in seen for p, seen in wanted.items()):
                rows.append(row)
                for position, seen in wanted.items():
                    seen.add(row[position])
    for position, (key, cells) in enumerate(zip(start.keys, start.grid.columns, strict=True)):
        # Row numbers must go on counting, to be known for what they are.
        is_id = key in headings.ROW_ID or headings.IDENTIFIER.fullmatch(headings.words(key))
        if not is_id and counts_rows(cells):
            for number, row in enumerate(rows, int(cells[0])):
                row[position] = str(number)
    varieties = {key: sketch.variety for key, sketch in zip(start.keys, sketches, strict=True)}
    return replace(start, rows=rows, lines=range(1, len(rows) + 1), varieties=varieties), before


def aligned(table: Table, like: Table, reading: PieceReading) -> Table:
    """With the columns and types of the table's start. Some formats leave out empty columns."""
    if table.header == like.header:
        return replace(table, types=like.types)
    places = [table.header.index(name) if name in table.header else None for name in like.header]
    for position, name in enumerate(table.header):
        if position not in places and any(table.cells(position).values):
            reading.warn(f"passed over the column {name!r}, which the first rows lack", like.source)
    size = len(table.rows)
    columns = [Cells.all("", size) if place is None else table.cells(place) for place in places]
    return replace(table, header=like.header, rows=Grid(columns, size), types=like.types)


def _raw(piece: TablePiece, options: ReadOptions, like: Table | None) -> Table:
    """With the lines of the file. It no longer needs its source for any cell."""
    reading = PieceReading(options, piece.skipped, piece.kept)
    with reading.placing(), silenced():
        table = without_bare_na(piece.read(reading))[0]
    table = replace(reading.in_file(table), separator=None)
    return table if like is None else aligned(table, like, reading)


def _look(
    like: Table,
    seen: int,
    named: Any,
    wanted: list[int],
    empty: list[int],
    spread: int,
    options: ReadOptions,
    piece: TablePiece,
) -> tuple[int, list[_Sketch], _Rows, _Rows, _Rows]:
    """The size of a piece, its sketches, and its rows for the sample from past the line `seen`."""
    table = _raw(piece, options, like)
    size, sketches = len(table.rows), list(map(_Sketch.of, table.grid.columns))
    is_new = np.fromiter(table.lines, np.int64, size) > seen

    def taken(rows: np.ndarray, most: int) -> list[list[str]]:
        rows = rows[len(rows) // (2 * most) :: max(1, len(rows) // most)][:most]
        is_new[rows] = False
        return table.grid[rows]

    filled = [
        row
        for position in empty
        for row in taken(np.flatnonzero(is_new & table.cells(position).is_filled), _FILLED_OF_EACH)
    ]
    rows, is_named = taken(np.flatnonzero(is_new), spread), np.zeros(size, bool)
    for position in wanted:
        cells = table.cells(position)
        is_named |= np.fromiter(map(named.value.__contains__, cells.values), bool)[cells.codes]
    # Their other cells would name yet more rows.
    ids = [
        [cell if position in wanted else "" for position, cell in enumerate(row)]
        for row in table.grid[np.flatnonzero(is_new & is_named)]
    ]
    return size, sketches, rows, filled, ids


def _hash(cell: str) -> int:
    # CRCs of similar cells lie on a lattice.
    return zlib.crc32(cell.encode(errors="replace")) * 0x9E3779B97F4A7C15 >> 24 & 0xFFFFFFFF


def _least(counts: dict[str, int]) -> Counter[str]:
    return Counter({cell: counts[cell] for cell in heapq.nsmallest(_SKETCHED, counts, _hash)})
