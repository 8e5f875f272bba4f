"""What some things need, and the order in which they can be computed."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

T = TypeVar("T")
Needs = Callable[[str], Iterable[str]]


def reachable(roots: Iterable[T], needs: Callable[[T], Iterable[T] | None]) -> list[T]:
    """The roots and all that they need, nearest first."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for name in found:
        new = [other for other in dict.fromkeys(needs(name) or ()) if other not in seen]
        seen.update(new)
        found.extend(new)
    return found


def strata(roots: Iterable[str], needs: Needs) -> list[list[str]]:
    """What the roots need, in groups that need each other, each after those that it needs.

    >>> strata(["c"], {"a": "", "b": "ac", "c": "b", "unused": "a"}.get)
    [['a'], ['c', 'b']]
    """
    needs = cache(needs)
    below = {name: frozenset(reachable([name], needs)) for name in reachable(roots, needs)}
    groups: dict[frozenset[str], list[str]] = {}
    for name, reach in below.items():
        groups.setdefault(reach, []).append(name)
    return [groups[reach] for reach in sorted(groups, key=len)]


def is_cycle(group: list[str], needs: Needs) -> bool:
    return len(group) > 1 or group[0] in needs(group[0])
