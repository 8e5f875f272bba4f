"""Statistics of the training labels, from which a training entity's own label is left out."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

import numpy as np
from scipy import sparse

from hetnet.core.matrices import Matrix, dense, divide, row_sums, scale_rows, unit_rows
from hetnet.core.registry import register
from hetnet.graph import Entities, Labels

T = TypeVar("T")
_FOLDS = 5


@register("group-means")
class GroupMeans:
    """The mean of the training entities' values in each group, such as a term or a venue."""

    stores = ("training", "values", "members", "totals", "sizes")

    def __init__(self, X: Entities, groups: sparse.csr_array, values: sparse.csr_array) -> None:
        self.training, self.values = X, values.astype(float)
        self.members = (groups > 0).astype(float)
        self.totals = (self.members.T @ self.values).tocsr()
        self.sizes = self.members.sum(axis=0)

    def of(self, X: Entities, groups: sparse.csr_array) -> np.ndarray:
        """For each entity, the weighted mean over those of its groups that have other members."""
        own_rows = self.training.rows_by_entity(X.graph)[X.index]
        rows, columns = groups.nonzero()
        if not len(rows):
            return np.zeros((len(X), self.values.shape[1]))
        is_member = self.members[own_rows[rows], columns] * (own_rows[rows] >= 0)
        others = self.sizes[columns] - is_member
        weights = groups[rows, columns] * (others > 0)
        shares = divide(weights, np.bincount(rows, weights)[rows] * others)
        everyone = sparse.csr_array((shares, (rows, columns)), shape=groups.shape) @ self.totals
        own = scale_rows(self.values[own_rows], np.bincount(rows, shares * is_member, len(X)))
        means = (everyone - own).toarray()
        # What rounding leaves of an entity's own label must not pass for evidence.
        return np.where(means > 1e-12, means, 0)


@register("cross-fitted")
class CrossFitted(Generic[T]):
    """Something learned from all training rows, and again without each fold for that fold's use."""

    stores = ("training", "folds", "learned")

    def __init__(self, X: Entities, learn: Callable[[np.ndarray], T]) -> None:
        # Stratified folds would make an entity's fold depend on its label.
        self.training, self.folds = X, np.random.default_rng(0).permutation(len(X)) % _FOLDS
        self.learned = [learn(np.flatnonzero(self.folds != fold)) for fold in range(_FOLDS + 1)]

    def groups(self, X: Entities) -> Iterator[tuple[np.ndarray, T]]:
        """Rows of `X`, each group with what was learned without it."""
        rows = self.training.rows_by_entity(X.graph)[X.index]
        folds = np.r_[self.folds, len(self.learned) - 1][rows]
        return ((np.flatnonzero(folds == f), self.learned[f]) for f in np.unique(folds).tolist())


def centroid_scorer(
    vectors: Matrix, labels: Labels, centroids: Matrix = None
) -> Callable[[Any], np.ndarray]:
    """For some rows, the cosine with each class's centroid, which leaves the entity itself out.

    `centroids` has those of all entities as unit columns, if they are at hand.
    """
    sums = labels.matrix.T @ vectors
    squared, lengths = row_sums(sums * sums), np.sqrt(row_sums(vectors * vectors))
    centroids = unit_rows(sums).T if centroids is None else centroids

    def scores(rows: Any) -> np.ndarray:
        cosines = dense(unit_rows(vectors[rows]) @ centroids)
        members, classes = labels[rows].matrix.nonzero()
        own, products = lengths[rows][members], cosines[members, classes] * squared[classes] ** 0.5
        rest = squared[classes] - 2 * products * own + own**2
        cosines[members, classes] = (rest > 1e-3) * (products - own) / np.sqrt(abs(rest) + 1e-9)
        return cosines

    return scores


def in_order(groups: list[tuple[np.ndarray, sparse.csr_array]]) -> sparse.csr_array:
    """One matrix from groups of its rows."""
    order = np.argsort(np.concatenate([rows for rows, _ in groups]))
    return sparse.vstack([sparse.csr_array(part) for _, part in groups], format="csr")[order]
