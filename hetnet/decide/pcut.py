"""The top entities of each class."""

import numpy as np

from hetnet.components import register
from hetnet.decide.base import Decider
from hetnet.errors import InputError
from hetnet.evaluate.measures import mean_f1
from hetnet.graph import Labels
from hetnet.settings import check_number

# Nearest to 1 first, which settles ties.
_FACTORS = sorted((np.arange(10, 41) / 20).tolist(), key=lambda x: abs(x - 1))


@register("pcut")
class PCut(Decider):
    """Gives class c its best round(x·P(c)·n) entities of a batch of n; by default x is tuned.

    >>> scores = np.array([[0.9, 0.2], [0.8, 0.1], [0.7, 0.3], [0.1, 0.0]])
    >>> labels = Labels.of([["a"], ["a"], ["b"], []])
    >>> PCut(x=1).fit(scores, labels).decide(scores).astype(int).T.tolist()
    [[1, 1, 0, 0], [0, 0, 1, 0]]
    """

    for_several_labels = True

    def __init__(self, x: float | None = None, *, metric: str = "micro") -> None:
        self.x = x
        self.metric = metric

    @property
    def needs_batch(self) -> bool:
        return getattr(self, "multilabel_", True)

    def check(self) -> None:
        super().check()
        if self.x is not None:
            check_number("x", self.x)

    def _fit(self, scores: np.ndarray, labels: Labels) -> None:
        self.prior_, truth, ranks = labels.prior, labels.dense(), _ranks(scores)

        def quality(x: float) -> float:
            return mean_f1(truth, self._completed(self._within(ranks, x), scores), self.metric)

        self.x_ = max(_FACTORS, key=quality) if self.x is None else self.x

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        if len(scores) == 1:
            raise InputError(
                "PCut shares out a batch of entities, and was given one",
                cure="Classify several together, or use proportional thresholds.",
            )
        return self._within(_ranks(scores), self.x_)

    def _within(self, ranks: np.ndarray, x: float) -> np.ndarray:
        return ranks < np.floor(x * self.prior_ * len(ranks) + 0.5)


def _ranks(scores: np.ndarray) -> np.ndarray:
    """Each entity's place in each column, from 0. A score of zero has no place."""
    places = np.argsort(-scores, axis=0, kind="stable").argsort(axis=0)
    return np.where(scores > 0, places, np.inf)
