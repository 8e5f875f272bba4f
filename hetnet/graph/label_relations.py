"""From the name that a user gives the labels to their relation."""

from hetnet.core.errors import InputError
from hetnet.graph import names
from hetnet.graph.catalog import Catalog
from hetnet.graph.graph import Graph
from hetnet.graph.ontology import Ontology


def label_relation(graph: Graph, name: str) -> str:
    """Its IRI. It need have no statement of its own, if a declared inverse or the like has."""
    catalog, ontology = graph.predicate_catalog, Ontology.of(graph)
    if name not in catalog:
        stated = [
            iri
            for iri in ontology.properties
            if any(role.iri in catalog.names for role in ontology.stating(iri))
        ]
        declared = Catalog("relation", dict.fromkeys(stated), {}, graph.prefixes)
        return (declared if name in declared else catalog).iri(name)
    iri = catalog.iri(name)
    short = catalog.names[iri]
    is_alias = name != short and name == names.local_name(iri)
    if is_alias and iri == names.SCHEMA_PREDICATES.get(short) and not _is_written(graph, iri):
        # A reader stores keywords as foaf:topic, which its user has never seen.
        raise InputError(
            f"there is no relation {name!r}",
            cure=f"If you mean {short} ({names.abbreviate(iri, graph.prefixes)}), "
            f"write --label {short}; hetnet inspect lists the others.",
        )
    return iri


def _is_written(graph: Graph, iri: str) -> bool:
    return any(iri.startswith(namespace) for namespace in graph.report.prefixes.values())
