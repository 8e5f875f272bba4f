"""From delimited text to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from hetnet.errors import InputError
from hetnet.formats.cells import Row
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source

_SEPARATORS = "\t,;|"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)

# The default refuses a cell of more than 128 KiB, and a document's text may be longer.
csv.field_size_limit(2**31 - 1)


def separator_of(text: str) -> str | None:
    """The separator that cuts the first rows most evenly; None for a single column.

    >>> separator_of("id;price\\na;1,5\\nb;2,5\\n")
    ';'
    """
    if declared := _DECLARED.match(text):
        return declared[1]

    def evenness(separator: str) -> tuple[float, float, int]:
        reader = _reader(_lines(text[:1_000_000]), separator, strict=False)
        rows = [row for row in islice(reader, 200) if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, 0, 0
        width, count = widths.most_common(1)[0]
        # A space after the separator, or a quote left in a cell, suggests a cut through prose.
        lines = text[:100_000].splitlines()
        stray = sum(f"{separator} " in line for line in lines) / len(lines)
        is_even = count > len(rows) / 2 or len(rows[0]) >= width
        return is_even * count / len(rows), separator == "\t" or -stray, width

    scores = {separator: evenness(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best][0] else None


def delimited_rows(
    text: str, separator: str | None, source: Source, reading: Reading, quotes: bool = True
) -> list[Row]:
    """Every row, the empty ones too. With no separator, a row is one cell."""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cure = "Remove it, or save the file again as CSV or .xlsx. UTF-16 may need --encoding."
        raise InputError("it holds a NUL character", file=source, line=line, cure=cure)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    rows, broken = _split(text, separator or "\0", quoting=quoting)
    if separator == "\t" and (broken or not _is_even(rows)):
        # Many programs write tab-separated text in which a quote is an ordinary character.
        plain, _ = _split(text, separator, quoting=csv.QUOTE_NONE)
        if _is_even(plain):
            return plain
    for line in broken:
        cure = 'Check that the file is complete, and write a quote inside a quoted cell as ""'
        reading.bad("a quoted cell is not closed properly", source, line, cure)
    return rows


def sample_rows(text: str, separator: str) -> list[Row]:
    """The rows of a text that may stop anywhere."""
    return _split(_DECLARED.sub("", text, count=1), separator, strict=False)[0]


def _lines(text: str) -> Iterator[str]:
    """StringIO would copy the text at four bytes a character."""
    data = io.BytesIO(text.encode(errors="surrogatepass"))
    return io.TextIOWrapper(data, "utf-8", "surrogatepass")


def _reader(lines: Iterable[str], separator: str, strict: bool = True, **options: Any) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict, **options)


def _split(text: str, separator: str, **options: Any) -> tuple[list[Row], list[int]]:
    """The rows, and the lines whose quotes do not close."""
    rows: list[Row] = []
    broken: list[int] = []
    taken: list[str] = []

    def remembered(line: str) -> str:
        taken.append(line)
        return line

    reader = _reader(map(remembered, _lines(text)), separator, **options)
    while True:
        first = reader.line_num + 1
        taken.clear()
        try:
            rows.append((first, next(reader)))
        except StopIteration:
            return rows, broken
        except csv.Error:
            # An open quote swallows the lines below it, which are rows of their own.
            for line, content in enumerate(taken, first):
                try:
                    rows.append((line, next(_reader([content], separator, **options))))
                except csv.Error:
                    broken.append(line)


def _is_even(rows: list[Row]) -> bool:
    return len({len(cells) for _, cells in rows if len(cells) > 1}) <= 1
