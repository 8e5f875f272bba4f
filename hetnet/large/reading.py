"""From a user's inputs to a coded graph, a piece at a time."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, count

import pyarrow as pa

from hetnet.core.matrices import chunks
from hetnet.core.notices import notice, stage, track
from hetnet.formats.loading import load_parts
from hetnet.formats.protocol import Cutting, NotInPieces, Pieces
from hetnet.graph import Graph
from hetnet.graph.builder import GraphBuilder
from hetnet.large.coding import Coded, code_said
from hetnet.large.input import Input
from hetnet.large.said import SCHEMA, Said, said_by, statements_said, terms_said
from hetnet.large.space import Space

_WARNINGS = 20


def read_coded(
    source: Input, space: Space, piece: int, most: float = 0, whole: Graph | None = None
) -> Coded:
    """`piece` is the size of what is read at once, and `most` of what can be if it must.

    `whole` is the input, if it has been read.
    """
    try:
        return _coded(source, space, piece, source.size <= most, whole)
    except NotInPieces:
        if source.size > most:
            raise
    return _coded(source, space, piece, True, source.load())


def _coded(source: Input, space: Space, piece: int, can_hold: bool, whole: Graph | None) -> Coded:
    with ExitStack() as stack:
        with stage("Reading a sample"):
            streamed = source.streamed if whole is None else {}
            cutting = Cutting(
                source.options, piece, stack, space.run, space.backend.share, can_hold
            )
            found = [read(parts, cutting) for read, parts in streamed.items()]
        if whole is None and source.held:
            whole = load_parts(source.held, source.options)
        held = [] if whole is None else [whole]
        total = sum(own.count for own in found) + sum(len(g.statements) // piece + 2 for g in held)
        space.fill("said", track(_pieces(held, found, piece), "Reading", total), SCHEMA)
    _report_warnings(space)
    with stage("Numbering entities"):
        aliases = [prefix for own in found for prefix in own.aliases]
        alike = [prefix for own in found for prefix in own.spelt_alike]
        start = _united([*held, *(own.start for own in found)])
        coded = code_said(space, start, aliases, alike)
        for own in found:
            coded = own.finish(coded) if own.finish else coded
    return coded


def _pieces(held: list[Graph], found: list[Pieces], size: int) -> Iterator[Callable[[], pa.Table]]:
    numbers = count()
    for graph in held:
        # Its warnings have been given.
        quiet = replace(graph, report=replace(graph.report, warnings=[]))
        yield partial(pa.table, terms_said(quiet, next(numbers)))
        for part in chunks(len(graph.statements), size):
            yield partial(pa.table, statements_said(graph, part, next(numbers)))
    for piece in chain.from_iterable(own.pieces for own in found):
        yield partial(_said, piece, next(numbers))


def _said(piece: Callable[[], Graph], number: int) -> pa.Table:
    return said_by(piece(), number)


def _report_warnings(space: Space) -> None:
    warnings = f"""(SELECT value, min(place) AS place FROM said WHERE says = {Said.WARNING}
        GROUP BY value) AS warnings"""
    first = space.rows(f"SELECT value FROM {warnings} ORDER BY place LIMIT {_WARNINGS + 1}")
    for (message,) in first[:_WARNINGS]:
        notice(message)
    if first[_WARNINGS:]:
        notice(f"Reading gave {space.count(warnings) - _WARNINGS:,} more warnings.")


def _united(graphs: list[Graph]) -> Graph:
    if len(graphs) == 1:
        return graphs[0]
    builder = GraphBuilder()
    for graph in graphs:
        builder.statements(builder.include(graph)[1])
    return builder.build()
