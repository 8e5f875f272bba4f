"""From delimited text to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.cells import Row
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source

_SAMPLE = 1_000_000
_SEPARATORS = "\t,;|"
_DECLARED = re.compile(r'^"?sep=([^"\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)

# The default refuses a cell of more than 128 KiB, and a document's text may be longer.
csv.field_size_limit(2**31 - 1)


def separator_of(source: Source) -> str | None:
    """The separator of a file, from its first rows."""
    return separator_in("".join(islice(_lines(source), 5000))[:_SAMPLE])


def separator_in(text: str) -> str | None:
    """The separator that cuts the first rows most evenly; None for a single column.

    >>> separator_in("id;price\\na;1,5\\nb;2,5\\n")
    ';'
    """
    if declared := _DECLARED.match(text):
        return declared[1]

    lines = text[:100_000].splitlines()

    def evenness(separator: str) -> tuple[float, float, int]:
        reader = _reader(io.StringIO(text, newline=None), separator, strict=False)
        rows = [row for row in islice(reader, 200) if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, 0, 0
        width, count = widths.most_common(1)[0]
        # A space after the separator, or a quote left in a cell, suggests a cut through prose.
        stray = sum(f"{separator} " in line for line in lines) / len(lines)
        is_even = count > len(rows) / 2 or len(rows[0]) >= width
        return is_even * count / len(rows), separator == "\t" or -stray, width

    scores = {separator: evenness(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best][0] else None


def is_declared(text: str) -> bool:
    """Whether the first line names the separator."""
    return bool(_DECLARED.match(text))


def delimited_rows(
    source: Source, separator: str | None, reading: Reading, quotes: bool = True
) -> list[Row]:
    """The rows that are not blank lines. With no separator, a row is one cell."""
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    rows, broken = _split(source, separator or "\0", quoting)
    spanned = _spanned_lines(rows) if separator == "\t" else set()
    if separator == "\t" and quotes and (broken or spanned or not _is_even(rows)):
        # Many programs write tab-separated text in which a quote is an ordinary character.
        plain, _ = _split(source, separator, csv.QUOTE_NONE)
        # The lines of a real cell are not all as wide as the table.
        are_whole = spanned.isdisjoint(line for line, row in plain if len(row) == 1)
        if _is_even(plain) and (broken or are_whole or not _is_even(rows)):
            return plain
    for line in broken:
        cure = 'Check that the file is complete, and write a quote inside a quoted cell as ""'
        reading.bad("a quoted cell is not closed properly", source, line, cure)
    return rows


def sample_rows(text: str, separator: str) -> list[list[str]]:
    """The rows of a text that may stop anywhere."""
    lines = io.StringIO(_DECLARED.sub("", text, count=1), newline=None)
    return list(_reader(lines, separator, strict=False))


def _lines(source: Source) -> Iterator[str]:
    """The lines, each ending in a line feed alone."""
    limits.check_whole_file(source.size, source)
    for number, line in enumerate(source.lines(), 1):
        if "\0" in line:
            cure = "Remove it, or save the file again as CSV or .xlsx."
            raise InputError("it holds a NUL character", file=source, line=number, cure=cure)
        yield line.rstrip("\r\n") + "\n"


def _reader(lines: Iterable[str], separator: str, strict: bool = True, **options: Any) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict, **options)


def _split(source: Source, separator: str, quoting: int) -> tuple[list[Row], list[int]]:
    rows, broken, cells = [], [], 0
    for line, row in _parsed(_lines(source), separator, quoting):
        if row is None:
            broken.append(line)
        elif row:
            cells += len(row)
            limits.check_table(cells, len(row), source)
            rows.append((line, row))
    return rows, broken


def _parsed(
    lines: Iterable[str], separator: str, quoting: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line; None for a line whose quotes do not close."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for number, line in enumerate(lines):
            taken.append(line if number else _DECLARED.sub("", line, count=1))
            yield taken[-1]

    reader = _reader(remembered(), separator, quoting=quoting)
    while True:
        first = reader.line_num + 1
        taken.clear()
        try:
            yield first, next(reader)
        except StopIteration:
            return
        except csv.Error:
            # An open quote swallows the lines below it, which are rows of their own.
            yield from enumerate((_row_alone(line, separator) for line in taken), first)


def _row_alone(line: str, separator: str) -> list[str] | None:
    # Columns aligned by hand have spaces after a closing quote.
    line = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line)
    try:
        return next(_reader([line], separator))
    except csv.Error:
        return None


def _spanned_lines(rows: list[Row]) -> set[int]:
    """The lines of the rows that have a line break in a cell."""
    breaks = ((line, sum(cell.count("\n") for cell in row)) for line, row in rows)
    return {line + more for line, count in breaks if count for more in range(count + 1)}


def _is_even(rows: list[Row]) -> bool:
    return len({len(cells) for _, cells in rows if len(cells) > 1}) <= 1
