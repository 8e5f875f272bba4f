"""Learners that are a weight for each term and class."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from hetnet.classify.learners.base import Learner, learnable
from hetnet.graph import Labels
from hetnet.matrices import dense
from hetnet.represent.products import narrow

# Margins end near ±1, where a gentle slope would call a sure decision doubtful.
MARGIN_SLOPE = 4.0


class LinearLearner(Learner):
    """Scores are the softmax of the margins or, for several labels, their logistic.

    `weights_` is terms by classes. A class with no member has the `bias_` −∞, and one with all
    entities +∞. Subclasses give `_estimator`, of which only the weights are kept.
    """

    _slope = MARGIN_SLOPE

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        vectors, members = narrow(vectors), labels.matrix.tocsc()
        self.multilabel_ = labels.multilabel
        self.bias_ = np.where(labels.sizes > 0, np.inf, -np.inf)
        rows = [sparse.csr_array((1, self._width(vectors)), dtype=np.float32)] * len(self.bias_)
        for column in learnable(labels):
            model = self._estimator().fit(vectors, members[:, [column]].toarray().ravel() > 0)
            rows[column] = sparse.csr_array(self._weights(model, vectors), dtype=np.float32)
            self.bias_[column] = model.intercept_[0]
        self.weights_ = sparse.vstack(rows).T.tocsr()
        return self

    def margins(self, vectors: sparse.csr_array) -> np.ndarray:
        return dense(vectors @ self.weights_) + self.bias_

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        odds = np.clip(self._slope * self.margins(vectors), -1e300, 1e300)
        if self.multilabel_:
            return expit(odds)
        return softmax(odds, axis=1) * (self.bias_ > -np.inf)

    def _weights(self, model: Any, vectors: sparse.csr_array) -> np.ndarray:
        return model.coef_

    def _width(self, vectors: sparse.csr_array) -> int:
        return vectors.shape[1]

    def _estimator(self) -> Any:
        """A scikit-learn model for one class against the rest."""
        raise NotImplementedError
