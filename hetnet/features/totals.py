"""A view that adds up the numbers of linked rows, as a query with GROUP BY would."""

from typing import Any

import numpy as np

from hetnet.core.matrices import divide, some_of
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.base import DerivedView
from hetnet.features.neighbours import PathView, walk
from hetnet.graph import Entities

_SAMPLE = 2000


@register("neighbour-totals")
@estimator
class NeighbourTotals(PathView, DerivedView):
    """The sum of each number at the end of a path, on a logarithmic scale.

    `view` is the `Ranks` whose numbers are meant. Only the `most` commonest that vary get a column.
    The scale lets a linear learner weigh the ratio of two sums.
    """

    description = "the totals of linked entities"
    stores = ("columns_", "units_", "mean_", "scale_")

    path: Any
    view: Any
    most: int = 32

    def transform(self, X: Entities) -> np.ndarray:
        totals = np.arcsinh(self._sums(X)[:, self.columns_] / self.units_)
        return ((totals - self.mean_) * self.scale_).astype(np.float32)

    def column_count(self, X: Entities) -> int:
        return len(self.columns_)

    def column_name(self, column: int) -> tuple[str, str]:
        return f"total {self.view_.column_name(self.columns_[column])[0]}", ""

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        sums = self._sums(X.select(some_of(X.index, _SAMPLE)))
        filled = np.count_nonzero(sums, axis=0) * (np.ptp(sums, axis=0) > 0)
        kept = np.argsort(-filled, kind="stable")[: self.most]
        self.columns_ = np.sort(kept[filled[kept] > 0])
        sums = sums[:, self.columns_]
        # A small sum of its own is each number's unit, so cents and euros give the same vectors.
        self.units_ = np.array([np.quantile(abs(s[s != 0]), 0.25) for s in sums.T])
        totals = np.arcsinh(sums / self.units_)
        self.mean_, self.scale_ = totals.mean(axis=0), divide(0.3, totals.std(axis=0))

    def _sums(self, X: Entities) -> np.ndarray:
        reach = walk(self.path_, X).astype(bool)
        ends = np.unique(reach.indices)
        return reach[:, ends] @ np.nan_to_num(self.view_.numbers(X.select(ends)))
