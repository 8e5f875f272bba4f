"""Finding the paths that lead on from some entities, and the graph's links without direction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core import blocks
from hetnet.core.blocks import each, kept
from hetnet.core.cache import once_each
from hetnet.core.matrices import (
    divide,
    indicator,
    row_counts,
    row_sums,
    scale_rows,
    some_of,
    with_rows,
)
from hetnet.graph.columns import Statements
from hetnet.graph.graph import Graph
from hetnet.graph.growth import Growth, growth_of
from hetnet.graph.names import RDF_TYPE, SAME_AS
from hetnet.graph.paths import (
    MOST_ENDS,
    Hop,
    Path,
    Step,
    bounded_step,
    distinct_steps,
    opposites,
    transition,
)
from hetnet.graph.stored import StoredGraph, part_of
from hetnet.graph.timeline import undated

MIN_COVERAGE = 0.03
_PROBES = 200
# Wider paths pass through hubs.
MAX_WIDTH = 600
MAX_PATHS_A_LENGTH = 24
# Of more steps than this, only the most used are tried; beyond the first hop, only a few.
_MAX_STEPS, _FEW_STEPS = 48, 6


@dataclass(frozen=True, eq=False)
class Walks:
    """A path, and where it leads from a sample of the entities. `before` lacks its last hop."""

    hops: tuple[Hop, ...]
    reach: sparse.csr_array
    before: Walks | None = None
    # Whether some hop undoes the one before it, as in author/^author.
    turns_back: bool = False

    @property
    def path(self) -> Path:
        return Path((self.hops,))

    def coverage(self, ends: np.ndarray | None = None) -> float:
        """The share of entities that get anywhere, or to one of the marked `ends`."""
        found = np.diff(self.reach.indptr) if ends is None else self.reach @ ends.astype(np.float32)
        return float(np.mean(found > 0))

    def width(self, sizes: np.ndarray | None = None) -> float:
        """The mean number of ends, or the mean sum of their `sizes`."""
        total = self.reach.nnz if sizes is None else sizes[self.reach.indices].sum()
        return float(total / self.reach.shape[0])


def explore(
    graph: Graph,
    entities: np.ndarray,
    depth: int,
    *,
    through_hubs: bool = False,
    preferred: Sequence[Step] = (),
) -> Iterator[Walks]:
    """The empty path, then ever longer ones that reach enough entities and repeat no other.

    Paths that start with the `preferred` steps come first.
    """
    places = {step: place - len(preferred) for place, step in enumerate(preferred)}

    def order(walks: Walks) -> tuple[bool, int, float]:
        place = min(places.get(step, 0) for step in walks.hops[0])
        return walks.turns_back != through_hubs, place, -round(walks.coverage(), 1)

    graph, probes = undated(graph), some_of(entities, _PROBES)
    start = indicator(np.arange(len(probes)), probes, (len(probes), len(graph))).astype(float)
    level = [Walks((), start)]
    yield level[0]

    marks = np.random.default_rng(0).random(len(graph))
    seen = {np.round(start @ marks, 7).tobytes()}
    for _ in range(depth if opposites(graph) else 0):
        found = []
        for walks in level:
            for hop in _next_hops(graph, walks, through_hubs, places):
                links, front = transition(graph, hop), walks.reach
                reach = bounded_step(front, links, MOST_ENDS) if through_hubs else front @ links
                if (fingerprint := np.round(reach @ marks, 7).tobytes()) not in seen:
                    seen.add(fingerprint)
                    back = any(opposites(graph)[hop[0]] in last for last in walks.hops[-1:])
                    found.append(Walks((*walks.hops, hop), reach, walks, walks.turns_back or back))
        found = [walks for walks in found if walks.coverage() >= MIN_COVERAGE]
        level = sorted(found, key=order)[:MAX_PATHS_A_LENGTH]
        yield from level


@once_each
def undirected_relations(graph: Graph) -> tuple[str, ...]:
    """The relations by IRI, less those that are another one reversed."""
    order = {step: place for place, step in enumerate(distinct_steps(graph))}
    firsts = (min(pair, key=order.__getitem__) for pair in opposites(graph).items())
    return tuple(dict.fromkeys(step.relation for step in firsts))


@once_each
def adjacency(graph: Graph, relations: tuple[str, ...]) -> sparse.csr_array:
    """The links of these relations, by IRI, in both directions and with a mean weight of 1.

    With a timeline, they lead only back in time, and keep their weights, whose mean may yet change.
    """
    if isinstance(graph, StoredGraph):
        return _stored_adjacency(graph, relations)
    if growth := growth_in_links(graph, relations):
        old, new = (adjacency(part, relations) for part in (growth.base, growth.links))
        rows = np.flatnonzero(np.diff(new.indptr))
        before = scale_rows(old[rows.clip(max=old.shape[0] - 1)], rows < old.shape[0])
        before.resize((len(rows), len(graph)))
        # Each new link has a new end, so none shares a cell with an old one.
        return with_rows(old, rows, before + new[rows], new.shape)
    used = [links for links in map(graph.links_of, relations) if links.weights.any()]
    if not used:
        return sparse.csr_array((len(graph), len(graph)), dtype=np.float32)
    means = [1 if graph.timeline else links.weights.mean() for links in used]
    parts = ((r.weights / mean, r.sources, r.targets) for r, mean in zip(used, means, strict=True))
    weights, *cells = map(np.concatenate, zip(*parts, strict=True))
    total = sparse.csr_array((weights, tuple(cells)), (len(graph), len(graph)))
    del weights, cells
    total = sparse.csr_array(total.maximum(total.T), dtype=np.float32)
    return total if graph.timeline is None else graph.timeline.backwards(total)


@once_each
def degrees(graph: Graph, relations: tuple[str, ...]) -> np.ndarray:
    """The sums of the rows of the `adjacency`."""
    if growth := growth_in_links(graph, relations):
        old, new = (degrees(part, relations) for part in (growth.base, growth.links))
        return np.pad(old, (0, len(new) - len(old))) + new
    return kept(each(row_sums, adjacency(graph, relations)))


def growth_in_links(graph: Graph, relations: tuple[str, ...]) -> Growth | None:
    """The graph's growth, if its `adjacency` is that of its base with the new links added."""
    if (growth := growth_of(graph)) is None:
        return None

    def keeps_mean_weights() -> bool:
        pairs = ((growth.base.links_of(iri), growth.links.links_of(iri)) for iri in relations)
        return all(a.weights.mean() == b.weights.mean() for a, b in pairs if len(a) * len(b))

    return growth if graph.cached(("keeps weights", relations), keeps_mean_weights) else None


