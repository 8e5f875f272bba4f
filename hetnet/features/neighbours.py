"""Views of what lies at the end of a path."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Blocks, each, extremes, kept, near, times
from hetnet.core.cache import cache_of, cached
from hetnet.core.errors import InputError
from hetnet.core.matrices import (
    Matrix,
    chunk_cells,
    chunks,
    dense,
    divide,
    entry_rows,
    row_counts,
    side_by_side,
    unit_rows,
    with_values,
)
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.base import Columns, DerivedView, View, named_neighbours
from hetnet.features.hubs import NO_HUBS, hubs_of, onward
from hetnet.features.newcomers import narrowed
from hetnet.features.weighting import smooth_idf
from hetnet.features.whole_tables import from_part, note_training
from hetnet.graph import Entities, Graph, Labels, Path
from hetnet.graph.entities import in_population
from hetnet.graph.growth import is_local_work
from hetnet.graph.paths import Hops, nearby, transition
from hetnet.results.explanation import Contribution

_FEW_COLUMNS = 4


class PathView(View):
    """Follows `path`, which is written as in SPARQL."""

    path: Any
    needs_links = True
    stores: ClassVar[Any] = ("path_",)

    @property
    def path_text(self) -> str:
        return str(self.path)

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        Path.parse(self.path, X.graph)

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        self.path_ = Path.parse(self.path, X.graph)


@register("neighbour-mean")
@estimator
class NeighbourMean(PathView, DerivedView):
    """The mean of a view over the entities at the end of a path; of length 1 with `normalise`."""

    description = "the content of linked entities"

    path: str | Path
    view: Any
    _: KW_ONLY
    normalise: bool = True

    def transform(self, X: Entities) -> Matrix:
        if isinstance(X.index, Blocks) and X.graph.timeline is None:
            # The walks of all entities are far more than the links.
            mean = self.path_.gather(X.graph, X.index, self.view_.transform_all(X))
        else:
            mean = times(*_with_rows_at_ends(walk(self.path_, X), self.view_, X))
        return each(unit_rows, mean) if self.normalise else mean

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        reach, weights = walk(self.path_, X), divide(amounts, vector)
        ends = X.select(reach.indices)
        rows, shares = self.view_.rows_of_any(ends), reach.data.astype(float)
        if self.normalise:
            shares = divide(shares, np.linalg.norm(shares @ rows))
        terms = self.view_.explain_mean(ends, shares, weights)
        others = named_neighbours(X.graph, reach.indices, shares * (rows @ weights))
        return [Contribution.of("", self.path_text, terms, others)]


@register("neighbour-counts")
@estimator
class NeighbourCounts(PathView, DerivedView):
    """log(1 + n), for the n entities at the end of a path that use each column of a view.

    Beyond an entity's own links, the others that are new with it do not count.
    """

    description = "the numbers of linked entities"
    stores = ("hubs_",)
    hubs_ = NO_HUBS

    path: str | Path
    view: Any

    def transform(self, X: Entities) -> sparse.csr_array:
        reached, known = each(_present, walk(self.path_, X)), len(self.hubs_)
        is_far = min(map(len, self.path_.alternatives)) > 1
        if is_far and 0 < known < len(X.graph):
            members = near(reached, in_population(X, X))
            reached = each(_without_others, reached, X.index, members, known)
        reached, rows = _with_rows_at_ends(reached, self.view_, X)
        return each(sparse.csr_array.log1p, times(reached, each(_present, rows)))

    def adapt(self, X: Entities) -> None:
        self.hubs_ = NO_HUBS

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        self.hubs_ = hubs_of(X)


@register("neighbour-summary")
@estimator
class NeighbourSummary(PathView, DerivedView):
    """The mean of a narrow view at the end of a path, however many entities lie there.

    On a path of one step, `extremes` adds each column's greatest and least value.
    """

    description = "the values of linked entities"
    stores = ("width_",)

    path: str | Path
    view: Any
    _: KW_ONLY
    extremes: bool = False

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        hops, *others = Path.parse(self.path, X.graph).alternatives
        if others or (self.extremes and len(hops) > 1):
            cure = "Give one route, and for `extremes` one step."
            raise InputError(f"the path {self.path} is too long or branches", cure=cure)

    def transform(self, X: Entities) -> np.ndarray:
        (first, *rest), graph = self.path_.alternatives[0], X.graph
        if graph.timeline is not None and len(rest) == 1:
            # What lies beyond a hub depends on each entity's date.
            means = self.path_.gather(graph, X.index, self.view_.transform_all(X))
            return each(side_by_side, means)

        def ahead() -> np.ndarray:
            return pushed(Path((tuple(rest),)), graph, each(dense, self.view_.transform_all(X)))

        def summary(links: sparse.csr_array, values: np.ndarray) -> np.ndarray:
            kinds = (np.maximum, np.minimum) if self.extremes else ()
            return each(
                side_by_side, times(links, values), *(extremes(k, links, values) for k in kinds)
            )

        def of_part(known: Entities) -> np.ndarray:
            values = ahead()
            if isinstance(self.view_, Columns):
                cache_of(self.view_).clear()
            return summary(transition(graph, first)[known.index], values)

        if is_local_work(graph, X.index):
            links, passed = narrowed(nearby(graph, (first,), X.index), X)
            reach, ends = narrowed(nearby(graph, tuple(rest), passed.index), X)
            return summary(links, (reach @ dense(self.view_.rows_of_any(ends))).astype(np.float32))
        if (rows := from_part(self, X, of_part)) is not None:
            return rows
        return summary(transition(graph, first)[X.index], cached(self, graph, ahead))

    def column_count(self, X: Entities) -> int:
        return self.width_ * (3 if self.extremes else 1)

    def column_name(self, column: int) -> tuple[str, str]:
        kind, column = divmod(column, self.width_)
        return f"{('mean', 'greatest', 'least')[kind]} {self.view_.column_name(column)[0]}", ""

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        self.width_ = self.view_.column_count(X)
        note_training(self, X)


@register("link-count")
@estimator
class LinkCount(PathView):
    """log(1 + n), for the n entities at the end of a path."""

    description = "the number of linked entities"

    path: str | Path

    def transform(self, X: Entities) -> np.ndarray:
        return np.log1p(each(row_counts, walk(self.path_, X)))[:, None]

    def column_name(self, column: int) -> tuple[str, str]:
        return "number", ""


@register("linked-entities")
@estimator
class LinkedEntities(PathView):
    """Which entities lie at the end of a path; those that few reach weigh more."""

    description = "the linked entities"
    stores = ("weights_", "training_")

    path: str | Path

    def transform(self, X: Entities) -> sparse.csr_array:
        return each(_weighted, walk(self.path_, X), self.weights_)

    def column_name(self, column: int) -> tuple[str, str]:
        end = self.training_.select(np.array([column]))
        return end.names[0] or end.ids[0], end.ids[0]

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        others = named_neighbours(X.graph, np.arange(len(amounts)), amounts)
        return [Contribution.of("", self.path_text, neighbours=others)]

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        last, graph, self.training_ = self.path_.alternatives[0][-1], X.graph, X
        self.weights_ = graph.cached(("idf", last), lambda: smooth_idf(transition(graph, last)))


def walk(path: Path, X: Entities) -> sparse.csr_array:
    """The walk from `X`. The latest is cached, since several views in a row use one path."""
    walks = cache_of(X).setdefault("walks", {})
    if (reach := walks.get(path)) is None:
        reach = path.walk(X.graph, X.index)
        # In blocks, a walk takes no memory, and shares its arrays with the links.
        if not (is_stored := isinstance(reach, Blocks)):
            walks.clear()
        reach = walks[path] = each(_in_order, reach, is_stored)
    return reach


def _with_rows_at_ends(reach: sparse.csr_array, view: View, X: Entities) -> tuple[Matrix, Matrix]:
    """Walks from `X` and a view's table; for a few new entities, only of the ends they reach."""
    if not is_local_work(X.graph, X.index):
        return reach, view.transform_all(X)
    reach, ends = narrowed(reach, X)
    return reach, view.rows_of_any(ends)


