"""Ways to see an entity: its own content, or what lies at the end of a path."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from threading import local

import numpy as np
from scipy import sparse

from hetnet.classify.auto.content import Content, first_row, unit, widths
from hetnet.classify.auto.memo import remembered
from hetnet.classify.explaining import neighbours
from hetnet.components import register
from hetnet.graph import Graph, Path
from hetnet.graph.paths import transition
from hetnet.matrices import Matrix, divide, row_sums, scale_rows
from hetnet.results.explanation import Evidence

# One amount split by terms, and by neighbours; either may be empty.
Split = tuple[list[Evidence], list[Evidence]]


@dataclass(frozen=True, eq=False)
class View(ABC):
    """A vector for any entity, made without the entity's own labels."""

    description: str

    # Whether the view needs links.
    relational = True

    @abstractmethod
    def rows(self, graph: Graph, entities: np.ndarray) -> Matrix: ...

    @abstractmethod
    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        """What makes up `rows(entity) @ weights`."""

    @property
    def path_text(self) -> str:
        return str(getattr(self, "path", ""))


@register("auto.own")
@dataclass(frozen=True, eq=False)
class Own(View):
    """The entity's own content."""

    content: Content
    normalise: bool = False
    # How many values every entity has, by its type, even if nothing is known of it.
    commonplace: int = 0
    relational = False

    def rows(self, graph: Graph, entities: np.ndarray) -> Matrix:
        rows = self.content.rows(graph, entities)
        return unit(rows) if self.normalise else rows

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        length = np.linalg.norm(first_row(self.content.rows(graph, entity)))
        share = divide([1.0], length) if self.normalise else np.ones(1)
        return self.content.split(graph, entity, share, weights), []


@register("auto.gathered")
@dataclass(frozen=True, eq=False)
class Gathered(View):
    """The mean content at the end of a path."""

    path: Path
    content: Content
    normalise: bool = True

    def rows(self, graph: Graph, entities: np.ndarray) -> Matrix:
        mean = walk(self.path, graph, entities) @ self.content.matrix(graph)
        return unit(mean) if self.normalise else mean

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        reach = walk(self.path, graph, entity)
        rows, shares = self.content.matrix(graph)[reach.indices], reach.data.astype(float)
        if self.normalise:
            shares = divide(shares, np.linalg.norm(shares @ rows))
        terms = self.content.split(graph, reach.indices, shares, weights)
        return terms, neighbours(graph, reach.indices, shares * (rows @ weights))


@register("auto.tallied")
@dataclass(frozen=True, eq=False)
class Tallied(View):
    """How many entities at the end of a path have each attribute, on a logarithmic scale."""

    path: Path
    content: Content

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        reached = walk(self.path, graph, entities).astype(bool).astype(np.float32)
        return (reached @ self.content.matrix(graph).astype(bool).astype(np.float32)).log1p()

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        return list(self.content.terms(first_row(self.rows(graph, entity)) * weights)), []


@register("auto.identities")
@dataclass(frozen=True, eq=False)
class Identities(View):
    """Which entities lie at the end of a path; those that few reach weigh more."""

    path: Path
    # One for each entity of the training graph.
    weights: np.ndarray

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        reach, known = walk(self.path, graph, entities), len(self.weights)
        # New ends count in the length, as one that a left-out entity alone reaches does.
        weights = np.pad(self.weights, (0, len(graph) - known), mode="maximum")
        values = reach.data * weights[reach.indices]
        rows = unit(sparse.csr_array((values, reach.indices, reach.indptr), reach.shape))
        return rows if known == len(graph) else rows[:, :known]

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        amounts = first_row(self.rows(graph, entity)) * weights
        return [], neighbours(graph, np.arange(len(amounts)), amounts)


@register("auto.peers")
@dataclass(frozen=True, eq=False)
class Peers(View):
    """The other training entities at the end of a path; n of them have n / (n + 1) in all."""

    path: Path
    training: np.ndarray

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        return peer_shares(self.reach(graph, entities))

    def reach(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        *first, last = self.path.routes[0]
        # Most ends have no label, so the last hop leaves them out from the start.
        arrival = remembered(graph, self, lambda: transition(graph, last)[:, self.training])
        reach = (
            walk(Path((tuple(first),)), graph, entities) @ arrival if first else arrival[entities]
        )
        reach.data[self.training[reach.indices] == np.repeat(entities, np.diff(reach.indptr))] = 0
        reach.eliminate_zeros()
        return reach.astype(np.float32)

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        return [], neighbours(graph, self.training, first_row(self.rows(graph, entity)) * weights)


def peer_shares(reach: Matrix) -> Matrix:
    found = widths(reach)
    return scale_rows(reach, divide(found / (found + 1), row_sums(reach)).astype(np.float32))


def walk(path: Path, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
    """A thread's last walk is kept, as the views of one path come one after another."""
    last, wanted = graph.cached("auto.walk", local), (path, entities.dtype, entities.tobytes())
    if getattr(last, "key", None) != wanted:
        reach = sparse.csr_array(path.walk(graph, entities), dtype=np.float32)
        reach.sort_indices()
        last.key, last.reach = wanted, reach
    return last.reach
