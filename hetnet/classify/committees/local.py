"""Committees that trust the members that did well on similar entities."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from hetnet.classify.committees.base import Committee
from hetnet.core.matrices import normalise_rows, row_sums, top_mask, with_values
from hetnet.core.registry import register
from hetnet.core.settings import check_count, estimator
from hetnet.evaluate.measures import f1
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.features import Representation
from hetnet.graph import Entities, Labels
from hetnet.learners.knn import nearest, searchable


@register("adaptive-combination")
@estimator(kw_only=True)
class AdaptiveCombination(Committee):
    """Weights each member by its out-of-fold F1 on the `neighbours` most similar training entities.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> AdaptiveCombination(neighbours=2).fit(texts, labels).predict(["a dog"]).tolist()
    ['dog']
    """

    stores = ("representation_", "index_", "quality_")

    neighbours: int = 50

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        check_count("neighbours", self.neighbours)

    def _fit(self, X: Entities, labels: Labels) -> None:
        super()._fit(X, labels)
        self.representation_ = Representation()
        self.index_ = searchable(self.representation_.fit_transform(X))
        counts = self._tallies()
        self.quality_ = np.where(counts[1] + counts[2], f1(*counts), 1)

    def _parts(self, X: Entities) -> np.ndarray:
        found = nearest(self.representation_.transform(X), self.index_, self.neighbours)
        return self._weighted(self._opinions(X), found, self.quality_)

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        vectors = self.representation_.transform(X)

        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            index, quality = searchable(vectors[train]), self.quality_[train]
            return lambda rows: self._weighted(
                self._validation(rows)[0], nearest(vectors[rows], index, self.neighbours), quality
            ).sum(axis=2)

        return self._by_folds(scorer)

    def _weighted(
        self, opinions: np.ndarray, found: sparse.csr_array, quality: np.ndarray
    ) -> np.ndarray:
        similar = with_values(found, np.ones(len(found.data)))
        # Quality overall settles ties, and stands in where nothing is similar.
        overall = 1e-6 * (quality.mean(axis=0) + 1e-3)
        local = (similar @ quality + overall) / (row_sums(similar)[:, None] + 1e-6)
        return opinions * self._trust(local * opinions.any(axis=1))[:, None, :]

    def _trust(self, quality: np.ndarray) -> np.ndarray:
        return normalise_rows(quality)


@register("dynamic-selection")
class DynamicSelection(AdaptiveCombination):
    """Asks only the member with the best out-of-fold F1 on the most similar training entities.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> DynamicSelection(neighbours=2).fit(texts, labels).predict(["a cat"]).tolist()
    ['cat']
    """

    def _trust(self, quality: np.ndarray) -> np.ndarray:
        return top_mask(quality, 1)