def _in_order(reach: sparse.csr_array, copy: bool) -> sparse.csr_array:
    reach = sparse.csr_array(reach, dtype=np.float32, copy=copy)
    reach.sort_indices()
    return reach


def _present(rows: Matrix) -> sparse.csr_array:
    return sparse.csr_array(rows).astype(bool).astype(np.float32)


def _without_others(
    reached: sparse.csr_array, starts: np.ndarray, is_member: np.ndarray, known: int
) -> sparse.csr_array:
    ends = reached.indices
    is_other = is_member[ends] & (ends >= known) & (ends != starts[entry_rows(reached)])
    return with_values(reached, reached.data * ~is_other)


def _weighted(reach: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    # Ends that training never saw have no column, but add to the length as the rarest do.
    weights = idf.take(reach.indices, mode="clip")
    if len(idf) < reach.shape[1]:
        weights[reach.indices >= len(idf)] = idf.max()
    weights = reach.data * weights
    rows = unit_rows(sparse.csr_array((weights, reach.indices, reach.indptr), reach.shape))
    rows.resize((reach.shape[0], len(idf)))
    return rows


def pushed(path: Path, graph: Graph, values: np.ndarray, hubs: np.ndarray = NO_HUBS) -> np.ndarray:
    """For all entities, the mean of dense values at the end of a path, carried back hop by hop."""

    def along(steps: list[sparse.csr_array], part: np.ndarray) -> np.ndarray:
        for step in steps:
            part = times(step, part)
        return part

    def carried(hops: Hops) -> np.ndarray:
        if not hops:
            return values.astype(np.float32, copy=False)
        steps = [onward(graph, hop, hubs) for hop in reversed(hops)]
        if isinstance(values, Blocks):
            return kept(along(steps, values).astype(np.float32))
        # On the way the values are in double precision, so only some columns go at a time.
        found = np.empty(values.shape, np.float32)
        for columns in chunks(values.shape[1], max(_FEW_COLUMNS, chunk_cells() // len(values))):
            found[:, columns] = along(steps, values[:, columns])
        return found

    first, *rest = map(carried, path.alternatives)
    return sum(rest, first)
