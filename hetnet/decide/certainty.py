"""How safe the decisions about an entity are."""

from typing import Self

import numpy as np

from hetnet.components import register
from hetnet.decide.base import Decider
from hetnet.evaluate import Outcome


@register("margin")
class Margin:
    """Twice the distance of the closest score from its threshold, from 0 to 1."""

    def fit(self, held_out: Outcome, decider: Decider) -> Self:
        return self

    def certainty(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        return np.minimum(1, 2 * np.abs(scores - decider.thresholds(scores)).min(axis=1))


def fit_certainty(held_out: Outcome, decider: Decider) -> Margin:
    """The measure of certainty that a model's outputs use."""
    return Margin().fit(held_out, decider)
