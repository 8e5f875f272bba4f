"""The contract of every view, and the views that only wrap another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from hetnet.core.blocks import each, kept
from hetnet.core.cache import cache_of, cached, derived
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, best_columns, chunks, dense, stacked, unit_rows
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.context import Context, augmented, check_augmenters, fit_augmenters
from hetnet.graph import Entities, Graph, Labels
from hetnet.graph.growth import growth_of
from hetnet.graph.needs import Need, needs_of, supplied
from hetnet.graph.snapshots import at_its_date, by_snapshots, has_dated_links, heeds_time
from hetnet.graph.stored import StoredGraph
from hetnet.results.explanation import REST, Contribution, Evidence

_ROWS_AT_ONCE = 20_000
_NAMED_TERMS, _NAMED_NEIGHBOURS = 150, 50


class View(BaseEstimator):
    """Turns entities into vectors, dense or sparse. Zeros mean that nothing is known of one.

    A subclass gives `transform`, and `fit` if it learns something. `get_feature_names_out` may
    name the columns for explanations.
    """

    # Whether the view has nothing to say of an entity without links.
    needs_links = False
    # Whether the columns are the training entities, as in a precomputed kernel.
    pairwise = False
    # Whether a training entity's vector, if it uses labels, uses only those of other entities.
    leaves_own_label_out = False
    # Set by the search once it knows that the labels make no difference to the vectors.
    ignores_labels_ = False
    stores: ClassVar[Any] = ()

    @property
    def description(self) -> str:
        """What explanations call it."""
        return type(self).__name__

    @property
    def path_text(self) -> str:
        return ""

    @property
    def uses_labels(self) -> bool:
        """If so, held-out scores come from folds in which the view is fitted again."""
        return self._may_use_labels and not self.ignores_labels_

    @property
    def _may_use_labels(self) -> bool:
        return type(self).fit is not View.fit

    def check(self, X: Entities, y: Labels) -> None:
        """Raise an `InputError` for settings that make no sense. This runs before any training."""

    def fit(self, X: Entities, y: Any = None) -> Self:
        """Learn from the training entities. `y` is their `Labels`."""
        cache_of(self).clear()
        self._fit(X, y)
        return self

    def transform(self, X: Entities) -> Matrix:
        """A row for each entity, always with the same columns."""
        raise NotImplementedError

    def fit_transform(self, X: Entities, y: Any = None) -> Matrix:
        self.fit(X, y)
        return self.transform(X)

    def rows_of(self, X: Entities) -> Matrix:
        """`transform`, also for entities of a stored graph or of one of its blocks."""
        if not isinstance(X.graph, StoredGraph):
            return supplied(self, X)
        return self.transform(X) if self.needs_links else X.locally(self.transform, self)

    def adapt(self, X: Entities) -> None:
        """Learn anew what depends on the graph's size, as `X` now lie in the whole of it.

        The view was fitted on the same entities in a sample, and its inner views are adapted.
        """

    def transform_all(self, X: Entities) -> Matrix:
        """The rows of all entities in the graph of `X`, in single precision."""

        def build() -> Matrix:
            everyone = X.everyone()
            if isinstance(X.graph, StoredGraph):
                rows = (
                    self.transform(everyone)
                    if self.needs_links
                    else everyone.locally(self._of_any_type, self)
                )
                return kept(rows.astype(np.float32))
            parts = (everyone[rows] for rows in chunks(len(everyone), _ROWS_AT_ONCE))
            return stacked([self._of_any_type(part).astype(np.float32) for part in parts])

        return cached(self, X.graph, build, "all")

    def columns_of_all(self, X: Entities, columns: Any) -> Matrix:
        """Some columns of `transform_all`, which a view may make without the others."""
        return self.transform_all(X)[:, columns]

    def column_count(self, X: Entities) -> int:
        """The width of a fitted view, for which it may try one of the entities `X`."""
        return self.rows_of(X[:1]).shape[1]

    def rows_of_any(self, X: Entities) -> Matrix:
        """`transform_all(X)[X.index]`, which a view may make without the other rows."""
        if growth_of(X.graph) and not self._is_augmented:
            return self._of_any_type(X).astype(np.float32)
        return self.transform_all(X)[X.index]

    def weighed_tables(self, X: Entities, weights: np.ndarray) -> list[tuple[np.ndarray, Matrix]]:
        """Weights and rows whose products add up to `weights.T @ transform_all(X)`."""
        return [(weights, self.transform_all(X))]

    def weighted_sums(self, X: Entities, weights: np.ndarray) -> np.ndarray:
        """`weights.T @ transform_all(X)`, which a view may have a quicker way to."""
        return np.sum([own.T @ rows for own, rows in self.weighed_tables(X, weights)], axis=0)

    def column_name(self, column: int) -> tuple[str, str]:
        """A column's name for people, and its identifier if it has one."""
        return str(self._names[column]) if len(self._names) else f"column {column}", ""

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        """The parts of `amounts`, which is what each column of an entity's `vector` adds."""
        return [Contribution.of("", self.path_text, terms=self.named(amounts))]

    def explain_mean(self, X: Entities, shares: np.ndarray, weights: np.ndarray) -> list[Evidence]:
        """`shares @ rows @ weights` for the rows of entities of any type, term by term."""
        return self.named((shares @ self.rows_of_any(X)) * weights)

    def row_products(self, X: Entities, weights: np.ndarray) -> np.ndarray:
        """`rows @ weights` for the rows of entities of any type."""
        return self.rows_of_any(X) @ weights

    def named(self, amounts: np.ndarray) -> list[Evidence]:
        """The columns that matter most by name, and the others as one item."""
        top, rest = _strongest(amounts, _NAMED_TERMS)
        names = ((column, *self.column_name(column)) for column in top)
        return [*(Evidence(name, amounts[column], id) for column, name, id in names), rest]

    def __sklearn_clone__(self) -> Self:
        """Inner views that were fitted without labels are shared, and not fitted again."""
        copy = super().__sklearn_clone__()
        vars(copy).update({k: v for k, v in self.get_params(False).items() if _holds_shared(v)})
        return copy

    def _fit(self, X: Entities, y: Any) -> None:
        """For built-in views. Unlike overriding `fit`, this does not count as using labels."""

    def _of_any_type(self, X: Entities) -> Matrix:
        return self.transform(X)

    @property
    def _is_augmented(self) -> bool:
        """Augmenters see only the task's entities, which `transform` does not tell from others."""
        return False

    @property
    def _needs(self) -> list[Need]:
        return [self] if self.needs_links else []

    def _from_graph(self, X: Entities) -> Matrix:
        return self.transform(X)

    @derived
    def _names(self) -> Sequence[str]:
        return getattr(self, "get_feature_names_out", tuple)()


