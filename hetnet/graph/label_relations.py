"""Which relation holds the labels: the one that the user names, or the obvious one."""

from dataclasses import dataclass

import numpy as np

from hetnet.core.errors import InputError
from hetnet.graph import names
from hetnet.graph.graph import Graph
from hetnet.graph.keys import column_key
from hetnet.graph.naming import Catalog
from hetnet.graph.ontology import Ontology

_NEVER_LABELS = (names.HN, names.RDFS, names.OWL, names.PROV, names.SKOS)


def key_relations(graph: Graph, name: str) -> list[str]:
    """The relations that a key's column became, if it is given as COLUMN or TABLE.COLUMN."""
    found = (
        key.iri
        for key in graph.report.keys
        for own in ["+".join(key.columns)]
        if column_key(name) in (column_key(own), column_key(f"{key.table}.{own}"))
    )
    return [iri for iri in dict.fromkeys(found) if iri in graph.predicate_catalog.names]


def label_relation(graph: Graph, name: str, target: str | None = None) -> str:
    """Its IRI. It need have no statement of its own, if a declared inverse or the like has."""
    catalog, ontology = graph.predicate_catalog, Ontology.of(graph)
    if keys := key_relations(graph, name):
        # Several tables may have the column.
        members = graph.members_of(graph.type_catalog.iri(target)) if target else range(len(graph))
        return max(
            dict.fromkeys([*keys, *catalog.candidates(name)]),
            key=lambda iri: np.isin(graph.assignments(iri)[0], members).sum(),
        )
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
    is_written = iri.startswith(tuple(graph.report.prefixes.values()))
    if is_alias and iri == names.SCHEMA_PREDICATES.get(short) and not is_written:
        # A reader stores keywords as foaf:topic, which its user has never seen.
        raise InputError(
            f"there is no relation {name!r}",
            cure=f"If you mean {short} ({names.abbreviate(iri, graph.prefixes)}), "
            f"write --label {short}; hetnet inspect lists the others.",
        )
    return iri


@dataclass(frozen=True)
class LabelCandidate:
    """A relation whose values repeat enough to be learned."""

    relation: str
    type: str | None
    labelled: int
    unlabelled: int
    classes: int

    def __str__(self) -> str:
        labelled = f"{self.labelled:,} of {self.labelled + self.unlabelled:,}"
        return f"{self.relation} ({self.classes:,} classes on {labelled} {self.type or 'entities'})"


def label_candidates(graph: Graph, target: str | None = None) -> list[LabelCandidate]:
    """The relations that could be labels, the likeliest first."""
    found = []
    for iri, name in graph.predicate_catalog.names.items():
        field = graph.values_of(iri)
        is_named = _is_declared(graph, name) or _is_label_word(iri)
        is_content = len(field) and field.kind != "category" and not is_named
        if iri == names.RDF_TYPE or iri.startswith(_NEVER_LABELS) or is_content:
            continue
        entities, values = graph.assignments(iri)
        type_iri = graph.type_catalog.iri(target) if target else graph.covering_type(entities)
        members = graph.members_of(type_iri) if type_iri else np.unique(entities)
        inside = np.isin(entities, members)
        labelled, classes = len(np.unique(entities[inside])), len(np.unique(values[inside]))
        if (is_named and classes) or 2 <= classes <= inside.sum() / 2:
            type_name = graph.type_catalog.names.get(type_iri or "")
            found.append(
                LabelCandidate(name, type_name, labelled, len(members) - labelled, classes)
            )
    return sorted(found, key=lambda c: (not _is_declared(graph, c.relation), c.classes))


def obvious_label(graph: Graph, target: str | None) -> str:
    """The one relation that must be the labels; an error lists the choices if there is none."""
    candidates = label_candidates(graph, target)
    iris = {c.relation: graph.predicate_catalog.iri(c.relation) for c in candidates}
    structural = {names.SCHEMA_PREDICATES[name] for name in ("author", "cites", "affiliation")}
    for likely in (
        [name for name in iris if _is_declared(graph, name)],
        [name for name, iri in iris.items() if _is_label_word(iri)],
        [c.relation for c in candidates if c.unlabelled and iris[c.relation] not in structural],
    ):
        if len(likely) == 1:
            return likely[0]
        if likely:
            break
    choices = "; ".join(map(str, candidates[:15]))
    raise InputError(
        "it is not clear which relation holds the labels" if choices else "no labels were found",
        file=graph.report.place,
        cure="Name it with --label RELATION, or give a table with --labels FILE."
        + (f" The choices are: {choices}." if choices else ""),
    )


def _is_declared(graph: Graph, name: str) -> bool:
    catalog = graph.predicate_catalog
    return any(catalog.iri(name) in catalog.candidates(r) for r in graph.report.label_relations)


def _is_label_word(iri: str) -> bool:
    return names.local_name(iri).casefold() in {*names.LABEL_WORDS, "subjects", "topic", "topics"}
