"""Naive Bayes."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import logit, softmax

from hetnet.classify.learners.base import Learner, check_counts
from hetnet.components import register
from hetnet.graph import Labels
from hetnet.matrices import divide, row_sums
from hetnet.represent import Representation
from hetnet.settings import check_choice, check_number


@register("naive-bayes")
class NaiveBayes(Learner):
    """Multinomial Naive Bayes; an entity's scores sum to 1.

    `alpha` is Laplace's smoothing. With `mixture` λ, P(t|c) is instead (1 − λ) times the class's
    share of t plus λ times the collection's. `prior` is "learned" or "uniform". An entity with
    several labels trains each of its classes.

    >>> counts = sparse.csr_array([[2.0, 0], [0, 2]])
    >>> NaiveBayes().fit(counts, Labels.of(["a", "b"])).scores(sparse.csr_array([[1.0, 0]]))
    array([[0.75, 0.25]])
    """

    def __init__(
        self, alpha: float = 1.0, *, mixture: float | None = None, prior: str = "learned"
    ) -> None:
        self.alpha = alpha
        self.mixture = mixture
        self.prior = prior

    def check(self) -> None:
        check_number("alpha", self.alpha, 1e-10)
        check_choice("prior", self.prior, ("learned", "uniform"))
        if self.mixture is not None:
            check_number("mixture", self.mixture, 1e-10, 1)

    def representation(self) -> Representation:
        return Representation("count", normalise=False)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        check_counts(self, vectors)
        sizes = labels.sizes if self.prior == "learned" else np.sign(labels.sizes)
        with np.errstate(divide="ignore"):
            self.bias_ = np.log(divide(sizes, sizes.sum()))
        self._count(vectors, labels)
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        if np.isinf(self.bias_).all():
            return np.zeros((vectors.shape[0], len(self.bias_)))
        return softmax(self._events(vectors) @ self.weights_ + self.bias_, axis=1)

    def _events(self, vectors: sparse.csr_array) -> sparse.csr_array:
        return vectors

    def _count(self, vectors: sparse.csr_array, labels: Labels) -> None:
        counts, overall = (vectors.T @ labels.matrix).toarray(), vectors.sum(axis=0)
        totals = counts.sum(axis=0)
        shares = self._smoothed(counts, totals, len(counts), divide(overall, overall.sum()))
        self.weights_ = np.log(shares)

    def _smoothed(
        self, counts: np.ndarray, totals: np.ndarray, outcomes: int, overall: np.ndarray
    ) -> np.ndarray:
        """P(t|c), terms by classes."""
        if self.mixture is None:
            return (counts + self.alpha) / (totals + self.alpha * outcomes)
        mixed = (1 - self.mixture) * divide(counts, totals) + self.mixture * overall[:, None]
        # A term that never occurs, or always, must count alike for every class.
        return np.clip(mixed, 1e-300, 1 - 1e-12)


@register("bernoulli-naive-bayes")
class BernoulliNaiveBayes(NaiveBayes):
    """Naive Bayes on whether each term of the vocabulary is present, so absence counts too.

    >>> counts = sparse.csr_array([[2.0, 0], [0, 2]])
    >>> model = BernoulliNaiveBayes().fit(counts, Labels.of(["a", "b"]))
    >>> model.scores(sparse.csr_array([[1.0, 0]]))
    array([[0.8, 0.2]])
    """

    def _events(self, vectors: sparse.csr_array) -> sparse.csr_array:
        return (vectors > 0).astype(float)

    def _count(self, vectors: sparse.csr_array, labels: Labels) -> None:
        present = self._events(vectors)
        counts = (present.T @ labels.matrix).toarray()
        shares = self._smoothed(counts, labels.sizes, 2, row_sums(present.T) / len(labels))
        self.weights_ = logit(shares)
        self.bias_ += np.log1p(-shares).sum(axis=0)