class DerivedView(View):
    """Is made of another `view`, which is shared if it was fitted already, and without labels."""

    view: Any
    stores: ClassVar[Any] = ("view_",)

    @property
    def description(self) -> str:
        return as_view(self.view).description

    @property
    def needs_links(self) -> bool:  # type: ignore[override]
        return as_view(self.view).needs_links

    @property
    def path_text(self) -> str:
        return self.view_.path_text

    @property
    def _may_use_labels(self) -> bool:
        return as_view(self.view).uses_labels

    @property
    def _is_augmented(self) -> bool:
        return self.view_._is_augmented

    def check(self, X: Entities, y: Labels) -> None:
        as_view(self.view).check(X, y)

    def column_name(self, column: int) -> tuple[str, str]:
        return self.view_.column_name(column)

    def _fit(self, X: Entities, y: Any) -> None:
        self.view_ = fitted(self.view, X, y)


@register("columns")
@estimator
class Columns(DerivedView):
    """Some `columns` of another view, by default all of them."""

    view: Any
    columns: Any = None

    def transform(self, X: Entities) -> Matrix:
        rows = self.view_.rows_of(X)
        return each(self._finished, rows if self.columns is None else rows[:, self.columns])

    def transform_all(self, X: Entities) -> Matrix:
        def build() -> Matrix:
            if self.columns is None:
                return each(self._finished, self.view_.transform_all(X))
            return each(self._finished, self.view_.columns_of_all(X, self.columns))

        return cached(self, X.graph, build, "all")

    def column_count(self, X: Entities) -> int:
        return self.view_.column_count(X) if self.columns is None else len(self.columns)

    def column_name(self, column: int) -> tuple[str, str]:
        return self.view_.column_name(column if self.columns is None else self.columns[column])

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        whole = dense(self.view_.rows_of(X))[0].astype(float)
        spread = np.zeros(len(whole))
        spread[slice(None) if self.columns is None else self.columns] = amounts
        return self.view_.explain(X, whole, spread)

    @staticmethod
    def _finished(rows: Matrix) -> Matrix:
        return rows


@register("unit-length")
class UnitLength(Columns):
    """Another view's `columns`, by default all of them, scaled to length 1."""

    @staticmethod
    def _finished(rows: Matrix) -> Matrix:
        return unit_rows(rows)


@register("augmented-view")
@estimator
class Augmented(DerivedView):
    """A view that takes no augmenters by itself, followed by some."""

    stores = ("augmenters_",)
    _may_use_labels = True

    view: Any
    augment: Sequence[Any] = ()

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_augmenters(self.augment, X, y)

    def transform(self, X: Entities) -> sparse.csr_array:
        return X.locally(self._augmented, self.view_, *self.augmenters_)

    def _augmented(self, X: Entities) -> sparse.csr_array:
        return augmented(self.augmenters_, sparse.csr_array(self.view_.rows_of(X)), X)

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        values = sparse.csr_array(self.view_.transform(X))
        context = ViewContext(self.view_, values.shape[1])
        self.augmenters_ = fit_augmenters(self.augment, context, values, X, y)


