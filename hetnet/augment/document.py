"""Augmenters of the document dimension."""

from typing import Self

import numpy as np
from scipy import sparse

from hetnet.augment.base import Augmenter
from hetnet.augment.mixing import choose_strength
from hetnet.components import register
from hetnet.graph import Entities, Labels, Path
from hetnet.matrices import Matrix, chunks, normalise_rows, row_sums, scale_rows


@register("document-dependency")
class DocumentDependency(Augmenter):
    """(1 − λ)·x(d) + λ·Σ P(d′|d)·x(d′), over the other entities d′ at the end of a path.

    `strength` is λ, or "learned". An entity that the path leads nowhere from keeps its values.
    """

    def __init__(self, path: str, strength: float | str = 0.3, *, on: str | None = None) -> None:
        self.path = path
        self.strength = strength
        self.on = on

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        self.path_ = Path.parse(self.path, X.graph)
        related = self._related(values, X)
        self.strength_ = choose_strength(
            self.strength, lambda value: _mix(values, related, value), y, self.context_.objective
        )
        return self

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        return _mix(values, self._related(values, X), self.strength_)

    def _related(self, values: Matrix, X: Entities) -> Matrix:
        walks = [self._others(X[rows]) for rows in chunks(len(X), 2048)]
        weights = sparse.vstack(walks, format="csr")
        neighbours = np.unique(weights.indices)
        if not len(neighbours):
            return values * 0
        theirs = self.context_.values(X.select(neighbours))
        has_values = sparse.diags_array((row_sums(abs(theirs)) > 0).astype(float))
        return normalise_rows(weights[:, neighbours] @ has_values) @ theirs

    def _others(self, X: Entities) -> sparse.csr_array:
        walk = self.path_.walk(X.graph, X.index)
        walk.data[walk.indices == np.repeat(X.index, np.diff(walk.indptr))] = 0
        walk.eliminate_zeros()
        return walk


def _mix(values: Matrix, related: Matrix, strength: float) -> Matrix:
    share = strength * (row_sums(abs(related)) > 0)
    return scale_rows(values, 1 - share) + scale_rows(related, share)
