"""The rows of each type and their links, alike in a graph in memory and in a stored one."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import each, kept, total
from hetnet.core.matrices import indicator, one_hot, scale_rows
from hetnet.graph import names
from hetnet.graph.columns import Statements
from hetnet.graph.graph import ANY_TABLE, Graph
from hetnet.graph.stored import StoredGraph, all_nodes, at_objects, per_node

# A type and a relation, by IRI.
Key = tuple[str, str]


class TypedRows:
    """Of some `types`, among which "" stands for the nodes that have none."""

    def __init__(self, graph: Graph | StoredGraph, types: Iterable[str]) -> None:
        self.graph, self.types = graph, list(dict.fromkeys(types))
        self._has = kept(per_node(graph, partial(_types_of, self.types)))

    def of(self, types: Iterable[str]) -> Any:
        """Whether each node is a row of one of these types."""
        return self._has @ np.isin(self.types, list(types)).astype(np.float32) > 0

    def counts(self, marks: Any) -> dict[str, int]:
        """How many rows of each type have a mark."""
        found = total(lambda has, own: has.T @ own.astype(np.int64), self._has, marks)
        return dict(zip(self.types, map(int, found), strict=True))

    def links(self, keys: Sequence[Key], inverse: bool = False) -> Any:
        """Nodes by nodes: the links of the rows of each key's type, along its relation."""
        iris, size = list(dict.fromkeys(iri for _, iri in keys)), len(self.graph)
        cells = [self.types.index(type) for type, _ in keys], [iris.index(iri) for _, iri in keys]
        wanted = indicator(*cells, (len(self.types), len(iris)))

        def chosen(has: Any, nodes: np.ndarray, *parts: Statements) -> sparse.csr_array:
            links = Statements.stacked(list(parts))
            starts = links.subject - nodes[0]
            own = (has @ wanted)[starts].multiply(one_hot(links.predicate, len(iris))).nonzero()[0]
            return indicator(starts[own], links.object[own], (len(nodes), size))

        parts = _statements(self.graph, iris, inverse)
        return kept(each(chosen, self._has, all_nodes(self.graph), *parts))

    def leading_to(
        self, marks: Any, shown: Graph | StoredGraph, inverse: bool = False
    ) -> dict[Key, bool]:
        """The keys that lead to a marked node in `shown`, and whether no row has two such links."""
        iris = _relations(shown)

        def tally(has: Any, nodes: np.ndarray, links: Statements, is_marked: Any) -> Any:
            is_again = np.ones(len(links), bool)
            pairs = links.predicate.astype(np.int64) << 32 | links.subject
            is_again[np.unique(pairs, return_index=True)[1]] = False
            relations = one_hot(links.predicate, len(iris))
            parts = [scale_rows(relations, own) for own in (is_marked[links.object], is_again)]
            return has[links.subject - nodes[0]].T @ sparse.hstack(parts, format="csr")

        nodes, found = all_nodes(shown), sparse.csr_array((len(self.types), 2 * len(iris)))
        for links in _statements(shown, iris, inverse):
            ends = at_objects(links, marks)
            found = found + total(tally, self._has, nodes, links, ends)
        cells = set(zip(*(own.tolist() for own in found.nonzero()), strict=True))
        return {
            (self.types[type], iris[code]): (type, len(iris) + code) not in cells
            for type, code in sorted(cells)
            if code < len(iris)
        }


def rows_of(graph: Graph, type: str) -> np.ndarray:
    if type:
        return graph.members_of(type)
    return np.setdiff1d(graph.nodes.canonical, graph.links_of(names.RDF_TYPE).sources)


def _types_of(types: list[str], graph: Graph, places: np.ndarray) -> sparse.csr_array:
    rows = [rows_of(graph, type) for type in types]
    cells = np.concatenate([places[:0], *rows]), np.arange(len(rows)).repeat(list(map(len, rows)))
    return indicator(*cells, (len(graph), len(types)))[places]


def _relations(graph: Graph | StoredGraph) -> list[str]:
    if isinstance(graph, StoredGraph):
        return [iri for iri in graph.relations if not iri.startswith(ANY_TABLE)]
    return [relation.iri for relation in graph.relations.values()]


def _statements(graph: Graph | StoredGraph, iris: list[str], inverse: bool) -> list[Any]:
    """The links of some relations, in parts that split none. A predicate is a place in `iris`."""
    if not isinstance(graph, StoredGraph):
        ends = ((r.sources, r.targets)[:: -1 if inverse else 1] for r in map(graph.links_of, iris))
        return [Statements.of(starts, code, to) for code, (starts, to) in enumerate(ends)]
    places = {iri: place for place, iri in enumerate(iris)}
    codes = np.array([places.get(iri, -1) for iri in graph.relations], np.int32)

    def recoded(links: Statements) -> Statements:
        own = links[np.flatnonzero(codes[links.predicate] >= 0)]
        return Statements.of(own.subject, codes[own.predicate], own.object)

    return [each(recoded, graph.statements(inverse))]
