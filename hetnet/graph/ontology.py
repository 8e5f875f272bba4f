"""What a graph's ontology declares about its properties."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hetnet.core.dependencies import reachable
from hetnet.graph.graph import Graph
from hetnet.graph.names import BLANK, DCTERMS, OWL, RDF, RDFS, SCHEMA, SKOS, SUBCLASS_OF

_SCHEMAS = (SCHEMA, "https://schema.org/")
# Files seldom repeat what the common vocabularies declare.
_KNOWN_INVERSES = (
    (SKOS + "broader", SKOS + "narrower"),
    (SKOS + "topConceptOf", SKOS + "hasTopConcept"),
    (DCTERMS + "isPartOf", DCTERMS + "hasPart"),
    (DCTERMS + "isReplacedBy", DCTERMS + "replaces"),
    *((schema + "about", schema + "subjectOf") for schema in _SCHEMAS),
)


class Role(NamedTuple):
    """A predicate, read forwards or backwards."""

    iri: str
    inverse: bool = False


class Ontology:
    """Which properties imply which, by any chain of declarations."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._above: dict[Role, list[Role]] = defaultdict(list)
        self._below: dict[Role, list[Role]] = defaultdict(list)
        nodes = graph.nodes
        # `owl:sameAs` has merged the nodes of two properties, but not their statements.
        merged = ((iri, nodes.by_iri.get(iri)) for iri in graph.predicate_codes)
        same = [(iri, nodes.iris[nodes.canonical[n]]) for iri, n in merged if n is not None]
        symmetric = [(nodes.iris[p],) * 2 for p in graph.members_of(OWL + "SymmetricProperty")]
        inverses = self._pairs(OWL + "inverseOf", *(schema + "inverseOf" for schema in _SCHEMAS))
        for narrow, wide in self._pairs(RDFS + "subPropertyOf"):
            self._declare(narrow, wide, False)
        for inverse, pairs in (
            (False, [*self._pairs(OWL + "equivalentProperty"), *same]),
            (True, [*inverses, *symmetric, *_KNOWN_INVERSES]),
        ):
            for first, second in pairs:
                self._declare(first, second, inverse)
                self._declare(second, first, inverse)

    @classmethod
    def of(cls, graph: Graph) -> Ontology:
        return graph.whole.cached("ontology", lambda: cls(graph.whole))

    @property
    def properties(self) -> list[str]:
        """The named properties that another one implies."""
        return [r.iri for r in self._below if not r.inverse and not r.iri.startswith(BLANK)]

    def stating(self, iri: str) -> list[Role]:
        """A property, then those whose every statement is one of it: narrower, equal or inverse."""
        return reachable([Role(iri)], self._below.get)

    def implied(self, iris: Iterable[str]) -> list[str]:
        """These properties, and all that a reasoner would fill with their statements."""
        return list(dict.fromkeys(r.iri for r in reachable(map(Role, iris), self._above.get)))

    def composed_of(self, iris: Iterable[str]) -> list[str]:
        """The properties with an `owl:propertyChainAxiom` that rests on one of these."""
        chains = list(self._pairs(OWL + "propertyChainAxiom"))
        first, rest = (dict(self._pairs(RDF + end) if chains else ()) for end in ("first", "rest"))
        cells = {cell: [following] for cell, following in rest.items()}
        found: dict[str, None] = {}
        used = set(self.implied(iris))
        while more := [
            iri
            for iri, start in chains
            if iri not in found and any(first.get(c) in used for c in reachable([start], cells.get))
        ]:
            found |= dict.fromkeys(more)
            used.update(self.implied(more))
        return list(found)

    def types_defined_by(self, iris: Iterable[str]) -> list[str]:
        """The types that hold or imply a certain value of one of these properties."""
        wanted = set(iris)
        if OWL + "onProperty" not in self._graph.predicate_codes:
            return []
        valued = self._graph.assignments(OWL + "hasValue")[0]
        restrictions = [
            node
            for node, iri in self._pairs(OWL + "onProperty")
            if iri in wanted and self._graph.nodes.by_iri[node] in valued
        ]
        related = defaultdict(list)
        for narrow, wide in self._pairs(SUBCLASS_OF, OWL + "equivalentClass"):
            related[wide].append(narrow)
        for first, second in self._pairs(OWL + "equivalentClass"):
            related[first].append(second)
        return reachable(restrictions, related.get)

    def _pairs(self, *iris: str) -> Iterator[tuple[str, str]]:
        names = self._graph.nodes.iris
        for links in map(self._graph.links_of, iris):
            for source, target in zip(links.sources.tolist(), links.targets.tolist(), strict=True):
                yield names[source], names[target]

    def _declare(self, narrow: str, wide: str, inverse: bool) -> None:
        for backwards in (False, True):
            below, above = Role(narrow, backwards), Role(wide, backwards != inverse)
            self._above[below].append(above)
            self._below[above].append(below)


def entailed(
    graph: Graph, iri: str, ontology: Ontology | None = None, without: Iterable[str] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """`assignments`, with those that a declared subproperty, equivalent or inverse states."""
    own, *others = (ontology or Ontology.of(graph)).stating(iri)
    roles = [own, *(r for r in others if r.iri in graph.predicate_codes and r.iri not in without)]
    entities, values = zip(*(graph.assignments(*role) for role in roles), strict=True)
    return np.concatenate(entities), np.concatenate(values)
