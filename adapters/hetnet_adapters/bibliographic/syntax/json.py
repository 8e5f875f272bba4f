"""JSON records: one object, an array, a page of results, or an object on each line."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from hetnet.errors import InputError
from hetnet.formats import Reading, Source
from hetnet_adapters.bibliographic.record import Record

_SPACE = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder()
_CURE = "Check that the file is complete"


def is_json(source: Source) -> bool:
    return source.head.lstrip()[:1] in ("[", "{")


def values(source: Source, reading: Reading) -> Iterator[tuple[int, Any]]:
    """The values at the top of the file, or in its array, each with its line."""
    if not _is_line_by_line(source):
        yield from _in_text(source.text(), source)
        return
    for line, text in enumerate(source.lines(), 1):
        try:
            yield from [(line, value) for _, value in _in_text(text, source)]
        except InputError as error:
            reading.bad(error.problem, source, line, _CURE)


def records(
    items: Iterator[tuple[int, Any]],
    convert: Callable[[dict[str, Any]], Record],
    what: str,
    source: Source,
    reading: Reading,
) -> Iterator[Record]:
    """Convert each item, and report one that is not laid out as `what` should be."""
    for position, (line, item) in enumerate(items):
        try:
            record = convert(item)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            reading.bad(f"item {position + 1} is not {what} ({error})", source, line)
        else:
            record.line, record.position = line, position
            yield record


def text(value: Any) -> str:
    """A value as text. Crossref puts titles in lists."""
    if isinstance(value, list):
        return text(value[0]) if value else ""
    if isinstance(value, dict):
        raise TypeError("it has an object in place of text")
    return "" if value is None else str(value)


def _is_line_by_line(source: Source) -> bool:
    lines = list(islice(filter(None, map(str.strip, source.lines())), 2))
    return len(lines) == 2 and lines[0][0] + lines[0][-1] == "{}" and lines[1][:2] in ('{"', "{ ")


def _in_text(content: str, source: Source) -> Iterator[tuple[int, Any]]:
    line, counted, in_array = 1, 0, False

    def skip(position: int) -> int:
        return _SPACE.match(content, position).end()  # type: ignore[union-attr]

    position = skip(0)
    try:
        while position < len(content) or in_array:
            if content.startswith("]" if in_array else "[", position):
                in_array, position = not in_array, skip(position + 1)
                continue
            line, counted = line + content.count("\n", counted, position), position
            value, end = _DECODER.raw_decode(content, position)
            if _SURROGATE.search(content, position, end):
                json.dumps(value, ensure_ascii=False).encode()
            position = skip(end)
            if in_array and content.startswith(",", position):
                position = skip(position + 1)
            yield line, value
    except (ValueError, RecursionError) as error:
        problem = f"it is not valid JSON ({getattr(error, 'msg', None) or error})"
        line = getattr(error, "lineno", line)
        raise InputError(problem, file=source, line=line, cure=_CURE + ".") from error
