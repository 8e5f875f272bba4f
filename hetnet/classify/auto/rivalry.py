"""In a multi-label task, what an entity's other classes say about each one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from hetnet.classify.auto.cells import Cells, descend
from hetnet.components import register
from hetnet.graph import Labels
from hetnet.matrices import scale_rows

_PENALTY = 3.0


@register("auto.rivalry")
@dataclass(frozen=True, eq=False)
class Rivalry:
    """Corrects log-odds by the best other class, the lead over it, and classes that co-occur."""

    # The share of the row's class that also has the column's.
    company: sparse.csr_array
    # For the log-odds themselves, the three corrections, and a constant.
    weights: np.ndarray

    @classmethod
    def fit(cls, logits: np.ndarray, labels: Labels) -> Rivalry:
        together = sparse.csr_array(labels.matrix.T @ labels.matrix)
        together = together - sparse.diags_array(together.diagonal())
        # A pair seen once would only hand an entity its own labels.
        together.data = np.maximum(together.data - 1, 0)
        together.eliminate_zeros()
        company = scale_rows(together, 1 / (labels.sizes + 1))
        cells, neutral = Cells.of(labels, logits), np.array([1.0, 0, 0, 0, 0])
        signs = [logits, *cls(company, neutral).signs(logits)]
        values = np.stack([*map(cells.take, signs), np.ones_like(cells.truth)]).reshape(5, -1)

        def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
            loss, slopes = cells.loss((x.astype(np.float32) @ values).reshape(cells.truth.shape))
            away = x - neutral
            return loss + _PENALTY * away @ away / 2, values @ slopes.ravel() + _PENALTY * away

        curvature = 0.2 * values**2 @ cells.truth.ravel() + _PENALTY
        return cls(company, descend(objective, neutral, curvature.astype(float), 1))

    def signs(self, logits: np.ndarray) -> list[np.ndarray]:
        chances = expit(logits)
        second, best = np.partition(chances, -2, axis=1)[:, -2:].T
        is_best = chances == best[:, None]
        rival = np.where(is_best, second[:, None], best[:, None])
        lead = np.where(is_best, (best - second)[:, None], 0) / np.maximum(best, 1e-9)[:, None]
        return [rival, lead, chances @ self.company]

    def correction(self, logits: np.ndarray) -> np.ndarray:
        *weights, constant = self.weights[1:].astype(np.float32)
        return sum(w * sign for w, sign in zip(weights, self.signs(logits), strict=True)) + constant

    def apply(self, logits: np.ndarray) -> np.ndarray:
        return np.float32(self.weights[0]) * logits + self.correction(logits)
