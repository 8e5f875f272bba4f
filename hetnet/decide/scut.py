"""A threshold for each class."""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, row_chunks
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.decide.base import ThresholdDecider
from hetnet.evaluate.held_out import inner_folds
from hetnet.evaluate.measures import f1, f1_of_counts
from hetnet.evaluate.score_tables import ScoreTable, columns, some_rows
from hetnet.graph import Labels

_FBR_CHOICES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
# Micro F1 hardly moves with fbr, while each step silences more small classes.
_AS_GOOD = 0.0025


class Cuts(NamedTuple):
    """For each column: the best threshold, the F1 that it gives, and the top score."""

    thresholds: np.ndarray
    f1: np.ndarray
    top: np.ndarray


def best_cuts(scores: ScoreTable | sparse.csr_array, truth: Matrix) -> Cuts:
    """Thresholds lie halfway between two scores, and are infinite for a class with no member."""
    cuts = [
        (*_best_cut(values, true[rows] > 0, int(np.count_nonzero(true))), values.max(initial=0))
        for (rows, values), true in zip(_filled_cells(scores), columns(truth), strict=True)
    ]
    return Cuts(*np.array(cuts).T)


def _filled_cells(scores: ScoreTable | sparse.csr_array) -> Iterator[tuple[Any, np.ndarray]]:
    """The rows and values of each column. A score of zero plays no part in a cut."""
    if not isinstance(scores, sparse.csr_array):
        return ((slice(None), column) for column in columns(scores))
    cells = scores.tocsc()
    return ((cells.indices[a:b], cells.data[a:b]) for a, b in pairwise(cells.indptr.tolist()))


def _best_cut(scores: np.ndarray, truth: np.ndarray, size: int) -> tuple[float, float]:
    # The best cut always lies just under the score of a member.
    positives = np.sort(scores[truth & (scores > 0)])[::-1]
    if not len(positives):
        return np.inf, 0.0
    ordered = np.sort(scores[scores >= positives[-1]])
    hits = len(positives) - positives[::-1].searchsorted(positives)
    quality = f1(hits, len(ordered) - ordered.searchsorted(positives), size)
    best = quality.argmax()
    next_lower = (scores * (scores < positives[best])).max()
    return (positives[best] + next_lower) / 2, quality[best]


@register("scut")
class SCut(ThresholdDecider):
    """Gives each class the threshold that maximises its F1.

    >>> scores = np.array([[0.9, 0.4], [0.5, 0.3], [0.1, 0.1]])
    >>> SCut().fit(scores, Labels.of([["a", "b"], ["b"], []])).thresholds_.tolist()
    [0.7, 0.2]
    """

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        self.thresholds_ = best_cuts(scores, labels.matrix).thresholds


@register("scut-fbr")
@estimator
class SCutFBR(ThresholdDecider):
    """SCut that distrusts a class whose best F1 is under `fbr`.

    Such a class is never assigned (variant 0), or only from its top validation score up
    (variant 1). By default `fbr` is the least that does about as well as any in a further
    cross-validation.

    >>> scores = np.array([[0.9], [0.5], [0.4]])
    >>> SCutFBR(fbr=0.6).fit(scores, Labels.of([[], [], ["a"]])).thresholds_.tolist()
    [0.9]
    """

    stores = ("fbr_",)

    variant: int = 1
    fbr: float | None = None
    _: KW_ONLY
    metric: str = "micro"

    def check(self) -> None:
        super().check()
        if self.fbr is not None:
            check_number("fbr", self.fbr, 0, 1)
        if self.variant not in (0, 1):
            raise InputError(f"SCutFBR has no variant {self.variant!r}", cure="Use 0 or 1.")

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        self.fbr_ = self._tuned_fbr(scores, labels) if self.fbr is None else self.fbr
        self.thresholds_ = self._guarded(best_cuts(scores, labels.matrix), self.fbr_)

    def _guarded(self, cuts: Cuts, fbr: float) -> np.ndarray:
        distrusted = np.where((self.variant == 1) & (cuts.top > 0), cuts.top, np.inf)
        return np.where(cuts.f1 >= fbr, cuts.thresholds, distrusted)

    def _tuned_fbr(self, scores: ScoreTable, labels: Labels) -> float:
        if len(labels) < 2:
            return 0.0
        hits, given = np.zeros((2, len(_FBR_CHOICES), len(labels.classes)))
        for train, test in inner_folds(labels, 0):
            cuts = best_cuts(some_rows(scores, train), labels.matrix[train])
            for rows in row_chunks((len(test), len(labels.classes))):
                part, true = scores[test[rows]], labels.matrix[test[rows]].nonzero()
                for choice, fbr in enumerate(_FBR_CHOICES):
                    assigned = self._completed(part >= self._guarded(cuts, fbr), part)
                    hits[choice] += np.bincount(true[1], assigned[true], len(labels.classes))
                    given[choice] += assigned.sum(axis=0)
        quality = f1_of_counts(hits, given, labels.sizes, self.metric)
        return _FBR_CHOICES[np.argmax(quality >= quality.max() - _AS_GOOD)]
