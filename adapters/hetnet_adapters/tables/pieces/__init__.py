"""Tables that are too large to hold: all is decided on samples, and each piece is read alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from hetnet.core.errors import InputError
from hetnet.core.notices import silenced
from hetnet.formats import Format, ReadOptions, Source
from hetnet.formats.pieces import PieceReading
from hetnet.formats.protocol import Cutting, Pieces
from hetnet.formats.table_pieces import LargeTable, TablePiece
from hetnet.formats.tables import Table
from hetnet.graph import Graph
from hetnet_adapters.tables.edges import ends_of
from hetnet_adapters.tables.pieces.decided import DecidedTables
from hetnet_adapters.tables.pieces.survey import aligned, named_by, start_of, surveyed
from hetnet_adapters.tables.preparing import check_header, prepared

# The samples of all tables together have at most so many cells, unless each would have too few.
_MOST_CELLS, _FEW_CELLS = 500_000, 20_000


def read_in_pieces(parts: Sequence[tuple[Source, Format]], cutting: Cutting) -> Pieces:
    from hetnet_adapters.tables.pieces.settling import settle

    options, reading = cutting.options, PieceReading(cutting.options)
    reading.builder.report.files += [(source.name, format.name) for source, format in parts]
    tables: list[LargeTable] = [
        table
        for source, format in parts
        for table in format.piecewise.tables(source, cutting)  # type: ignore[union-attr, misc]
    ]
    cells = min(cutting.size, max(_MOST_CELLS // len(tables), _FEW_CELLS))
    starts = [start_of(table, options, cells) for table in tables]
    for own in starts:
        if own.table.rows and not own.table.types:
            check_header(own.table)
    with silenced():
        are_edges = [bool(ends_of(prepared(own.table, reading), reading)) for own in starts]
    nodes = (own.table for own, is_edges in zip(starts, are_edges, strict=True) if not is_edges)
    named = cutting.share(named_by(nodes))
    decided, plans = reading.collector(DecidedTables), []
    for large, (start, is_whole), is_edges in zip(tables, starts, are_edges, strict=True):
        before = [0]
        if not (is_whole or is_edges) and start.rows:
            start, before = surveyed(large, start, named, cutting)
        if sample := decided.add(start):
            plans.append((large, replace(start, rows=[], lines=[]), sample, before))
    graph = reading.finish()
    plans.sort(key=lambda plan: decided.turn_of(plan[2]))
    shared = cutting.share((decided, [plan[1:3] for plan in plans], options))

    def pieces() -> Iterator[Callable[[], Graph]]:
        for number, (large, _, _, before) in enumerate(plans):
            for turn, piece in enumerate(large.pieces()):
                yield partial(_graph, shared, number, piece, before[min(turn, len(before) - 1)])

    count, finish = (
        sum(plan[0].count for plan in plans),
        partial(settle, decided.own_values(), decided.may_type_rows()),
    )
    return Pieces(graph, pieces(), count, finish, decided.aliases(), decided.spelt_alike())


def _graph(shared: Any, number: int, piece: TablePiece, before: int) -> Graph:
    decided, tables, options = shared.value
    like, sample = tables[number]
    reading = PieceReading(_with_marks_of(sample, options), piece.skipped, piece.kept)
    with silenced():
        with reading.placing():
            table = prepared(aligned(piece.read(reading), like, reading), reading)
        table = replace(reading.in_file(table), source=sample.source, first_row=before)
        reading.skipped = 0
        for key in options.label_keys:
            # The task raises the doubts of the sample, and would never hear of a later one.
            if table.doubts.get(key) and not sample.doubts.get(key):
                raise InputError(table.doubts[key], file=table.source)
        if table.rows:
            decided.add_piece(sample, table, reading)
        return reading.finish()


def _with_marks_of(sample: Table, options: ReadOptions) -> ReadOptions:
    """What stands for no value in the sample does so in every piece."""
    given = [options.missing] if isinstance(options.missing, str) else options.missing
    marks = (f"{key}={mark}" for key, own in sample.missing.items() for mark in own)
    return replace(options, missing=[*given, *marks])
