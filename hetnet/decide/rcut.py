"""The top classes of each entity."""

from dataclasses import KW_ONLY

import numpy as np

from hetnet.core.matrices import row_sums, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_count, estimator
from hetnet.decide.base import Decider
from hetnet.evaluate.measures import mean_f1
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
        def quality(r: int) -> float:
            assigned = mapped(lambda part: top_mask(part, r), scores)
            return mean_f1(labels.matrix, assigned, self.metric)

        most = max(1, int(row_sums(labels.matrix).max()))
        self.r_ = self.r or max(range(1, most + 1), key=quality)

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        return top_mask(scores, self.r_)
