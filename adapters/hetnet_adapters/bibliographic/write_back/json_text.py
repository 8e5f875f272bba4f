"""JSON as it is written: where its values lie, and changes to them that keep the layout."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,]*")
_COLON = re.compile(r"\s*:\s*")
_STRING_OR_OBJECT = re.compile(r'"(?:[^"\\\r\n]|\\.)*+"|\{')
_KEY_OR_BRACE = re.compile(r'"((?:[^"\\]++|\\.)*+)"(\s*+:)?|[{}]')


def escaped(text: str) -> str:
    return "".join(c if c.isascii() else json.dumps(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    """As it stands between the quotes of a string."""
    return json.dumps(text, ensure_ascii=False)[1:-1]


def keyed_objects(text: str, passing_over: Collection[str]) -> Iterator[tuple[slice, list[str]]]:
    """Every object with its keys as written, in the order of their ends; none under some keys.

    >>> list(keyed_objects('{"a": [{"b": "}"}], "c": {"d": {}}}', ["c"]))
    [(slice(7, 17, None), ['b']), (slice(0, 35, None), ['a', 'c'])]
    """
    unclosed: list[tuple[int, list[str]]] = []
    for found in _KEY_OR_BRACE.finditer(text):
        if found[2]:
            unclosed[-1][1].append(found[1])
        elif found[0] == "{":
            unclosed.append((found.start(), []))
        elif found[0] == "}":
            start, keys = unclosed.pop()
            if not any(outer[-1] in passing_over for _, outer in unclosed):
                yield slice(start, found.end()), keys


def objects(text: str, wanted: Iterable[Any]) -> Iterator[slice]:
    """Where the objects that a reader found lie, in their order and at whatever depth."""
    position = 0
    for expected in wanted:
        while found := _STRING_OR_OBJECT.search(text, position):
            position = found.end()
            if found[0] != "{":
                continue
            try:
                value, end = _DECODER.raw_decode(text, found.start())
            except ValueError:
                continue
            if value == expected:
                yield slice(found.start(), position := end)
                break


class Part(NamedTuple):
    # The comma and the space before it.
    gap: str
    # In an object: the key, and the text from the key to the value.
    key: str
    lead: str
    text: str


class Container:
    """The text of an object or an array.

    >>> item = Container('{"id" : 1.0,  "a" : [ ]}')
    >>> item.with_values({"b": "2"}), item.without("id")
    ('{"id" : 1.0,  "a" : [ ],  "b" : 2}', '{"a" : [ ]}')
    """

    def __init__(self, text: str) -> None:
        self.parts: list[Part] = []
        end = 1
        while (start := _skip(_GAP, text, end)) < len(text) - 1:
            key, value = "", start
            if text[0] == "{":
                key, value = _DECODER.raw_decode(text, start)
                value = _skip(_COLON, text, value)
            gap, end = text[end:start], _DECODER.raw_decode(text, value)[1]
            self.parts.append(Part(gap, key, text[start:value], text[value:end]))
        self._opening, self._closing = text[0], text[end:]

    def get(self, key: str) -> str | None:
        return next((part.text for part in reversed(self.parts) if part.key == key), None)

    def with_values(self, values: Mapping[str, str]) -> str:
        """`values` are JSON texts. New keys come last."""
        places = {part.key: place for place, part in enumerate(self.parts)}
        colon = self.parts[-1].lead.rpartition('"')[2] if self.parts else ": "
        for key in values.keys() & places.keys():
            self.parts[places[key]] = self.parts[places[key]]._replace(text=values[key])
        return self.rebuilt((), [f'"{k}"{colon}{v}' for k, v in values.items() if k not in places])

    def without(self, key: str) -> str:
        return self.rebuilt([i for i, part in enumerate(self.parts) if part.key == key][-1:], [])

    def rebuilt(self, dropped: Collection[int], added: list[str]) -> str:
        indent = self.parts[0].gap if self.parts else ""
        comma = self.parts[-1].gap if len(self.parts) > 1 else f",{indent or ' '}"
        kept = [(p.gap, p.lead + p.text) for i, p in enumerate(self.parts) if i not in dropped]
        kept += [(comma, text) for text in added]
        texts = ((gap if place else indent) + text for place, (gap, text) in enumerate(kept))
        return self._opening + "".join(texts) + self._closing


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    return found.end() if (found := pattern.match(text, position)) else position
