"""The terms of a stored graph as further nodes, for the paths that lead through them."""

from __future__ import annotations

from dataclasses import replace
from hashlib import blake2b
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Blocks, Layout, each, kept
from hetnet.core.blocks.linking import regrouped
from hetnet.core.blocks.tables import Reader, as_a_whole, deferred
from hetnet.core.matrices import entry_rows, scale_rows
from hetnet.graph import names
from hetnet.graph.columns import Statements
from hetnet.graph.graph import Graph
from hetnet.graph.stored import StoredGraph
from hetnet.graph.terms import term_counts

TERM = names.mint(names.PROPERTY, "term")


class StoredTerms:
    """`graph` is `with_terms` of a stored one: each block has its nodes, and then some terms.

    So nodes have other numbers there, and the methods carry tables to and fro.
    """

    def __init__(self, plain: StoredGraph) -> None:
        self._layout = layout = plain.layout
        bounds, code = layout.bounds, len(plain.relations)
        kinds = np.int32, np.uint64, np.int32, np.float32
        uses = kept(regrouped(each(_uses, plain.graphs(), layout.nodes, bounds), *kinds))
        counts = list(each(lambda own: len(np.unique(own[1])), uses).blocks())
        wide = Layout(layout.backend, bounds + np.r_[0, np.cumsum(counts)])
        self._bounds = both = bounds, wide.bounds

        def numbered(own: list[np.ndarray], nodes: np.ndarray) -> tuple[np.ndarray, ...]:
            first = _moved(nodes[-1:], *both) + 1
            return own[2], (first + np.unique(own[1], return_inverse=True)[1]), own[3]

        def joined(links: Statements, own: list[np.ndarray]) -> Statements:
            starts, ends = _moved(links.subject, *both), _moved(links.object, *both)
            terms = Statements.of(_moved(own[0], *both), code, own[1], own[2])
            return Statements.stacked([replace(links, subject=starts, object=ends), terms])

        terms = regrouped(each(numbered, uses, layout.nodes), np.int32, np.int32, np.float32)
        links = kept(each(joined, plain.statements(), terms))
        self.graph = StoredGraph(wide, None, links.handle, [*plain.relations, TERM])
        if plain.timeline:
            dates: Any = kept(self.padded(plain.timeline.dates, -np.inf))
            self.graph = replace(self.graph, timeline=replace(plain.timeline, dates=dates))

    def starts(self, nodes: Any) -> Any:
        """Some nodes, by their numbers in `graph`."""
        self.graph.layout.rows_at_once = self._layout.rows_at_once
        moved = each(_moved, nodes, *self._bounds)
        return self.padded(moved, -1) if isinstance(nodes, Blocks) else moved

    def padded(self, table: Any, default: float = 0) -> Blocks:
        """A table of all nodes, with rows for the terms."""
        spans = Blocks(self._layout, self._layout.spans, as_a_whole)
        return each(_padded, self.graph.layout.places, spans, deferred(table), default)

    def rows(self, table: Any) -> Any:
        """Without the rows of the terms."""
        if not isinstance(table, Blocks):
            return table
        return each(lambda places, read: read(places), self._layout.places, deferred(table))

    def walks(self, reach: Any) -> Any:
        """Without their columns either."""
        return each(_to_nodes, self.rows(reach), *self._bounds)


def _uses(content: Graph, nodes: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each use of a term: a node of the block that gets it, its hash, the user, the count."""
    counts = term_counts(content)
    cells = counts.of(np.arange(len(nodes))).tocoo()
    digests = (blake2b(t.encode(errors="replace"), digest_size=8).digest() for t in counts.terms)
    hashes = np.frombuffer(b"".join(digests), "<u8")[cells.col]
    return bounds[hashes % np.uint64(len(bounds) - 1)], hashes, nodes[cells.row], cells.data


def _moved(nodes: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The numbers of the same places in other blocks; -1 where there is none."""
    blocks = old.searchsorted(np.maximum(nodes, 0), "right") - 1
    moved = nodes - old[blocks] + new[blocks]
    return np.where((nodes >= 0) & (moved < new[blocks + 1]), moved, -1).astype(np.int32)


def _padded(places: np.ndarray, span: range, read: Reader, default: float) -> Any:
    is_node = places < len(span)
    rows = read(places * is_node)
    if sparse.issparse(rows):
        rows = scale_rows(rows, is_node)
        rows.eliminate_zeros()
        return rows
    return np.where(is_node, rows.T, default).T.astype(rows.dtype)


def _to_nodes(reach: sparse.csr_array, plain: np.ndarray, wide: np.ndarray) -> sparse.csr_array:
    ends = _moved(reach.indices, wide, plain)
    cells = reach.data[ends >= 0], (entry_rows(reach)[ends >= 0].astype(np.int32), ends[ends >= 0])
    return sparse.csr_array(cells, (reach.shape[0], int(plain[-1])))
