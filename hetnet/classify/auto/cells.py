"""The cells of an entities-by-classes table on which a calibration is fitted, and its loss."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from hetnet.graph import Labels

_LIKELY, _RANDOM = 12, 4
MAX_ROWS = 12_000


@dataclass(frozen=True, eq=False)
class Cells:
    """With many classes, each entity's true and likeliest ones, and a few that stand for the rest.

    Arrays have a column for each entity, so that sums over its classes are fast.
    """

    columns: np.ndarray
    truth: np.ndarray
    counts: np.ndarray
    multilabel: bool

    @classmethod
    def of(cls, labels: Labels, guess: np.ndarray) -> Cells:
        truth = labels.dense()
        size, width = truth.shape
        likely = _LIKELY + min(20, int(truth.sum() / size))
        if width <= likely + _RANDOM + 4:
            columns = np.repeat(np.arange(width)[:, None], size, axis=1)
            counts = np.ones((width, 1), np.float32)
        else:
            ranked = np.argpartition(np.where(truth, -np.inf, -guess), likely, axis=1)
            picks = np.random.default_rng(0).integers(likely, width, (size, _RANDOM))
            columns = np.vstack([ranked[:, :likely].T, np.take_along_axis(ranked, picks, 1).T])
            counts = np.ones((len(columns), 1), np.float32)
            counts[likely:] = (width - likely) / _RANDOM
        columns = np.ascontiguousarray(columns)
        truth = truth[np.arange(size), columns].astype(np.float32)
        return cls(columns, truth, counts, labels.multilabel)

    def take(self, table: np.ndarray) -> np.ndarray:
        return table[np.arange(len(table)), self.columns].astype(np.float32, order="C")

    def loss(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """Cross-entropy, and its gradient."""
        if self.multilabel:
            small = np.exp(-np.abs(logits))
            losses = np.maximum(logits, 0) + np.log1p(small) - self.truth * logits
            chances = np.where(logits > 0, 1, small) / (1 + small)
            return (losses * self.counts).sum(dtype=float), (chances - self.truth) * self.counts
        logits = logits - logits.max(axis=0)
        odds = np.exp(logits) * self.counts
        total = odds.sum(axis=0)
        loss = np.log(total).sum(dtype=float) - (logits * self.truth).sum(dtype=float)
        return loss, odds / total - self.truth


def descend(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    curvature: np.ndarray,
    non_negative: int,
) -> np.ndarray:
    """Minimise, keeping the first values at 0 or above. A rough `curvature` evens the scales."""
    scale = 1 / np.sqrt(curvature)

    def scaled(values: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(values * scale)
        return loss, gradient * scale

    bounds = [(0, None)] * non_negative + [(None, None)] * (len(start) - non_negative)
    options = {"maxiter": 100, "ftol": 2e-6, "maxcor": 20}
    return (
        scale
        * minimize(
            scaled, start / scale, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        ).x
    )
