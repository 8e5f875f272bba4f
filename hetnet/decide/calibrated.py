"""Thresholds for calibrated probabilities."""

import numpy as np

from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.decide.base import ThresholdDecider
from hetnet.evaluate.score_tables import ScoreTable, mapped, stored
from hetnet.graph import Labels

# A class's F1 is drawn towards the mean of all classes, as if by this many more decisions.
_SHRINKAGE = 10
# Even for micro F1 the macro F1 counts a little: rare classes gain, at next to no cost.
_MACRO_WEIGHT = {"micro": 0.3, "macro": 30.0}


@register("calibrated-cut")
@estimator(kw_only=True)
class CalibratedCut(ThresholdDecider):
    """The thresholds that maximise a mix of expected micro and macro F1, led by `metric`.

    Assigning a class raises an F1 if its probability is above half of that F1. Each threshold is
    therefore a mean of half the overall F1 and half the class's own, which weighs more the rarer
    the class is. Nothing is searched for, so a class with two examples is not fitted to them.

    >>> scores = np.array([[0.9, 0.6], [0.2, 0.8]])
    >>> CalibratedCut().fit(scores, Labels.of([["a", "b"], ["b"]])).thresholds_.tolist()
    [0.5, 0.5]
    """

    metric: str = "micro"

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        sizes, seen = labels.sizes, labels.sizes > 0
        self.thresholds_ = np.full(len(sizes), 0.35)
        for _ in range(3 if seen.any() else 0):
            assigned = stored(mapped(self.decide, scores))
            hits = 2 * (assigned * labels.matrix).sum(axis=0, dtype=float)
            totals = sizes + assigned.sum(axis=0)
            overall, mean = hits.sum() / totals.sum(), np.mean(hits[seen] / totals[seen])
            own = (hits + _SHRINKAGE * mean) / (totals + _SHRINKAGE)
            weight = seen * _MACRO_WEIGHT[self.metric] * totals[seen].mean() / np.maximum(totals, 1)
            self.thresholds_ = np.maximum((overall + weight * own) / (1 + weight) / 2, 0.05)
