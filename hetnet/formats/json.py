"""JSON within the limit on nesting, and its objects as rows of cells."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.cells import LIST_SEPARATOR, Row
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source

_SPACE = re.compile(r"[\s\ufeff]*")
# The commonest types, which need no closer look.
_PLAIN = frozenset({list, str, int})
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# A whole object on the first line, or the start of one on the second.
_BY_LINES = re.compile(r'\s*+(?:\{[^\r\n]*\}[ \t]*[\r\n]|[^\[\r\n][^\r\n]*+[\r\n]+\{")')


def parse_json(text: str, source: Source, **options: Any) -> Any:
    """The one JSON value in a text. The options are those of `json.loads`."""
    value, end = _value_at(text, _skip(text, 0), json.JSONDecoder(**options), source)
    if end < len(text):
        raise _invalid("more follows its end", text, end, source)
    return value


def json_values(source: Source, reading: Reading, **options: Any) -> Iterator[tuple[int, Any]]:
    """The values of JSON Lines, of an array, or one after another; each with its line."""
    decoder = json.JSONDecoder(**options)
    # The first line may be longer than the head.
    is_long = source.head[:1] == "{" and "\n" not in source.head
    if not (_BY_LINES.match(source.head) or (is_long and b"\n{" in source.bytes(limits.LINE))):
        yield from _values_in(source.text(), decoder, source)
        return
    for line, text in enumerate(source.lines(), 1):
        try:
            values = [value for _, value in _values_in(text, decoder, source)]
        except InputError as error:
            reading.bad(error.problem, source, line, "Put one whole object on each line")
        else:
            yield from ((line, value) for value in values)


def _values_in(text: str, decoder: json.JSONDecoder, source: Source) -> Iterator[tuple[int, Any]]:
    line, counted, in_array = 1, 0, False
    position = _skip(text, 0)
    while position < len(text) or in_array:
        if text.startswith("]" if in_array else "[", position):
            in_array, position = not in_array, _skip(text, position + 1)
            continue
        line, counted = line + text.count("\n", counted, position), position
        value, position = _value_at(text, position, decoder, source)
        if text.startswith(",", position):
            position = _skip(text, position + 1)
        yield line, value


def _skip(text: str, position: int) -> int:
    return _SPACE.match(text, position).end()  # type: ignore[union-attr]


def _value_at(text: str, start: int, decoder: json.JSONDecoder, source: Source) -> tuple[Any, int]:
    """The value that starts here, and where the next may start."""
    try:
        value, end = decoder.raw_decode(text, start)
        if _SURROGATE.search(text, start, end):
            # Half of a surrogate pair is no character, and could not be written later.
            json.dumps(value, ensure_ascii=False, default=str).encode()
        brackets = text.count("{", start, end) + text.count("[", start, end)
        if brackets <= limits.NESTING or not _is_too_deep(value):
            return value, _skip(text, end)
    except RecursionError:
        pass
    except InputError:
        raise
    except ValueError as error:
        reason = getattr(error, "msg", None) or getattr(error, "reason", error)
        raise _invalid(reason, text, getattr(error, "pos", start), source) from error
    problem = f"its values are nested more than {limits.NESTING} deep"
    line = text.count("\n", 0, start) + 1
    raise InputError(problem, file=source, line=line, cure="Flatten them.")


def _invalid(reason: object, text: str, position: int, source: Source) -> InputError:
    line, cure = text.count("\n", 0, position) + 1, "Check that it is complete."
    return InputError(f"it is not valid JSON ({reason})", file=source, line=line, cure=cure)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING + 1):
        lists = [item for item in level if type(item) is list]
        others = [item for item in level if type(item) not in _PLAIN and _is_container(item)]
        inside = (item.values() if isinstance(item, dict) else item for item in others)
        if not (level := [*chain.from_iterable(lists), *chain.from_iterable(inside)]):
            return False
    return True


def _is_container(value: Any) -> bool:
    return isinstance(value, dict | list | tuple | set | frozenset)


def json_rows(source: Source, reading: Reading) -> list[Row]:
    """A header of all the keys, and a row for each object."""
    limits.check_whole_file(source.size, source)
    records = []
    # Numbers stay as they were written: a long id must not pass through a float.
    for line, value in json_values(source, reading, parse_int=str, parse_float=str):
        if isinstance(value, dict):
            records.append((line, flat_cells(value)))
        else:
            reading.bad("this is not a JSON object", source, line, 'Write each row as {"a": 1}')
    header = list(dict.fromkeys(name for _, record in records for name in record))
    limits.check_table(len(header) * len(records), len(header), source)
    return [(1, header), *((n, [record.get(name, "") for name in header]) for n, record in records)]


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
            # A gap keeps its place in a list, which may be a vector.
            cells[name] = cells.get(name, "") + end
        else:
            text = str(value).lower() if isinstance(value, bool) else str(value)
            cells[name] = cells.get(name, "") + text.strip() + end

    for key, item in record.items():
        visit(str(key), item, "")
    return {name: cell if cell.strip(LIST_SEPARATOR) else "" for name, cell in cells.items()}
