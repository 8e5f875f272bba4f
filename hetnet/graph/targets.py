"""Which entities a task is about."""

from collections import Counter

import numpy as np

from hetnet.graph import names
from hetnet.graph.assignments import covering_type
from hetnet.graph.graph import Graph
from hetnet.graph.labels import LabelRow
from hetnet.reporting import notice


def types_of_listed(graph: Graph, rows: list[LabelRow]) -> tuple[str, ...]:
    """The fewest types that hold all the entities of a table of labels; none if some have none."""
    pending = [found for row in rows if (found := graph.naming.candidates(row.entity))]
    chosen: list[str] = []
    while pending:
        iri = covering_type(graph, np.array([entity for found in pending for entity in found]))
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
    iri = covering_type(graph, labelled)
    if iri is None:
        return ()
    members = graph.members_of(iri)
    if label == names.RDF_TYPE:
        typed = graph.links_of(label)
        kinds = Counter(typed.targets[np.isin(typed.sources, members)].tolist())
        return (iri,) if len(kinds) > 2 else ()
    if others := len(np.setdiff1d(labelled, members)):
        notice(
            f"The target is {graph.type_catalog.names[iri]}, the type with the most labels. "
            f"The labels of {others:,} other entities stay as evidence."
        )
    return (iri,)


def untyped_peers(graph: Graph, labelled: np.ndarray, label: str | None) -> np.ndarray:
    """Where types say nothing: the entities that have what most of the labelled ones have."""
    holders = [
        (np.unique(field.entities) for field in graph.fields.values() if field.iri != label),
        (np.unique(r.sources) for r in graph.relations.values() if r.iri != label),
        (np.unique(r.targets) for r in graph.relations.values() if r.iri != label),
    ]
    fields, sources, targets = (
        [group for group in groups if np.isin(labelled, group).mean() >= 0.5] for groups in holders
    )
    peers = np.unique(np.concatenate([labelled, *(fields + sources or targets)]))
    classes = graph.links_of(label or "").targets
    return np.union1d(np.setdiff1d(peers, classes), labelled).astype(np.int32)
