"""Decisions by limits that the user gives."""

from typing import Self

import numpy as np

from hetnet.core.matrices import top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.decide.base import Decider
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.graph import Labels


@register("fixed-cut")
@estimator
class FixedCut(Decider):
    """At most the `top` classes, and only those that reach `min_score`, on any kind of task.

    >>> FixedCut(top=2, min_score=0.3).decide(np.array([[0.5, 0.25, 0.25]])).tolist()
    [[True, False, False]]
    """

    top: int | None = None
    min_score: float | None = None

    def check(self) -> None:
        if self.top is not None:
            check_count("top", self.top)
        if self.min_score is not None:
            check_number("min_score", self.min_score, 0, 1)

    def fit(self, scores: ScoreTable, labels: Labels) -> Self:
        return self

    def decide(self, scores: np.ndarray) -> np.ndarray:
        self.check()
        assigned = np.ones(scores.shape, bool)
        if self.top is not None:
            assigned &= top_mask(scores, self.top)
        if self.min_score is not None:
            assigned &= scores >= self.min_score
        return assigned

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        if self.top is None and self.min_score is not None:
            return np.full((1, 1), self.min_score)
        return super().thresholds(scores)
