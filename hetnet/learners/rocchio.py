"""Rocchio's class profiles."""

from typing import Self

import numpy as np
from scipy import sparse

from hetnet.core.matrices import divide, unit_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.evaluate.score_tables import ScoreTable, in_chunks
from hetnet.graph import Labels
from hetnet.learners.linear import LinearLearner, packed
from hetnet.learners.ridge import without_rounding


@register("rocchio")
@estimator
class Rocchio(LinearLearner):
    """The cosine with β·(the class's centroid) − γ·(the others' centroid), less negative weights.

    >>> vectors = sparse.csr_array([[1.0, 0], [0, 1]])
    >>> Rocchio().fit(vectors, Labels.of(["a", "b"])).scores(sparse.csr_array([[3.0, 4]]))
    array([[0.6, 0.8]])
    """

    takes_weights = False

    beta: float = 16.0
    gamma: float = 4.0

    def check(self) -> None:
        check_number("beta", self.beta, 1e-10)
        check_number("gamma", self.gamma)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        # Only a term that the class uses can end up with a positive weight.
        sums = (labels.matrix.T @ vectors).tocoo()
        sizes, elsewhere = labels.sizes[sums.row], vectors.sum(axis=0)[sums.col] - sums.data
        others = divide(elsewhere, len(labels) - sizes)
        weights = np.maximum(self.beta * sums.data / sizes - self.gamma * others, 0)
        profiles = sparse.csr_array((weights, sums.coords), shape=sums.shape)
        self.weights_ = unit_rows(profiles).T.tocsr()
        self.bias_, self.multilabel_ = np.zeros(labels.shape[1]), labels.multilabel
        return self

    def fit_held_out(self, vectors: sparse.csr_array, labels: Labels) -> ScoreTable | None:
        """A plain centroid is a sum, from which an entity is easily taken."""
        self.fit(vectors, labels)
        if self.gamma or vectors.data.min(initial=0) < 0:
            return None
        self.weights_, sums = packed(self.weights_), labels.matrix.T @ vectors
        squared, lengths = (sums * sums).sum(axis=1), np.sqrt((vectors * vectors).sum(axis=1))

        def held_out(rows: slice) -> np.ndarray:
            cosines, (members, classes) = self.margins(vectors[rows]), labels[rows].matrix.nonzero()
            own = lengths[rows][members]
            products = cosines[members, classes] * np.sqrt(squared[classes])
            rest = squared[classes] - 2 * products * own + own**2
            cosines[members, classes] = (rest > 1e-3) * (products - own) / np.sqrt(abs(rest) + 1e-9)
            return without_rounding(cosines.astype(np.float32))

        return in_chunks(labels.shape, held_out)

    def from_margins(self, margins: np.ndarray) -> np.ndarray:
        return np.maximum(margins, 0)

    def _inputs(self, vectors: sparse.csr_array) -> sparse.csr_array:
        return unit_rows(vectors)
