"""Views whose rows take work on the whole graph, and whose tables may be too large to keep.

The search asks many such views about the training entities, and then drops most of them.
"""

from collections.abc import Callable

import numpy as np

from hetnet.core.cache import cache_of
from hetnet.core.matrices import chunk_cells
from hetnet.features.base import View
from hetnet.graph import Entities
from hetnet.graph.stored import StoredGraph


def note_training(view: View, X: Entities) -> None:
    """For a view that has just been fitted."""
    if not isinstance(X.graph, StoredGraph) and len(X.graph) * view.column_count(X) > chunk_cells():
        cache_of(view)["training"] = X.select(np.sort(X.index))


def training_rows(
    view: View, X: Entities, build: Callable[[Entities], np.ndarray]
) -> np.ndarray | None:
    """If `X` are training entities of a large graph: their rows, from a table of those alone."""
    cache = cache_of(view)
    if (known := cache.get("training")) is None or known.graph is not X.graph:
        return None
    places = known.index.searchsorted(X.index).clip(max=len(known) - 1)
    if (known.index[places] != X.index).any():
        return None
    if "training rows" not in cache:
        cache["training rows"] = build(known)
    return cache["training rows"][places]
