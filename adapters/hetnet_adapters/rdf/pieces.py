"""N-Triples and N-Quads that are too large to hold, as runs of whole lines."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyoxigraph as ox

from hetnet.formats import Format, ReadOptions, Source
from hetnet.formats.pieces import PieceReading, piece_of
from hetnet.formats.protocol import Cutting, Pieces, Piecewise
from hetnet.graph import Graph, GraphBuilder
from hetnet_adapters.rdf.reading import parse_rdf
from hetnet_adapters.rdf.streams import line_blocks

# The bytes of one statement's worth, which is mostly a line. A piece takes several times its bytes.
_BYTES, _MOST_BYTES = 80, 64 << 20
SYNTAXES = {"n-triples": ox.RdfFormat.N_TRIPLES, "n-quads": ox.RdfFormat.N_QUADS}


def _read(parts: Sequence[tuple[Source, Format]], cutting: Cutting) -> Pieces:
    from hetnet_adapters.bibliographic.rdf.stored import add_stored_types

    options, size = cutting.options, cutting.size
    builder, length = GraphBuilder(options.language), min(size * _BYTES, _MOST_BYTES)
    builder.report.files += [(source.name, format.name) for source, format in parts]
    count = sum(math.ceil(source.bulk / length) for source, _ in parts)
    pieces = _pieces(parts, replace(options, like=None), length)
    return Pieces(builder.build(), pieces, count, partial(add_stored_types, cutting))


def _pieces(
    parts: Sequence[tuple[Source, Format]], options: ReadOptions, length: int
) -> Iterator[Callable[[], Graph]]:
    for source, format in parts:
        for line, data in line_blocks(source, length):
            # Only blank nodes are worth reading the file once more.
            piece = piece_of(source, data, source.digest if b"_:" in data else "")
            yield partial(_graph, format.name, piece, line, options)


def _graph(format: str, piece: Source, line: int, options: ReadOptions) -> Graph:
    reading = PieceReading(options, line - 1)
    with reading.placing():
        parse_rdf(SYNTAXES[format], piece, reading)
    return reading.finish()


PIECEWISE = Piecewise(lambda source, _: source.bulk / _BYTES, _read)
