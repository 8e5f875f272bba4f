"""Predicates seen as ways of giving entities values."""

import numpy as np

from hetnet.graph import names
from hetnet.graph.graph import Graph


def assignments(graph: Graph, iri: str, inverse: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Entities and the values that a predicate gives them; a value below zero is a literal."""
    links = graph.links_of(iri)
    if inverse:
        return links.targets, links.sources
    field = graph.values_of(iri)
    filled = np.array([bool(value.strip()) for value in field.values], bool)
    return (
        np.r_[links.sources, field.entities[filled]],
        np.r_[links.targets, ~field.codes[filled]],
    )


def covering_type(graph: Graph, entities: np.ndarray) -> str | None:
    """The IRI of the type that holds the most of these entities; the narrowest, among equals."""
    is_wanted = np.zeros(len(graph), bool)
    is_wanted[entities] = True
    held = {
        iri: (int(is_wanted[members].sum()), -len(members))
        for iri in graph.type_catalog.names
        if is_wanted[members := graph.members_of(iri)].any() and not iri.startswith(names.OWL)
    }
    return max(held, key=held.__getitem__, default=None)
