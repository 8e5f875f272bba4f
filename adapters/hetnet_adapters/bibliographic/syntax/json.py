"""From JSON objects to records."""

from collections.abc import Callable, Iterator
from typing import Any

from hetnet.formats import Reading, Source
from hetnet_adapters.bibliographic.record import Record


def is_json(source: Source) -> bool:
    return source.head.lstrip()[:1] in ("[", "{")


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
    if type(value) is str:
        return value
    if isinstance(value, list):
        return text(value[0]) if value else ""
    if isinstance(value, dict):
        raise TypeError("it has an object in place of text")
    return "" if value is None else str(value)
