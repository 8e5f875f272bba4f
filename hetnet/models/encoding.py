"""Objects as JSON and arrays, and back, without running any code from a file."""

import datetime as dt
import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from hetnet.core.cache import cache_of, derived
from hetnet.core.errors import InputError
from hetnet.core.registry import component, name_of
from hetnet.core.texts import Texts
from hetnet.graph import Graph
from hetnet.graph.columns import Frozen, Statements
from hetnet.graph.joining import _with_kinds_of

_SCALARS = (type(None), bool, int, float, str)
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
# Labels may be of these. A datetime is a date too, so it comes first.
_AS_TEXT: dict[str, tuple[type, Callable[[str], Any]]] = {
    "datetime": (dt.datetime, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.fromisoformat),
    "time": (dt.time, dt.time.fromisoformat),
    "decimal": (Decimal, Decimal),
}
# A list of this many strings is stored as a column: their bytes, and the length of each.
_COLUMN = 32


class Encoder:
    """Turns an object into a tree of JSON values, and collects what is stored beside that tree."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.arrays: list[np.ndarray] = []
        self.estimators: list[Any] = []
        # Holding each value keeps its id from being reused.
        self._seen: dict[int, tuple[Any, Any]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.datetime64 | np.timedelta64):
            return {"scalar": self.encode(np.array([value]))}
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, _SCALARS):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        for kind, (cls, _) in _AS_TEXT.items():
            if isinstance(value, cls):
                return {kind: str(value)}
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        if isinstance(value, Texts):
            return self._remembered(value, self.encode(value[:]))
        if type(value) is list:
            if len(value) < _COLUMN or set(map(type, value)) != {str}:
                return list(map(self.encode, value))
            text = np.frombuffer("".join(value).encode(errors="surrogatepass"), np.uint8)
            lengths = np.fromiter(map(len, value), np.uint32, len(value))
            return self._remembered(value, {"strings": self.encode([text, lengths])})
        if type(value) in _COLLECTIONS.values():
            items = value if isinstance(value, tuple) else sorted(value, key=repr)
            return self._remembered(value, {type(value).__name__: self.encode(list(items))})
        if isinstance(value, dict):
            return {"keys": self.encode(list(value)), "values": self.encode(list(value.values()))}
        if isinstance(value, np.ndarray) and value.dtype == object:
            return {"items": self.encode(value.ravel().tolist()), "shape": value.shape}
        if isinstance(value, np.ndarray):
            return self._stored(value, "array", self.arrays)
        if sparse.issparse(value):
            rows = sparse.csr_array(value)
            parts = self.encode([rows.data, rows.indices, rows.indptr])
            return {"sparse": value.format, "parts": parts, "shape": list(map(int, value.shape))}
        if type(value).__module__.startswith("sklearn."):
            return self._stored(value, "estimator", self.estimators)
        return self._object(value)

    def _remembered(self, value: Any, tree: Any) -> Any:
        self._seen[id(value)] = value, tree
        return tree

    def _stored(self, value: Any, kind: str, store: list[Any]) -> dict[str, int]:
        store.append(value)
        return self._remembered(value, {kind: len(store) - 1})

    def _object(self, value: Any) -> dict[str, Any]:
        name = name_of(type(value))
        if name is None:
            raise InputError(
                f"a model with a {type(value).__name__} cannot be saved",
                cure='Give that class a name with @hetnet.register("name"). '
                "If it is that of the labels, pass them as text: y.astype(str).",
            )
        if isinstance(value, tuple):
            return {"record": name, "values": self.encode(list(value))}
        reference = self._stored(value, "object", self.objects)
        # The guessed kinds of a graph's fields are saved, as a later release might guess others.
        settled = _with_kinds_of(value, value) if isinstance(value, Graph) else value
        settled = value.settled() if isinstance(value, Statements) else settled
        state = {key: self.encode(item) for key, item in state_of(settled).items()}
        self.objects[reference["object"]] = {"class": name, "state": state}
        return reference


def is_record(cls: type) -> bool:
    """Whether its fields are all that a class holds; those of an estimator are its settings."""
    return is_dataclass(cls) and not issubclass(cls, BaseEstimator)


def stored_names(cls: type) -> dict[str, str]:
    """The attribute behind each name in a file: fields, settings, and what `stores` lists.

    `stores` is a list of attributes, or a mapping from names in the file to attributes. It adds to
    that of the base classes, and may list constants of the class.
    """
    names = [field.name for field in fields(cls)] if is_record(cls) else []
    names += getattr(cls, "_get_param_names", list)()
    found = dict(zip(names, names, strict=True))
    for listed in (vars(base).get("stores", ()) for base in reversed(cls.__mro__)):
        found |= listed if isinstance(listed, Mapping) else zip(listed, listed, strict=True)
    return found


def state_of(value: Any) -> dict[str, Any]:
    """What an object stores. A third party's class without `stores` stores all its attributes."""
    cls, own, names = type(value), vars(value), stored_names(type(value))
    is_ours = cls.__module__.startswith("hetnet.") and hasattr(cls, "stores")
    if not (is_record(cls) or "stores" in vars(cls) or is_ours):
        caches = (n for n in own if isinstance(getattr(cls, n, None), cached_property))
        listed = {*names.values(), *(name for name in caches if not name.endswith("_"))}
        names |= {name: name for name in own if name not in listed}
    state = {}
    for key, name in names.items():
        item = own[name] if name in own else getattr(cls, name, MISSING)
        item = cache_of(value).get(item, MISSING) if isinstance(item, derived) else item
        if item is not MISSING and not isinstance(item, property | cached_property):
            state[key] = item
    return state


