"""Class retrieval: each class is one document or profile, and the entity is the query."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from hetnet.augment.held_out import centroid_scorer
from hetnet.core.matrices import divide, normalise_rows, unit_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.evaluate.score_tables import ScoreTable, in_chunks
from hetnet.features import Representation
from hetnet.features.weighting import document_frequency
from hetnet.graph import Labels
from hetnet.learners.base import Learner, check_counts
from hetnet.learners.linear import LinearLearner, packed, single
from hetnet.learners.ridge import without_rounding


@register("tf-icf")
class TfIcf(Learner):
    """The cosine of entity and class, with counts weighted by log(classes / classes with t).

    >>> counts = sparse.csr_array([[1.0, 0, 5], [0, 1, 5]])
    >>> TfIcf().fit(counts, Labels.of(["a", "b"])).scores(sparse.csr_array([[3.0, 4, 9]]))
    array([[0.6, 0.8]])
    """

    stores = ("icf_", "weights_")

    def representation(self) -> Representation:
        return Representation("count", normalise=False)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        check_counts(self, vectors)
        documents = sparse.csr_array(labels.matrix.T @ vectors)
        frequency = document_frequency(documents)
        self.icf_ = np.log(np.maximum(divide(np.count_nonzero(labels.sizes), frequency), 1))
        self.weights_ = self._weighted(documents).T.tocsr()
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        return (self._weighted(vectors) @ self.weights_).toarray()

    def _weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        return unit_rows(sparse.csr_array(counts * self.icf_))


@register("language-model")
@estimator
class LanguageModel(Learner):
    """How likely each class is to write one of the entity's words: a geometric mean over them.

    A class's model has the share `smoothing` of the collection's (Jelinek-Mercer). An entity's
    scores sum to 1.

    >>> counts = sparse.csr_array([[2.0, 0], [0, 2]])
    >>> LanguageModel(0.5).fit(counts, Labels.of(["a", "b"])).scores(sparse.csr_array([[7.0, 0]]))
    array([[0.75, 0.25]])
    """

    stores = ("weights_", "known_")

    smoothing: float = 0.3

    def check(self) -> None:
        check_number("smoothing", self.smoothing, 1e-10, 1)

    def representation(self) -> Representation:
        return Representation("count", normalise=False)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        check_counts(self, vectors)
        documents = sparse.csr_array(labels.matrix.T @ vectors)
        self.weights_ = likelihood_gains(documents, vectors.sum(axis=0), self.smoothing).T.tocsr()
        self.known_ = labels.sizes > 0
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        gains = (normalise_rows(vectors) @ self.weights_).toarray()
        return softmax(np.where(self.known_, gains, -1e300), axis=1) * self.known_


def likelihood_gains(
    documents: sparse.csr_array, collection: np.ndarray, smoothing: float
) -> sparse.csr_array:
    """log P(t|d), less its value in a document without t. So it is sparse, and ranks alike."""
    gains = normalise_rows(documents)
    background = smoothing * divide(collection, collection.sum())[gains.indices]
    gains.data = np.log1p((1 - smoothing) * divide(gains.data, background))
    return gains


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
        self.weights_ = packed(self.weights_)
        scores = centroid_scorer(vectors, labels, self.weights_)
        return in_chunks(labels.shape, lambda rows: without_rounding(single(scores(rows))))

    def from_margins(self, margins: np.ndarray) -> np.ndarray:
        return np.maximum(margins, 0)

    def _inputs(self, vectors: sparse.csr_array) -> sparse.csr_array:
        return unit_rows(vectors)
