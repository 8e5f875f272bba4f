"""Views of the whole graph: content spread far along its links, and its eigenvectors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hetnet.classify.auto.content import first_row, unit
from hetnet.classify.auto.memo import remembered
from hetnet.classify.auto.topics import Topics, orthonormal
from hetnet.classify.auto.views import Split, View
from hetnet.classify.explaining import neighbours
from hetnet.components import register
from hetnet.graph import Graph
from hetnet.matrices import divide, row_sums
from hetnet.parallel import product
from hetnet.results.explanation import REST, Evidence

_ROUNDS = 10


def adjacency(graph: Graph, relations: tuple[str, ...]) -> sparse.csr_array:
    """The links of these relations, by IRI, in both directions and with a mean weight of 1."""

    def build() -> sparse.csr_array:
        total = sparse.csr_array((len(graph), len(graph)), dtype=np.float32)
        for relation in map(graph.links_of, relations):
            if relation.weights.any():
                total = total + relation.matrix / relation.weights.mean()
        return sparse.csr_array(total.maximum(total.T), dtype=np.float32)

    return graph.cached(("auto.adjacency", relations), build)


def balanced(links: sparse.csr_array, extra_degree: float = 0.0) -> sparse.csr_array:
    """Each link divided by the square roots of the degrees at its two ends."""
    scale = divide(1.0, np.sqrt(row_sums(links) + extra_degree)).astype(np.float32)
    values = links.data * scale[links.indices] * np.repeat(scale, np.diff(links.indptr))
    return sparse.csr_array((values, links.indices, links.indptr), links.shape)


@register("auto.diffusion")
@dataclass(frozen=True, eq=False)
class Diffusion:
    """The topics of all entities, averaged with their neighbours' again and again."""

    relations: tuple[str, ...]
    topics: tuple[Topics, ...]
    stops: tuple[int, ...]

    def step(self, graph: Graph) -> sparse.csr_array:
        itself = sparse.eye_array(len(graph), dtype=np.float32, format="csr")
        return balanced(adjacency(graph, self.relations) + itself)

    def start(self, graph: Graph) -> np.ndarray:
        return np.hstack([t.project(t.content.matrix(graph)) for t in self.topics])

    def after(self, graph: Graph, steps: int) -> np.ndarray:
        def build() -> dict[int, np.ndarray]:
            step, values, kept = self.step(graph), self.start(graph), {}
            for done in range(1, max(self.stops) + 1):
                values = product(step, values)
                if done in self.stops:
                    kept[done] = values
            return kept

        return remembered(graph, self, build)[steps]


@register("auto.surroundings")
@dataclass(frozen=True, eq=False)
class Surroundings(View):
    """Some columns of a diffusion after some steps."""

    diffusion: Diffusion
    steps: int
    columns: np.ndarray

    def rows(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        return unit(self.diffusion.after(graph, self.steps)[entities][:, self.columns])

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        step, shares = self.diffusion.step(graph), np.zeros(len(graph))
        shares[entity] = 1
        for _ in range(self.steps):
            shares = step @ shares
        reached, start = np.flatnonzero(shares), self.diffusion.start(graph)
        start, everywhere = start[reached][:, self.columns], np.zeros(start.shape[1])
        shares = divide(shares[reached], np.linalg.norm(shares[reached] @ start))
        everywhere[self.columns] = weights
        topics = self.diffusion.topics
        parts = np.split(everywhere, np.cumsum([t.rank for t in topics])[:-1])
        splits = (t.split(graph, reached, shares, w) for t, w in zip(topics, parts, strict=True))
        terms = [term for split in splits for term in split]
        return terms, neighbours(graph, reached, shares * (start @ weights))


@register("auto.spectrum")
@dataclass(frozen=True, eq=False)
class Spectrum:
    """The top eigenvectors of the training graph, which tell its communities apart."""

    relations: tuple[str, ...]
    values: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(
        cls, graph: Graph, relations: tuple[str, ...], rank: int, rng: np.random.Generator
    ) -> Spectrum:
        links = adjacency(graph, relations)
        # Raising the degrees keeps the eigenvectors off small, loosely attached groups.
        matrix = balanced(links, links.sum() / np.count_nonzero(np.diff(links.indptr)))
        vectors = rng.standard_normal((len(graph), min(rank + 8, len(graph))), np.float32)
        vectors[np.diff(links.indptr) == 0] = 0
        for _ in range(_ROUNDS):
            for _ in range(4):
                # The shift favours the positive end of the spectrum.
                moved = product(matrix, vectors)
                vectors *= 0.5
                vectors += moved
            vectors = orthonormal(vectors)
        values, rotation = np.linalg.eigh(vectors.T @ product(matrix, vectors))
        kept = np.flatnonzero(values > 0.05 * values[-1])[::-1][:rank]
        return cls(relations, values[kept], vectors @ rotation[:, kept])

    def extended(self, graph: Graph) -> np.ndarray:
        """A row for each entity: a new one gets the value that its neighbours' rows imply."""

        def build() -> np.ndarray:
            links = adjacency(graph, self.relations)
            placed = np.zeros(len(graph), bool)
            placed[: len(self.vectors)] = self.vectors.any(axis=1)
            new = np.flatnonzero(~placed & (np.diff(links.indptr) > 0))
            if not len(new) and len(graph) == len(self.vectors):
                return self.vectors
            vectors = np.pad(self.vectors, ((0, len(graph) - len(self.vectors)), (0, 0)))
            step = balanced(links, links.sum() / np.count_nonzero(np.diff(links.indptr)))[new]
            # More rounds reach entities whose neighbours are new too.
            for _ in range(3):
                vectors[new] = step @ vectors / self.values
            return vectors

        return remembered(graph, self, build)


@register("auto.position")
@dataclass(frozen=True, eq=False)
class Position(View):
    """An entity's place among the first eigenvectors."""

    spectrum: Spectrum
    rank: int

    def rows(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        return unit(self.spectrum.extended(graph)[entities, : self.rank])

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        return [Evidence(REST, first_row(self.rows(graph, entity)) @ weights)], []
