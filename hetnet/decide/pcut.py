"""Decisions that keep each class's share of the entities."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError
from hetnet.core.matrices import indicator, scale_rows, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.decide.base import ThresholdDecider
from hetnet.evaluate.measures import best_by_f1
from hetnet.evaluate.score_tables import ScoreTable, TopScores, columns, mapped, stored
from hetnet.graph import Labels

# Nearest to 1 first, which settles ties.
_FACTORS = sorted((np.arange(10, 41) / 20).tolist(), key=lambda x: abs(x - 1))


@register("pcut")
@estimator
class PCut(ThresholdDecider):
    """Gives class c its best round(x·P(c)·n) entities of a batch of n; by default x is tuned.

    `thresholds_` are where the cuts fell in training. They serve certainty, and decide nothing.

    >>> scores = np.array([[0.9, 0.2], [0.8, 0.1], [0.7, 0.3], [0.1, 0.0]])
    >>> labels = Labels.of([["a"], ["a"], ["b"], []])
    >>> PCut(x=1).fit(scores, labels).decide(scores).astype(int).T.tolist()
    [[1, 1, 0, 0], [0, 0, 1, 0]]
    """

    stores = ("prior_", "x_")
    for_several_labels = True

    x: float | None = None
    _: KW_ONLY
    metric: str = "micro"

    @property
    def needs_batch(self) -> bool:
        return getattr(self, "multilabel_", True)

    def check(self) -> None:
        super().check()
        if self.x is not None:
            check_number("x", self.x)

    def decide_all(self, scores: ScoreTable) -> ScoreTable:
        if not (self.multilabel_ and isinstance(scores, TopScores)):
            return super().decide_all(scores)
        return TopScores(self._sharing(scores)(self.x_), np.zeros(len(scores), bool))

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        self.prior_ = labels.prior
        self.x_: Any = self.x
        if self.x is None:
            self.x_ = best_by_f1(_FACTORS, self._sharing(scores), labels, self.metric)
        quotas = self._quotas(self.x_, len(labels))
        self.thresholds_ = np.array(list(map(_threshold_for, columns(scores), quotas)))

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        if len(scores) == 1:
            raise InputError(
                "PCut shares out a batch of entities, and was given one",
                cure="Classify several together, or use proportional thresholds.",
            )
        return self._sharing(scores)(self.x_).toarray()

    def _sharing(self, scores: ScoreTable) -> Callable[[float], sparse.csr_array]:
        """The decisions on a batch, as a function of x."""
        places, best = _places(scores), stored(mapped(lambda part: top_mask(part, 1), scores))

        def assigned(x: float) -> sparse.csr_array:
            within = places.data < self._quotas(x, len(scores))[places.col]
            cells = indicator(places.row[within], places.col[within], places.shape)
            lacking = (np.diff(cells.indptr) == 0) & self.at_least_one_
            return cells + scale_rows(best, lacking) > 0

        return assigned

    def _quotas(self, x: float, batch: int) -> np.ndarray:
        return np.floor(x * self.prior_ * batch + 0.5).astype(int)


def _places(scores: ScoreTable) -> sparse.coo_array:
    """Each entity's place in each column, from 0. A score of zero has no place."""
    cells = stored(scores).tocsc()
    cells.eliminate_zeros()
    for start, end in pairwise(cells.indptr.tolist()):
        column = cells.data[start:end]
        column[np.argsort(-column, kind="stable")] = np.arange(len(column))
    return cells.tocoo()


@register("proportional")
class ProportionalCut(ThresholdDecider):
    """Gives each class the threshold that assigns it as often as it occurs in training.

    >>> scores = np.array([[0.9, 0.4], [0.5, 0.3], [0.1, 0.1]])
    >>> ProportionalCut().fit(scores, Labels.of([["b"], ["a"], ["b"]])).thresholds_.tolist()
    [0.7, 0.2]
    """

    for_several_labels = True

    def _fit(self, scores: ScoreTable, labels: Labels) -> None:
        self.thresholds_ = np.array(list(map(_threshold_for, columns(scores), labels.sizes)))


def _threshold_for(scores: np.ndarray, size: int) -> float:
    """The threshold that `size` of the scores reach."""
    taken = np.sort(scores[scores > 0])[::-1][:size]
    if not len(taken):
        return np.inf
    return (taken[-1] + scores.max(where=scores < taken[-1], initial=0)) / 2
