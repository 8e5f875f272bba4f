"""A view that adds up the numbers of linked rows, as a query with GROUP BY would."""

from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Rows, each, near
from hetnet.core.matrices import distinct, divide, some_of
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.base import DerivedView
from hetnet.features.neighbours import PathView, walk
from hetnet.features.weighting import commonest
from hetnet.graph import Entities
from hetnet.graph.stored import StoredGraph

_SAMPLE = 2000


@register("neighbour-totals")
@estimator
class NeighbourTotals(PathView, DerivedView):
    """The sum and the standard deviation of each number at the end of a path, as logarithms.

    `view` is the `Ranks` whose numbers are meant. The `most` commonest that vary get a column.
    The scale lets a linear learner weigh the ratio of two sums.
    """

    description = "the totals of linked entities"
    stores = ("columns_", "units_", "mean_", "scale_")

    path: Any
    view: Any
    most: int = 64

    def transform(self, X: Entities) -> np.ndarray:
        logs = np.arcsinh(self._figures(X)[:, self.columns_] / self.units_)
        return ((logs - self.mean_) * self.scale_).astype(np.float32)

    def column_count(self, X: Entities) -> int:
        return len(self.columns_)

    def column_name(self, column: int) -> tuple[str, str]:
        number, kind = divmod(self.columns_[column], 2)
        return f"{('total', 'variation in')[kind]} {self.view_.column_name(number)[0]}", ""

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        figures = self._figures(X.select(some_of(X.index, _SAMPLE)))
        filled = np.count_nonzero(figures, axis=0) * (np.ptp(figures, axis=0) > 0)
        self.columns_ = commonest(filled, self.most, 1)
        figures = figures[:, self.columns_]
        # A small value of its own is each column's unit, so cents and euros give the same vectors.
        self.units_ = np.array([np.quantile(abs(f[f != 0]), 0.25) for f in figures.T])
        logs = np.arcsinh(figures / self.units_)
        self.mean_, self.scale_ = logs.mean(axis=0), divide(0.3, logs.std(axis=0))

    def _figures(self, X: Entities) -> np.ndarray:
        reach = walk(self.path_, X).astype(bool)
        if isinstance(X.graph, StoredGraph):
            return each(_figures, reach, near(reach, X.everyone().locally(self.view_.numbers)))
        ends = distinct(reach.indices)
        return _figures(reach, Rows(ends, self.view_.numbers(X.select(ends))))


def _figures(reach: sparse.csr_array, numbers: Rows) -> np.ndarray:
    """Each number's sum, followed by its deviation."""
    used = Rows(ends := distinct(reach.indices), numbers[ends])
    reach, values = used.narrowed(reach), used.values
    counts, values = reach @ np.isfinite(values).astype(float), np.nan_to_num(values)
    sums, squares = reach @ values, divide(reach @ values**2, counts)
    variances = squares - divide(sums, counts) ** 2
    # Rounding leaves a little where all values are the same.
    deviations = np.sqrt(np.where(variances > 1e-13 * squares, variances, 0))
    return np.stack([sums, deviations], axis=2).reshape(reach.shape[0], 2 * values.shape[1])
