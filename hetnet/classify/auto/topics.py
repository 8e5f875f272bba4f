"""Content reduced to its main directions, which unlabelled entities help to find."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from hetnet.classify.auto.content import Content, widths
from hetnet.classify.auto.memo import remembered
from hetnet.components import register
from hetnet.graph import Graph
from hetnet.matrices import Matrix, some_of
from hetnet.results.explanation import REST, Evidence

_MAX_COLUMNS = 20_000
_MAX_VALUES = 400_000


@register("auto.topics")
@dataclass(frozen=True, eq=False)
class Topics(Content):
    """The principal components of some content, over its commonest `columns`."""

    content: Content
    columns: np.ndarray
    basis: np.ndarray
    mean: np.ndarray

    @classmethod
    def of(cls, content: Content, graph: Graph, rank: int, rng: np.random.Generator) -> Topics:
        matrix = content.matrix(graph)
        sizes = widths(matrix)
        holders = np.flatnonzero(sizes)
        sample = matrix[some_of(holders, max(1000, int(_MAX_VALUES / sizes[holders].mean())))]
        columns = np.arange(matrix.shape[1])
        if sparse.issparse(sample):
            frequencies = np.bincount(sample.indices, minlength=len(columns))
            columns = np.argsort(-frequencies, kind="stable")[:_MAX_COLUMNS]
            columns = np.sort(columns[frequencies[columns] >= min(2, frequencies.max())])
            sample = sample[:, columns]
        mean = np.asarray(sample.mean(axis=0), np.float32)
        basis = _principal_axes(sample, mean, rank, rng)
        return cls(content, columns, basis, mean @ basis)

    @property
    def noun(self) -> str:  # type: ignore[override]
        return self.content.noun

    @property
    def rank(self) -> int:
        return self.basis.shape[1]

    def first(self, rank: int) -> Topics:
        return replace(self, basis=self.basis[:, :rank].copy(), mean=self.mean[:rank])

    def rows(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        return self.project(self.content.rows(graph, entities))

    def matrix(self, graph: Graph) -> np.ndarray:
        return remembered(graph, self, lambda: self.project(self.content.matrix(graph)))

    def project(self, rows: Matrix) -> np.ndarray:
        projected = (
            rows if len(self.columns) == rows.shape[1] else rows[:, self.columns]
        ) @ self.basis
        np.subtract(projected, self.mean, out=projected, where=widths(rows)[:, None] > 0)
        return projected

    def spell(self, column: int) -> tuple[str, str]:
        return f"topic {column}", ""

    def split(
        self, graph: Graph, entities: np.ndarray, shares: np.ndarray, weights: np.ndarray
    ) -> list[Evidence]:
        several = len(entities) > 1
        rows = (
            self.content.matrix(graph)[entities] if several else self.content.rows(graph, entities)
        )
        amounts = np.zeros(rows.shape[1])
        amounts[self.columns] = (shares @ rows)[self.columns] * (self.basis @ weights)
        typical = shares @ (widths(rows) > 0) * (self.mean @ weights)
        return [*self.content.terms(amounts), Evidence(REST, -typical)]


def orthonormal(vectors: np.ndarray) -> np.ndarray:
    """A basis of the columns' span, at the cost of two matrix products."""
    values, axes = linalg.eigh((vectors.T @ vectors).astype(float), check_finite=False)
    kept = values > max(values[-1] * 1e-6, 1e-20)
    return vectors @ (axes[:, kept] / np.sqrt(values[kept])).astype(np.float32)


def _principal_axes(
    rows: Matrix, mean: np.ndarray, rank: int, rng: np.random.Generator
) -> np.ndarray:
    """Subspace iteration on the covariance, which is never formed, nor are centred rows."""

    def covariance_times(vectors: np.ndarray) -> np.ndarray:
        return rows.T @ (rows @ vectors) / np.float32(rows.shape[0]) - np.outer(
            mean, mean @ vectors
        )

    axes = np.eye(len(mean), dtype=np.float32) if len(mean) <= 2 * rank else None
    if axes is None:
        axes = rng.standard_normal((len(mean), rank + 8), np.float32)
        for _ in range(3):
            axes = orthonormal(covariance_times(axes)) if axes.shape[1] else axes
    values, rotation = np.linalg.eigh(axes.T @ covariance_times(axes))
    kept = np.flatnonzero(values > 1e-7)[::-1][:rank]
    return axes @ rotation[:, kept]
