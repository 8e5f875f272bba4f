"""Results for the names and keywords that recur in an export, kept until it has been read."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

T = TypeVar("T")

_caches: list[Any] = []


def remembered(function: Callable[[Any], T]) -> Callable[[Any], T]:
    _caches.append(cached := lru_cache(maxsize=500_000)(function))
    return cached


def forget() -> None:
    for cached in _caches:
        cached.cache_clear()
