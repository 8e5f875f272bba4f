"""A view reduced to its main directions, which unlabelled entities help to find."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.utils.extmath import randomized_range_finder

from hetnet.core.blocks import each, kept
from hetnet.core.cache import cached, derived
from hetnet.core.matrices import Matrix, best_columns, dense, divide, row_counts, some_of
from hetnet.core.multiplying import product, weighted_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, estimator
from hetnet.features.base import DerivedView
from hetnet.features.weighting import commonest, document_frequency
from hetnet.graph import Entities, Labels
from hetnet.results.explanation import REST, Contribution, Evidence

_MAX_COLUMNS = 20_000
_ROUNDS = 3
_MAX_VALUES = 400_000


@register("topics")
@estimator
class Topics(DerivedView):
    """Up to `rank` principal components of a view, over all entities of the graph.

    With `statistics="training"`, they are those of the entities that it is fitted on.
    """

    stores = ("columns_", "basis_", "mean_")

    view: Any
    rank: int = 64
    _: KW_ONLY
    statistics: str = "graph"
    random_state: Any = 0

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_count("rank", self.rank)
        check_choice("statistics", self.statistics, ("graph", "training"))

    def transform(self, X: Entities) -> np.ndarray:
        return each(self.project, self.view_.rows_of(X))

    def transform_all(self, X: Entities) -> np.ndarray:
        return cached(
            self, X.graph, lambda: kept(each(self.project, self.view_.transform_all(X))), "all"
        )

    def columns_of_all(self, X: Entities, columns: Any) -> np.ndarray:
        return each(self.project, self.view_.transform_all(X), columns)

    def weighted_sums(self, X: Entities, weights: np.ndarray) -> np.ndarray:
        tables = self.view_.weighed_tables(X, weights)
        total = sum((row_counts(rows) > 0) @ own.astype(float) for own, rows in tables)
        sums = np.sum([weighted_rows(rows, own).T for own, rows in tables], axis=0)
        return sums[:, self.columns_] @ self.basis_ - np.outer(total, self.mean_)

    def project(self, rows: Matrix, topics: Any = slice(None)) -> np.ndarray:
        narrow = rows if len(self.columns_) == rows.shape[1] else rows[:, self.columns_]
        projected = product(narrow.astype(np.float32, copy=False), self.basis_[:, topics])
        projected -= self.mean_[topics]
        projected[row_counts(rows) == 0] = 0
        return projected

    def column_count(self, X: Entities) -> int:
        return len(self.mean_)

    def column_name(self, column: int) -> tuple[str, str]:
        """Named by the terms that raise it most."""
        top = self.columns_[self._top_terms[column]]
        return f"topic “{', '.join(self.view_.column_name(term)[0] for term in top)}”", ""

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        terms = self._terms(self.view_.rows_of(X), np.ones(1), divide(amounts, vector))
        return [Contribution.of("", terms=terms)]

    def explain_mean(self, X: Entities, shares: np.ndarray, weights: np.ndarray) -> list[Evidence]:
        return self._terms(self.view_.rows_of_any(X), shares, weights)

    def row_products(self, X: Entities, weights: np.ndarray) -> np.ndarray:
        rows = self.view_.rows_of_any(X)
        by_column = np.zeros(rows.shape[1])
        by_column[self.columns_] = self._by_term(weights)
        return rows @ by_column - (row_counts(rows) > 0) * (self.mean_ @ weights)

    def _terms(self, rows: Matrix, shares: np.ndarray, weights: np.ndarray) -> list[Evidence]:
        amounts = np.zeros(rows.shape[1])
        amounts[self.columns_] = (shares @ rows)[self.columns_] * self._by_term(weights)
        typical = shares @ (row_counts(rows) > 0) * (self.mean_ @ weights)
        return [*self.view_.named(amounts), Evidence(REST, -typical)]

    @derived
    def _top_terms(self) -> np.ndarray:
        return best_columns(self.basis_.T, 3)

    def _by_term(self, weights: np.ndarray) -> np.ndarray:
        """In the basis's precision, or all of it would be copied."""
        return self.basis_ @ weights.astype(self.basis_.dtype)

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        rows = (
            self.view_.transform_all(X) if self.statistics == "graph" else self.view_.transform(X)
        )
        holders = np.flatnonzero(sizes := row_counts(rows))
        enough = max(1000, _MAX_VALUES * len(holders) // max(1, sizes.sum()))
        sample, self.columns_ = rows[some_of(holders, enough)], np.arange(rows.shape[1])
        if sparse.issparse(sample) and sample.nnz:
            frequency = document_frequency(sample)
            self.columns_ = commonest(frequency, _MAX_COLUMNS, min(2, frequency.max()))
            sample = sample[:, self.columns_]
        self.basis_, self.mean_ = _principal_axes(sample, self.rank, self.random_state)


def _principal_axes(rows: Matrix, rank: int, seed: Any) -> tuple[np.ndarray, np.ndarray]:
    """The axes as columns, and the mean row on them. Wide rows are first cut to a subspace."""
    if rows.shape[0] < 2:
        return np.zeros((rows.shape[1], 0), np.float32), np.zeros(0, np.float32)
    subspace = np.eye(rows.shape[1], dtype=np.float32) if rows.shape[1] <= 2 * rank else None
    if subspace is None:
        size = min(rank + 8, *rows.shape)
        # In double precision so few rounds need no normalising, which would take most of the time.
        subspace = randomized_range_finder(
            rows.T.astype(float),
            size=size,
            n_iter=_ROUNDS,
            power_iteration_normalizer="none",
            random_state=seed,
        ).astype(np.float32)
    with np.errstate(invalid="ignore"):
        pca = PCA(svd_solver="covariance_eigh").fit(dense(rows @ subspace).astype(float))
    axes = pca.components_[pca.explained_variance_ > 1e-7][:rank].T
    return subspace @ axes.astype(np.float32), (pca.mean_ @ axes).astype(np.float32)
