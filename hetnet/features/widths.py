"""How many values a view touches for each node of a stored graph, before it is asked for any."""

from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Blocks, each, kept, times
from hetnet.core.cache import cached
from hetnet.core.matrices import row_counts, with_values
from hetnet.features.labels import LabelledNeighbours
from hetnet.features.neighbours import LinkCount, LinkedEntities, NeighbourCounts, NeighbourMean
from hetnet.features.totals import NeighbourTotals
from hetnet.graph import Entities
from hetnet.graph.paths import Hop, transition
from hetnet.graph.timeline import undated

_LISTING = (
    *(LabelledNeighbours, LinkCount, LinkedEntities),
    *(NeighbourCounts, NeighbourMean, NeighbourTotals),
)


def widths(view: Any, X: Entities) -> Blocks | None:
    """For a view that lists walks of several steps, which grow as the square of a hub's links.

    `X` are its training entities.
    """
    if not isinstance(view, _LISTING) or len(max(view.path_.alternatives, key=len)) < 2:
        return None
    return cached(view, X.graph, lambda: _counted(view, X), "widths")


def _counted(view: Any, X: Entities) -> Blocks:
    graph: Any = X.graph
    counts = graph.layout.nodes >= 0
    if isinstance(view, LabelledNeighbours) and graph.timeline is None:
        counts = X.rows_by_entity(graph) >= 0
    elif isinstance(view, NeighbourCounts | NeighbourMean):
        values = view.view_.transform_all(X)
        counts = (
            np.maximum(1, each(row_counts, values)) if sparse.issparse(values.empty) else counts
        )
    if terms := view.path_.stored_terms(graph):
        graph, counts = terms.graph, terms.padded(counts)
    *first, last = max(view.path_.alternatives, key=len)

    def pushed(hop: Hop, values: Blocks) -> Any:
        return times(each(_ones, transition(undated(graph), hop)), values.astype(np.float32))

    # The ends before the last step are listed too, even if few of them lead to anything.
    counts = np.maximum(1, pushed(last, counts)) if first[1:] else pushed(last, counts)
    for hop in reversed(first):
        counts = pushed(hop, counts)
    return kept(terms.rows(counts) if terms else counts)


def _ones(links: sparse.csr_array) -> sparse.csr_array:
    return with_values(links, np.ones(links.nnz, np.float32))
