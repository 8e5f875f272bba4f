"""Addresses pass the parser as stand-ins: it would spoil them as paths, and quote their secrets."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hetnet.core.addresses import place_named

_FLAG = re.compile(r"^(?:--[\w-]+=|-o|)")
# What the user typed, by its stand-in as text and as a path.
_typed: dict[str | Path, str] = {}


@contextmanager
def addresses_hidden(arguments: list[str]) -> Iterator[list[str]]:
    try:
        yield [_hidden(argument) for argument in arguments]
    finally:
        _typed.clear()


def _hidden(argument: str) -> str:
    flag = _FLAG.findall(argument)[0]
    value = argument.removeprefix(flag)
    if (place := place_named(value)) is value:
        return argument
    stand_in = str(place)
    while _typed.setdefault(Path(stand_in), value) != value:
        stand_in += " "
    _typed[stand_in] = value
    return flag + stand_in


def restored(value: Any) -> Any:
    """A parameter's value, with an `Address` for a path that stood for one."""
    if isinstance(value, list):
        return list(map(restored, value))
    if not isinstance(value, str | Path) or value not in _typed:
        return value
    if isinstance(value, str):
        return _typed[value]
    place = place_named(_typed[value])
    return place if isinstance(place, Path) else Path(place)
