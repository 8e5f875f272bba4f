"""Mixing values with those of related elements."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from hetnet.augment.base import Augmenter
from hetnet.augment.learning import STRENGTHS, TRUSTING, check_strength, judged_rows, strength_of
from hetnet.core.matrices import Matrix, normalise_rows, row_sums, scale_rows, without
from hetnet.features.products import top_products
from hetnet.graph import Entities, Labels


class Dependency(Augmenter):
    """(1 − λ)·x + λ·(what related elements give), where `strength` is λ or "learned".

    A subclass gives `_learn`, and either `_related` or `_mixer`.
    """

    stores: ClassVar[Any] = ("strength_",)
    fits_in_parts = True
    strength: float | str

    def check(self, X: Entities, y: Labels) -> None:
        check_strength("strength", self.strength, 0, 1)

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        self._learn(values, X, y)
        rows = judged_rows(y, objective := self.context_.objective)
        mixer = cache(lambda: self._mixer(values[rows], X[rows]))
        choices = TRUSTING if self._is_given else STRENGTHS
        self.strength_ = strength_of(
            self.strength, lambda s: mixer()(s), y[rows], objective, choices
        )
        return self

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        return self._mixer(values, X)(self.strength_) if self.strength_ else values

    @property
    def _is_given(self) -> bool:
        """Whether what is related comes from the user, and not from statistics."""
        source, file = getattr(self, "source", None), getattr(self, "file", None)
        return file is not None or not isinstance(source, str | None) or source == "skos"

    def _learn(self, values: Matrix, X: Entities, y: Labels) -> None:
        raise NotImplementedError

    def _related(self, values: Matrix, X: Entities) -> Matrix:
        """What each entity is given; a row of zeros if it has nothing related."""
        raise NotImplementedError

    def _mixer(self, values: Matrix, X: Entities) -> Callable[[float], Matrix]:
        """The mixture as a function of λ."""
        related = self._related(values, X)
        moves = row_sums(abs(related)) > 0
        return lambda strength: scale_rows(values, 1 - strength * moves) + strength * related


def heaviest(matrix: Matrix, count: int) -> sparse.csr_array:
    """The `count` greatest values of each row; ties go to the earlier column.

    >>> heaviest(np.array([[1.0, 3, 1]]), 2).toarray().tolist()
    [[1.0, 3.0, 0.0]]
    """
    kept = sparse.csr_array(matrix, copy=True)
    kept.sort_indices()
    for row in np.flatnonzero(np.diff(kept.indptr) > count).tolist():
        values = kept.data[kept.indptr[row] : kept.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[count:]] = 0
    kept.eliminate_zeros()
    return kept


def greatest_products(
    left: sparse.csr_array, right: sparse.csr_array, count: int, own: np.ndarray
) -> sparse.csr_array:
    """For each row of `left`, its `count` greatest products with rows of `right` but its `own`."""
    if not left.nnz or not right.nnz:
        return sparse.csr_array((left.shape[0], right.shape[0]))
    return heaviest(without(top_products(left, right.T, count + 1), own), count)


def scale_columns(matrix: Matrix, factors: np.ndarray) -> sparse.csr_array:
    scaled = sparse.csr_array(matrix, dtype=float, copy=True)
    scaled.data *= factors[scaled.indices]
    scaled.eliminate_zeros()
    return scaled


def as_heavy_as(distributions: Matrix, vectors: Matrix, usual: float) -> Matrix:
    """Each distribution with the total weight of its vector; `usual` if that is empty."""
    totals = row_sums(vectors)
    return scale_rows(normalise_rows(distributions), np.where(totals > 0, totals, usual))
