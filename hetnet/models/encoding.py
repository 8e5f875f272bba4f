"""Objects as JSON and arrays, and back, without running any code from a file."""

import inspect
import os
from dataclasses import MISSING, fields, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from hetnet.components import component, name_of
from hetnet.errors import InputError
from hetnet.graph.columns import Frozen

_SCALARS = (type(None), bool, int, float, str)
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


class Encoder:
    """Turns an object into a tree of JSON values, and collects what is stored beside that tree."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.arrays: list[np.ndarray] = []
        self.estimators: list[Any] = []
        # Holding each value keeps its id from being reused.
        self._seen: dict[int, tuple[Any, Any]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, _SCALARS):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        if type(value) is list:
            return [item if type(item) is str else self.encode(item) for item in value]
        if type(value) in _COLLECTIONS.values():
            items = value if isinstance(value, tuple) else sorted(value, key=repr)
            return {type(value).__name__: self.encode(list(items))}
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

    def _stored(self, value: Any, kind: str, store: list[Any]) -> dict[str, int]:
        reference = {kind: len(store)}
        self._seen[id(value)] = value, reference
        store.append(value)
        return reference

    def _object(self, value: Any) -> dict[str, Any]:
        name = name_of(type(value))
        if name is None:
            raise InputError(
                f"a model with a {type(value).__name__} cannot be saved",
                cure='Give that class a name with @hetnet.register("name").',
            )
        if isinstance(value, tuple):
            return {"record": name, "values": self.encode(list(value))}
        reference = self._stored(value, "object", self.objects)
        state = {key: self.encode(item) for key, item in _state(value).items()}
        self.objects[reference["object"]] = {"class": name, "state": state}
        return reference


def _state(value: Any) -> dict[str, Any]:
    """An object's attributes less its caches; a fitted attribute, ending in _, is no cache."""
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return {
        key: item
        for key, item in vars(value).items()
        if key.endswith("_") or not isinstance(getattr(type(value), key, None), cached_property)
    }


class Decoder:
    """The reverse of `Encoder`. Only registered classes are made, and no constructor runs."""

    def __init__(self, objects: list[Any], arrays: list[np.ndarray], estimators: list[Any]) -> None:
        self._objects, self._arrays, self._estimators = objects, arrays, estimators
        self._made: dict[int, Any] = {}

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
            case dict():
                ((kind, items),) = tree.items()
                return _COLLECTIONS[kind](self.decode(items))
        return tree

    def _object(self, number: int) -> Any:
        entry = self._objects[number]
        made: Any = object.__new__(_class(entry["class"]))
        self._made[number] = made
        state = {key: self.decode(tree) for key, tree in entry["state"].items()}
        for key, value in (state | _added_since(type(made), state)).items():
            object.__setattr__(made, key, value)
        if isinstance(made, Frozen):
            Frozen.__post_init__(made)
        return made


def _class(name: str) -> type:
    try:
        return component(name)
    except InputError as error:
        raise InputError(
            f"it holds a {name!r}, which is no component here",
            cure="Upgrade hetnet, or install or import the package that registers that name.",
        ) from error


def _added_since(cls: type, state: dict[str, Any]) -> dict[str, Any]:
    """The defaults of the settings and fields that a class has gained since the file was saved."""
    added = {}
    if is_dataclass(cls):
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
