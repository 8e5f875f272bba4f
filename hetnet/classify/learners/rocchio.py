"""Rocchio's class profiles."""

from typing import Self

import numpy as np
from scipy import sparse

from hetnet.classify.learners.base import Learner
from hetnet.components import register
from hetnet.graph import Labels
from hetnet.matrices import divide, unit_rows
from hetnet.settings import check_number


@register("rocchio")
class Rocchio(Learner):
    """The cosine with β·(the class's centroid) − γ·(the others' centroid), less negative weights.

    >>> vectors = sparse.csr_array([[1.0, 0], [0, 1]])
    >>> Rocchio().fit(vectors, Labels.of(["a", "b"])).scores(sparse.csr_array([[3.0, 4]]))
    array([[0.6, 0.8]])
    """

    def __init__(self, beta: float = 16.0, gamma: float = 4.0) -> None:
        self.beta = beta
        self.gamma = gamma

    def check(self) -> None:
        check_number("beta", self.beta, 1e-10)
        check_number("gamma", self.gamma)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        # Only a term that the class uses can end up with a positive weight.
        sums = (labels.matrix.T @ vectors).tocoo()
        sizes, elsewhere = labels.sizes[sums.row], vectors.sum(axis=0)[sums.col] - sums.data
        weights = self.beta * sums.data / sizes - self.gamma * divide(
            elsewhere, len(labels) - sizes
        )
        profiles = sparse.csr_array((np.maximum(weights, 0), sums.coords), shape=sums.shape)
        self.weights_ = unit_rows(profiles).T.tocsr()
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        return np.maximum((unit_rows(vectors) @ self.weights_).toarray(), 0)
