"""Views of numbers: by their ranks, and standardised."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from hetnet.core.blocks import each
from hetnet.core.cache import cached
from hetnet.core.errors import unknown_name
from hetnet.core.matrices import Matrix, entry_rows, row_counts, some_of, unit_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_count, estimator
from hetnet.features.base import DerivedView, View
from hetnet.features.newcomers import by_content
from hetnet.graph import Entities, Graph, Labels
from hetnet.graph.stored import StoredGraph

_SAMPLE = 20_000
# Entities of many types each have a few of all the numbers. Then the table of them all is sparse.
_WIDE, _THIN = 100, 0.1


@estimator
class _Numbers(View):
    """The graph's numeric attributes or, with `features`, some `columns` of those features."""

    description = "its numbers"
    stores: ClassVar[Any] = ("iris_", "names_", "width_")

    features: str | None = None
    columns: Any = None

    def check(self, X: Entities, y: Labels) -> None:
        if self.features is not None and self.features not in X.graph.features:
            raise unknown_name("features", self.features, X.graph.features)

    def column_name(self, column: int) -> tuple[str, str]:
        return self.names_[column], ""

    def _fit(self, X: Entities, y: Any) -> None:
        graph = X.graph
        if self.features is None:
            fields = [f for f in graph.fields_of("number") if np.isfinite(f.numbers).any()]
            self.iris_, self.names_ = [f.iri for f in fields], [f.name for f in fields]
            self.width_ = len(fields)
            self._learn([field.numbers[np.isfinite(field.numbers)] for field in fields])
        else:
            given = graph.features[self.features]
            self.iris_, self.width_ = [], given.matrix.shape[1]
            numbers = np.arange(self.width_)[self._columns].tolist()
            self.names_ = [f"{self.features} feature {column}" for column in numbers]
            self._learn(list(self.numbers(X.select(some_of(given.entities, _SAMPLE))).T))

    def _learn(self, columns: list[np.ndarray]) -> None:
        raise NotImplementedError

    def numbers(self, X: Entities) -> np.ndarray:
        """Entities by columns; NaN where a value is missing."""
        if self.features is None:
            cells = self._cells(X)
            values = np.full(cells.shape, np.nan)
            values[entry_rows(cells), cells.indices] = cells.data
            return values
        values = X.features(self.features, self.width_)[:, self._columns].toarray().astype(float)
        given = X.graph.features.get(self.features)
        values[~np.isin(X.index, given.entities if given else ())] = np.nan
        return values

    def _cells(self, X: Entities) -> sparse.csr_array:
        return by_content(lambda own: self._attributes(own.graph)[own.index], X)

    def _attributes(self, graph: Graph) -> sparse.csr_array:
        """Entities by columns, with a cell for each number, zero or not; of several, the last."""

        def build() -> sparse.csr_array:
            rows, numbers = [np.empty(0, np.int32)], [np.empty(0)]
            for field in map(graph.values_of, self.iris_):
                valid = np.flatnonzero(np.isfinite(field.numbers))[::-1]
                entities, lasts = np.unique(field.entities[valid], return_index=True)
                rows.append(entities)
                numbers.append(field.numbers[valid[lasts]])
            cells = np.concatenate(numbers), np.concatenate(rows), np.cumsum(list(map(len, rows)))
            return sparse.csc_array(cells, (len(graph), len(self.iris_))).tocsr()

        return cached(self, graph, build)

    @property
    def _columns(self) -> Any:
        return slice(None) if self.columns is None else self.columns


