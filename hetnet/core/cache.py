"""Results kept beside the objects they were computed for, which stay as they were."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar, cast
from weakref import WeakKeyDictionary

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_CACHES: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()


def cache_of(owner: object) -> dict[Any, Any]:
    """A dictionary that goes when its owner does. No value in it may refer to the owner."""
    found = _CACHES.get(owner)
    return _CACHES.setdefault(owner, {}) if found is None else found


def cached(owner: object, subject: object, build: Callable[[], T], name: str = "") -> T:
    """Compute something once for an owner and a subject, such as a view and a graph."""
    caches = cache_of(owner)
    store = caches[name] if name in caches else caches.setdefault(name, WeakKeyDictionary())
    if subject not in store:
        store[subject] = build()
    return store[subject]


def once_each(compute: F) -> F:
    """Keep a function's results in the `cache_of` its first argument, by its other arguments."""

    @wraps(compute)
    def recalled(owner: object, *arguments: Any, **named: Any) -> Any:
        cache, key = cache_of(owner), (compute, *arguments, *named.items())
        # Another thread may forget it at any moment.
        if (found := cache.get(key, cache)) is cache:
            found = cache[key] = compute(owner, *arguments, **named)
        return found

    return cast(F, recalled)


def forget(owner: object, compute: Any) -> None:
    """Drop the results of a function that is computed `once_each`."""
    cache = cache_of(owner)
    for key in [k for k in list(cache) if isinstance(k, tuple) and k[0] is compute.__wrapped__]:
        cache.pop(key, None)


class derived(Generic[T]):
    """Like `cached_property`, but the value is no attribute of the object unless it is set."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: Any, cls: Any = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        cache = cache_of(owner)
        if self not in cache:
            cache[self] = self.compute(owner)
        return cache[self]
