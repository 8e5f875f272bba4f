"""In a multi-label task, what an entity's other classes say about each one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from hetnet.core.matrices import scale_rows
from hetnet.core.registry import register
from hetnet.graph import Labels
from hetnet.learners.loss import logistic_weights

_PENALTY = 3.0


@register("label-dependence")
@dataclass(frozen=True, eq=False)
class LabelDependence:
    """Corrects log-odds by the best other class, the lead over it, and classes that co-occur."""

    # The share of the row's class that also has the column's.
    co_occurrence: sparse.csr_array
    # For the log-odds themselves, the three corrections, and a constant.
    weights: np.ndarray

    @classmethod
    def fit(cls, logits: np.ndarray, labels: Labels) -> LabelDependence:
        together = sparse.csr_array(labels.matrix.T @ labels.matrix)
        together = together - sparse.diags_array(together.diagonal())
        # A pair seen once would only hand an entity its own labels.
        together.data = np.maximum(together.data - 1, 0)
        together.eliminate_zeros()
        shares = scale_rows(together, 1 / (labels.sizes + 1))
        features = [logits, *cls(shares, np.empty(0))._features(logits)]
        return cls(shares, logistic_weights(features, labels, [1, 0, 0, 0], _PENALTY, signed=3))

    def correction(self, logits: np.ndarray) -> np.ndarray:
        *weights, constant = self.weights[1:].astype(np.float32)
        return sum(w * f for w, f in zip(weights, self._features(logits), strict=True)) + constant

    def apply(self, logits: np.ndarray) -> np.ndarray:
        return np.float32(self.weights[0]) * logits + self.correction(logits)

    def _features(self, logits: np.ndarray) -> list[np.ndarray]:
        chances = expit(logits)
        second, best = np.partition(chances, -2, axis=1)[:, -2:].T
        is_best = chances == best[:, None]
        other = np.where(is_best, second[:, None], best[:, None])
        lead = np.where(is_best, (best - second)[:, None], 0) / np.maximum(best, 1e-9)[:, None]
        return [other, lead, chances @ self.co_occurrence]
