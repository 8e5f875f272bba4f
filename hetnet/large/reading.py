"""From a user's inputs to a coded graph, a piece at a time."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain

import pyarrow as pa

from hetnet.core.notices import notice, stage, track
from hetnet.formats.loading import load_parts
from hetnet.formats.protocol import Cutting, Pieces
from hetnet.graph import Graph
from hetnet.graph.builder import GraphBuilder
from hetnet.large.coding import Coded, code_said
from hetnet.large.input import Input
from hetnet.large.said import SCHEMA, Said, said_by
from hetnet.large.space import Space

_WARNINGS = 20


def read_coded(source: Input, space: Space, piece: int) -> Coded:
    """`piece` is the size of what is read at once."""
    with ExitStack() as stack:
        with stage("Reading a sample"):
            cutting = Cutting(source.options, piece, stack, space.run, space.backend.share)
            found = [read(parts, cutting) for read, parts in source.streamed.items()]
            if source.held:
                found.insert(0, _as_pieces(load_parts(source.held, source.options)))
        pieces = enumerate(chain.from_iterable(own.pieces for own in found))
        _fill(space, track(pieces, "Reading", sum(own.count for own in found)))
    _report_warnings(space)
    with stage("Numbering entities"):
        aliases = [prefix for own in found for prefix in own.aliases]
        alike = [prefix for own in found for prefix in own.spelt_alike]
        start = _united([own.start for own in found])
        coded = code_said(space, start, not source.streamed, aliases, alike)
        for own in found:
            coded = own.finish(coded) if own.finish else coded
    return coded


def _as_pieces(graph: Graph) -> Pieces:
    """Its warnings have been given."""
    quiet = replace(graph, report=replace(graph.report, warnings=[]))
    return Pieces(graph, [lambda: quiet], 1)


def _fill(space: Space, pieces: Iterable[tuple[int, Callable[[], Graph]]]) -> None:
    space.fill("said", (partial(_said, piece, number) for number, piece in pieces), SCHEMA)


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
