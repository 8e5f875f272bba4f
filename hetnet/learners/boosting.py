"""Boosting."""

from typing import Self

import numpy as np
from scipy import sparse

from hetnet.core.matrices import row_chunks
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.features import Representation
from hetnet.graph import Labels
from hetnet.learners.base import check_counts
from hetnet.learners.linear import LinearLearner


@register("boosting")
@estimator
class Boosting(LinearLearner):
    """Real AdaBoost for each class, over rules that test whether one term is present.

    Each round adds the term that best parts the entities, weighted by the mistakes so far,
    with `rate` times half the log-odds on either side. Such rules sum to a linear model.

    >>> vectors = sparse.csr_array([[1.0, 1], [1, 0], [1, 1], [1, 0]])
    >>> model = Boosting(rounds=1, rate=1).fit(vectors, Labels.of(["a", "b", "a", "b"]))
    >>> model.scores(vectors[[0]]).round(2).tolist(), model.weights_.nonzero()[0].tolist()
    ([[0.9, 0.1]], [1, 1])
    """

    slope = 2.0
    takes_weights = False

    rounds: int = 100
    rate: float = 0.5

    def check(self) -> None:
        check_count("rounds", self.rounds)
        check_number("rate", self.rate, 1e-10, 1)

    def representation(self) -> Representation:
        return Representation("count", terms=3000, normalise=False)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        check_counts(self, vectors)
        holders, by_class = (vectors != 0).T.tocsr().astype(np.float32), labels.matrix.tocsc()
        groups = row_chunks((len(labels.classes), max(vectors.shape)))
        weights, bias = zip(*(self._rounds(holders, by_class[:, g]) for g in groups), strict=True)
        self.multilabel_, self.weights_ = labels.multilabel, sparse.hstack(weights, format="csr")
        self.bias_ = np.where(labels.sizes > 0, np.concatenate(bias), -np.inf)
        return self

    def _inputs(self, vectors: sparse.csr_array) -> sparse.csr_array:
        return (vectors != 0).astype(float)

    def _rounds(
        self, holders: sparse.csr_array, classes: sparse.csc_array
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """The weights and biases of a few classes, from terms by entities."""
        members, truth = classes.tocoo(), classes.astype(bool).toarray(order="C")
        columns, smoothing = np.arange(truth.shape[1]), 1 / len(truth)
        weights, bias = np.zeros((holders.shape[0], len(columns))), np.zeros(len(columns))
        stress = np.full(truth.shape, smoothing, np.float32)
        for _ in range(self.rounds):
            positive = sparse.csr_array((stress[members.coords], members.coords), truth.shape)
            # The stress of members and of others, with each term and without it.
            yes_with = (holders @ positive).toarray()
            no_with = np.maximum(holders @ stress - yes_with, 0)
            yes_without = np.maximum(positive.sum(axis=0) - yes_with, 0)
            no_without = np.maximum(1 - yes_with - no_with - yes_without, 0)
            terms = (np.sqrt(yes_with * no_with) + np.sqrt(yes_without * no_without)).argmin(axis=0)
            present, absent = (
                np.log((yes[terms, columns] + smoothing) / (no[terms, columns] + smoothing))
                * (self.rate / 2)
                for yes, no in ((yes_with, no_with), (yes_without, no_without))
            )
            weights[terms, columns] += present - absent
            bias += absent
            step = np.where(holders[terms].toarray().T, present, absent)
            stress *= np.exp(np.where(truth, -step, step))
            stress /= stress.sum(axis=0)
        return sparse.csr_array(weights), bias
