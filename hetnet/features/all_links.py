"""A view of very many relations at once, such as the categories of a wide table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import each, kept
from hetnet.core.cache import cached
from hetnet.core.matrices import indicator, unit_rows, with_values
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.base import View
from hetnet.features.weighting import smooth_idf
from hetnet.graph import Entities, Graph, Step
from hetnet.graph.columns import Statements
from hetnet.graph.stored import StoredGraph


@register("all-links")
@estimator
class AllLinks(View):
    """A column for each of `steps` with each end that two training entities share by it."""

    description = "all of its links"
    needs_links = True
    stores = ("keys_", "weights_", "training_")

    steps: Sequence[Step]

    def transform(self, X: Entities) -> sparse.csr_array:
        rows = cached(self, X.graph, lambda: self._flags(X.graph))[X.index]
        weights = self.weights_
        return each(lambda own: unit_rows(with_values(own, weights[own.indices])), rows)

    def column_name(self, column: int) -> tuple[str, str]:
        number, entity = divmod(int(self.keys_[column]), 2**32)
        end = self.training_.select(np.array([entity]))
        return f"{self.steps[number]} = {end.names[0] or end.ids[0]}", ""

    def _fit(self, X: Entities, y: Any) -> None:
        starts, keys = self._links(X.graph)
        keys, counts = np.unique(keys[np.isin(starts, X.index)], return_counts=True)
        self.keys_, self.training_ = keys[counts > 1], X
        self.weights_ = smooth_idf(cached(self, X.graph, lambda: self._flags(X.graph))[X.index])

    def _flags(self, graph: Graph) -> sparse.csr_array:
        if isinstance(graph, StoredGraph):
            return self._stored_flags(graph)
        return _among(*self._links(graph), self.keys_, len(graph))

    def _stored_flags(self, graph: StoredGraph) -> sparse.csr_array:
        keys, places = self.keys_, {(s.relation, s.inverse): n for n, s in enumerate(self.steps)}
        numbers = [
            np.array([places.get((r, way), -1) for r in graph.relations], int)
            for way in (False, True)
        ]

        def flags(nodes: np.ndarray, *ways: Statements) -> sparse.csr_array:
            pairs = zip(numbers, ways, strict=True)
            found = np.concatenate(
                [own[links.predicate] * 2**32 + links.object for own, links in pairs]
            )
            return _among(
                np.concatenate([links.subject for links in ways]) - nodes[0],
                found,
                keys,
                len(nodes),
            )

        found = each(flags, graph.layout.nodes, graph.statements(), graph.statements(True))
        timeline = graph.timeline
        return kept(found if timeline is None else timeline.backwards(found, keys % 2**32))

    def _links(self, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        """Each link's start, and one number for its step and end. None leads to a later node."""
        found = [step.ends(graph) for step in self.steps]
        starts, ends = map(np.concatenate, zip(*found, strict=True))
        keys = np.arange(len(found)).repeat([len(own) for own, _ in found]) * 2**32 + ends
        if (timeline := graph.timeline) is None:
            return starts, keys
        exists = timeline.dates[ends] <= timeline.now(starts)
        return starts[exists], keys[exists]


def _among(starts: np.ndarray, keys: np.ndarray, known: np.ndarray, size: int) -> sparse.csr_array:
    columns = known.searchsorted(keys)
    is_known = (np.append(known, -1)[columns] == keys) & (keys >= 0)
    return indicator(starts[is_known], columns[is_known], (size, len(known)))
