"""Thresholds that keep the classes' shares."""

import numpy as np

from hetnet.core.registry import register
from hetnet.decide.base import ThresholdDecider
from hetnet.evaluate.score_tables import ScoreTable, columns
from hetnet.graph import Labels


@register("proportional")
class ProportionalCut(ThresholdDecider):
    """Gives each class the threshold that assigns it as often as it occurs in training.

    >>> scores = np.array([[0.9, 0.4], [0.5, 0.3], [0.1, 0.1]])
    >>> ProportionalCut().fit(scores, Labels.of([["b"], ["a"], ["b"]])).thresholds_.tolist()
    [0.7, 0.2]
    """

    for_several_labels = True

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        self.thresholds_ = np.array(list(map(threshold_for, columns(scores), labels.sizes)))


def threshold_for(scores: np.ndarray, size: int) -> float:
    """The threshold that `size` of the scores reach."""
    taken = np.sort(scores[scores > 0])[::-1][:size]
    if not len(taken):
        return np.inf
    return (taken[-1] + scores.max(where=scores < taken[-1], initial=0)) / 2
