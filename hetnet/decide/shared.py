"""One threshold for all classes."""

import numpy as np

from hetnet.components import register
from hetnet.decide.base import ThresholdDecider
from hetnet.evaluate.measures import f1_of_counts
from hetnet.graph import Labels
from hetnet.matrices import top_mask
from hetnet.settings import check_number


@register("shared-cut")
class SharedCut(ThresholdDecider):
    """The single threshold that is given, or else the one with the best F1.

    It suits probabilities, and unlike a threshold per class it serves classes with no example.

    >>> scores = np.array([[0.9, 0.6], [0.2, 0.8]])
    >>> SharedCut().fit(scores, Labels.of([["a", "b"], ["b"]])).decide(scores).tolist()
    [[True, True], [False, True]]
    """

    def __init__(self, threshold: float | None = None, *, metric: str = "micro") -> None:
        self.threshold = threshold
        self.metric = metric

    def check(self) -> None:
        super().check()
        if self.threshold is not None:
            check_number("threshold", self.threshold, 0, 1)

    def _fit(self, scores: np.ndarray, labels: Labels) -> None:
        if self.threshold is not None:
            self.thresholds_ = np.full(scores.shape[1], float(self.threshold))
            return
        truth, width = labels.dense(), scores.shape[1]
        # The best class is assigned whatever the threshold, if every entity must have one.
        reach = np.where(top_mask(scores, 1), np.inf, scores) if self.at_least_one_ else scores
        positives = scores[truth & (scores > 0)]
        quantiles = np.linspace(0, 1, 101)
        levels = np.unique(np.quantile(np.r_[positives, 1.0], quantiles, method="lower"))
        rows, columns = np.nonzero(reach >= levels[0])
        values, right = reach[rows, columns], truth[rows, columns]

        def quality(level: float) -> float:
            hits = np.bincount(columns[right & (values >= level)], minlength=width)
            assigned = np.bincount(columns[values >= level], minlength=width)
            return f1_of_counts(hits, assigned, labels.sizes, self.metric)

        qualities = np.array([quality(level) for level in levels])
        ties = levels[qualities == qualities.max()]
        best = ties[np.abs(ties - 0.5).argmin()]
        next_lower = scores.max(where=scores < best, initial=0)
        self.thresholds_ = np.full(width, (best + next_lower) / 2)
