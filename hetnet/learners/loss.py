"""Cross-entropy over a table of entities by classes, and logistic models that minimise it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from hetnet.core.matrices import chunk_cells, some_of
from hetnet.graph import Labels

_LIKELY, _RANDOM = 12, 4
_MAX_ROWS = 12_000
# Greater log-odds would overflow.
_SURE = np.float32(80)


@dataclass(frozen=True, eq=False)
class SampledLoss:
    """With many classes, each entity's true and likeliest ones, and a few that stand for the rest.

    Arrays have a column for each entity, so that sums over its classes are fast.
    """

    columns: np.ndarray
    truth: np.ndarray
    counts: np.ndarray
    weights: Any
    multilabel: bool

    @classmethod
    def of(cls, labels: Labels, guess: np.ndarray) -> SampledLoss:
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
        weights = np.float32(
            1 if labels.weights is None else labels.weights / labels.weights.mean()
        )
        return cls(columns, truth, counts, weights, labels.multilabel)

    def take(self, table: np.ndarray) -> np.ndarray:
        return table[np.arange(len(table)), self.columns].astype(np.float32, order="C")

    def __call__(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """Cross-entropy, and its gradient, for the log-odds of the cells in one row."""
        logits = logits.reshape(self.truth.shape)
        if self.multilabel:
            signs, counts, signed = self._signed
            against = logits * signs
            odds = np.exp(np.minimum(against, _SURE))
            total = 1 + odds
            losses = np.maximum(np.log(total), against, out=against)
            odds /= total
            odds *= signed
            return (losses * counts).sum(axis=1).sum(dtype=float), odds.ravel()
        logits = logits - logits.max(axis=0)
        odds = np.exp(logits) * self.counts
        total = odds.sum(axis=0)
        losses = np.log(total) - (logits * self.truth).sum(axis=0)
        slopes = (odds / total - self.truth) * self.weights
        return (losses * self.weights).sum(dtype=float), slopes.ravel()

    @cached_property
    def _signed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each cell: −1 if it is true and else 1, how much it counts, and their product."""
        signs = 1 - 2 * self.truth
        signed = signs * self.counts * self.weights
        return signs, np.abs(signed), signed


def fitting_rows(labels: Labels) -> np.ndarray:
    """As many rows as a few weights need; always the same ones."""
    cells = chunk_cells() * 5 // 4
    return some_of(np.arange(len(labels)), min(_MAX_ROWS, cells // labels.shape[1] + 1))


def probabilities(logits: np.ndarray, multilabel: bool) -> np.ndarray:
    return expit(logits) if multilabel else softmax(logits, axis=1)


def logistic_weights(
    features: Sequence[np.ndarray],
    labels: Labels,
    neutral: Sequence[float] | None = None,
    penalty: float = 0.1,
    signed: int = 0,
) -> np.ndarray:
    """A weight for each table of features, shared by all classes, and then a constant.

    They are drawn towards `neutral`, or zero. Only the last `signed` weights may be negative.
    """
    count = len(features)
    start = np.r_[np.ones(count), -5] if neutral is None else np.r_[neutral, 0]
    centre = 0 * start if neutral is None else start
    penalties = np.r_[[penalty] * count, 1e-3 if neutral is None else penalty]
    guess: Any = sum(w * f for w, f in zip(start, features, strict=False) if w)
    loss = SampledLoss.of(labels, guess)
    values = np.stack([*map(loss.take, features), np.ones_like(loss.truth)]).reshape(count + 1, -1)

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        total, slopes = loss(x.astype(np.float32) @ values)
        return total + penalties @ (x - centre) ** 2 / 2, values @ slopes + penalties * (x - centre)

    curvature = 0.2 * values**2 @ loss.truth.ravel() + penalties
    return descend(objective, start.astype(float), curvature, count - signed)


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
    found = minimize(scaled, start / scale, (), "L-BFGS-B", True, bounds=bounds, options=options)
    return scale * found.x
