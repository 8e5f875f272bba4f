"""Support vector machines."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, LinearSVC

from hetnet.classify.learners.linear import LinearLearner
from hetnet.components import register
from hetnet.graph import Labels
from hetnet.matrices import dense, row_chunks
from hetnet.represent.products import narrow
from hetnet.settings import check_choice, check_count, check_number


@register("svm")
class SVM(LinearLearner):
    """A linear SVM for each class. A greater `C` fits the training entities more closely.

    >>> from hetnet import ContentClassifier
    >>> ContentClassifier(SVM()).fit(["cats purr", "dogs bark"], [0, 1]).predict(["a dog"])
    array([1])
    """

    def __init__(self, C: float = 1.0, *, balanced: bool = False, random_state: Any = None) -> None:
        self.C = C
        self.balanced = balanced
        self.random_state = random_state

    def check(self) -> None:
        check_number("C", self.C, 1e-10)

    def _estimator(self) -> LinearSVC:
        weights = "balanced" if self.balanced else None
        return LinearSVC(C=self.C, class_weight=weights, random_state=self.random_state or 0)


@register("kernel-svm")
class KernelSVM(LinearLearner):
    """An SVM for each class, with an "rbf", "poly", "sigmoid" or "linear" kernel.

    `weights_` has a row for each of the `support_vectors_`.

    >>> from hetnet import ContentClassifier
    >>> texts, labels = ["hot", "cold", "hot cold", "mild"], ["one", "one", "other", "other"]
    >>> ContentClassifier(KernelSVM(gamma=5)).fit(texts, labels).predict(["cold hot"]).tolist()
    ['other']
    """

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 10.0,
        *,
        gamma: float = 0.5,
        degree: int = 2,
        random_state: Any = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.random_state = random_state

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
        margins = np.tile(self.bias_, (vectors.shape[0], 1))
        shape = vectors.shape[0], self.weights_.shape[0]
        settings = {"gamma": self.gamma, "degree": self.degree, "coef0": 1}
        for rows in row_chunks(shape) if self.weights_.nnz else ():
            kernel = pairwise_kernels(
                vectors[rows], self.support_vectors_, self.kernel, filter_params=True, **settings
            )
            margins[rows] += kernel @ self.weights_
        return margins

    def _weights(self, model: SVC, vectors: sparse.csr_array) -> np.ndarray:
        weights = np.zeros((1, vectors.shape[0]))
        weights[0, model.support_] = dense(model.dual_coef_)[0]
        return weights

    def _width(self, vectors: sparse.csr_array) -> int:
        return vectors.shape[0]

    def _estimator(self) -> SVC:
        return SVC(kernel=self.kernel, C=self.C, gamma=self.gamma, degree=self.degree, coef0=1)
