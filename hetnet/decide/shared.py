"""Thresholds for scores that are probabilities, and so mean the same in every class."""

from dataclasses import KW_ONLY

import numpy as np

from hetnet.core.matrices import row_chunks, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.decide.base import ThresholdDecider
from hetnet.evaluate.measures import f1_of_counts
from hetnet.evaluate.score_tables import ScoreTable, mapped, stored
from hetnet.graph import Labels

# A class's F1 is drawn towards the mean of all classes, as if by this many more decisions.
_SHRINKAGE = 10
# Even for micro F1 the macro F1 counts: rare classes gain, at next to no cost.
_MACRO_WEIGHT = {"micro": 1.0, "macro": 30.0}
# No more labels are assigned than this many times the true ones; the step that gets there.
_MOST_TIMES, _RAISE = {"micro": 1.5, "macro": 3.0}, 1.1
# Under this held-out F1 the scores are guesses, and one under that score is not worth making.
_NO_SKILL, _GUESS = 0.1, 0.2


@register("shared-cut")
@estimator
class SharedCut(ThresholdDecider):
    """The single threshold that is given, or else the one with the best F1.

    It suits probabilities, and unlike a threshold per class it serves classes with no example.

    >>> scores = np.array([[0.9, 0.6], [0.2, 0.8]])
    >>> SharedCut().fit(scores, Labels.of([["a", "b"], ["b"]])).decide(scores).tolist()
    [[True, True], [False, True]]
    """

    threshold: float | None = None
    _: KW_ONLY
    metric: str = "micro"

    def check(self) -> None:
        super().check()
        if self.threshold is not None:
            check_number("threshold", self.threshold, 0, 1)

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        given = self.threshold
        threshold = self._tuned(scores, labels) if given is None else float(given)
        self.thresholds_ = np.full(scores.shape[1], threshold)

    def _tuned(self, scores: ScoreTable, labels: Labels) -> float:
        parts = list(row_chunks(scores.shape))
        members = np.concatenate([scores[rows][labels[rows].dense()] for rows in parts])
        quantiles = np.linspace(0, 1, 101)
        levels = np.unique(np.quantile(np.r_[members[members > 0], 1], quantiles, method="lower"))
        counts = sum(self._counts(scores[rows], labels[rows].dense(), levels) for rows in parts)
        hits, given = np.asarray(counts)
        qualities = f1_of_counts(hits, given, labels.sizes, self.metric)
        ties = levels[qualities == qualities.max()]
        best = ties[np.abs(ties - 0.5).argmin()]
        blocks = (scores[rows] for rows in parts)
        return (best + max(block.max(where=block < best, initial=0) for block in blocks)) / 2

    def _counts(self, scores: np.ndarray, truth: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """The right decisions and then all decisions, each as levels by classes."""
        # The best class is assigned whatever the threshold, if every entity must have one.
        reach = np.where(top_mask(scores, 1), np.inf, scores) if self.at_least_one_ else scores
        cells, width = np.nonzero(reach >= levels[0]), scores.shape[1]
        bins = (levels.searchsorted(reach[cells], side="right") - 1) * width + cells[1]
        counts = [np.bincount(b, minlength=len(levels) * width) for b in (bins[truth[cells]], bins)]
        return np.reshape(counts, (2, len(levels), width))[:, ::-1].cumsum(axis=1)[:, ::-1]


@register("calibrated-cut")
@estimator(kw_only=True)
class CalibratedCut(ThresholdDecider):
    """The thresholds that maximise a mix of expected micro and macro F1, led by `metric`.

    Assigning a class raises an F1 if its probability is above half of that F1. Each threshold is
    therefore a mean of half the overall F1 and half the class's own, which weighs more the rarer
    the class is. Nothing is searched for, so a class with two examples is not fitted to them.

    >>> scores = np.array([[0.9, 0.6], [0.2, 0.8]])
    >>> CalibratedCut().fit(scores, Labels.of([["a", "b"], ["b"]])).thresholds_.tolist()
    [0.5, 0.5]
    """

    metric: str = "micro"

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        sizes, seen = labels.sizes, labels.sizes > 0
        self.thresholds_ = np.full(len(sizes), 0.35)
        if not seen.any():
            return
        for _ in range(3):
            assigned = stored(mapped(self.decide, scores))
            hits = 2 * (assigned * labels.matrix).sum(axis=0, dtype=float)
            totals = sizes + assigned.sum(axis=0)
            overall, mean = hits.sum() / totals.sum(), np.mean(hits[seen] / totals[seen])
            own = (hits + _SHRINKAGE * mean) / (totals + _SHRINKAGE)
            weight = seen * _MACRO_WEIGHT[self.metric] * totals[seen].mean() / np.maximum(totals, 1)
            self.thresholds_ = np.maximum((overall + weight * own) / (1 + weight) / 2, 0.05)
        # Where the scores know next to nothing, F1 is best served by assigning most classes.
        if overall < _NO_SKILL:
            self.thresholds_ = np.maximum(self.thresholds_, _GUESS)
            assigned = stored(mapped(self.decide, scores))
        most, count = _MOST_TIMES[self.metric] * max(sizes.sum(), len(labels)), assigned.sum()
        while count > most:
            self.thresholds_ = np.maximum(self.thresholds_, _RAISE * self.thresholds_.min())
            count = stored(mapped(self.decide, scores)).sum()
