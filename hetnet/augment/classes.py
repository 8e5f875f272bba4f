"""Augmenters of the class dimension."""

from typing import Self

import numpy as np
from scipy import sparse

from hetnet.augment.base import ScoreAugmenter
from hetnet.augment.mixing import choose_strength
from hetnet.components import register
from hetnet.graph import Entities, Labels
from hetnet.matrices import divide
from hetnet.settings import check_choice


@register("class-dependency")
class ClassDependency(ScoreAugmenter):
    """(1 − λ)·s(d,c) + λ·Σ P(c|c′)·s(d,c′), over the other classes c′.

    With "overlap", P(c|c′) is the share of the training entities of c′ that are also in c.
    `strength` is λ, or "learned". A class with nothing related keeps its scores.
    """

    def __init__(self, source: str = "overlap", strength: float | str = 0.3) -> None:
        self.source = source
        self.strength = strength

    def fit(self, values: np.ndarray, X: Entities, y: Labels) -> Self:
        check_choice("source of class dependency", self.source, ["overlap"])
        shared = (y.matrix.T @ y.matrix).tocoo()
        shares = divide(shared.data, y.sizes[shared.row]) * (shared.row != shared.col)
        self.dependency_ = sparse.csr_array((shares, shared.coords), shape=shared.shape)
        self.strength_ = choose_strength(self.strength, lambda s: self._mix(values, s), y, "score")
        return self

    def transform(self, values: np.ndarray, X: Entities) -> np.ndarray:
        return self._mix(values, self.strength_)

    def _mix(self, scores: np.ndarray, strength: float) -> np.ndarray:
        share = strength * (self.dependency_.sum(axis=0) > 0)
        return (1 - share) * scores + share * (scores @ self.dependency_)
