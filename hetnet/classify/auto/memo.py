"""Results that belong to a fitted part and a graph, and go when either does."""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from hetnet.graph import Graph

T = TypeVar("T")


def remembered(graph: Graph, owner: object, build: Callable[[], T]) -> T:
    """Compute something once for this graph and this owner."""
    store: WeakKeyDictionary[object, T] = graph.cached("auto.memo", WeakKeyDictionary)
    if owner not in store:
        store[owner] = build()
    return store[owner]
