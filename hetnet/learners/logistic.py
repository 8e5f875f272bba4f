"""Logistic regression."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import linear_model

from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.evaluate.score_tables import is_large
from hetnet.graph import Labels
from hetnet.learners.base import learnable
from hetnet.learners.linear import LinearLearner


@register("logistic-regression")
@estimator
class LogisticRegression(LinearLearner):
    """Multinomial for a single label, and one model per class for several or for very many.

    >>> vectors = sparse.csr_array([[1.0], [1], [1], [1]])
    >>> LogisticRegression().fit(vectors, Labels.of(list("aaab"))).scores(vectors[[0]]).round(2)
    array([[0.75, 0.25]])
    """

    slope = 1.0

    C: float = 30.0
    _: KW_ONLY
    random_state: Any = None

    def check(self) -> None:
        check_number("C", self.C, 1e-10)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        # The multinomial model holds a score for every entity and class.
        if labels.multilabel or is_large(labels.shape) or not len(learnable(labels)):
            return super().fit(vectors, labels)
        self.check()
        model = linear_model.LogisticRegression(C=self.C, max_iter=1000)
        model.fit(vectors, labels.codes, sample_weight=labels.weights)
        self.multilabel_ = False
        self.weights_ = np.zeros((vectors.shape[1], len(labels.classes)), np.float32)
        self.bias_ = np.where(labels.sizes > 0, 0, -np.inf)
        # Of two classes, only the second has weights.
        columns = model.classes_[-len(model.coef_) :]
        self.weights_[:, columns], self.bias_[columns] = model.coef_.T, model.intercept_
        return self

    def _estimator(self) -> linear_model.LogisticRegression:
        return linear_model.LogisticRegression(
            C=self.C, solver="liblinear", random_state=self.random_state or 0
        )
