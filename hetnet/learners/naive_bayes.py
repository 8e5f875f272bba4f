"""Naive Bayes."""

from dataclasses import KW_ONLY
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import logit, softmax

from hetnet.core.matrices import Matrix, divide, row_sums, scale_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_number, estimator
from hetnet.features import Representation
from hetnet.graph import Labels
from hetnet.learners.base import Learner, check_counts
from hetnet.learners.linear import LinearLearner, packed, single


@register("naive-bayes")
@estimator
class NaiveBayes(Learner):
    """Multinomial Naive Bayes; an entity's scores sum to 1.

    `alpha` is Laplace's smoothing, by default one occurrence: 1, or the mean weight of a term if
    that is less. With `mixture` λ, P(t|c) is instead (1 − λ) times the class's share of t plus λ
    times the collection's. `prior` is "learned" or "uniform". An entity with several labels trains
    each of its classes.

    >>> counts = sparse.csr_array([[2.0, 0], [0, 2]])
    >>> NaiveBayes().fit(counts, Labels.of(["a", "b"])).scores(sparse.csr_array([[1.0, 0]]))
    array([[0.75, 0.25]])
    """

    stores = ("weights_", "unseen_", "bias_", "alpha_")

    alpha: float | None = None
    _: KW_ONLY
    mixture: float | None = None
    prior: str = "learned"

    def check(self) -> None:
        if self.alpha is not None:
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
        events = self._events(vectors)
        shared = np.outer(row_sums(events), self.unseen_)
        return softmax((events @ self.weights_).toarray() + shared + self.bias_, axis=1)

    def _events(self, vectors: sparse.csr_array) -> sparse.csr_array:
        return vectors

    def _count(self, vectors: sparse.csr_array, labels: Labels) -> None:
        """`weights_` has what a term adds to `unseen_`, the weight of one that its class lacks."""
        counts, overall = (vectors.T @ labels.matrix).tocoo(), vectors.sum(axis=0)
        shares = divide(overall, overall.sum())
        # Adding 1 to the weights of vectors of length 1 would swamp the small classes.
        self.alpha_ = self.alpha or min(1.0, float(overall.sum()) / max(1, vectors.nnz)) or 1.0
        totals = counts.sum(axis=0)
        seen, unseen, by_class = self._smoothed(counts, totals, len(overall), shares, self.alpha_)
        self.weights_ = _like(counts, np.log(seen) - np.log(unseen))
        self.unseen_ = np.log(by_class)

    def _smoothed(
        self,
        counts: sparse.coo_array,
        totals: np.ndarray,
        outcomes: int,
        overall: np.ndarray,
        alpha: float,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """P(t|c) for the pairs that occur, what it would be if they did not, and that by class."""
        terms, classes = counts.coords
        if self.mixture is None:
            by_class = alpha / (totals + alpha * outcomes)
            return by_class[classes] * (1 + counts.data / alpha), by_class[classes], by_class
        unseen = self.mixture * overall[terms]
        seen = (1 - self.mixture) * counts.data / totals[classes] + unseen
        # What is left depends on the term alone, and so counts alike for every class.
        seen, unseen = np.clip([seen, unseen], 1e-300, 1 - 1e-12)
        return seen, unseen, np.full(len(totals), 0.5)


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
        counts, overall = (present.T @ labels.matrix).tocoo(), row_sums(present.T) / len(labels)
        seen, unseen, by_class = self._smoothed(counts, labels.sizes, 2, overall, self.alpha or 1.0)
        self.weights_ = _like(counts, logit(seen) - logit(unseen))
        self.unseen_ = logit(by_class)
        absent = _like(counts, np.log1p(-seen) - np.log1p(-unseen)).sum(axis=0)
        self.bias_ += absent + len(overall) * np.log1p(-by_class)


@register("complement-naive-bayes")
@estimator
class ComplementNaiveBayes(LinearLearner):
    """Scores a class by how badly all the others explain a vector, which suits unequal classes.

    >>> counts = sparse.csr_array([[2.0, 0], [0, 2]])
    >>> ComplementNaiveBayes(1).fit(counts, Labels.of(["a", "b"])).scores(counts[:1]).round(2)
    array([[0.9, 0.1]])
    """

    slope = 1.0
    takes_weights = False
    takes_any_matrix = True

    alpha: float = 0.1

    def check(self) -> None:
        check_number("alpha", self.alpha, 1e-10)

    def fit(self, vectors: Matrix, labels: Labels) -> Self:
        self.check()
        check_counts(self, vectors := sparse.csr_array(single(vectors)))
        # By columns, the labels would have SciPy turn all the vectors round.
        inside = (labels.matrix.T.tocsr() @ vectors).T.tocsr()
        overall = vectors.sum(axis=0) + self.alpha
        drift = np.log1p(-np.minimum(inside.sum(axis=0) / overall.sum(), 0.9999))
        weights = scale_rows(inside, 1 / overall)
        weights.data = -np.log1p(-np.minimum(weights.data, 0.9999))
        self.weights_, self.drift_ = packed(single(weights)), single(drift)
        self.bias_, self.multilabel_ = np.zeros(len(drift), np.float32), False
        return self

    def _inputs(self, vectors: Matrix) -> Matrix:
        return single(vectors)


def _like(counts: sparse.coo_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, counts.coords), shape=counts.shape)
