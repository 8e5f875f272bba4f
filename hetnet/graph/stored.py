"""A graph that is too large to hold, as blocks of its nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Backend, Blocks, Layout, each, kept, marked, near, total
from hetnet.core.blocks.backend import Handle
from hetnet.core.blocks.linking import regrouped
from hetnet.core.blocks.tables import Reader, as_a_whole
from hetnet.core.errors import InputError
from hetnet.core.matrices import indicator
from hetnet.core.texts import Texts
from hetnet.graph import columns, names
from hetnet.graph.columns import Statements, Timeline
from hetnet.graph.graph import Graph
from hetnet.graph.timeline import without_nodes

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class StoredGraph:
    """What a task shows of a graph, with the nodes of a model's own graph at their old numbers.

    A block of `content` is a `Graph` of that block's nodes, followed by any that are types. It has
    their types, values and features, and no other link. Its predicates carry the names and kinds
    that they have in the whole graph.

    A block of `links` is the `Statements` that start in it, between the numbers of the whole
    graph. A predicate is a position in `relations`, which are IRIs and lack `rdf:type`.

    The dates of a `timeline` are `Blocks`.
    """

    layout: Layout
    content: Handle
    links: Handle
    relations: Sequence[str]
    timeline: Timeline | None = None

    def __len__(self) -> int:
        return self.layout.size

    def __repr__(self) -> str:
        return f"<StoredGraph: {len(self):,} entities in {self.layout.count:,} blocks>"

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        if key not in self._cache:
            self._cache[key] = build()
        return self._cache[key]

    def cache_for(self, other: object) -> dict[Hashable, Any]:
        return self._cache

    def graphs(self) -> Blocks:
        """Each block's content."""
        return Blocks(self.layout, self.content, as_a_whole)

    def per_node(self, function: Callable[..., Any], *more: Any) -> Blocks:
        """The rows that a function makes of a block's content, some places in it, and `more`."""
        return each(function, self.graphs(), self.layout.places, *more)

    def with_content(self, function: Callable[[Graph], Graph]) -> StoredGraph:
        """With what a function makes of each block's content."""
        changed = each(lambda own: replace(function(own), unhidden=None), self.graphs())
        return replace(self, content=kept(changed).handle)

    def find(self, identifier: str) -> int:
        """The one entity with an id or IRI."""

        def places(graph: Graph, own: np.ndarray) -> np.ndarray:
            return np.isin(own, graph.naming.candidates(identifier))

        found = marked(self.layout.nodes, self.per_node(places))
        if len(found) != 1:
            problem = (
                "the id {!r} names several entities" if len(found) else "there is no entity {!r}"
            )
            raise InputError(problem.format(identifier), cure="Give its IRI, as its source has it.")
        return int(found[0])

    def links_along(self, steps: Iterable[Any]) -> Blocks:
        """The sum of the links of some steps, of all dates."""
        return self.matrix(Counter((step.relation, step.inverse) for step in steps))

    def statements(self, inverse: bool = False) -> Blocks:
        """Each block's links, or those into it turned round."""
        if not inverse:
            return Blocks(self.layout, self.links, as_a_whole)

        def turned() -> Blocks:
            cells = each(lambda s: (s.object, s.predicate, s.subject, s.weight), self.statements())
            found = regrouped(cells, np.int32, np.int32, np.int32, np.float32)
            return kept(each(lambda own: Statements.of(*own), found))

        return self.cached("inverse", turned)

    def matrix(self, weights: Mapping[tuple[str, bool], float]) -> Blocks:
        """The weighted sum of some relations' links, each by its IRI and whether it is inverse."""
        ways = sorted({inverse for _, inverse in weights}) or [False]
        factors = [np.array([weights.get((r, way), 0) for r in self.relations]) for way in ways]
        size = len(self)

        def summed(nodes: np.ndarray, *found: Statements) -> sparse.csr_array:
            parts = []
            for links, factor in zip(found, factors, strict=True):
                own = links[np.flatnonzero((factor != 0)[links.predicate])]
                values = (own.weight * factor[own.predicate]).astype(np.float32)
                parts.append((values, own.subject - nodes[0], own.object))
            values, *cells = map(np.concatenate, zip(*parts, strict=True))
            return sparse.csr_array((values, tuple(cells)), (len(nodes), size))

        return kept(each(summed, self.layout.nodes, *map(self.statements, ways)))

    def without_nodes(self, is_gone: Blocks) -> StoredGraph:
        """As `timeline.without_nodes`."""
        if not total(np.sum, is_gone := kept(is_gone)):
            return self
        content = self.graphs()
        # A block has copies of the types that lie in others.
        found = each(lambda own, gone: own.nodes.iris[len(gone) :], content, is_gone)
        types = {iri for own in found.blocks() for iri in own}

        def types_gone(own: Graph, gone: np.ndarray) -> list[str]:
            return [iri for iri in own.nodes.iris.take(np.flatnonzero(gone)) if iri in types]

        lost = {iri for own in each(types_gone, content, is_gone).blocks() for iri in own}

        def rest(own: Graph, gone: np.ndarray) -> Graph:
            copies = np.array([iri in lost for iri in own.nodes.iris[len(gone) :]], bool)
            return replace(without_nodes(own, np.r_[gone, copies]), unhidden=None)

        def between(own: Statements, nodes: np.ndarray, here: np.ndarray, there: Any) -> Statements:
            return own[np.flatnonzero(~(here[own.subject - nodes[0]] | there[own.object]))]

        links = self.statements()
        links = each(between, links, self.layout.nodes, is_gone, at_objects(links, is_gone))
        content = each(rest, content, is_gone)
        return replace(self, content=kept(content).handle, links=kept(links).handle)

    @cached_property
    def _cache(self) -> dict[Hashable, Any]:
        return {}


