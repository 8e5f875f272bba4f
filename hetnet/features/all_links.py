"""A view of very many relations at once, such as the categories of a wide table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.cache import cached
from hetnet.core.matrices import indicator, unit_rows, with_values
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.base import View
from hetnet.features.weighting import smooth_idf
from hetnet.graph import Entities, Graph, Step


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
        return unit_rows(with_values(rows, self.weights_[rows.indices]))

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
        starts, keys = self._links(graph)
        columns = self.keys_.searchsorted(keys)
        known = np.append(self.keys_, -1)[columns] == keys
        return indicator(starts[known], columns[known], (len(graph), len(self.keys_)))

    def _links(self, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        """Each link's start, and one number for its step and end. None leads to a later node."""
        found = [step.ends(graph) for step in self.steps]
        starts, ends = map(np.concatenate, zip(*found, strict=True))
        keys = np.arange(len(found)).repeat([len(own) for own, _ in found]) * 2**32 + ends
        if (timeline := graph.timeline) is None:
            return starts, keys
        exists = timeline.dates[ends] <= timeline.now(starts)
        return starts[exists], keys[exists]
