"""From delimited text, spreadsheets and JSON to rows of text cells, each with its line."""

import csv
import datetime
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from hetnet.errors import InputError
from hetnet.formats import limits
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source

Row = tuple[int, list[str]]

# Joins the items of a JSON list in one cell. People do not type it.
LIST_SEPARATOR = "\x1f"
_SEPARATORS = "\t,;|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)

csv.field_size_limit(2**31 - 1)


def separator_of(text: str) -> str | None:
    """The separator that cuts the first rows most evenly; None for a single column.

    >>> separator_of("id;price\\na;1,5\\nb;2,5\\n")
    ';'
    """
    if declared := _DECLARED.match(text):
        return declared[1]

    def evenness(separator: str) -> tuple[float, float, int]:
        reader = _reader(text[:1_000_000], separator, strict=False)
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
    if "\0" in text:
        cure = "Save it as CSV or .xlsx, or name its encoding with --encoding."
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError("it holds binary data, not a table", file=source, line=line, cure=cure)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    rows, broken = _split(_reader(text, separator or "\0", quoting=quoting))
    if separator == "\t" and (broken or not _is_even(rows)):
        # Many programs write tab-separated text in which a quote is an ordinary character.
        plain, _ = _split(_reader(text, separator, quoting=csv.QUOTE_NONE))
        if _is_even(plain):
            return plain
    for line in broken:
        cure = 'Check that the file is complete, and write a quote inside a quoted cell as ""'
        reading.bad("a quoted cell is not closed properly", source, line, cure)
    return rows


def sample_rows(text: str, separator: str) -> list[Row]:
    """The rows of a text that may stop anywhere."""
    return _split(_reader(_DECLARED.sub("", text, count=1), separator, strict=False))[0]


def _lines(text: str) -> Iterator[str]:
    """StringIO would copy the text at four bytes a character."""
    data = io.BytesIO(text.encode(errors="surrogatepass"))
    return io.TextIOWrapper(data, "utf-8", "surrogatepass")


def _reader(text: str, separator: str, strict: bool = True, **options: Any) -> Any:
    lines = _lines(text)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict, **options)


def _split(reader: Any) -> tuple[list[Row], list[int]]:
    rows: list[Row] = []
    broken: list[int] = []
    while True:
        line = reader.line_num + 1
        try:
            rows.append((line, next(reader)))
        except csv.Error:
            broken.append(line)
        except StopIteration:
            return rows, broken


def _is_even(rows: list[Row]) -> bool:
    return len({len(cells) for _, cells in rows if len(cells) > 1}) <= 1


def sheets(source: Source) -> dict[str, list[Row]]:
    """The rows of each visible sheet of a workbook, formulas by their last results."""
    import openpyxl

    data = source.checked_zip()
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: list(_sheet_rows(sheet, source)) for sheet in visible}
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        problem = f"it is not a readable workbook ({error})"
        raise InputError(problem, file=source, cure="Save it again as .xlsx or CSV.") from error


def _sheet_rows(sheet: Any, source: Source) -> Iterator[Row]:
    sheet.reset_dimensions()
    size = 0
    for line, cells in enumerate(sheet.iter_rows(), 1):
        size += len(cells) + 1
        check_size(size, len(cells), source)
        yield line, [_shown(cell) for cell in cells]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, int | float) and float(value).is_integer():
        # The format 000 is how a spreadsheet shows the id 007.
        zeros = cell.number_format if set(cell.number_format) == {"0"} else ""
        return str(int(value)).zfill(len(zeros))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def json_rows(text: str, source: Source, reading: Reading) -> list[Row]:
    """A header of all the keys, and a row for each object of JSON Lines or of a JSON array."""
    records = []
    for line, value in _json_values(text, source, reading):
        if isinstance(value, dict):
            records.append((line, flat_cells(value)))
        else:
            reading.bad("this is not a JSON object", source, line, 'Write each row as {"a": 1}')
    header = list(dict.fromkeys(name for _, record in records for name in record))
    check_size(len(header) * len(records), len(header), source)
    return [(1, header), *((n, [record.get(name, "") for name in header]) for n, record in records)]


def _json_values(text: str, source: Source, reading: Reading) -> Iterator[tuple[int, Any]]:
    # Numbers stay as they were written: a long id must not pass through a float.
    options: dict[str, Any] = {"parse_int": str, "parse_float": str}
    if text.lstrip().startswith("["):
        yield from enumerate(parse_json(text, source, **options), 1)
        return
    for line, content in enumerate(_lines(text), 1):
        try:
            if content.strip():
                yield line, parse_json(content, source, **options)
        except InputError as error:
            reading.bad(error.problem, source, line, "Put one whole object on each line")


def parse_json(text: str, source: Source, **options: Any) -> Any:
    """A JSON value, within the limit on nesting."""
    too_deep = InputError(
        f"its values are nested more than {limits.NESTING} deep", file=source, cure="Flatten them."
    )
    try:
        value = json.loads(text, **options)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(
            f"it is not valid JSON ({getattr(error, 'msg', None) or error})",
            file=source,
            line=getattr(error, "lineno", None),
            cure="Check that it is complete.",
        ) from error
    level = [value]
    for _ in range(limits.NESTING + 1):
        containers = (v.values() if isinstance(v, dict) else v for v in level if _is_container(v))
        if not (level := [item for items in containers for item in items]):
            return value
    raise too_deep


def _is_container(value: Any) -> bool:
    return isinstance(value, dict | list | tuple | set | frozenset)


def flat_cells(record: dict[Any, Any]) -> dict[str, str]:
    """An object's values as cells: inner keys are joined by dots, lists by `LIST_SEPARATOR`.

    >>> flat_cells({"n": None, "venue": {"name": "KDD"}, "tags": ["a", "b"]})
    {'n': '', 'venue.name': 'KDD', 'tags': 'a\\x1fb\\x1f'}
    """
    cells: dict[str, str] = {}

    def visit(name: str, value: Any, end: str) -> None:
        if isinstance(value, dict):
            for key, item in value.items():
                visit(f"{name}.{key}", item, end)
        elif _is_container(value):
            for item in sorted(value, key=str) if isinstance(value, set | frozenset) else value:
                visit(name, item, LIST_SEPARATOR)
        elif value is None or value != value:
            cells.setdefault(name, "")
        else:
            text = str(value).lower() if isinstance(value, bool) else str(value)
            cells[name] = cells.get(name, "") + text.strip() + end

    for key, item in record.items():
        visit(str(key), item, "")
    return cells


def check_size(cells: int, columns: int, source: Source) -> None:
    if columns > limits.COLUMNS or cells > limits.CELLS:
        problem = f"it has more than {limits.COLUMNS:,} columns or {limits.CELLS:,} cells"
        raise InputError(problem, file=source, cure="Leave out columns, or split the file.")
