"""When each node came to be, and the graph as it was at a date.

In a graph with a timeline, links are read in one of two ways. A walk from an entity follows those
that exist at its date: see `DatedLinks`. A matrix that serves all entities at once has only the
links that lead back in time: see `Timeline.backwards`. Neither ever reaches a later node.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakValueDictionary

import numpy as np
from scipy import sparse

from hetnet.core.blocks.linking import Rows, widened
from hetnet.core.matrices import Matrix, dense, divide, entry_rows, row_chunks, with_values
from hetnet.graph.appending import settled_predicates
from hetnet.graph.columns import Features
from hetnet.graph.graph import Graph

_UNCUT = "uncut"


def undated(graph: Graph) -> Graph:
    """With all its links, to find out what paths there are. It must give no evidence."""
    if graph.timeline is None:
        return graph
    return graph.cached("undated", lambda: replace(graph, timeline=None))


def until(graph: Graph, date: float) -> Graph:
    """The same nodes, with nothing said of those that came after a date."""
    graph = uncut(graph)
    assert graph.timeline is not None
    cuts = graph.cached("cuts", WeakValueDictionary[float, Graph])
    if (cut := cuts.get(date)) is None:
        cut = cuts[date] = without_nodes(graph, graph.timeline.dates > date)
        if cut is not graph:
            cut.cache_for(cut)[_UNCUT] = graph
    return cut


def snapshot(graph: Graph, date: float) -> Graph:
    """`until`, as a plain graph, in which every link may be followed."""
    plain = replace(until(graph, date), timeline=None)
    plain.cache_for(plain)[_UNCUT] = uncut(graph)
    return plain


def uncut(graph: Graph) -> Graph:
    """The graph that `until` or `snapshot` made this one of, or else itself."""
    return graph.cache_for(graph).get(_UNCUT, graph)


def without_nodes(graph: Graph, is_gone: np.ndarray) -> Graph:
    """The nodes keep their indices, and each field its kind."""
    rows = graph.statements
    dropped = is_gone[rows.subject] | ((rows.object >= 0) & is_gone[np.maximum(rows.object, 0)])
    if not dropped.any():
        return graph
    features = {
        name: Features(block.entities[kept], block.matrix[kept])
        for name, block in graph.features.items()
        for kept in [~is_gone[block.entities]]
    }
    return replace(
        graph.with_statements(rows[~dropped]),
        features=features,
        predicates=settled_predicates(graph, graph),
        given_language=graph.language,
    )


class DatedLinks:
    """A matrix of links, with each node's ordered by the dates of their ends."""

    # In a stored graph, the columns are some of all nodes: their numbers, and the count of all.
    columns: tuple[np.ndarray, int] | None = None

    def __init__(self, links: sparse.csr_array, dates: np.ndarray) -> None:
        self.links, self.dates = links, dates
        self._distinct, ranks = np.unique(dates, return_inverse=True)
        keys = entry_rows(links).astype(np.int64) * len(self._distinct) + ranks[links.indices]
        order = np.argsort(keys, kind="stable")
        self._keys, self.ends, self._weights = keys[order], links.indices[order], links.data[order]
        self._totals = np.r_[0, self._weights.cumsum(dtype=float)]

    @classmethod
    def of_block(cls, links: sparse.csr_array, dates: Rows) -> DatedLinks:
        dated = cls(dates.narrowed(links), dates.values)
        dated.columns = dates.nodes, links.shape[1]
        return dated

    def to(self, is_end: np.ndarray) -> DatedLinks:
        """Only the links to the marked nodes."""
        kept = with_values(self.links, self.links.data * is_end[self.links.indices]).copy()
        kept.eliminate_zeros()
        return DatedLinks(kept, self.dates)

    def spans(
        self, nodes: np.ndarray, now: np.ndarray, earlier: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where in `ends` each node's links lie that are no later than `now`, or `earlier`."""
        ranks = self._distinct.searchsorted(now, "left" if earlier else "right")
        keys = nodes.astype(np.int64) * len(self._distinct) + ranks
        return self.links.indptr[nodes], self._keys.searchsorted(keys)

    def step(self, front: sparse.csr_array, now: np.ndarray) -> sparse.csr_array:
        """Each row's walk, one hop on. A node divides its weight among the links it has `now`."""
        shares = sparse.csr_array(
            (self._shares(front, now), front.indices, front.indptr), front.shape
        )
        reach = shares @ self.links
        reach.data[self.dates[reach.indices] > now[entry_rows(reach)]] = 0
        reach.eliminate_zeros()
        return reach if self.columns is None else widened(reach, *self.columns)

    def gather(
        self, front: sparse.csr_array, now: np.ndarray, values: Matrix, earlier: bool
    ) -> sparse.csr_array:
        """`step(front, now) @ values` by running sums, so a hub costs no more than its links."""
        groups = row_chunks((values.shape[1], max(len(self.ends), front.nnz, 1)))
        sums = (self.running(values[:, columns][self.ends]) for columns in groups)
        return self.summed(front, now, sums, earlier)

    def summed(
        self, front: sparse.csr_array, now: np.ndarray, sums: Iterable[np.ndarray], earlier: bool
    ) -> sparse.csr_array:
        """`gather`, from the `running` sums of one group of columns after the other."""
        first, last = self.spans(front.indices, now[entry_rows(front)], earlier)
        cells = self._shares(front, now), np.arange(front.nnz), front.indptr
        shares = sparse.csr_array(cells, (front.shape[0], front.nnz))
        parts = [sparse.csr_array(shares @ between(running, first, last)) for running in sums]
        return sparse.hstack([sparse.csr_array((front.shape[0], 0)), *parts], format="csr")

    def running(self, values: Matrix) -> np.ndarray:
        """From a row of values for each of `ends`, their weighted sums up to each place."""
        sums = np.zeros((len(self.ends) + 1, values.shape[1]))
        np.cumsum(dense(values) * self._weights[:, None], axis=0, out=sums[1:])
        return sums

    def _shares(self, front: sparse.csr_array, now: np.ndarray) -> np.ndarray:
        first, last = self.spans(front.indices, now[entry_rows(front)])
        return divide(front.data, self._totals[last] - self._totals[first])


def between(running: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The sums over spans. What rounding leaves of the links before must not pass for a value."""
    return (running[last] - running[first]).round(7)
