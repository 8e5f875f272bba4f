"""Naive Bayes."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.naive_bayes import MultinomialNB

from hetnet.classify.learner import Learner
from hetnet.components import register
from hetnet.graph import Labels
from hetnet.represent import Representation
from hetnet.settings import check_choice, check_number


@register("naive-bayes")
class NaiveBayes(Learner):
    """Multinomial Naive Bayes with Laplace smoothing; an entity's scores sum to 1.

    An entity with several labels trains each of its classes. `prior` is "learned" or "uniform".

    >>> counts = sparse.csr_array([[2.0, 0], [0, 2]])
    >>> NaiveBayes().fit(counts, Labels.of(["a", "b"])).scores(sparse.csr_array([[1.0, 0]]))
    array([[0.75, 0.25]])
    """

    def __init__(self, alpha: float = 1.0, *, prior: str = "learned") -> None:
        self.alpha = alpha
        self.prior = prior

    def representation(self) -> Representation:
        return Representation("count", normalise=False)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        check_number("alpha", self.alpha, 1e-10)
        check_choice("prior", self.prior, ("learned", "uniform"))
        rows, columns = labels.matrix.nonzero()
        self.log_prior_ = np.full(len(labels.classes), -np.inf)
        self.log_likelihood_ = np.zeros((len(labels.classes), vectors.shape[1]))
        if len(rows):
            model = MultinomialNB(alpha=self.alpha, fit_prior=self.prior == "learned")
            model.fit(vectors[rows], columns)
            self.log_prior_[model.classes_] = model.class_log_prior_
            self.log_likelihood_[model.classes_] = model.feature_log_prob_
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        if np.isinf(self.log_prior_).all():
            return np.zeros((vectors.shape[0], len(self.log_prior_)))
        return softmax(vectors @ self.log_likelihood_.T + self.log_prior_, axis=1)
