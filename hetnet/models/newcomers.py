"""Reading files for a model that is already trained."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hetnet.classify import Classifier
from hetnet.errors import InputError
from hetnet.formats import load
from hetnet.graph import Entities, Graph, LabelRow
from hetnet.graph.assignments import assignments
from hetnet.graph.entities import same_entities
from hetnet.graph.targets import untyped_peers
from hetnet.reporting import notice


def load_for(model: Classifier, *inputs: Any, **options: Any) -> Graph:
    """`load`, with the language, column roles and identities of the model's own graph."""
    return load(*inputs, **read_options_for(model) | options)


def read_options_for(model: Classifier) -> dict[str, Any]:
    known = model.training_.graph.whole
    label = known.predicate_catalog.names.get(model.training_.hiding.label or "")
    return {"like": known, "language": model.training_.graph.language, "label": label}


def entities_for(
    model: Classifier, graph: Graph, listed: Iterable[LabelRow] | None = None
) -> Entities:
    """The listed entities of a graph, or else those of the model's target type without labels."""
    members = _targets(model, graph)
    if listed is not None:
        found = (graph.naming.find(r.entity, members, file=r.file, line=r.line) for r in listed)
        return Entities(graph, np.array(list(dict.fromkeys(found)), np.int32))
    training = model.training_
    labelled = np.isin(members, assignments(graph, training.hiding.label or "")[0])
    labelled |= _were_trained_on(graph, members, training)
    if labelled.all():
        notice(f"All {len(members):,} entities have labels already; classifying them all the same.")
    return Entities(graph, members if labelled.all() else members[~labelled])


def _were_trained_on(graph: Graph, members: np.ndarray, training: Entities) -> np.ndarray:
    """A new file may reuse an id for another record, so its name must be the same too."""
    rows = training.rows_by_entity(graph)[members]
    trained = rows >= 0
    for position in np.flatnonzero(trained):
        name = graph.naming.name(members[position])
        trained[position] = name in ("", training.graph.naming.name(training.index[rows[position]]))
    return trained


def _targets(model: Classifier, graph: Graph) -> np.ndarray:
    training = model.training_
    members = training.hiding.members(graph)
    if len(members):
        return members
    # With no type to go by: whatever has the text or links that the training entities have.
    known = training.graph
    shared = np.flatnonzero(training.rows_by_entity(graph) >= 0)
    if len(shared):
        return untyped_peers(graph, shared, training.hiding.label)
    usual = {f.iri for f in known.fields.values() if np.isin(training.index, f.entities).any()}
    usual |= {r.iri for r in known.relations.values() if np.isin(training.index, r.sources).any()}
    described = np.unique(np.concatenate([assignments(graph, iri)[0] for iri in ("", *usual)]))
    if not len(described):
        described = np.unique(
            np.concatenate([described, *(f.entities for f in graph.fields_of("text"))])
        )
    linked_to = np.concatenate([described[:0], *(r.targets for r in graph.relations.values())])
    is_source = np.isin(
        described, np.concatenate([described[:0], *(r.sources for r in graph.relations.values())])
    )
    members = described[
        (is_source | ~np.isin(described, linked_to)) & (same_entities(graph, known)[described] < 0)
    ]
    if not len(members):
        raise InputError(
            "it has nothing of the kind that the model classifies",
            file=", ".join(name for name, _ in graph.report.files),
            cure="List the entities with --entities FILE.",
        )
    return members
