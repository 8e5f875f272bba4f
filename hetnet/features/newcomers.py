"""The rows of a few entities that have just joined a graph, without work on all of it."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Rows
from hetnet.core.cache import cached
from hetnet.core.matrices import Matrix, distinct, stacked
from hetnet.graph import Entities, Graph
from hetnet.graph.growth import growth_of, is_local_work
from hetnet.graph.stored import StoredGraph

T = TypeVar("T")

# From so many statements on, a person notices a few dozen passes over them.
_MANY = 300_000


def latest(view: object, X: Entities, compute: Callable[[Entities], T]) -> T:
    """A method's latest result is kept, as other views and an explanation ask for the same."""
    store = cached(view, X.graph, dict[bytes, T], compute.__name__)
    if (found := store.get(key := X.index.tobytes())) is None:
        store.clear()
        found = store[key] = compute(X)
    return found


def by_content(rows: Callable[[Entities], Matrix], X: Entities) -> Matrix:
    """`rows(X)` for what reads only their own content, from the graphs that are quickest."""
    if (growth := growth_of(X.graph)) is None or not len(X):
        return rows(X.for_content() if growth else X)
    is_new = np.isin(X.index, growth.described)
    return interleaved([rows(X[r].for_content()) for r in (~is_new, is_new) if r.any()], is_new)


def interleaved(parts: list[Matrix], is_last: np.ndarray) -> Matrix:
    """The rows of the unmarked entities and those of the marked ones, in the entities' order."""
    return stacked(parts)[np.argsort(np.argsort(is_last, kind="stable"))]


def narrowed(reach: sparse.csr_array, X: Entities) -> tuple[sparse.csr_array, Entities]:
    """Walks with a column only for each end that they reach, and those ends."""
    ends = distinct(reach.indices)
    return Rows(ends, None).narrowed(reach), X.select(ends)


def is_slow_to_walk(graph: Graph) -> bool:
    return not isinstance(graph, StoredGraph) and len(graph.statements) > _MANY


def changes_little(X: Entities, training: Entities) -> bool:
    """Whether a few entities have joined a training graph so large that the rest may stay as is."""
    growth = growth_of(X.graph)
    is_joined = growth is not None and growth.base is training.graph
    return is_joined and is_slow_to_walk(X.graph) and is_local_work(X.graph, X.index)