@register("snapshots")
@estimator
class Snapshots(DerivedView):
    """A view that knows nothing of dates, shown the graph as it was at each entity's date."""

    view: Any

    @property
    def pairwise(self) -> bool:  # type: ignore[override]
        return self.view.pairwise

    def transform(self, X: Entities) -> Matrix:
        if X.graph.timeline is None:
            return self.view_.rows_of(X)
        return by_snapshots(X, self.view, lambda part, _: self.view_.transform(part))

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        return self.view_.explain(at_its_date(X), vector, amounts)

    def _fit(self, X: Entities, y: Any) -> None:
        self.view_ = _fitted(self.view, at_its_date(X), y)


def timed(view: View, X: Entities) -> View:
    """The view, made safe for the task's dates if it needs that."""
    return Snapshots(view) if has_dated_links(X) and not heeds_time(view, "transform") else view


@register("view-context")
@dataclass(frozen=True, eq=False)
class ViewContext(Context):
    """A view's vectors, as its augmenters see them."""

    view: View
    width: int

    @property
    def columns(self) -> list[str]:
        return [id or name for name, id in map(self.view.column_name, range(self.width))]

    def values(self, X: Entities) -> sparse.csr_array:
        return sparse.csr_array(self.view.rows_of(X))

    def fields(self, X: Entities) -> dict[str, Matrix]:
        return {self.view.description: self.values(X)}

    @property
    def _needs(self) -> list[Need]:
        return needs_of(self.view)


@register("transformer-view")
@estimator
class TransformerView(View):
    """A scikit-learn transformer, of entities or, like `TfidfVectorizer`, of their texts."""

    stores = ("transformer_",)
    _may_use_labels = True

    transformer: Any

    @property
    def description(self) -> str:
        return type(self.transformer).__name__

    @property
    def heeds_time(self) -> bool:
        return takes_texts(self.transformer) or heeds_time(self.transformer, "transform")

    def transform(self, X: Entities) -> Matrix:
        rows = self.transformer_.transform(self._input(X))
        return sparse.csr_array(rows) if sparse.issparse(rows) else np.asarray(rows)

    def get_feature_names_out(self) -> Sequence[str]:
        try:
            return self.transformer_.get_feature_names_out()
        except AttributeError:
            # A pipeline has the method even if one of its steps does not.
            return ()

    def _fit(self, X: Entities, y: Any) -> None:
        theirs = y is not None and type(self.transformer).__module__.startswith("sklearn.")
        self.transformer_ = clone(self.transformer)
        self.transformer_.fit(self._input(X), y.for_sklearn() if theirs else y)

    def _input(self, X: Entities) -> Any:
        return X.texts() if takes_texts(self.transformer) else X


def takes_texts(estimator: Any) -> bool:
    """Whether a scikit-learn estimator, or the first step of a pipeline, reads strings."""
    first = estimator.steps[0][1] if hasattr(estimator, "steps") else estimator
    return isinstance(first, BaseEstimator) and get_tags(first).input_tags.string


def as_view(given: Any) -> View:
    if isinstance(given, View):
        return given
    if isinstance(given, type) or not hasattr(given, "transform"):
        cure = "Give an instance of a View, or a scikit-learn transformer."
        raise InputError(f"{given!r} is not a view", cure=cure)
    return TransformerView(given)


def fitted(given: Any, X: Entities, y: Any) -> View:
    """A view that is fitted already and uses no labels, or else a fitted copy."""
    return _fitted(timed(as_view(given), X), X, y)


def _fitted(view: View, X: Entities, y: Any) -> View:
    if not _is_fitted(view) or view.uses_labels:
        view = clone(view)
        view.fit(X, y)
    return view


def _is_fitted(view: View) -> bool:
    return any(name.endswith("_") for name in vars(view))


def _holds_shared(setting: Any) -> bool:
    if isinstance(setting, list | tuple):
        return any(map(_holds_shared, setting))
    return isinstance(setting, View) and _is_fitted(setting) and not setting.uses_labels


def named_neighbours(graph: Graph, entities: np.ndarray, amounts: np.ndarray) -> list[Evidence]:
    """The entities that matter most by name, and the others as one item."""
    top, rest = _strongest(amounts, _NAMED_NEIGHBOURS)
    named = Entities(graph, entities[top]).locally(lambda X: np.array([X.names, X.ids], object).T)
    pairs = zip(named, amounts[top].tolist(), strict=True)
    return [*(Evidence(name or id, amount, id) for (name, id), amount in pairs), rest]


def _strongest(amounts: np.ndarray, count: int) -> tuple[list[int], Evidence]:
    used = np.flatnonzero(amounts)
    best = best_columns(np.abs(amounts[used])[None], count)[0]
    return used[best].tolist(), Evidence(REST, float(np.delete(amounts[used], best).sum()))
