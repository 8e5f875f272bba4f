"""Committees that trust the members that did well on similar entities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.classify.committees.base import Committee, Members
from hetnet.classify.learners.knn import nearest, reweighted, searchable
from hetnet.components import register
from hetnet.decide import Decider
from hetnet.evaluate.measures import f1
from hetnet.graph import Entities, Labels
from hetnet.matrices import normalise_rows, row_sums, top_mask
from hetnet.represent import Representation
from hetnet.settings import check_count


@register("adaptive-combination")
class AdaptiveCombination(Committee):
    """Weights each member by its out-of-fold F1 on the `m` training entities most like this one.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> AdaptiveCombination(m=2).fit(texts, labels).predict(["a dog"]).tolist()
    ['dog']
    """

    def __init__(
        self,
        members: Members | None = None,
        m: int = 50,
        *,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(members, augment=augment, decide=decide, random_state=random_state)
        self.m = m

    def _fit(self, X: Entities, labels: Labels) -> None:
        check_count("m", self.m)
        super()._fit(X, labels)
        self.representation_ = Representation()
        self.index_ = searchable(self.representation_.fit_transform(X))
        truth, assigned = labels.dense()[:, :, None], self._validation[1]
        counts = (truth & assigned).sum(axis=1), assigned.sum(axis=1), truth.sum(axis=1)
        self.quality_ = np.where(counts[1] + counts[2], f1(*counts), 1)

    def _parts(self, X: Entities) -> np.ndarray:
        found = nearest(self.representation_.transform(X), self.index_, self.m)
        return self._weighted(self._opinions(X), found, self.quality_)

    def _held_out(self, X: Entities, labels: Labels) -> np.ndarray:
        scores, vectors = np.zeros(labels.shape), self.representation_.transform(X)
        for train, test in self._folds():
            found = nearest(vectors[test], searchable(vectors[train]), self.m)
            parts = self._weighted(self._validation[0][test], found, self.quality_[train])
            scores[test] = parts.sum(axis=2)
        return scores

    def _weighted(
        self, opinions: np.ndarray, found: sparse.csr_array, quality: np.ndarray
    ) -> np.ndarray:
        similar = reweighted(found, np.ones(len(found.data)))
        # Quality overall settles ties, and stands in where nothing is similar.
        overall = 1e-6 * (quality.mean(axis=0) + 1e-3)
        local = (similar @ quality + overall) / (row_sums(similar)[:, None] + 1e-6)
        return opinions * self._trust(local * opinions.any(axis=1))[:, None, :]

    def _trust(self, quality: np.ndarray) -> np.ndarray:
        return normalise_rows(quality)


@register("dynamic-selection")
class DynamicSelection(AdaptiveCombination):
    """Asks only the member with the best out-of-fold F1 on the `m` most similar training entities.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> DynamicSelection(m=2).fit(texts, labels).predict(["a cat"]).tolist()
    ['cat']
    """

    def _trust(self, quality: np.ndarray) -> np.ndarray:
        return top_mask(quality, 1)
