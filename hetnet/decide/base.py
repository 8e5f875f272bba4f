"""What all ways from scores to decisions share."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from hetnet.core.matrices import top_mask
from hetnet.core.notices import notice
from hetnet.core.settings import check_choice
from hetnet.evaluate.measures import METRICS, best_by_f1
from hetnet.evaluate.score_tables import ScoreTable, mapped
from hetnet.graph import Entities, Labels


class Decider(BaseEstimator):
    """Turns scores into decisions. Subclasses give `_assign`, and `_fit` if they learn.

    A single-label task gets exactly one class. A multi-label task gets at least one if every
    training entity has one. With `metric="macro"`, a single-label task's scores are divided by
    the power of the class's share that gives the best macro F1.
    """

    stores: ClassVar[Any] = ("multilabel_", "at_least_one_", "class_weights_")

    # Whether naming this decider for a single-label task is likely a mistake.
    for_several_labels = False

    @property
    def needs_batch(self) -> bool:
        """Whether an entity's classes depend on the others that are classified with it."""
        return False

    def check(self) -> None:
        """Refuse senseless settings."""
        check_choice("metric", getattr(self, "metric", "micro"), METRICS)

    def prepare(self, X: Entities, labels: Labels) -> Self:
        """Before any training, refuse settings that do not fit the task."""
        self.check()
        if self.for_several_labels and not labels.multilabel:
            notice(f"{type(self).__name__} has nothing to share out: each entity gets one class.")
        return self

    def fit(self, scores: ScoreTable, labels: Labels) -> Self:
        """Learn from out-of-fold scores."""
        self.check()
        self.multilabel_ = labels.multilabel
        self.at_least_one_ = labels.all_labelled
        self.class_weights_: Any = 1
        if labels.multilabel:
            self._fit(scores, labels)
        elif getattr(self, "metric", None) == "macro":
            weights = (np.maximum(labels.sizes, 1) ** -power for power in np.linspace(0, 1, 11))
            self.class_weights_ = best_by_f1(
                weights,
                lambda w: mapped(lambda part: top_mask(part * w, 1), scores),
                labels,
                "macro",
            )
        return self

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """True where a class is assigned."""
        if not self.multilabel_:
            return top_mask(scores * self.class_weights_, 1)
        return self._completed(self._assign(scores), scores)

    def decide_all(self, scores: ScoreTable) -> ScoreTable:
        """`decide` for a batch, which may hold only the top scores."""
        return mapped(self.decide, scores)

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        """The scores at which decisions would change, in a shape that broadcasts to `scores`."""
        assigned = self.decide(scores)
        last = scores.min(axis=1, where=assigned, initial=1, keepdims=True)
        following = scores.max(axis=1, where=~assigned, initial=0, keepdims=True)
        return (last + following) / 2

    def measures(self, truth: Labels, assigned: ScoreTable) -> dict[str, float]:
        """Figures of its own by which to judge the decisions."""
        return {}

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        pass

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _completed(self, assigned: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Give an entity with no class its best one, if every training entity had a class."""
        empty = ~assigned.any(axis=1)
        if self.at_least_one_ and empty.any():
            assigned[empty] = top_mask(scores[empty], 1)
        return assigned


class ThresholdDecider(Decider):
    """Assigns a class whose score reaches its entry in `thresholds_`."""

    stores: ClassVar[Any] = ("thresholds_",)
    thresholds_: np.ndarray

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return self.thresholds_[None, :] if self.multilabel_ else super().thresholds(scores)

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        return scores >= self.thresholds_
