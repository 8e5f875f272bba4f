"""Views of what lies at the end of a path."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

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
    unit_rows,
    with_values,
)
from hetnet.core.parallel import product
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.base import DerivedView, View, named_neighbours
from hetnet.features.hubs import NO_HUBS, hubs_of, onward
from hetnet.features.weighting import smooth_idf
from hetnet.graph import Entities, Graph, Labels, Path
from hetnet.graph.entities import population
from hetnet.graph.paths import Hops, transition
from hetnet.results.explanation import Contribution

_FEW_COLUMNS = 8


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
        mean = walk(self.path_, X) @ self.view_.transform_all(X)
        return unit_rows(mean) if self.normalise else mean

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        reach, weights = walk(self.path_, X), divide(amounts, vector)
        rows, shares = self.view_.transform_all(X)[reach.indices], reach.data.astype(float)
        if self.normalise:
            shares = divide(shares, np.linalg.norm(shares @ rows))
        terms = self.view_.explain_mean(X.select(reach.indices), shares, weights)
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
        reached = walk(self.path_, X).astype(bool).astype(np.float32)
        is_far = min(map(len, self.path_.alternatives)) > 1
        if is_far and 0 < len(self.hubs_) < len(X.graph):
            members, ends = population(X).index, reached.indices
            is_other = np.isin(ends, members[members >= len(self.hubs_)])
            reached.data[is_other & (ends != X.index[entry_rows(reached)])] = 0
        present = sparse.csr_array(self.view_.transform_all(X)).astype(bool).astype(np.float32)
        return (reached @ present).log1p()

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
            return dense(means).astype(np.float32)
        ahead = Path((tuple(rest),))
        values = cached(
            self, graph, lambda: pushed(ahead, graph, dense(self.view_.transform_all(X)))
        )
        links = transition(graph, first)[X.index]
        parts, linked = [links @ values], np.diff(links.indptr) > 0
        for extreme in (np.maximum, np.minimum) if self.extremes else ():
            parts.append(np.zeros(parts[0].shape))
            for column in range(self.width_ if links.nnz else 0):
                reached = values[:, column][links.indices]
                parts[-1][linked, column] = extreme.reduceat(reached, links.indptr[:-1][linked])
        return np.hstack(parts, dtype=np.float32)

    def column_count(self, X: Entities) -> int:
        return self.width_ * (3 if self.extremes else 1)

    def column_name(self, column: int) -> tuple[str, str]:
        kind, column = divmod(column, self.width_)
        return f"{('mean', 'greatest', 'least')[kind]} {self.view_.column_name(column)[0]}", ""

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        self.width_ = self.view_.column_count(X)


@register("link-count")
@estimator
class LinkCount(PathView):
    """log(1 + n), for the n entities at the end of a path."""

    description = "the number of linked entities"

    path: str | Path

    def transform(self, X: Entities) -> np.ndarray:
        return np.log1p(row_counts(walk(self.path_, X)))[:, None]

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
        reach, known = walk(self.path_, X), len(self.weights_)
        # Ends that training never saw have no column, but add to the length as the rarest do.
        weights = self.weights_.take(reach.indices, mode="clip")
        if known < len(X.graph):
            weights[reach.indices >= known] = self.weights_.max()
        rows = unit_rows(with_values(reach, reach.data * weights))
        rows.resize((len(X), known))
        return rows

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
    last, reach = cache_of(X).get("walk", (None, None))
    if last != path:
        reach = sparse.csr_array(path.walk(X.graph, X.index), dtype=np.float32)
        reach.sort_indices()
        cache_of(X)["walk"] = path, reach
    return reach


def pushed(path: Path, graph: Graph, values: np.ndarray, hubs: np.ndarray = NO_HUBS) -> np.ndarray:
    """For all entities, the mean of dense values at the end of a path, carried back hop by hop."""

    def carried(hops: Hops) -> np.ndarray:
        if not hops:
            return values.astype(np.float32, copy=False)
        # On the way the values are in double precision, so only some columns go at a time.
        found = np.empty(values.shape, np.float32)
        for columns in chunks(values.shape[1], max(_FEW_COLUMNS, chunk_cells() // len(values))):
            part = values[:, columns]
            for hop in reversed(hops):
                part = product(onward(graph, hop, hubs), part)
            found[:, columns] = part
        return found

    first, *rest = map(carried, path.alternatives)
    return sum(rest, first)
