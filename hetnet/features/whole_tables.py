"""Views whose rows take work on the whole graph, and whose tables may be too large to keep.

The search asks many such views about the training entities, and then drops most of them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from hetnet.core.cache import cache_of, forget
from hetnet.core.matrices import chunk_cells
from hetnet.core.memory import trim_memory
from hetnet.features.base import View
from hetnet.graph import Entities, Graph
from hetnet.graph.entities import population
from hetnet.graph.exploring import adjacency
from hetnet.graph.stored import StoredGraph


def is_large_graph(graph: Graph) -> bool:
    """Whether it is in memory, where a table of all its links takes much of the room and time."""
    return not isinstance(graph, StoredGraph) and len(graph.statements) > chunk_cells()


def make_room(graph: Graph, *computed: Any) -> bool:
    """If the graph is large: forget what these functions made of it, and give the memory back."""
    if is_large := is_large_graph(graph):
        for compute in computed:
            forget(graph, compute)
        trim_memory()
    return is_large


def note_training(view: View, X: Entities) -> None:
    """For a view that has just been fitted."""
    if not isinstance(X.graph, StoredGraph) and len(X.graph) * view.column_count(X) > chunk_cells():
        cache_of(view)["training"] = X.select(np.sort(X.index))


def from_part(
    view: View, X: Entities, build: Callable[[Entities], np.ndarray]
) -> np.ndarray | None:
    """The rows of `X` in a large graph, from a table of the training entities or of all targets.

    None if `X` has others.
    """
    cache = cache_of(view)
    if (training := cache.get("training")) is None or training.graph is not X.graph:
        return None
    part, table = cache.get("part", (None, None))
    if part is not None and (places := _places(X, part)) is not None:
        return table[places]
    for part in (training, population(training)):
        if (places := _places(X, part)) is not None:
            cache["part"] = part, (table := build(part))
            make_room(X.graph, adjacency)
            return table[places]
    return None


def _places(X: Entities, rising: Entities) -> np.ndarray | None:
    places = rising.index.searchsorted(X.index).clip(max=len(rising) - 1)
    return places if (rising.index[places] == X.index).all() else None
