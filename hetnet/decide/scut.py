"""A threshold for each class."""

from typing import NamedTuple

import numpy as np

from hetnet.components import register
from hetnet.decide.base import ThresholdDecider
from hetnet.errors import InputError
from hetnet.evaluate import folds
from hetnet.evaluate.measures import f1, mean_f1
from hetnet.graph import Labels
from hetnet.settings import check_number

_FBR_CHOICES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


class Cuts(NamedTuple):
    """For each column: the best threshold, the F1 that it gives, and the top score."""

    thresholds: np.ndarray
    f1: np.ndarray
    top: np.ndarray


def best_cuts(scores: np.ndarray, truth: np.ndarray) -> Cuts:
    """Thresholds lie halfway between two scores, and are infinite for a class with no member."""
    found = np.array([_best_cut(*pair) for pair in zip(scores.T, truth.T, strict=True)])
    return Cuts(found[:, 0], found[:, 1], scores.max(axis=0))


def _best_cut(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    # The best cut always lies just under the score of a member.
    ordered, positives = np.sort(scores), np.sort(scores[truth & (scores > 0)])[::-1]
    if not len(positives):
        return np.inf, 0.0
    below = ordered.searchsorted(positives)
    hits = len(positives) - positives[::-1].searchsorted(positives)
    quality = f1(hits, len(ordered) - below, truth.sum())
    best = quality.argmax()
    next_lower = ordered[below[best] - 1] if below[best] else 0.0
    return (positives[best] + next_lower) / 2, quality[best]


@register("scut")
class SCut(ThresholdDecider):
    """Gives each class the threshold that maximises its F1.

    >>> scores = np.array([[0.9, 0.4], [0.5, 0.3], [0.1, 0.1]])
    >>> SCut().fit(scores, Labels.of([["a", "b"], ["b"], []])).thresholds_.tolist()
    [0.7, 0.2]
    """

    def _fit(self, scores: np.ndarray, labels: Labels) -> None:
        self.thresholds_ = best_cuts(scores, labels.dense()).thresholds


@register("scut-fbr")
class SCutFBR(ThresholdDecider):
    """SCut that distrusts a class whose best F1 is under `fbr`.

    Such a class is never assigned (variant 0), or only from its top validation score up
    (variant 1). By default `fbr` is tuned by a further cross-validation.

    >>> scores = np.array([[0.9], [0.5], [0.4]])
    >>> SCutFBR(fbr=0.6).fit(scores, Labels.of([[], [], ["a"]])).thresholds_.tolist()
    [0.9]
    """

    def __init__(
        self, variant: int = 1, fbr: float | None = None, *, metric: str = "micro"
    ) -> None:
        self.variant = variant
        self.fbr = fbr
        self.metric = metric

    def check(self) -> None:
        super().check()
        if self.fbr is not None:
            check_number("fbr", self.fbr, 0, 1)
        if self.variant not in (0, 1):
            raise InputError(f"SCutFBR has no variant {self.variant!r}", cure="Use 0 or 1.")

    def _fit(self, scores: np.ndarray, labels: Labels) -> None:
        self.fbr_ = self._tuned_fbr(scores, labels) if self.fbr is None else self.fbr
        self.thresholds_ = self._guarded(best_cuts(scores, labels.dense()), self.fbr_)

    def _guarded(self, cuts: Cuts, fbr: float) -> np.ndarray:
        distrusted = np.where((self.variant == 1) & (cuts.top > 0), cuts.top, np.inf)
        return np.where(cuts.f1 >= fbr, cuts.thresholds, distrusted)

    def _tuned_fbr(self, scores: np.ndarray, labels: Labels) -> float:
        if len(labels) < 2:
            return 0.0
        truth, splits = labels.dense(), folds(labels)
        cuts = [best_cuts(scores[train], truth[train]) for train, _ in splits]

        def quality(fbr: float) -> float:
            assigned = np.zeros_like(truth)
            for (_, test), cut in zip(splits, cuts, strict=True):
                assigned[test] = scores[test] >= self._guarded(cut, fbr)
            return mean_f1(truth, self._completed(assigned, scores), self.metric)

        return max(_FBR_CHOICES, key=quality)
