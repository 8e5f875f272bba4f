"""Views of what lies at the end of a path."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from hetnet.core.cache import cache_of
from hetnet.core.matrices import Matrix, divide, unit_rows, with_values
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.base import DerivedView, View, named_neighbours
from hetnet.features.weighting import smooth_idf
from hetnet.graph import Entities, Labels, Path
from hetnet.graph.paths import transition
from hetnet.results.explanation import Contribution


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
    """log(1 + n), for the n entities at the end of a path that use each column of a view."""

    description = "the numbers of linked entities"

    path: str | Path
    view: Any

    def transform(self, X: Entities) -> sparse.csr_array:
        reached = walk(self.path_, X).astype(bool).astype(np.float32)
        present = sparse.csr_array(self.view_.transform_all(X)).astype(bool).astype(np.float32)
        return (reached @ present).log1p()


@register("linked-entities")
@estimator
class LinkedEntities(PathView):
    """Which entities lie at the end of a path; those that few reach weigh more."""

    description = "the linked entities"
    stores = ("weights_",)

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

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        others = named_neighbours(X.graph, np.arange(len(amounts)), amounts)
        return [Contribution.of("", self.path_text, neighbours=others)]

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        last, graph = self.path_.alternatives[0][-1], X.graph
        self.weights_ = graph.cached(("idf", last), lambda: smooth_idf(transition(graph, last)))


def walk(path: Path, X: Entities) -> sparse.csr_array:
    """The walk from `X`. The latest is cached, since several views in a row use one path."""
    last, reach = cache_of(X).get("walk", (None, None))
    if last != path:
        reach = sparse.csr_array(path.walk(X.graph, X.index), dtype=np.float32)
        reach.sort_indices()
        cache_of(X)["walk"] = path, reach
    return reach