@once_each
def has_links(graph: Graph, relations: tuple[str, ...] | None = None) -> np.ndarray:
    """Whether each entity is at an end of one of these relations, by IRI, or of any."""
    if (part := part_of(graph)) and (given := part.vectors.get(HasLinks(relations))):
        return given(None)
    if relations is None:
        known = graph.relations if isinstance(graph, StoredGraph) else graph.predicate_codes
        return has_links(graph, tuple(sorted(set(known) - {RDF_TYPE, SAME_AS})))
    if graph.timeline is not None:
        return kept(each(row_counts, adjacency(graph, relations)) > 0)
    if isinstance(graph, StoredGraph):
        is_used = np.isin(graph.relations, relations)

        def is_end(nodes: np.ndarray, *found: Statements) -> np.ndarray:
            ends = [own.subject[is_used[own.predicate]] for own in found]
            return np.isin(nodes, np.concatenate(ends), kind="table")

        return kept(each(is_end, graph.layout.nodes, graph.statements(), graph.statements(True)))
    linked = np.zeros(len(graph), bool)
    if growth := growth_of(graph):
        linked[: len(growth.base)], graph = has_links(growth.base, relations), growth.links
    for relation in map(graph.links_of, graph.predicate_codes.keys() & relations):
        linked[relation.sources] = linked[relation.targets] = True
    return linked


@dataclass(frozen=True)
class HasLinks:
    """`has_links` as a `Need`."""

    relations: tuple[str, ...] | None = None

    def _from_graph(self, X: Any) -> np.ndarray:
        return has_links(X.graph, self.relations)[X.index]


def _stored_adjacency(graph: StoredGraph, relations: tuple[str, ...]) -> sparse.csr_array:
    timeline, count, factors = graph.timeline, len(graph.relations), np.ones(len(graph.relations))

    def sums(links: Statements) -> np.ndarray:
        return np.array(
            [np.bincount(links.predicate, w, count) for w in (None, links.weight)], float
        )

    if timeline is None:
        factors = divide(*blocks.total(sums, graph.statements()))
    used = [(iri, f) for iri, f in zip(graph.relations, factors, strict=True) if iri in relations]
    ways = (graph.matrix({(iri, way): f for iri, f in used}) for way in (False, True))
    links = each(sparse.csr_array.maximum, *ways)
    return kept(links if timeline is None else timeline.backwards(links))


@once_each
def degrees_by_step(graph: Graph) -> sparse.csr_array:
    """Entities by `distinct_steps`: the number of links."""
    found = [np.unique(step.ends(graph)[0], return_counts=True) for step in distinct_steps(graph)]
    rows, counts = (np.concatenate(part, dtype=np.int32) for part in zip(*found, strict=True))
    bounds = np.cumsum([0, *(len(starts) for starts, _ in found)], dtype=np.int32)
    return sparse.csc_array((counts, rows, bounds), (len(graph), len(found))).tocsr()


def _next_hops(
    graph: Graph, walks: Walks, through_hubs: bool, places: dict[Step, int]
) -> Iterator[Hop]:
    limit = MAX_WIDTH * walks.reach.shape[0] if walks.hops and not through_hubs else np.inf
    ends, visits = np.unique(walks.reach.indices, return_counts=True)
    steps, degrees = distinct_steps(graph), degrees_by_step(graph)[ends]
    widths = visits @ degrees
    numbers = np.flatnonzero((widths > 0) & (widths <= limit)).tolist()
    if len(numbers) > _MAX_STEPS:
        users = (visits @ degrees.sign()).tolist()
        back = {opposites(graph)[step] for last in walks.hops[-1:] for step in last}
        numbers.sort(key=lambda n: (steps[n] not in back, places.get(steps[n], 0), -users[n]))
        numbers = sorted(numbers[: _FEW_STEPS if walks.hops else _MAX_STEPS])
    usable = [steps[number] for number in numbers]
    for step in usable:
        opposite = opposites(graph)[step]
        both_ways = opposite != step and opposite in usable
        if both_ways and usable.index(step) < usable.index(opposite):
            yield (step, opposite)
        # Direction is tried near the entity only, or each hop would treble the paths.
        if not both_ways or not walks.hops:
            yield (step,)
