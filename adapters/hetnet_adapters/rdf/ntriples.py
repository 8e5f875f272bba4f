"""N-Triples in bulk: only the lines that bring a new term go through the parser.

Every other line is made of terms that have been parsed, so it is looked up, in Arrow.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyoxigraph as ox

from hetnet.core.matrices import distinct
from hetnet.graph import GraphBuilder
from hetnet.graph.columns import Statements

_WHOLE_TERM = re.compile(r"<[^<>]*>|_:[^<]*")
# Under this share of lines to look up, parsing them all is quicker.
_WORTHWHILE = 0.25


def plain_statements(
    block: bytes, builder: GraphBuilder, code: Callable[[list[Any]], Statements]
) -> Statements | None:
    """None, with nothing added, unless all lines are valid and have single spaces between terms.

    `code` gives the statements of parsed quads, and adds their terms to the builder.
    """
    block = block.replace(b"\r\n", b"\n") if b"\r" in block else block
    if b"\r" in block or (cuts := _cuts(block)) is None:
        return None
    pieces = pa.LargeStringArray.from_buffers(
        cuts.size - 1, pa.py_buffer(cuts), pa.py_buffer(block)
    )
    starts = np.arange(len(cuts)) * cuts.shape[1]
    try:
        terms, ends, firsts = _coded(pieces, (starts[:, None] + [0, 4]).ravel())
        properties, predicates, first_uses = _coded(pieces, starts + 2)
    except UnicodeDecodeError:
        return None
    codes = builder.known_nodes([t[1:-1] if t[:1] == "<" and t[-1] == ">" else "" for t in terms])
    is_new, subjects, objects = codes < 0, ends[::2], ends[1::2]
    heads = [terms[number] for number in distinct(subjects[is_new[subjects]]).tolist()]
    lines = distinct(firsts[is_new] // 2, first_uses)
    if len(lines) > (1 - _WORTHWHILE) * len(cuts):
        return None
    if not all(map(_WHOLE_TERM.fullmatch, [*heads, *properties])):
        return None
    text = b" .\n".join([block[start:end] for start, end in cuts[lines][:, [0, 5]].tolist()])
    try:
        quads = list(ox.parse(text + b" .\n", ox.RdfFormat.N_TRIPLES))
    except (SyntaxError, MemoryError):
        return None
    if len(quads) != len(lines):
        return None
    parsed = code(quads)
    codes[subjects[lines]], codes[objects[lines]] = parsed.subject, parsed.object
    property_codes = parsed.predicate[lines.searchsorted(first_uses)]
    return Statements.of(codes[subjects], property_codes[predicates], codes[objects])


def _cuts(block: bytes) -> np.ndarray | None:
    """For each line that is not empty: where its three terms start and end."""
    data = np.frombuffer(block, np.uint8)
    ends = np.r_[np.flatnonzero(data == ord("\n")), len(data)]
    starts = np.r_[0, ends[:-1] + 1]
    starts, ends = starts[ends > starts], ends[ends > starts] - len(" .")
    spaces = np.flatnonzero(data == ord(" "))
    if not (len(starts) and len(spaces)):
        return None
    first, second = (spaces.take(spaces.searchsorted(starts) + n, mode="clip") for n in (0, 1))
    is_plain = (starts < first) & (first < second) & (second < ends)
    if not is_plain.all() or (data[ends] != ord(" ")).any() or (data[ends + 1] != ord(".")).any():
        return None
    return np.stack([starts, first, first + 1, second, second + 1, ends], axis=1)


def _coded(pieces: Any, chosen: np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct texts of some pieces, each piece's number among them, and their firsts."""
    coded = pieces.take(chosen).dictionary_encode()
    numbers = coded.indices.to_numpy()
    # Texts are numbered as they first occur.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))
    return coded.dictionary.to_pylist(), numbers, firsts
