"""Delimited text that has nothing odd about it, read in compiled code on all cores.

Arrow's parser is lenient, so it only gets text that it cannot read otherwise than `delimited.py`.
"""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from hetnet.core.arrow import coded, matches, numbers_of, release_memory, taken
from hetnet.core.parallel import ahead, thread_count
from hetnet.formats import limits
from hetnet.formats.cells import tidy_cells
from hetnet.formats.delimited import is_declared
from hetnet.formats.grid import Cells, Grid
from hetnet.formats.source import Source

# Arrow refuses a longer row.
_BLOCK = 4 << 20


class Regular(NamedTuple):
    # The rows that hold something, tidied, each with its first line.
    rows: Grid
    lines: np.ndarray
    # For a row of several lines: the last, by the first.
    last_lines: dict[int, int]


def regular_rows(source: Source, separator: str, quotes: bool = True) -> Regular | None:
    """None unless all rows are equally wide, and all quotes stand where they should."""
    data = _content(source)
    table, count = _parsed(data, separator, quotes), _line_count(data)
    del data
    if table is None or table.num_columns < 2 or is_declared(source.head):
        return None
    if table.num_columns > limits.COLUMNS or table.num_columns * len(table) > limits.CELLS:
        return None
    size, columns, breaks = len(table), list[Cells](), np.zeros(len(table), np.int32)
    # Each column is freed once it is coded.
    waiting = table.columns[::-1]
    del table
    for texts, codes, untidy in ahead(_coded, (waiting.pop() for _ in range(len(waiting)))):
        cells = Cells(texts.to_pylist(), codes)
        raw = taken(texts, untidy).to_pylist()
        # Only the quotes tell whether such spaces hide the guard of a formula.
        if any(text[0] == " " and text.lstrip(" ")[:1] == "'" for text in raw):
            return None
        if count > size and "\n" in "".join(cells.values):
            breaks += np.array([text.count("\n") for text in cells.values], np.int32)[codes]
        values = list(cells.values)
        for place, text in zip(untidy.tolist(), tidy_cells(raw), strict=True):
            values[place] = text
        columns.append(cells.mapped(values))
    release_memory()
    # Between tabs, a quote that spans lines may be an ordinary character.
    if separator == "\t" and breaks.any():
        return None
    ends, spanning = np.cumsum(breaks + 1, dtype=np.int32), np.flatnonzero(breaks)
    lines = ends - breaks
    last_lines = dict(zip(lines[spanning].tolist(), ends[spanning].tolist(), strict=True))
    is_filled = _any_filled(columns)
    return Regular(Grid(columns, size).where(is_filled), lines[is_filled], last_lines)


def _content(source: Source) -> bytes:
    """In UTF-8, with line feeds alone."""
    if codecs.lookup(source.charset).name == "utf-8":
        data = source.bytes().removeprefix(source.byte_order_mark)
    else:
        data = source.text().encode(errors="surrogatepass")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _line_count(data: bytes) -> int:
    parts = np.array_split(np.frombuffer(data, np.uint8)[:-1], len(data) // _BLOCK + 1)
    return 1 + sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)


def _parsed(data: bytes, separator: str, quotes: bool) -> pa.Table | None:
    last_quote = data.rfind(b'"') if quotes else -1
    if b"\0" in data or data.startswith(codecs.BOM_UTF8):
        return None
    if last_quote >= 0 and not _is_well_quoted(data, last_quote, separator):
        return None
    parsing = csv.ParseOptions(
        delimiter=separator,
        quote_char='"' if quotes else False,
        newlines_in_values=last_quote >= 0,
        ignore_empty_lines=False,
    )
    reading = csv.ReadOptions(
        use_threads=thread_count() > 1, block_size=_BLOCK, autogenerate_column_names=True
    )
    # No column may be taken for numbers. The first row has at most this many.
    most = min(data.count(separator.encode(), 0, _BLOCK), limits.COLUMNS) + 1
    converting = csv.ConvertOptions(column_types={f"f{n}": pa.string() for n in range(most)})
    try:
        return csv.read_csv(pa.BufferReader(data), reading, parsing, converting)
    except pa.ArrowInvalid:
        return None


def _is_well_quoted(data: bytes, last_quote: int, separator: str) -> bool:
    """Whether each quoted cell starts and ends with its quotes."""
    end = data.find(b"\n", last_quote)
    bounds = np.array([0, len(data) if end < 0 else end], np.int64)
    text = pa.Array.from_buffers(pa.large_binary(), 1, [None, *map(pa.py_buffer, (bounds, data))])
    stop = rf"\x{ord(separator):02x}\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {stop}][^{stop}]*)?)'
    return bool(matches(text, rf"^{cell}(?:[{stop}]{cell})*$")[0])


def _coded(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Its distinct texts, its codes, and the places of the texts that tidying might change."""
    texts, codes = coded(column)
    trimmed = pc.ascii_trim(texts, " \t\n\v\f\x1a'")
    is_same = numbers_of(pc.equal(pc.binary_length(trimmed), pc.binary_length(texts)))
    return texts, codes, np.flatnonzero(~(is_same & numbers_of(pc.string_is_ascii(texts))))


def _any_filled(columns: Sequence[Cells]) -> np.ndarray:
    is_filled = columns[0].is_filled
    for column in columns[1:]:
        is_filled = is_filled if is_filled.all() else is_filled | column.is_filled
    return is_filled
