"""RDF that is on the schema already. It lacks only types, which arrays can add without records."""

import numpy as np

from hetnet.core.matrices import distinct
from hetnet.graph import Graph, GraphBuilder, names
from hetnet.graph.columns import Statements
from hetnet_adapters.bibliographic.identifiers import may_identify
from hetnet_adapters.bibliographic.rdf.mappings import Mapping

_IRI = names.SCHEMA_PREDICATES
_PAPER = names.SCHEMA_TYPES["paper"]
# Each relation, with the type of what it leads to.
LINKS = {"author": "author", "venue": "venue", "cites": "reference"}
_NATIVE = {_IRI[t] for t in (*LINKS, "subject", "title", "abstract", "year", "name", "prefLabel")}
_INDIRECT = (names.RDFS + "subPropertyOf", names.RDF + "first", names.RDF + "_")


def is_native(graph: Graph, mappings: list[Mapping]) -> bool:
    """Whether the mappings would restate nothing, and find no identifier to merge by."""
    mapped = {iri for m in mappings for paths in m.values() for path in paths for iri, _ in path}
    record_types = {path[0][0] for mapping in mappings for path in mapping["recordType"]}
    if (
        mapped & graph.predicate_codes.keys() - _NATIVE
        or any(iri.startswith(_INDIRECT) for iri in graph.predicate_codes)
        or any(len(graph.members_of(iri)) for iri in record_types - {_PAPER})
        or any(len(graph.values_of(_IRI[relation])) for relation in (*LINKS, "subject"))
    ):
        return False
    named = np.concatenate([graph.links_of(_IRI[r]).targets for r in ("author", "venue")])
    if any(np.isin(graph.values_of(_IRI[f]).entities, named).any() for f in ("title", "prefLabel")):
        return False
    iris = "\n".join(graph.nodes.iris)
    return names.BLANK not in iris and not may_identify(iris)


def add_types(builder: GraphBuilder, graph: Graph, mappings: list[Mapping]) -> None:
    """Type the papers of a native graph, and their authors, venues and unknown references."""
    claimed = distinct(graph.members_of(_PAPER), graph.links_of(_IRI["author"]).sources)
    papers = claimed[np.isin(claimed, graph.values_of(_IRI["title"]).entities)]
    for iri in excepted_types(mappings):
        papers = np.setdiff1d(papers, graph.members_of(iri), assume_unique=True)
    builder.report.records += len(papers)
    members = {"paper": papers}
    for relation, type in LINKS.items():
        links = graph.links_of(_IRI[relation])
        members[type] = distinct(links.targets[np.isin(links.sources, papers)])
        if len(members[type]):
            builder.predicate(relation)
    members["reference"] = np.setdiff1d(members["reference"], papers, assume_unique=True)
    for type, nodes in members.items():
        if len(nodes):
            code = builder.predicate("rdf:type")
            builder.statements(Statements.of(nodes, code, builder.type(type), derived=True))


def excepted_types(mappings: list[Mapping]) -> set[str]:
    """Those whose members are no papers, whatever they have."""
    return {path[0][0] for mapping in mappings for path in mapping["exceptType"]}
