"""Cutting a table's file into small ones, which the reader of whole files can take."""

import io
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from hetnet.formats import limits
from hetnet.formats.delimited import separator_in
from hetnet.formats.parquet import parquet_errors, parts_of_table, range_indexes
from hetnet.formats.pieces import PieceReading, piece_of
from hetnet.formats.protocol import Reading, ReadOptions
from hetnet.formats.source import Source
from hetnet.formats.tables import Table
from hetnet.formats.typed import whole_numbers_in

Reader = Callable[[Source, Reading], Table]
# The characters of text, and the bytes of Parquet once unpacked, that are worth one statement.
TEXT_BYTES, PARQUET_BYTES = 20, 50


class TablePiece(NamedTuple):
    """Some rows of a table. Past the first `kept` lines, `skipped` of the file are missing."""

    read: Callable[[Reading], Table]
    skipped: int = 0
    kept: int = 0


@dataclass(frozen=True)
class LargeTable:
    """`pieces` starts anew with each call. There are about `count`, and at least one."""

    source: Source
    pieces: Callable[[], Iterator[TablePiece]]
    count: int


def text_in_pieces(source: Source, read: Reader, options: ReadOptions, size: int) -> LargeTable:
    """Delimited text, each piece under the file's header; or JSON Lines."""
    length = max(size * TEXT_BYTES, 1000)

    def piece(text: str, skipped: int = 0, kept: int = 0) -> TablePiece:
        return TablePiece(partial(read, piece_of(source, text.encode(), "")), skipped, kept)

    def pieces() -> Iterator[TablePiece]:
        texts = _whole_records(source, length)
        yield (first := piece(text := next(texts, "")))
        top = ""
        for more in texts:
            if not top and not is_json_lines(source):
                table = first.read(PieceReading(options))
                lines = io.StringIO(text, newline="")
                kept = table.lines[0] - 1 if table.rows else table.header_line
                top = "".join(lines.readline() for _ in range(kept))
            first = first._replace(skipped=first.skipped + _lines_in(text))
            yield piece(top + (text := more), first.skipped - _lines_in(top), _lines_in(top))

    return LargeTable(source, pieces, math.ceil(source.bulk / length))


def is_json_lines(source: Source) -> bool:
    return source.head.lstrip().startswith("{")


def parquet_size(source: Source) -> float:
    """In statements' worth."""
    parts = [_metadata(part) for part, _ in parts_of_table(source)]
    size = sum(sum(_group_sizes(about)) for about in parts)
    # The reader of whole tables would refuse it, or nearly.
    return size if size * PARQUET_BYTES < limits.WHOLE_FILE else math.inf


def parquet_in_pieces(source: Source, read: Reader, size: int) -> LargeTable:
    """Each piece is read from the file only when it is asked for, wherever that is."""
    pieces, rows = list[TablePiece](), 0
    for part, constants in parts_of_table(source):
        about, first = _metadata(part), rows
        # With its folder, each piece would take the names of all others along.
        part = replace(part, _folder=None)
        for groups, start, stop in _runs(about, size):
            own = partial(_parquet_rows, read, part, constants, groups, start, stop, rows - first)
            pieces.append(TablePiece(own, rows))
            rows += stop - start
    return LargeTable(source, lambda: iter(pieces), len(pieces))


def _lines_in(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _whole_records(source: Source, length: int) -> Iterator[str]:
    """Runs of lines that end outside any quoted cell."""
    rest, records = "", None
    for number, block in enumerate(source.blocks(length)):
        if not number and not is_json_lines(source):
            records = _records_in(block)
        text = rest + block
        found = records.match(text) if records and '"' in text else None
        # A quote that never closes is for the reader to report.
        end = found.end() if found and len(rest) < max(length, limits.LINE) else len(text)
        if end:
            yield text[:end]
        rest = text[end:]
    if rest:
        yield rest


def _records_in(start: str) -> re.Pattern[str] | None:
    """What matches whole records; None if each line is one."""
    separator = separator_in(start[:1_000_000]) or "\0"
    # Between tabs, a quote is often an ordinary character.
    opening = '"' if separator != "\t" else r'"(?=(?:[^"]|"")*+"(?:[\t\r\n]|\Z)|(?:[^"]|"")*+\Z)'
    plain = rf"[^{re.escape(separator)}\r\n]*+"
    cell = rf'(?: *+{opening}(?:[^"]++|"")*+"|(?! *+{opening})){plain}'
    return re.compile(rf"(?:{cell}(?:{re.escape(separator)}{cell})*+(?:\r\n?|\n))*+")


def _metadata(part: Source) -> Any:
    import pyarrow.parquet as pq

    with parquet_errors(part), part.open() as stream:
        return pq.read_metadata(stream)


def _group_sizes(about: Any) -> list[float]:
    return [
        sum(group.column(i).num_values for i in range(group.num_columns)) / 2
        + group.total_byte_size / PARQUET_BYTES
        for group in map(about.row_group, range(about.num_row_groups))
    ]


def _runs(about: Any, size: int) -> Iterator[tuple[list[int], int, int]]:
    """Row groups, and which of their rows to take: several small ones, or part of a large one."""
    groups, worth, rows = list[int](), 0.0, 0
    sizes = _group_sizes(about)
    for group, own in enumerate(sizes):
        groups, worth, rows = [*groups, group], worth + own, rows + about.row_group(group).num_rows
        if group + 1 == len(sizes) or worth + sizes[group + 1] > size:
            step = max(1, math.ceil(rows / max(1, math.ceil(worth / size))))
            yield from ((groups, n, min(n + step, rows)) for n in range(0, max(rows, 1), step))
            groups, worth, rows = [], 0, 0
    if not sizes:
        yield [], 0, 0


def _parquet_rows(
    read: Reader,
    part: Source,
    constants: dict[str, Any],
    groups: list[int],
    start: int,
    stop: int,
    before: int,
    reading: Reading,
) -> Table:
    """The rows from `start` to `stop` of some row groups. The file has so many `before` them."""
    import pyarrow.parquet as pq

    with parquet_errors(part), part.open() as stream:
        file = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us", buffer_size=1 << 20)
        batches, seen = [], 0
        for batch in file.iter_batches(min(max(stop - start, 1), 65_536), groups):
            if seen + len(batch) > start:
                batches.append(batch[max(0, start - seen) : stop - seen])
            if (seen := seen + len(batch)) >= stop:
                break
        rows = pa.Table.from_batches(batches, file.schema_arrow)
        for name, steps in range_indexes(rows.schema, file.metadata.num_rows).items():
            rows = rows.add_column(
                0, name, pa.array(steps[before : before + len(rows)], pa.int64())
            )
    for name, value in constants.items():
        if name not in rows.column_names:
            rows = rows.append_column(name, pa.repeat(whole_numbers_in([value])[0], len(rows)))
    pq.write_table(rows, data := io.BytesIO(), compression="none", write_statistics=False)
    return read(piece_of(part, data.getvalue(), ""), reading)
