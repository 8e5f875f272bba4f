"""k nearest neighbours, with one k or fewer for a small class."""

from dataclasses import KW_ONLY
from typing import Self

import numpy as np
from scipy import sparse

from hetnet.core.matrices import Matrix, divide, entry_rows, row_sums, unit_rows, with_values
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, check_number, estimator
from hetnet.features.products import narrow, top_products
from hetnet.graph import Labels
from hetnet.learners.base import Attribution, Learner, Scale


def searchable(known: sparse.csr_array, boosted: bool = False) -> sparse.csr_array:
    """Terms by known vectors of length 1 unless boosted: the form that `nearest` searches."""
    known = sparse.csr_array(known, dtype=float)
    return narrow((known if boosted else unit_rows(known)).T)


def nearest(queries: sparse.csr_array, index: sparse.csr_array, k: int) -> sparse.csr_array:
    """Queries by known vectors: the k greatest cosines in each row, the greatest first."""
    return top_products(unit_rows(sparse.csr_array(queries, dtype=float)), index, k)


def places(neighbours: sparse.csr_array) -> np.ndarray:
    """The place of each stored neighbour in its row, from 0."""
    return np.arange(neighbours.nnz) - neighbours.indptr[entry_rows(neighbours)]


@register("knn")
@estimator
class KNN(Learner):
    """Scores a class by the k most similar training entities.

    Those in the class add their "similarity" or a "count" of one; with "signed", the others
    take theirs away. `normalise` divides by the total over all k. Similarities are raised to
    `power`. `within` chooses k for each entity: a neighbour must have that share of the
    nearest one's similarity.

    >>> vectors = sparse.csr_array([[1.0, 0], [0, 1]])
    >>> KNN(k=2).fit(vectors, Labels.of(["a", "b"])).scores(sparse.csr_array([[3.0, 1]]))
    array([[0.75, 0.25]])
    """

    stores = ("index_", "members_")

    k: int = 45
    _: KW_ONLY
    vote: str = "similarity"
    normalise: bool = True
    power: float = 1.0
    within: float = 0.0

    def check(self) -> None:
        check_count("k", self.k)
        check_choice("vote", self.vote, ("similarity", "count", "signed"))
        check_number("power", self.power)
        check_number("within", self.within, 0, 1)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        self.index_, self.members_ = searchable(vectors, self.boosted), labels.matrix
        return self

    def votes(self, vectors: sparse.csr_array) -> sparse.csr_array:
        """Vectors by training entities: the weight of each neighbour."""
        found = nearest(vectors, self.index_, self.k)
        best = found.data[np.arange(len(found.data)) - places(found)]
        weights = found.data ** (0 if self.vote == "count" else self.power)
        return with_values(found, weights * (found.data >= self.within * best))

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        weights = self.votes(vectors)
        inside, total = (weights @ self.members_).toarray(), row_sums(weights)[:, None]
        if self.vote == "signed" and not self.normalise:
            # The signed sum lies between -k and k; this keeps its order and makes it a score.
            return (total > 0) * (2 * inside - total + self.k) / (2 * self.k)
        return divide(inside, total) if self.normalise else inside

    def attribute(self, vector: Matrix, column: int, scale: Scale, prior: float) -> Attribution:
        """Each neighbour's vote, which also splits among the terms that it shares."""
        if scale != "scores" or self.vote == "signed":
            return super().attribute(vector, column, scale, prior)
        votes, (examples, columns) = self.votes(vector), map(np.zeros, self.index_.shape[::-1])
        amounts = votes.data * self.members_[votes.indices][:, [column]].toarray().ravel()
        examples[votes.indices] = divide(amounts, votes.data.sum() if self.normalise else 1)
        shared = self.index_[vector.indices][:, votes.indices].toarray() * vector.data[:, None]
        columns[vector.indices] = shared @ divide(examples[votes.indices], shared.sum(axis=0))
        return Attribution(columns, examples)


@register("adaptive-knn")
@estimator
class SizeAdaptiveKNN(Learner):
    """Class c looks at min(α + k·n_c / max n_c, k, n_c) neighbours, rounded up.

    Its score is the share of their similarity that lies in c.

    >>> labels = Labels.of(["a"] * 100 + ["b"] * 25 + ["c"] * 2)
    >>> SizeAdaptiveKNN(k=30).fit(sparse.csr_array(np.ones((127, 1))), labels).k_.tolist()
    [30, 13, 2]
    """

    stores = ("k_", "index_", "members_")

    k: int = 45
    alpha: float = 5

    def check(self) -> None:
        check_count("k", self.k)
        check_number("alpha", self.alpha)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        wanted = np.ceil(self.alpha + divide(self.k * labels.sizes, labels.sizes.max()))
        self.k_ = np.minimum(np.minimum(wanted, self.k), labels.sizes).astype(int)
        self.index_, self.members_ = searchable(vectors, self.boosted), labels.matrix
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        found = nearest(vectors, self.index_, self.k)
        return divide(*sums_by_class(found, self.members_, self.k_))


def sums_by_class(
    neighbours: sparse.csr_array, members: sparse.csr_array, k: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Over the first k[c] neighbours: the similarity of those in class c, and that of all."""
    inside, total = np.zeros((2, neighbours.shape[0], len(k)))
    place = places(neighbours)
    for count in np.unique(k):
        first = with_values(neighbours, neighbours.data * (place < count))
        columns = np.flatnonzero(k == count)
        inside[:, columns] = (first @ members[:, columns]).toarray()
        total[:, columns] = row_sums(first)[:, None]
    return inside, total
