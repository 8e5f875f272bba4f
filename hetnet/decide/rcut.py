"""The top classes of each entity: as many as suit the task, or within given limits."""

from dataclasses import KW_ONLY
from typing import Self

import numpy as np

from hetnet.core.matrices import row_sums, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.decide.base import Decider
from hetnet.evaluate.measures import best_by_f1
from hetnet.evaluate.score_tables import ScoreTable, mapped
from hetnet.graph import Labels


@register("rcut")
@estimator
class RCut(Decider):
    """Assigns each entity its `r` best classes; by default, as many as give the best F1.

    >>> scores = np.array([[0.6, 0.3, 0.1], [0.1, 0.5, 0.4]])
    >>> RCut().fit(scores, Labels.of([["a", "b"], ["b", "c"]])).r_
    2
    """

    stores = ("r_",)

    r: int | None = None
    _: KW_ONLY
    metric: str = "micro"

    def check(self) -> None:
        super().check()
        if self.r is not None:
            check_count("r", self.r)

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        def assigned(r: int) -> ScoreTable:
            return mapped(lambda part: top_mask(part, r), scores)

        most = max(1, int(row_sums(labels.matrix).max()))
        self.r_ = self.r or best_by_f1(range(1, most + 1), assigned, labels, self.metric)

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        return top_mask(scores, self.r_)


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
        best = np.ones(scores.shape, bool) if self.top is None else top_mask(scores, self.top)
        return best if self.min_score is None else best & (scores >= self.min_score)

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        if self.top is None and self.min_score is not None:
            return np.full((1, 1), self.min_score)
        return super().thresholds(scores)
