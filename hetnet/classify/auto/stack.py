"""Weighing the sources: a softmax, or sigmoids, over their held-out scores."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from hetnet.classify.auto.cells import Cells, descend
from hetnet.classify.auto.ridge import agreement
from hetnet.components import register
from hetnet.graph import Labels

_PENALTY = 4.0
# In standard errors of a correlation; the best of many useless sources reaches about 4.
_CLEAR = 7
_BIAS_PENALTY = 1.5
# Scores that hardly vary when held out must not be blown up, as those of new entities may vary.
_MIN_SPREAD = 0.02


@register("auto.stack")
@dataclass(frozen=True, eq=False)
class Stack:
    """Log-odds are `bias` plus each source's scores times its row of `weights`, never negative."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def of_prior(cls, labels: Labels, sources: int) -> Stack:
        share = (labels.sizes + 0.5) / (len(labels) + 1)
        bias = np.log(share / (1 - share) if labels.multilabel else share)
        return cls(np.zeros((sources, len(bias))), bias - (0 if labels.multilabel else bias.mean()))

    @property
    def used(self) -> np.ndarray:
        return np.asarray(self.weights.any(axis=1))

    def logits(self, scores: Iterable[np.ndarray], size: int) -> np.ndarray:
        """From the scores of the used sources."""
        total = np.tile(self.bias.astype(np.float32), (size, 1))
        for weights, part in zip(self.weights[self.used].astype(np.float32), scores, strict=True):
            total += weights * part
        return total


def probabilities(logits: np.ndarray, multilabel: bool) -> np.ndarray:
    return expit(logits) if multilabel else softmax(logits, axis=1)


def fit_stack(
    scores: Sequence[np.ndarray], labels: Labels, prior: Stack, allowed: np.ndarray
) -> Stack:
    """One weight for each allowed source, or two where class sizes differ: for rare and common.

    The less a source agrees with the labels by itself, the harder its weight is held to zero.
    """
    truth = labels.matrix.toarray()
    merit = np.array([ok and agreement(s, truth) for s, ok in zip(scores, allowed, strict=True)])
    chosen = np.flatnonzero(merit > 0.1 * merit.max(initial=0)).tolist()
    if not chosen:
        return prior
    # No source is trusted in full until it stands clear of what chance gives.
    trust = (merit[chosen] / max(merit.max(), _CLEAR / np.sqrt(truth.size))) ** 2
    spread = np.array([max(scores[i].std(), _MIN_SPREAD * truth.std()) for i in chosen])
    guess = sum(
        np.float32(t / s) * scores[i] for i, t, s in zip(chosen, trust, spread, strict=True)
    )
    cells = Cells.of(labels, guess + prior.bias.astype(np.float32) * np.float32(trust.sum() / 4))
    values = np.stack([cells.take(scores[i]) for i in chosen]).reshape(len(chosen), -1)
    centres = values.mean(axis=1)
    values = (values - centres[:, None]) / spread[:, None].astype(np.float32)

    blend = _size_blend(prior.bias)
    weights, bias = _solve(values, cells, blend, prior.bias, _PENALTY / trust**2)
    weights = weights @ blend / spread[:, None]
    all_weights = prior.weights.copy()
    all_weights[chosen] = weights
    return Stack(all_weights, bias - centres @ weights)


def _size_blend(size: np.ndarray) -> np.ndarray:
    """How much each class takes of each of a source's weights, by the logarithm of its size."""
    if len(size) < 10 or np.ptp(size) < np.log(5):
        return np.ones((1, len(size)))
    commonness = (size - size.min()) / np.ptp(size)
    return np.stack([1 - commonness, commonness])


def _solve(
    values: np.ndarray, cells: Cells, blend: np.ndarray, prior: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and a bias for each class: its prior's, rescaled, plus a little of its own."""
    columns, classes = cells.columns.ravel(), len(prior)
    mix = blend[:, columns].astype(np.float32)
    shape, count = (len(values), len(blend)), len(values) * len(blend)
    trend = np.stack([np.ones(classes), prior - prior[columns].mean()])
    penalties = np.r_[
        np.repeat(penalty / len(blend), len(blend)), 0.01, 2, [_BIAS_PENALTY] * classes
    ]

    def bias_of(x: np.ndarray) -> np.ndarray:
        return prior + x[count : count + 2] @ trend + x[count + 2 :]

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        weights = x[:count].reshape(shape).astype(np.float32)
        logits = ((weights.T @ values) * mix).sum(axis=0) + bias_of(x).astype(np.float32)[columns]
        loss, slopes = cells.loss(logits.reshape(cells.truth.shape))
        slopes = slopes.ravel()
        by_class = np.bincount(columns, slopes, classes)
        gradient = np.r_[(values @ (mix * slopes).T).ravel(), trend @ by_class, by_class]
        return loss + penalties @ x**2 / 2, gradient + penalties * x

    positive = cells.truth.ravel() > 0
    sizes = np.bincount(columns[positive], minlength=classes)
    by_weight = (values[:, positive] ** 2 @ mix[:, positive].T ** 2).ravel()
    curvature = 0.2 * np.r_[by_weight, trend**2 @ sizes, sizes] + penalties
    x = descend(objective, np.zeros(len(penalties)), curvature, count)
    return x[:count].reshape(shape), bias_of(x)
