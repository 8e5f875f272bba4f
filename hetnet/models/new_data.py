"""Reading files for a model that is already trained."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hetnet.classify import Classifier
from hetnet.core.errors import InputError, listed as listed_names
from hetnet.core.notices import notice
from hetnet.formats import load
from hetnet.formats.loading import options_like
from hetnet.graph import Entities, Graph, LabelRow
from hetnet.graph.keys import label_key
from hetnet.graph.label_values import stated_labels
from hetnet.graph.names import CONCEPT, HN, RDF_TYPE, TYPE, mint
from hetnet.graph.ontology import Ontology, entailed
from hetnet.graph.reconciling import reconciled


def load_for(model: Classifier, *inputs: Any, **options: Any) -> Graph:
    """`load`, with the language, column roles and identities of the model's own graph."""
    return load(*inputs, **read_options_for(model) | options)


def read_options_for(model: Classifier) -> dict[str, Any]:
    return options_like(model.training_)


def entities_for(
    model: Classifier, graph: Graph, listed: Iterable[LabelRow] | None = None
) -> Entities:
    """The listed entities of a graph, or else those of the model's target type without labels."""
    members = _targets(model, graph)
    note_missing_graph(model, len(graph) + len(graph.statements))
    _report_unknown(model.training_.graph.whole, graph, members)
    if listed is not None:
        found = (graph.naming.find(r.entity, members, file=r.file, line=r.line) for r in listed)
        return Entities(graph, np.array(list(dict.fromkeys(found)), np.int32))
    training, ontology = model.training_, Ontology.of(model.training_.graph)
    stated = _union(entailed(graph, iri, ontology)[0] for iri in training.hiding.labels)
    if training.hiding.more_labels and not model.labels_.multilabel:
        # Columns of flags give no label to a row in which none is set.
        stated = np.array([e for e, own in stated_labels(graph, training.hiding).items() if own])
    labelled = np.isin(members, stated)
    trained = _were_trained_on(graph, members, training)
    if len(stated) and (lost := np.count_nonzero(trained & ~labelled)):
        notice(
            f"Passed over {lost:,} without a label here that had one in training; "
            "--entities names some to label anew."
        )
    labelled |= trained
    if labelled.all():
        notice(f"All {len(members):,} entities have labels already; classifying them all the same.")
    return Entities(graph, members if labelled.all() else members[~labelled])


def note_missing_graph(model: Classifier, size: float) -> None:
    """Say so if new files are far smaller than the graph that the model holds a sample of."""
    if size < model.training_.graph.report.sampled_from / 4:
        notice(
            "The model holds only a sample of its graph, so links into the rest tell it nothing. "
            "For all the evidence, name the files of training too."
        )


def by_name(graph: Graph, entities: np.ndarray) -> dict[str, list[int]]:
    """Some entities under the `label_key` of their ids and of each of their names."""
    found: dict[str, list[int]] = {}
    for entity in entities.tolist():
        for name in set(map(label_key, (graph.nodes.ids[entity], *graph.naming.names(entity)))):
            found.setdefault(name, []).append(entity)
    return found


def _report_unknown(known: Graph, graph: Graph, members: np.ndarray) -> None:
    """Name the targets' relations and fields that the training graph lacked."""
    unknown = [
        name
        for iri, name in graph.predicate_catalog.names.items()
        if iri not in known.predicate_codes and iri != RDF_TYPE and not iri.startswith(HN)
        if len(links := graph.links_of(iri)) or graph.values_of(iri).kind not in ("id", "text")
        if np.isin(np.r_[graph.assignments(iri)[0], links.targets], members).any()
    ]
    if unknown:
        notice(f"The model was trained without {listed_names(unknown)}, and may make no use of it.")


def _were_trained_on(graph: Graph, members: np.ndarray, training: Entities) -> np.ndarray:
    """Whether each is a training record under its old key. A copy under a new key gets labelled."""
    known = training.graph.whole
    graph = reconciled(graph.whole, known, training.hiding.label)
    rows = training.rows_by_entity(graph)[members]
    trained, first_iris = rows >= 0, {node: iri for iri, node in graph.nodes.renamed.items()}
    for position in np.flatnonzero(trained).tolist():
        entity, there = int(members[position]), int(training.index[rows[position]])
        node = known.nodes.as_read(first_iris.get(entity, graph.nodes.iris[entity]))
        has_key = entity not in first_iris or (
            node is not None and known.nodes.canonical[node] == there
        )
        name = graph.naming.name(entity)
        trained[position] = has_key and name in ("", training.graph.naming.name(there))
    return trained


def _targets(model: Classifier, graph: Graph) -> np.ndarray:
    members = model.training_.hiding.members(graph)
    if not len(members):
        # A table given to a model of another format: its rows, and not the values in their cells.
        members = graph.members_of(mint(TYPE, "row"))
    if not len(members):
        members = np.setdiff1d(_described_like(model.training_, graph), graph.members_of(CONCEPT))
    if not len(members):
        raise InputError(
            "it has nothing of the kind that the model classifies",
            file=", ".join(name for name, _ in graph.report.files),
            cure="List the entities with --entities FILE.",
        )
    return members


def _described_like(training: Entities, graph: Graph) -> np.ndarray:
    """With no type to go by: what has the links or fields of the training entities, or any text.

    The ends of links that never lead to a training entity, such as authors, are left out.
    """
    known = training.graph
    usual = (
        graph.assignments(iri)[0]
        for iri in known.predicate_catalog.names
        if iri != RDF_TYPE and np.isin(training.index, known.assignments(iri)[0]).any()
    )
    described = _union(usual)
    if not len(described):
        described = _union(field.entities for field in graph.fields_of("text"))
    links = (r for r in graph.relations.values() if r.iri in known.predicate_codes)
    foreign = (r for r in links if not np.isin(training.index, known.links_of(r.iri).targets).any())
    return np.setdiff1d(described, _union(relation.targets for relation in foreign))


def _union(groups: Iterable[np.ndarray]) -> np.ndarray:
    return np.unique(np.concatenate([np.empty(0, np.int32), *groups]))
