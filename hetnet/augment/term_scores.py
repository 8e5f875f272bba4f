"""Term × score: each term votes for the classes that it occurs in."""

import numpy as np

from hetnet.augment.held_out import GroupMeans
from hetnet.augment.mixing import Dependency
from hetnet.components import register
from hetnet.graph import Entities, Labels
from hetnet.represent.space import TermSpace


@register("term-scores")
class TermScores(Dependency):
    """(1 − λ)·s(d,c) + λ·Σ P(c|t)·P(t|d).

    P(c|t) is the share of the other training entities with t that are in c, and P(t|d) is t's
    share of the ltc weight of those terms of d that any of them has.

    >>> from hetnet.classify import RelationalClassifier
    >>> model = RelationalClassifier(augment=[TermScores(0.5)]).fit(["purr", "bark"], ["a", "b"])
    >>> model.class_scores(["barking"]).tolist()
    [[0.0, 0.5]]
    """

    objectives = ("score",)

    def __init__(self, strength: float | str = 0.3) -> None:
        self.strength = strength

    def _learn(self, values: np.ndarray, X: Entities, y: Labels) -> None:
        self.space_ = TermSpace.of(X)
        self.shares_ = GroupMeans(X, self.space_.values(X), y.matrix)

    def _related(self, values: np.ndarray, X: Entities) -> np.ndarray:
        return self.shares_.of(X, self.space_.values(X))
