"""Which entities a task is about."""

import numpy as np

from hetnet.core.matrices import apart_from, distinct
from hetnet.core.notices import notice
from hetnet.graph import names
from hetnet.graph.graph import Graph
from hetnet.graph.labels import LabelRow
from hetnet.graph.ontology import Role, entailed


def types_of_listed(graph: Graph, rows: list[LabelRow]) -> tuple[str, ...]:
    """The fewest types that hold all the entities of a table of labels; none if some have none."""
    pending = [found for row in rows if (found := graph.naming.candidates(row.entity))]
    chosen: list[str] = []
    while pending:
        iri = graph.covering_type(np.array([entity for found in pending for entity in found]))
        if iri is None:
            return ()
        chosen.append(iri)
        members = set(graph.members_of(iri).tolist())
        pending = [found for found in pending if members.isdisjoint(found)]
    if chosen:
        notice(f"The target is {' and '.join(graph.type_catalog.names[iri] for iri in chosen)}.")
    return tuple(chosen)


def types_of_labelled(graph: Graph, label: str, labelled: np.ndarray) -> tuple[str, ...]:
    """The type that has the most entities with the relation `label`."""
    iri = graph.covering_type(labelled)
    if iri is None:
        return ()
    members = graph.members_of(iri)
    if label == names.RDF_TYPE:
        return (iri,) if _has_subtypes_to_assign(graph, iri) else ()
    if others := len(apart_from(labelled, members)):
        notice(
            f"The target is {graph.type_catalog.names[iri]}, the type with the most labels. "
            f"The labels of {others:,} other entities stay as evidence."
        )
    return (iri,)


def untyped_peers(graph: Graph, labelled: np.ndarray, label: str | None) -> np.ndarray:
    """Where types say nothing: the entities that have what most of the labelled ones have."""
    if label == names.RDF_TYPE:
        return _untyped_like(graph, labelled)
    holders = (_holders(graph, role) for role in usual_roles(graph, labelled, label))
    peers = distinct(labelled, *holders)
    classes = entailed(graph, label or "")[1]
    return distinct(apart_from(peers, classes), labelled).astype(np.int32)


def usual_roles(graph: Graph, labelled: np.ndarray, label: str | None) -> list[Role]:
    """What most of these entities have; failing that, the links that lead to most of them.

    Where the labels are types, which differ in what they have, it is all that any of them has.
    """
    least = 1 / max(1, len(labelled)) if label == names.RDF_TYPE else 0.5
    iris = [iri for iri in graph.predicate_catalog.names if iri not in (label, names.RDF_TYPE)]
    own, inward = (
        [role for role in roles if np.isin(labelled, _holders(graph, role)).mean() >= least]
        for roles in ([Role(iri, inverse) for iri in iris] for inverse in (False, True))
    )
    return own + inward if label == names.RDF_TYPE else own or inward


def _holders(graph: Graph, role: Role) -> np.ndarray:
    links = graph.links_of(role.iri)
    return (
        links.targets if role.inverse else np.r_[links.sources, graph.values_of(role.iri).entities]
    )


def _has_subtypes_to_assign(graph: Graph, iri: str) -> bool:
    """Whether the job is to tell the kinds of one type apart, rather than to type the untyped."""
    members, links, rows = graph.members_of(iri), graph.links_of(names.RDF_TYPE), graph.statements
    if len(distinct(links.targets[np.isin(links.sources, members)])) <= 2:
        return False
    rows = rows[(rows.predicate == graph.predicate_codes[names.RDF_TYPE]) & ~rows.derived]
    typed = graph.nodes.canonical[rows.subject]
    with_kind = typed[~np.isin(rows.object, graph.ancestors_of(graph.nodes.by_iri[iri]))]
    without_kind = apart_from(np.intersect1d(members, typed), with_kind)
    return len(apart_from(_untyped_like(graph, typed), typed)) <= len(without_kind)


def _untyped_like(graph: Graph, typed: np.ndarray) -> np.ndarray:
    """Types differ in what they have, so a peer needs only one property or link of any of them."""
    links, iris = graph.links_of(names.RDF_TYPE), graph.nodes.iris
    schema_types = [t for t in distinct(links.targets).tolist() if _is_of_schema(iris[t])]
    declared = links.sources[np.isin(links.targets, schema_types)]
    typed = apart_from(typed, declared)
    # A property is a node only where the ontology describes it.
    properties = [graph.nodes.by_iri.get(iri, -1) for iri in graph.predicate_codes]
    terms = np.r_[links.targets, declared, properties]
    roles = [field.entities for field in graph.fields.values()]
    roles += [end for r in graph.relations.values() for end in (r.sources, r.targets)]
    peers = np.concatenate([typed, *(role for role in roles if np.isin(role, typed).any())])
    # What a mapping made up, such as a venue for a journal's name, is not the user's to type.
    rows = graph.statements[~graph.statements.derived]
    stated = graph.nodes.canonical[np.r_[rows.subject, rows.object[rows.object >= 0]]]
    return np.intersect1d(apart_from(peers, apart_from(terms, typed)), stated).astype(np.int32)


def _is_of_schema(type_iri: str) -> bool:
    """Whether a type's members are the ontology's own terms, such as classes and properties."""
    is_general = names.local_name(type_iri) in ("Thing", "NamedIndividual", "Resource")
    return type_iri.startswith((names.OWL, names.RDFS, names.RDF)) and not is_general
