"""What a joined graph has in common with an earlier one, whose cached results then still serve."""

from dataclasses import dataclass, replace
from weakref import ReferenceType, ref

import numpy as np

from hetnet.graph import names
from hetnet.graph.columns import Statements
from hetnet.graph.graph import Graph

# Beyond this share of new statements, computing everything afresh costs little more.
_SLIGHT = 0.1
# A few records, and the nodes that they bring, such as their authors.
_FEW, _FEW_NODES = 8, 100


@dataclass(frozen=True, eq=False)
class Growth:
    """How a graph differs from its `base`: by more nodes and links, and some nodes' content."""

    base: Graph
    # The new links alone, over all nodes.
    links: Graph
    # The new nodes, and those with other types, values or features.
    described: np.ndarray
    # Those of them that changed in more than their types, after they first came.
    revised: np.ndarray
    # The nodes that came last.
    latest: np.ndarray


def note_growth(graph: Graph, known: Graph, added: Statements, featured: np.ndarray) -> None:
    """Remember, if it is of use, that `graph` is `known` with more statements and features."""
    canonical, size = graph.nodes.canonical, len(known)
    is_link = ~_is_content(graph, added)
    links, described = added[is_link], [canonical[added.subject[~is_link]], featured]
    valued = np.r_[canonical[added.subject[added.object < 0]], featured]
    revised, base = [valued[valued < size]], known
    if earlier := growth_of(known):
        base, links = earlier.base, Statements.stacked([earlier.links.statements, links]).tidied()
        described, revised = [*described, earlier.described], [*revised, earlier.revised]
    latest = np.arange(size, len(graph), dtype=np.int32)
    nodes = np.unique(np.concatenate([*described, latest]))
    if (
        len(links) + len(nodes) <= _SLIGHT * len(base.statements)
        and np.array_equal(canonical[:size], known.nodes.canonical)
        and graph.predicate_catalog.names == base.predicate_catalog.names
        and not _are_of(graph, links, names.SUBCLASS_OF).any()
        # A link between old entities may be one that another named graph has already.
        and not (np.maximum(canonical[links.subject], canonical[links.object]) < len(base)).any()
    ):
        part = replace(graph, statements=links, unhidden=None)
        graph.cache_for(graph)["growth"] = ref(base), part, nodes, np.concatenate(revised), latest


def growth_of(graph: Graph) -> Growth | None:
    """None unless the graph is a slightly grown one, and its base is still in memory."""
    noted: tuple[ReferenceType[Graph], Graph, np.ndarray, np.ndarray, np.ndarray] | None
    noted = graph.cache_for(graph).get("growth")
    base = noted[0]() if noted else None
    return None if noted is None or base is None else Growth(base, *noted[1:])


def is_local_work(graph: Graph, entities: np.ndarray) -> bool:
    """Whether to work these entities out one by one, and not the whole graph.

    Only those of a small last join are, so that asking for each in turn costs no more.
    """
    growth = growth_of(graph)
    if growth is None or len(entities) > _FEW or len(growth.latest) > _FEW_NODES:
        return False
    return bool(np.isin(entities, growth.latest).all())


def content_graph(graph: Graph, entities: np.ndarray) -> Graph:
    """The graph that is quickest to read these entities' types, values and features from."""
    if (growth := growth_of(graph)) is None:
        return graph
    if not (is_described := np.isin(entities, growth.described)).any():
        return growth.base

    def build() -> Graph:
        is_wanted, blocks = np.isin(graph.nodes.canonical, growth.described), []
        for iri, code in graph.predicate_codes.items():
            for rows in graph.statements.of_predicate(code):
                if iri == names.SUBCLASS_OF:
                    blocks.append(rows)
                elif iri == names.RDF_TYPE or rows.object.min(initial=0) < 0:
                    blocks.append((own := rows.about(is_wanted))[_is_content(graph, own)])
        statements = Statements.stacked([growth.links.statements[:0], *blocks])
        part = replace(graph, statements=statements, unhidden=None)
        # Fields go by their names, which depend on what other predicates there are.
        vars(part)["predicate_catalog"] = graph.predicate_catalog
        return part

    return graph.cached("described", build) if is_described.all() else graph


def _is_content(graph: Graph, rows: Statements) -> np.ndarray:
    return (rows.object < 0) | _are_of(graph, rows, names.RDF_TYPE)


def _are_of(graph: Graph, rows: Statements, iri: str) -> np.ndarray:
    return rows.predicate == graph.predicate_codes.get(iri, -1)
