"""Keeping the nodes that entities share as large as they were in training.

Each row of a new file adds a link to its colour, its venue or its author. Counted in full, ten
times the rows would make those nodes ten times as large as the model knows them.
"""

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Blocks, each
from hetnet.core.cache import once_each
from hetnet.core.matrices import normalise_rows, with_values
from hetnet.graph import Entities, Graph
from hetnet.graph.entities import population
from hetnet.graph.paths import Hop, transition

# Those of a view that was stored without any.
NO_HUBS = np.zeros(0, bool)


@once_each
def hubs_of(X: Entities) -> np.ndarray:
    """For each node of the training graph, whether it is of another kind than the entities."""
    hubs = np.ones(len(X.graph), bool)
    hubs[population(X).index] = False
    return hubs


def steadied(
    links: sparse.csr_array, hubs: np.ndarray, rows: np.ndarray | None = None
) -> sparse.csr_array:
    """The links of all nodes, or of `rows`, with a hub's links to new nodes weighing as one.

    >>> links = sparse.csr_array([[0, 1.0, 1, 1], [1, 0, 1, 1]])
    >>> steadied(links, np.array([True, False])).toarray().tolist()
    [[0.0, 1.0, 0.5, 0.5], [1.0, 0.0, 1.0, 1.0]]
    """
    if not len(hubs) or links.shape[1] <= len(hubs):
        return links
    if isinstance(links, Blocks):
        return each(steadied, links, hubs, links.layout.nodes)
    is_new = np.flatnonzero(links.indices >= len(hubs))
    starts = links.indptr.searchsorted(is_new, "right") - 1
    nodes = starts if rows is None else rows[starts]
    of_hub = (nodes < len(hubs)) & hubs.take(nodes, mode="clip")
    _, places, counts = np.unique(starts[of_hub], return_inverse=True, return_counts=True)
    if counts.max(initial=1) == 1:
        return links
    weights = links.data.copy()
    weights[is_new[of_hub]] /= counts[places]
    return with_values(links, weights)


def onward(graph: Graph, hop: Hop, hubs: np.ndarray) -> sparse.csr_array:
    """The `transition` of a hop that may start at a hub."""
    links = transition(graph, hop)
    return links if (steady := steadied(links, hubs)) is links else each(normalise_rows, steady)
