"""How much each source counts: a softmax, or sigmoids, over their held-out margins."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from hetnet.classify.combine.base import SourceValues
from hetnet.classify.combine.label_dependence import LabelDependence
from hetnet.core.matrices import indicator
from hetnet.core.registry import register
from hetnet.graph import Labels
from hetnet.learners.loss import SampledLoss, descend, fitting_rows
from hetnet.learners.ridge import agreement

_PENALTY = 4.0
# In standard errors of a correlation; the best of many useless sources reaches about 4.
_CLEAR = 7
_BIAS_PENALTY = 1.5
# Margins that hardly vary when held out must not be blown up, as those of new entities may vary.
_MIN_SPREAD = 0.02
# Under this many entities that share a class, held-out margins say too little to go by alone.
_FEW = 24
_DEFAULT_WEIGHT = 5.0


@register("source-weights")
@dataclass(frozen=True, eq=False)
class SourceWeights:
    """Log-odds are `bias` plus each source's margins times its row of `weights`, never negative."""

    weights: np.ndarray
    bias: np.ndarray
    dependence: LabelDependence | None = None

    @classmethod
    def of_prior(cls, labels: Labels, sources: int) -> SourceWeights:
        share = (labels.prior * len(labels) + 0.5) / (len(labels) + 1)
        bias = np.log(share / (1 - share) if labels.multilabel else share)
        return cls(np.zeros((sources, len(bias))), bias - (0 if labels.multilabel else bias.mean()))

    @classmethod
    def fit(
        cls, values: SourceValues, labels: Labels, allowed: np.ndarray, dependence: bool
    ) -> SourceWeights:
        """Only the `allowed` sources get any weight."""
        prior = cls.of_prior(labels, len(allowed))
        evidence = np.count_nonzero(labels.matrix @ (labels.sizes > 1))
        values, labels = values[rows := fitting_rows(labels)], labels[rows]
        margins = {number: values.of(number) for number in np.flatnonzero(allowed).tolist()}
        found = _fitted(margins, labels, prior)
        if evidence < _FEW:
            basic = allowed & np.array([source.basic for source in values.sources], bool)
            share, weights = (evidence / _FEW) ** 2, prior.weights.copy()
            weights[basic] = _DEFAULT_WEIGHT / np.sqrt(max(1, basic.sum()))
            weights += share * (found.weights - weights)
            return cls(weights, prior.bias + share * (found.bias - prior.bias))
        if not (dependence and labels.multilabel and labels.shape[1] > 1 and found.used.any()):
            return found
        logits = found.plain_logits(margins.__getitem__, len(labels))
        return replace(found, dependence=LabelDependence.fit(logits, labels))

    @property
    def used(self) -> np.ndarray:
        return np.asarray(self.weights.any(axis=1))

    def plain_logits(self, margins: Callable[[int], np.ndarray], size: int) -> np.ndarray:
        total = np.tile(self.bias.astype(np.float32), (size, 1))
        for number in np.flatnonzero(self.used).tolist():
            total += self.weights[number].astype(np.float32) * margins(number)
        return total

    def logits(self, values: SourceValues) -> np.ndarray:
        logits = self.plain_logits(values.of, len(values))
        return logits if self.dependence is None else self.dependence.apply(logits)


def _fitted(margins: dict[int, np.ndarray], labels: Labels, prior: SourceWeights) -> SourceWeights:
    """One weight for each source, or two where class sizes differ: for rare and for common ones.

    The less a source agrees with the labels by itself, the harder its weight is held to zero.
    """
    truth = labels.matrix.toarray()
    merit = np.array([agreement(table, truth) for table in margins.values()])
    chosen = np.array(list(margins), int)[good := merit > 0.1 * merit.max(initial=0)]
    if not len(chosen):
        return prior
    tables = [margins[number] for number in chosen.tolist()]
    # No source is trusted in full until it stands clear of what chance gives.
    trust = (merit[good] / max(merit.max(), _CLEAR / np.sqrt(truth.size))) ** 2
    spread = np.array([max(table.std(), _MIN_SPREAD * truth.std()) for table in tables])
    guess = sum(np.float32(w) * table for w, table in zip(trust / spread, tables, strict=True))
    loss = SampledLoss.of(labels, guess + (prior.bias * trust.sum() / 4).astype(np.float32))
    values = np.stack(list(map(loss.take, tables))).reshape(len(tables), -1)
    centres = values.mean(axis=1)
    values = (values - centres[:, None]) / spread[:, None].astype(np.float32)

    by_size = _by_size(prior.bias)
    weights, bias = _solve(values, loss, by_size, prior.bias, _PENALTY / trust**2)
    all_weights = prior.weights.copy()
    all_weights[chosen] = weights @ by_size / spread[:, None]
    return SourceWeights(all_weights, bias - centres @ all_weights[chosen])


def _by_size(size: np.ndarray) -> np.ndarray:
    """How much each class takes of each of a source's weights, by the logarithm of its size."""
    if len(size) < 10 or np.ptp(size) < np.log(5):
        return np.ones((1, len(size)))
    commonness = (size - size.min()) / np.ptp(size)
    return np.stack([1 - commonness, commonness])


def _solve(
    values: np.ndarray,
    loss: SampledLoss,
    by_size: np.ndarray,
    prior: np.ndarray,
    penalty: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and a bias for each class: its prior's, rescaled, plus a little of its own."""
    columns, classes = loss.columns.ravel(), len(prior)
    mix = by_size[:, columns].astype(np.float32)
    values = (values[:, None] * mix).reshape(-1, len(columns)) if len(mix) > 1 else values
    cells_of_class = indicator(columns, np.arange(len(columns)), (classes, len(columns)))
    shape, count = (-1, len(by_size)), len(values)
    trend = np.stack([np.ones(classes), prior - prior[columns].mean()])
    shared = np.repeat(penalty / len(by_size), len(by_size))
    penalties = np.r_[shared, 0.01, 2, [_BIAS_PENALTY] * classes]

    def bias_of(x: np.ndarray) -> np.ndarray:
        return prior + x[count : count + 2] @ trend + x[count + 2 :]

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        logits = x[:count].astype(np.float32) @ values
        logits += bias_of(x).astype(np.float32).take(columns)
        total, slopes = loss(logits)
        by_class = cells_of_class @ slopes
        gradient = np.concatenate([values @ slopes, trend @ by_class, by_class])
        return total + penalties @ x**2 / 2, gradient + penalties * x

    positive = loss.truth.ravel() > 0
    sizes = np.bincount(columns[positive], minlength=classes)
    by_weight = (values[:, positive] ** 2).sum(axis=1)
    curvature = 0.2 * np.r_[by_weight, trend**2 @ sizes, sizes] + penalties
    x = descend(objective, np.zeros(len(penalties)), curvature, count)
    return x[:count].reshape(shape), bias_of(x)
