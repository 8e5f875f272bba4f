"""A sum weighted by quality."""

import numpy as np

from hetnet.classify.committees.base import Committee
from hetnet.core.registry import register
from hetnet.evaluate.measures import f1
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.graph import Entities, Labels


@register("weighted-vote")
class WeightedVote(Committee):
    """The mean of the members' scores, weighted by their cross-validated micro F1.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> WeightedVote().fit(texts, labels).weights_.round(2).tolist()
    [0.33, 0.33, 0.33]
    """

    stores = ("weights_",)

    def _fit(self, X: Entities, labels: Labels) -> None:
        super()._fit(X, labels)
        # Members that are never right still count, and equally.
        quality = f1(*self._tallies().sum(axis=1)) + 1e-9
        self.weights_ = quality / quality.sum()

    def _parts(self, X: Entities) -> np.ndarray:
        return self._opinions(X) * self.weights_

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        return self._by_folds(lambda _: lambda rows: self._validation(rows)[0] @ self.weights_)
