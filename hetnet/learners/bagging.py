"""Bagging."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from hetnet.core.registry import register
from hetnet.core.settings import check_count, estimator
from hetnet.graph import Labels
from hetnet.learners.reductions import MetaLearner


@register("bagging")
@estimator
class Bagging(MetaLearner):
    """The mean score of `rounds` learners, each trained on entities drawn with replacement.

    >>> vectors, labels = sparse.csr_array([[1.0, 0], [0, 1]] * 5), Labels.of(["a", "b"] * 5)
    >>> Bagging(random_state=0).fit(vectors, labels).scores(vectors[:2]).argmax(axis=1).tolist()
    [0, 1]
    """

    stores = ("models_",)

    learner: Any = None
    rounds: int = 10
    _: KW_ONLY
    random_state: Any = None

    def check(self) -> None:
        super().check()
        check_count("rounds", self.rounds)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        random = check_random_state(self.random_state)
        draws = random.randint(len(labels), size=(self.rounds, len(labels)))
        self.models_ = [self._new().fit(vectors[rows], labels[rows]) for rows in draws]
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        return np.divide(sum(model.scores(vectors) for model in self.models_), len(self.models_))
