"""k nearest neighbours."""

import os
from typing import Self

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from hetnet.classify.learner import Learner
from hetnet.components import register
from hetnet.graph import Labels
from hetnet.matrices import divide, row_sums, unit_rows
from hetnet.settings import check_choice, check_count


def nearest(queries: sparse.csr_array, known: sparse.csr_array, k: int) -> sparse.csr_array:
    """Queries by known vectors: the k greatest cosines in each row, the greatest first."""
    left, right = sparse.csr_matrix(unit_rows(queries)), sparse.csr_matrix(unit_rows(known).T)
    found = sp_matmul_topn(left, right, top_n=k, threshold=0, sort=True, n_threads=os.cpu_count())
    return sparse.csr_array(found)


@register("knn")
class KNN(Learner):
    """Scores a class by the k most similar training entities.

    Those in the class add their "similarity" or a "count" of one; with "signed", the others
    take theirs away. `normalise` divides by the total over all k.

    >>> vectors = sparse.csr_array([[1.0, 0], [0, 1]])
    >>> KNN(k=2).fit(vectors, Labels.of(["a", "b"])).scores(sparse.csr_array([[3.0, 1]]))
    array([[0.75, 0.25]])
    """

    def __init__(self, k: int = 45, *, vote: str = "similarity", normalise: bool = True) -> None:
        self.k = k
        self.vote = vote
        self.normalise = normalise

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        check_count("k", self.k)
        check_choice("vote", self.vote, ("similarity", "count", "signed"))
        self.vectors_, self.members_ = vectors, labels.matrix
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        weights = nearest(vectors, self.vectors_, self.k)
        if self.vote == "count":
            weights.data[:] = 1
        inside, total = (weights @ self.members_).toarray(), row_sums(weights)[:, None]
        if self.vote == "signed" and not self.normalise:
            # The signed sum lies between -k and k; this keeps its order and makes it a score.
            return (total > 0) * (2 * inside - total + self.k) / (2 * self.k)
        return divide(inside, total) if self.normalise else inside