def all_nodes(graph: Graph | StoredGraph) -> Any:
    return (
        graph.layout.nodes
        if isinstance(graph, StoredGraph)
        else np.arange(len(graph), dtype=np.int32)
    )


def per_node(graph: Graph | StoredGraph, function: Callable[[Graph, np.ndarray], Any]) -> Any:
    """As `StoredGraph.per_node`, for any graph."""
    if isinstance(graph, StoredGraph):
        return graph.per_node(function)
    return function(graph, all_nodes(graph))


def at_objects(statements: Any, table: Any) -> Any:
    """As `near`, for links that are `Statements`."""
    if not isinstance(table, Blocks):
        return table
    size = table.layout.size

    def links(own: Statements, nodes: np.ndarray) -> sparse.csr_array:
        return indicator(own.subject - nodes[0], own.object, (len(nodes), size))

    return near(kept(each(links, statements, table.layout.nodes)), table)


@dataclass(frozen=True)
class Part:
    """What a stored graph knows of the nodes of a part of it in memory: a block, or a sample."""

    # The rows of each `Need`, such as a view along links, by the nodes' numbers in the part.
    vectors: Mapping[Any, Reader]
    # On the driver: the same entities in the stored graph.
    whole: Any = None

    def mark(self, graph: Graph) -> None:
        graph.cache_for(graph)["part"] = self

    def unmark(self, graph: Graph) -> None:
        del graph.cache_for(graph)["part"]


def part_of(graph: Graph) -> Part | None:
    return graph.cache_for(graph).get("part")


def cut(graph: Graph, backend: Backend, size: int) -> StoredGraph:
    """A graph in memory as a stored one, in blocks of `size` nodes."""
    bounds = [*range(0, len(graph), size), len(graph)]
    layout, spans = Layout(backend, bounds), list(pairwise(bounds))
    iris = [*(r.iri for r in graph.relations.values()), *graph._shared_keys]
    relations = enumerate(map(graph.links_of, iris))
    links = Statements.stacked(
        [
            graph.statements[:0],
            *(Statements.of(r.sources, n, r.targets, r.weights) for n, r in relations),
        ]
    )
    timeline = graph.timeline and replace(
        graph.timeline,
        dates=Blocks(layout, backend.scatter(graph.timeline.dates[a:b] for a, b in spans)),  # type: ignore[arg-type]
    )
    return StoredGraph(
        layout,
        backend.scatter(_content(graph, *span) for span in spans),
        backend.scatter(links[(links.subject >= a) & (links.subject < b)] for a, b in spans),
        iris,
        timeline,
    )


def _content(graph: Graph, first: int, last: int) -> Graph:
    def own(entities: np.ndarray) -> np.ndarray:
        return (entities >= first) & (entities < last)

    types, fields = graph.type_catalog.names, list(graph.fields.values())
    nodes = np.array([*range(first, last), *(graph.nodes.by_iri[iri] for iri in types)])
    used = np.unique(
        np.concatenate([np.empty(0, int), *(f.codes[own(f.entities)] for f in fields)])
    )
    parts = [graph.statements[:0]]
    for code, field in enumerate(fields):
        has = own(field.entities)
        literals = ~used.searchsorted(field.codes[has])
        parts.append(Statements.of(field.entities[has] - first, code, literals))
    for node, members in enumerate(map(graph.members_of, types), last - first):
        parts.append(Statements.of(members[own(members)] - first, len(fields), node))
    return Graph(
        columns.Nodes(
            Texts(graph.nodes.ids.arrow_at(nodes)),
            Texts(graph.nodes.iris.arrow_at(nodes)),
            np.arange(len(nodes), dtype=np.int32),
            graph.nodes.origin[nodes],
            types,
        ),
        columns.Literals(
            Texts(graph.literals.values.arrow_at(used)),
            graph.literals.form_codes[used],
            graph.literals.forms,
        ),
        (
            *(columns.Predicate(f.iri, f.name, f.kind) for f in fields),
            columns.Predicate(names.RDF_TYPE),
        ),
        Statements.stacked(parts),
        {
            name: columns.Features(given.entities[has] - first, given.matrix[has])
            for name, given in graph.features.items()
            for has in [own(given.entities)]
        },
        graph.report,
        graph.language,
    )
