"""Support vector machines with a kernel."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from hetnet.core.matrices import dense, row_chunks
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, check_number, estimator
from hetnet.features.products import narrow
from hetnet.graph import Labels
from hetnet.learners.base import Learner
from hetnet.learners.linear import LinearLearner


@register("kernel-svm")
@estimator
class KernelSVM(LinearLearner):
    """An SVM for each class, with an "rbf", "poly", "sigmoid" or "linear" kernel.

    `weights_` has a row for each of the `support_vectors_`.

    >>> from hetnet import ContentClassifier
    >>> texts, labels = ["hot", "cold", "hot cold", "mild"], ["one", "one", "other", "other"]
    >>> ContentClassifier(KernelSVM(gamma=5)).fit(texts, labels).predict(["cold hot"]).tolist()
    ['other']
    """

    stores = ("support_vectors_",)
    _axis = 0

    kernel: str = "rbf"
    C: float = 10.0
    _: KW_ONLY
    gamma: float = 0.5
    degree: int = 2
    random_state: Any = None

    def check(self) -> None:
        check_choice("kernel", self.kernel, ("rbf", "poly", "sigmoid", "linear"))
        check_number("C", self.C, 1e-10)
        check_number("gamma", self.gamma)
        check_count("degree", self.degree, 0)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        super().fit(vectors, labels)
        used = np.flatnonzero(np.diff(self.weights_.indptr))
        self.support_vectors_, self.weights_ = narrow(vectors[used]), self.weights_[used]
        return self

    def margins(self, vectors: sparse.csr_array) -> np.ndarray:
        margins = np.tile(self._bias, (vectors.shape[0], 1))
        shape = vectors.shape[0], self.weights_.shape[0]
        settings = {"gamma": self.gamma, "degree": self.degree, "coef0": 1}
        for rows in row_chunks(shape) if self.weights_.nnz else ():
            kernel = pairwise_kernels(
                vectors[rows], self.support_vectors_, self.kernel, filter_params=True, **settings
            )
            margins[rows] += kernel @ self.weights_
        return margins

    attribute = Learner.attribute

    def _weights(self, model: SVC) -> tuple[np.ndarray, np.ndarray]:
        return model.support_, dense(model.dual_coef_)[0]

    def _estimator(self) -> SVC:
        return SVC(kernel=self.kernel, C=self.C, gamma=self.gamma, degree=self.degree, coef0=1)