@register("ranks")
@estimator
class Ranks(_Numbers):
    """Numbers of any scale, each as its rank from −0.5 to 0.5.

    Ranks tell up to `parts` ranges of a number apart. A number that is missing beside others has
    the value `missing`, by default the median's. `normal` makes the ranks normal scores, of about
    the same spread, in which extreme values stand out.
    """

    stores = ("quantiles_",)

    parts: int = 64
    missing: float = 0.0
    normal: bool = False

    def transform(self, X: Entities) -> np.ndarray:
        if self.features is None:
            cells = self._cells(X)
            return self._filled(self._ranked(cells), row_counts(cells) > 0)
        values = self.numbers(X)
        ranks = np.zeros(values.shape, np.float32)
        for column, numbers in enumerate(values.T):
            ranks[:, column] = self._ranks(numbers, column)
        ranks[absent := np.isnan(values)] = self.missing
        ranks[absent.all(axis=1)] = 0
        return ranks

    def transform_all(self, X: Entities) -> Matrix:
        is_wide = self.features is None and len(self.iris_) > _WIDE and not self.missing
        if is_wide and not isinstance(X.graph, StoredGraph):
            cells = self._attributes(X.graph)
            if cells.nnz < _THIN * len(X.graph) * len(self.iris_):
                return cached(self, X.graph, lambda: self._ranked(cells).tocsr(), "all")
        return super().transform_all(X)

    def columns_of_all(self, X: Entities, columns: Any) -> Matrix:
        if isinstance(X.graph, StoredGraph):
            return X.everyone().locally(lambda own: self.columns_of_all(own, columns)[own.index])
        if self.features is not None:
            return super().columns_of_all(X, columns)
        cells = self._attributes(X.graph)
        return self._filled(self._ranked(cells)[:, columns], row_counts(cells) > 0)

    def _ranked(self, cells: sparse.csr_array) -> sparse.csc_array:
        ranks = cells.tocsc()
        for column in np.flatnonzero(np.diff(ranks.indptr)).tolist():
            own = slice(*ranks.indptr[column : column + 2])
            ranks.data[own] = self._ranks(ranks.data[own], column)
        ranks.data = ranks.data.astype(np.float32)
        return ranks

    def _filled(self, ranks: sparse.csc_array, has_any: np.ndarray) -> np.ndarray:
        table, cells = np.zeros(ranks.shape, np.float32), ranks.tocoo()
        table[has_any] = self.missing
        table[cells.coords] = cells.data
        return table

    def _ranks(self, numbers: np.ndarray, column: int) -> np.ndarray:
        """A value that many share gets the middle of their ranks."""
        quantiles = self.quantiles_[column]
        twice = quantiles.searchsorted(numbers) + quantiles.searchsorted(numbers, "right")
        ranks = (twice / (2 * len(quantiles)) - 0.5).astype(np.float32)
        return ndtri(np.clip(ranks + 0.5, 0.002, 0.998)) / np.float32(2.5) if self.normal else ranks

    def _learn(self, columns: list[np.ndarray]) -> None:
        check_count("parts", self.parts)
        shares = np.linspace(0, 1, self.parts + 1)
        self.quantiles_ = np.array([np.quantile(c, shares, method="nearest") for c in columns])


@register("standardised")
class Standardised(_Numbers):
    """Many numbers, such as an embedding: each standardised, and together of length 1."""

    stores = ("mean_", "scale_")

    def transform(self, X: Entities) -> np.ndarray:
        values = np.nan_to_num((self.numbers(X) - self.mean_) * self.scale_)
        return unit_rows(values).astype(np.float32)

    def _learn(self, columns: list[np.ndarray]) -> None:
        self.mean_ = np.array([column.mean() for column in columns])
        self.scale_ = 1 / (np.array([column.std() for column in columns]) + 1e-9)


@register("length")
@estimator
class Length(DerivedView):
    """log(1 + n), for the n columns of a view that an entity uses, such as its distinct words."""

    description = "its length"

    view: Any

    def transform(self, X: Entities) -> np.ndarray:
        return np.log1p(each(row_counts, self.view_.rows_of(X)))[:, None]

    def transform_all(self, X: Entities) -> np.ndarray:
        return np.log1p(each(row_counts, self.view_.transform_all(X)), dtype=np.float32)[:, None]

    def column_name(self, column: int) -> tuple[str, str]:
        return "length", ""