class Decoder:
    """The reverse of `Encoder`. Only registered classes are made, and no constructor runs."""

    def __init__(self, objects: list[Any], arrays: list[np.ndarray], estimators: list[Any]) -> None:
        self._objects, self._arrays, self._estimators = objects, arrays, estimators
        self._made: dict[Any, Any] = {}

    def decode(self, tree: Any) -> Any:
        match tree:
            case list():
                return [item if type(item) is str else self.decode(item) for item in tree]
            case {"object": number}:
                return self._made[number] if number in self._made else self._object(number)
            case {"array": number}:
                return self._arrays[number]
            case {"estimator": number}:
                return self._estimators[number]
            case {"strings": [{"array": number}, lengths]}:
                if ("strings", number) not in self._made:
                    text = self._arrays[number].tobytes().decode(errors="surrogatepass")
                    bounds = pairwise([0, *self.decode(lengths).cumsum().tolist()])
                    self._made["strings", number] = [text[start:end] for start, end in bounds]
                return self._made["strings", number]
            case {"record": name, "values": values}:
                return tuple.__new__(_class(name), self.decode(values))
            case {"keys": keys, "values": values}:
                return dict(zip(self.decode(keys), self.decode(values), strict=True))
            case {"items": items, "shape": shape}:
                return np.fromiter(self.decode(items), object).reshape(shape)
            case {"sparse": layout, "parts": parts, "shape": shape}:
                matrix = sparse.csr_array(tuple(self.decode(parts)), shape=tuple(shape))
                matrix.check_format()
                return matrix.asformat(layout)
            case {"scalar": array}:
                return self.decode(array)[0]
            case dict():
                ((kind, items),) = tree.items()
                if kind in _AS_TEXT:
                    return _AS_TEXT[kind][1](items)
                return _COLLECTIONS[kind](self.decode(items))
        return tree

    def _object(self, number: int) -> Any:
        entry = self._objects[number]
        made: Any = object.__new__(_class(entry["class"]))
        self._made[number], names = made, stored_names(type(made))
        state = {names.get(key, key): self.decode(tree) for key, tree in entry["state"].items()}
        for key, value in (state | _added_since(type(made), state)).items():
            object.__setattr__(made, key, value)
        if isinstance(made, Frozen):
            made.__post_init__()
        return made


def _class(name: str) -> type:
    try:
        return component(name)
    except InputError as error:
        raise InputError(
            f"it holds a {name!r}, which is no component here",
            cure="Upgrade hetnet, install the package with that name, or --import its module.",
        ) from error


def _added_since(cls: type, state: dict[str, Any]) -> dict[str, Any]:
    """The defaults of the settings and fields that a class has gained since the file was saved."""
    added = {}
    if is_record(cls):
        for field in fields(cls):
            if field.name not in state:
                made = field.default_factory
                added[field.name] = field.default if made is MISSING else made()
    elif issubclass(cls, BaseEstimator):
        for name, setting in inspect.signature(cls).parameters.items():
            if name not in state and setting.default is not setting.empty:
                added[name] = setting.default
    if any(value is MISSING for value in added.values()):
        raise ValueError(f"a {cls.__name__} lacks a field")
    return added
