"""A logistic model of the sources' scores and of signs of their reliability."""

from dataclasses import replace
from typing import Self

import numpy as np
from scipy.special import expit

from hetnet.classify.combine.base import Combiner, SourceValues
from hetnet.core.matrices import divide, enough_rows
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.decide import Decider, SharedCut
from hetnet.graph import Labels
from hetnet.learners.loss import logistic_weights
from hetnet.results.explanation import Contribution, Explanation, merge_sources


@register("reliability-combiner")
@estimator
class ReliabilityCombiner(Combiner):
    """Weights that all classes share, for each source's probability and for its logarithm.

    With `indicators`, a source also counts in proportion to its lead over the runner-up, to how
    far the sources agree, and to the length of the text. No weight is negative: held-out scores
    of noise lean away from the truth, and a negative weight would turn that into a promise.
    """

    stores = ("weights_", "seen_", "multilabel_", "stretch", "steps")
    # The logarithms of 1 + `stretch` times a score, and of a length, are divided by `steps`.
    stretch, steps = 100, (4, 8)

    indicators: bool = False

    def fit(self, values: SourceValues, labels: Labels) -> Self:
        self.seen_, self.multilabel_ = labels.sizes > 0, labels.multilabel
        count = len(values.sources)
        rows = enough_rows(np.arange(len(labels)), labels.shape[1])
        features, truth = self._features(values[rows]), labels[rows].dense()
        # The weights and then the bias; none if the scores leave nothing to learn.
        self.weights_: np.ndarray | None = None
        self.shares_ = np.ones(count) / count
        if not truth.all() and features[truth].any():
            each = replace(labels[rows], multilabel=True)
            found = logistic_weights(list(np.moveaxis(features, 2, 0)), each)
            self.weights_ = np.r_[np.maximum(found[:-1], 1e-3), found[-1]]
            totals = self.weights_[:-1].reshape(-1, count).sum(axis=0)
            self.shares_ = totals / totals.sum()
        return self

    def combine(self, values: SourceValues) -> np.ndarray:
        features = self._features(values)
        if self.weights_ is None:
            return features[:, :, : len(values.sources)].mean(axis=2, dtype=float)
        known = np.outer(features.any(axis=(1, 2)), self.seen_)
        return expit(features @ self.weights_[:-1] + self.weights_[-1]) * known

    def explain(self, values: SourceValues, column: int) -> Explanation:
        """The score is shared among the sources as their own scores are."""
        score, names = self.combine(values)[0, column], (s.description for s in values.sources)
        own = self._features(values)[0, column, : len(values.sources)] + 1e-12
        parts = map(Contribution, names, (score * divide(own, own.sum())).tolist())
        return Explanation("", "", "", "", float(score), sources=merge_sources(parts))

    def decider(self) -> Decider:
        return SharedCut()

    def _features(self, values: SourceValues) -> np.ndarray:
        """Entities by classes by features, of which the sources' probabilities come first."""
        scores = values.stacked(values.probabilities(self.multilabel_)).astype(np.float32)
        features: list[np.ndarray] = [scores, np.log1p(self.stretch * scores) / self.steps[0]]
        if self.indicators:
            ordered, best = np.sort(scores, axis=1), scores.argmax(axis=1)
            lead = ordered[:, -1:] - ordered[:, -2:][:, :1]
            agreement = (best[:, :, None] == best[:, None, :]).mean(axis=2)[:, None, :]
            length = np.log1p(list(map(len, values.X.texts())))[:, None, None] / self.steps[1]
            signs: list[np.ndarray] = [lead, agreement, length, 1 / (1 + length)]
            features += [scores * sign for sign in signs]
        return np.concatenate(features, axis=2, dtype=np.float32)
