"""Logistic regression and the perceptron, of which scikit-learn finds the weights."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import linear_model

from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.evaluate.score_tables import columns, is_large
from hetnet.features.products import narrow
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


@register("perceptron")
@estimator
class Perceptron(LinearLearner):
    """For each class, adds the vectors that it misses and subtracts those that it wrongly takes.

    `fit` passes over the entities `epochs` times, shuffled; `partial_fit` once, in their order.

    >>> vectors, labels = sparse.csr_array([[1.0, 0], [0, 2]]), Labels.of(["a", "b"])
    >>> Perceptron().partial_fit(vectors, labels).weights_.toarray().tolist()
    [[1.0, -1.0], [-2.0, 2.0]]
    """

    epochs: int = 10
    _: KW_ONLY
    random_state: Any = None

    def check(self) -> None:
        check_count("epochs", self.epochs)

    def partial_fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        """Go on from the weights so far. The columns of both arguments must stay the same."""
        if not hasattr(self, "weights_"):
            self.multilabel_, self.bias_ = labels.multilabel, np.zeros(len(labels.classes))
            self.weights_ = sparse.csr_array((vectors.shape[1], len(labels.classes)))
        vectors, by_class, rows = narrow(vectors), self.weights_.T.tocsr(), []
        for column, members in enumerate(columns(labels.matrix)):
            model = linear_model.Perceptron(shuffle=False)
            model.coef_ = by_class[[column]].toarray().astype(vectors.dtype)
            model.intercept_ = np.nan_to_num(self.bias_[[column]], posinf=0, neginf=0)
            model.partial_fit(vectors, members > 0, classes=[False, True])
            rows.append(sparse.csr_array(model.coef_, dtype=np.float32))
            self.bias_[column] = model.intercept_[0]
        self.weights_ = sparse.vstack(rows).T.tocsr()
        return self

    def _estimator(self) -> linear_model.Perceptron:
        seed = self.random_state or 0
        return linear_model.Perceptron(max_iter=self.epochs, tol=None, random_state=seed)
