"""What all ways from scores to decisions share."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from hetnet.evaluate.measures import METRICS
from hetnet.graph import Labels
from hetnet.matrices import top_mask
from hetnet.settings import check_choice


class Decider(BaseEstimator):
    """Turns scores into decisions. Subclasses give `_assign`, and `_fit` if they learn.

    A single-label task gets exactly one class. A multi-label task gets at least one if every
    training entity has one.
    """

    def fit(self, scores: np.ndarray, labels: Labels) -> Self:
        """Learn from out-of-fold scores."""
        check_choice("metric", getattr(self, "metric", "micro"), METRICS)
        self.multilabel_ = labels.multilabel
        self.at_least_one_ = labels.all_labelled
        if labels.multilabel:
            self._fit(scores, labels)
        return self

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """True where a class is assigned."""
        if not self.multilabel_:
            return top_mask(scores, 1)
        return self._completed(self._assign(scores), scores)

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        """Where a decision would turn, in a shape that broadcasts against the scores."""
        return midpoints(scores, self.decide(scores))

    def _fit(self, scores: np.ndarray, labels: Labels) -> None:
        pass

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _completed(self, assigned: np.ndarray, scores: np.ndarray) -> np.ndarray:
        empty = ~assigned.any(axis=1)
        if self.at_least_one_ and empty.any():
            assigned[empty] = top_mask(scores[empty], 1)
        return assigned


class ThresholdDecider(Decider):
    """Assigns a class whose score reaches its entry in `thresholds_`."""

    thresholds_: np.ndarray

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return self.thresholds_[None, :] if self.multilabel_ else super().thresholds(scores)

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        return scores >= self.thresholds_


def midpoints(scores: np.ndarray, assigned: np.ndarray) -> np.ndarray:
    """For each entity, halfway between its last assigned score and the next."""
    last = scores.min(axis=1, where=assigned, initial=1, keepdims=True)
    following = scores.max(axis=1, where=~assigned, initial=0, keepdims=True)
    return (last + following) / 2
