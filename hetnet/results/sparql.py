"""SPARQL 1.1 queries over graphs, with no way out to the network."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyoxigraph as ox

from hetnet.core.errors import InputError
from hetnet.core.query_check import TOKEN, check_query, with_present_iris
from hetnet.graph import Graph, with_terms
from hetnet.graph.names import SAME_AS
from hetnet.graph.quads import quads

if TYPE_CHECKING:
    import rdflib


class Database:
    """Graphs in one read-only store, whose default graph also holds all the named ones."""

    def __init__(self, *graphs: Graph, terms: bool = False) -> None:
        self.store = ox.Store()
        self.prefixes, self.aliases = names_in(*graphs)
        for graph in graphs:
            self.store.bulk_extend(queryable_quads(with_terms(graph) if terms else graph))

    def query(self, sparql: str, bindings: Mapping[str, Any] | None = None) -> rdflib.query.Result:
        """The answer in rdflib's terms. `bindings` give values to variables, by name."""
        from hetnet.results.rdflib_terms import from_rdflib_term, to_rdflib_result

        terms = {str(k).lstrip("?$"): from_rdflib_term(v) for k, v in (bindings or {}).items()}
        return to_rdflib_result(self.run(sparql, terms))

    def run(
        self, sparql: str, bindings: Mapping[str, Any] | None = None, file: str | None = None
    ) -> Any:
        """The answer as pyoxigraph gives it. `file` names the query in messages."""
        projected = check_query(sparql, self.prefixes, file)
        sparql, bindings = with_present_iris(sparql, self.prefixes, self.aliases), bindings or {}

        def bound(token: re.Match[str]) -> str:
            name = token["variable"]
            return f" {bindings[name]} " if name in bindings and name not in projected else token[0]

        if bindings:
            # The engine substitutes only the variables that a query returns.
            sparql = TOKEN.sub(bound, sparql)
            check_query(sparql, self.prefixes, file)
        returned = {ox.Variable(name): bindings[name] for name in projected if name in bindings}
        try:
            return self.store.query(sparql, prefixes=self.prefixes, substitutions=returned)
        except RuntimeError as error:
            raise InputError(f"the query cannot be run: {error}", file=file) from error


def query(
    graph: Graph, sparql: str, bindings: Mapping[str, Any] | None = None
) -> rdflib.query.Result:
    """Run SPARQL over a graph; the answer has rdflib terms."""
    return graph.cached("database", lambda: Database(graph)).query(sparql, bindings)


def names_in(*graphs: Graph) -> tuple[dict[str, str], dict[str, str]]:
    """The prefixes that a query may use, and the IRIs of entities by their keys' IRIs."""
    prefixes, aliases = dict[str, str](), dict[str, str]()
    for graph in reversed(graphs):
        nodes = graph.nodes
        prefixes |= graph.prefixes
        aliases |= {
            key: nodes.iris[n] for key, n in nodes.renamed.items() if key not in nodes.by_iri
        }
    return prefixes, aliases


def queryable_quads(graph: Graph) -> Iterator[ox.Quad]:
    """All that a query may see: derived statements and merges too, and no blank node."""
    for quad in quads(graph, derived=True, skolemise=True):
        yield quad
        if not isinstance(quad.graph_name, ox.DefaultGraph):
            yield ox.Quad(quad.subject, quad.predicate, quad.object)
    iris, canonical = graph.nodes.iris, graph.nodes.canonical
    for node in np.flatnonzero(canonical != np.arange(len(graph))):
        kept, alias = ox.NamedNode(iris[canonical[node]]), ox.NamedNode(iris[node])
        yield ox.Quad(alias, ox.NamedNode(SAME_AS), kept)
