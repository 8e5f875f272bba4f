"""N-Triples in bulk: lines are cut into terms in compiled code, on all cores.

Only terms that are not plainly valid go through the parser. A block with a bad or unusual line is
left to it whole, so it alone reports errors.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from hetnet.core.arrow import coded, matches, numbers_of, replaced, taken, texts_of
from hetnet.core.parallel import ahead
from hetnet.graph import GraphBuilder, names
from hetnet.graph.columns import Statements

# Most of what RFC 3987 and N-Triples allow, and nothing else.
_LETTER = r"(?:[\w.~!$&'()*+,;=:@\x{A0}-\x{D7FF}-]|%[[:xdigit:]]{2})"
_REST = rf"(?:{_LETTER}|[/?])*"
_IRI = rf"[a-zA-Z][a-zA-Z0-9+.-]*:(?://[\w.-]*(?::\d*)?(?:[/?]{_REST})?|{_LETTER}{_REST})"
_PLAIN_NODE = rf"^(?:<{_IRI}(?:#{_REST})?>|_:\w[\w-]*(?:\.[\w-]+)*)$"
_PLAIN_LITERAL = r'^"[^"\\]*"[^"]*$'
_ONE_IRI = re.compile(r"<[^<>]*>")
# Far below what the parser refuses.
_LONGEST_LINE = 1 << 20
_NODES_AT_ONCE = 2_000_000
# So many blocks keep a thread busy while those nodes are numbered.
_LEAD = 12


class Block(NamedTuple):
    """Valid lines. Their terms are numbered as they first occur, and literals as `~number`."""

    subjects: np.ndarray
    predicates: np.ndarray
    objects: np.ndarray
    # An IRI, or `_:` and a label.
    nodes: pa.Array
    properties: list[str]
    values: list[str]
    forms: list[str]


class _Unusual(Exception):
    """The parser must judge."""


def read_in_bulk(
    lines: Iterable[tuple[int, bytes]],
    builder: GraphBuilder,
    scope: Callable[[], str],
    parsed: Callable[[int, bytes], Statements],
) -> Iterator[Statements]:
    """The statements of blocks of lines, each given with the number of its first line.

    `scope` is that of blank nodes' labels. `parsed` reads a block that is not plain.
    """
    waiting: list[Block] = []
    for (first, data), block in ahead(lambda item: (item, plain_block(item[1])), lines, _LEAD):
        if block is not None:
            waiting.append(block)
        if block is None or sum(len(block.nodes) for block in waiting) > _NODES_AT_ONCE:
            yield from _statements(waiting, builder, scope)
            waiting = []
        if block is None:
            yield parsed(first, data)
    yield from _statements(waiting, builder, scope)


def plain_block(data: bytes) -> Block | None:
    """None unless all lines are valid, and have one space or tab after each term."""
    try:
        return _block(data.replace(b"\r\n", b"\n") if b"\r" in data else data)
    except (_Unusual, SyntaxError, pa.ArrowInvalid):
        return None


def _statements(
    blocks: list[Block], builder: GraphBuilder, scope: Callable[[], str]
) -> Iterator[Statements]:
    """Add the terms of blocks to a builder."""
    if not blocks:
        return
    ids = iris = pa.concat_arrays([block.nodes for block in blocks])
    if len(blanks := np.flatnonzero(numbers_of(pc.starts_with(ids, "_")))):
        labels, places = coded(taken(ids, blanks))
        minted = (names.mint(names.BLANK, label[2:], scope()) for label in labels.to_pylist())
        iris = replaced(ids, blanks, taken(texts_of(minted), places))
    nodes = builder.nodes(iris, ids)
    for block in blocks:
        literals = np.array(list(map(builder.literal, block.values, block.forms)), np.int32)
        terms, nodes = np.r_[nodes[: len(block.nodes)], literals[::-1]], nodes[len(block.nodes) :]
        codes = np.array([builder.predicate(iri, iri=iri) for iri in block.properties], np.int32)
        yield Statements.of(terms[block.subjects], codes[block.predicates], terms[block.objects])


def _block(data: bytes) -> Block:
    cuts = _cuts(data)
    pieces = pa.LargeStringArray.from_buffers(cuts.size - 1, pa.py_buffer(cuts), pa.py_buffer(data))
    starts = np.arange(len(cuts)) * cuts.shape[1]
    terms, ends = coded(taken(pieces, (starts[:, None] + [0, 4]).ravel()))
    properties, predicates = coded(taken(pieces, starts + 2))
    terms.validate(full=True)
    properties.validate(full=True)
    is_literal = numbers_of(pc.starts_with(terms, '"'))
    if is_literal[ends[::2]].any():
        raise _Unusual
    nodes, literals = np.flatnonzero(~is_literal), np.flatnonzero(is_literal)
    codes = np.empty(len(terms), np.int32)
    codes[nodes], codes[literals] = np.arange(len(nodes)), ~np.arange(len(literals))
    return Block(
        codes[ends[::2]],
        predicates,
        codes[ends[1::2]],
        _nodes(taken(terms, nodes)),
        _iris(properties.to_pylist()),
        *_literals(taken(terms, literals)),
    )


def _cuts(data: bytes) -> np.ndarray:
    """For each line that is not empty: where its three terms start and end."""
    text = np.frombuffer(data if data.endswith(b"\n") else data + b"\n", np.uint8)
    gaps = np.flatnonzero(text <= ord(" "))
    kinds = text[gaps]
    breaks = np.flatnonzero(kinds == ord("\n"))
    if np.count_nonzero((kinds == ord(" ")) | (kinds == ord("\t"))) + len(breaks) < len(gaps):
        raise _Unusual
    # Of each line: its first gap, and its first byte.
    firsts, starts = np.r_[0, breaks[:-1] + 1], np.r_[0, gaps[breaks[:-1]] + 1]
    is_filled = gaps[breaks] > starts
    firsts, starts, breaks = firsts[is_filled], starts[is_filled], breaks[is_filled]
    if not len(breaks) or (breaks - firsts < 3).any():
        raise _Unusual
    first, second, ends = gaps[firsts], gaps[firsts + 1], gaps[breaks - 1]
    has_stop = (gaps[breaks] == ends + 2) & (text[ends + 1] == ord("."))
    if not has_stop.all() or (ends - starts).max() > _LONGEST_LINE:
        raise _Unusual
    return np.stack([starts, first, first + 1, second, second + 1, ends], axis=1)


def _nodes(terms: pa.Array) -> pa.Array:
    nodes, others = pc.ascii_trim(terms, "<>"), np.flatnonzero(~matches(terms, _PLAIN_NODE))
    return replaced(nodes, others, texts_of(_iris(taken(terms, others).to_pylist())))


def _iris(terms: list[str]) -> list[str]:
    if not all(map(_ONE_IRI.fullmatch, terms)):
        raise _Unusual
    return [term.value for term in _parsed(terms)]


def _literals(terms: pa.Array) -> tuple[list[str], list[str]]:
    """The value and the form of each."""
    values, forms = np.empty((2, len(terms)), object)
    is_plain = matches(terms, _PLAIN_LITERAL)
    parts = pc.split_pattern(taken(terms, np.flatnonzero(is_plain)), '"').flatten()
    values[is_plain] = taken(parts, np.arange(1, len(parts), 3)).to_pylist()
    suffixes, places = coded(taken(parts, np.arange(2, len(parts), 3)))
    empty = _parsed([f'""{suffix}' for suffix in suffixes.to_pylist()])
    forms[is_plain] = np.array(list(map(_form, empty)), object)[places]
    escaped = _parsed(taken(terms, np.flatnonzero(~is_plain)).to_pylist())
    values[~is_plain], forms[~is_plain] = [t.value for t in escaped], list(map(_form, escaped))
    return values.tolist(), forms.tolist()


def _form(literal: ox.Literal) -> str:
    if literal.direction:
        raise _Unusual
    return f"@{literal.language}" if literal.language else literal.datatype.value


def _parsed(terms: list[str]) -> list[Any]:
    text = "".join(f"<a:s> <a:p> {term} .\n" for term in terms)
    found = [quad.object for quad in ox.parse(text, ox.RdfFormat.N_TRIPLES)]
    if len(found) != len(terms):
        raise _Unusual
    return found
