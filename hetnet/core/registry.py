"""The classes that TOML files and model files may name.

Files never name a module to import. A class is known by `register`, or by an entry point in
the group `hetnet.components`, which may point at a class or at a module that registers several.
"""

from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from hetnet.core.errors import InputError, unknown_name

C = TypeVar("C", bound=type)

_classes: dict[str, type] = {}
_names: dict[type, str] = {}


def register(name: str) -> Callable[[C], C]:
    """A class decorator that gives a class its lasting name in files."""

    def decorate(cls: C) -> C:
        holder = _classes.get(name, cls)
        if holder.__qualname__ != cls.__qualname__:
            raise InputError(f"the name {name!r} is taken by {holder.__qualname__}")
        _classes[name] = cls
        _names[cls] = name
        return cls

    return decorate


def component(name: str) -> type:
    """The class registered under `name`."""
    for point in _entry_points():
        if name not in _classes:
            _load(point)
    if name not in _classes:
        raise unknown_name("component", name, _classes)
    return _classes[name]


def components(base: type = object) -> dict[str, type]:
    """Every registered subclass of `base`, by name."""
    for point in _entry_points():
        _load(point)
    return {name: cls for name, cls in sorted(_classes.items()) if issubclass(cls, base)}


def name_of(cls: type) -> str | None:
    """The registered name of a class, if it has one."""
    if cls not in _names:
        for point in _entry_points():
            if point.attr:
                _load(point)
    return _names.get(cls)


@cache
def _entry_points() -> tuple[EntryPoint, ...]:
    return tuple(entry_points(group="hetnet.components"))


@cache
def _load(point: EntryPoint) -> None:
    loaded = point.load()
    if isinstance(loaded, type):
        register(point.name)(loaded)
