"""Decisions with the least expected cost."""

from typing import Any, Self

import numpy as np

from hetnet.core.matrices import divide, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.decide.base import Decider
from hetnet.decide.cost_tables import cost_array
from hetnet.evaluate.score_tables import ScoreTable, stored
from hetnet.graph import Entities, Labels


@register("minimum-cost")
@estimator
class MinimumCost(Decider):
    """Chooses the i with the least Σ P(j|d)·C(i,j), C(i,j) being the cost of i when j is true.

    `costs` is a table's path, a mapping by class, or an array in the order of the classes.
    A mapping is {predicted: {true: cost}} or, for several labels, {class: 2×2 matrix} with
    "no" before "yes". What is left out costs 1 if it is a mistake, else 0.

    >>> labels, scores = Labels.of(["ill", "well"]), np.array([[0.2, 0.8]])
    >>> MinimumCost({"well": {"ill": 5}}).fit(scores, labels).decide(scores).tolist()
    [[True, False]]
    """

    stores = ("costs_", "known_")

    costs: Any

    def prepare(self, X: Entities, labels: Labels) -> Self:
        self.costs_ = cost_array(self.costs, labels, X.classes)
        return self

    def fit(self, scores: ScoreTable, labels: Labels) -> Self:
        if not hasattr(self, "costs_"):
            self.costs_ = cost_array(self.costs, labels)
        self.known_ = labels.sizes > 0
        return super().fit(scores, labels)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        if not self.multilabel_:
            return top_mask(np.where(self.known_, -scores @ self.costs_.T, -np.inf), 1)
        false_alarm, miss = self._regrets()
        saving = scores * miss - (1 - scores) * false_alarm
        return self._completed(saving > 0, np.where(self.known_, saving, -np.inf))

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        if not self.multilabel_:
            return super().thresholds(scores)
        false_alarm, miss = self._regrets()
        return divide(false_alarm, false_alarm + miss)[None, :]

    def measures(self, truth: Labels, assigned: ScoreTable) -> dict[str, float]:
        """The mean cost for an entity. A class that training lacked costs 1 when it is missed."""
        width = len(self.costs_)
        actual, chosen = truth.matrix[:, :width], stored(assigned)[:, :width].astype(float)
        if self.multilabel_:
            hits, given = (chosen * actual).sum(axis=0), chosen.sum(axis=0)
            missed = truth.sizes[:width] - hits
            counts = np.array([[len(truth) - given - missed, missed], [given - hits, hits]])
            total = (np.moveaxis(counts, 2, 0) * self.costs_).sum()
        else:
            total = ((chosen.T @ actual) * self.costs_).sum()
        return {"mean_cost": float(total + truth.sizes[width:].sum()) / max(1, len(truth))}

    def _regrets(self) -> tuple[np.ndarray, np.ndarray]:
        """What each kind of mistake costs beyond the right decision."""
        costs = self.costs_
        return costs[:, 1, 0] - costs[:, 0, 0], costs[:, 0, 1] - costs[:, 1, 1]
