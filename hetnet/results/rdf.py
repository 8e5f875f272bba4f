"""Predictions in the `hn:` vocabulary."""

from __future__ import annotations

import hashlib
from functools import cache
from typing import TYPE_CHECKING

from hetnet.core.registry import name_of
from hetnet.graph import Class, Graph, GraphBuilder
from hetnet.graph.names import HN, ID, PROV, RDF_TYPE, XSD

if TYPE_CHECKING:
    from hetnet.results.predictions import Predictions

# Classes that were not assigned are written down to this rank.
_RANKS = 3
# A label is weak if neither its score nor its entity's certainty makes it likelier than not.
_WEAK = 0.5


def prediction_graph(predictions: Predictions) -> Graph:
    """The label relation is never used, so reloading cannot turn a guess into a fact."""
    builder = GraphBuilder()
    builder.report.prefixes = {**predictions.X.graph.report.prefixes, "hn": HN, "prov": PROV}
    relation = predictions.X.hiding.label
    run_id = _fingerprint(predictions)
    run = builder.node(f"urn:hetnet:run:{run_id}")

    def say(subject: int, predicate: str, value: int) -> None:
        builder.statement(subject, builder.predicate(predicate), value)

    def typed(value: object, datatype: str) -> int:
        return builder.literal(str(value).lower(), XSD + datatype)

    @cache
    def class_term(label: Class) -> int:
        if label.iri is None:
            return builder.literal(label.id, label.form)
        if label.iri.startswith(ID):
            # A minted IRI says little, and the file may be read without its graph.
            builder.text(builder.node(label.iri), "name", label.name)
        return builder.node(label.iri)

    def about(key: str, kind: str, entity: int) -> int:
        node = builder.blank(key, run_id)
        say(node, RDF_TYPE, builder.node(HN + kind))
        say(node, HN + "entity", entity)
        if relation:
            say(node, HN + "predicate", builder.node(relation))
        return node

    say(run, RDF_TYPE, builder.node(HN + "Run"))
    if relation:
        say(run, HN + "predicate", builder.node(relation))
    kind = type(predictions.model)
    say(run, HN + "model", builder.literal(name_of(kind) or kind.__name__))
    for row, iri in enumerate(predictions.X.iris):
        entity = builder.node(iri)
        if decision := (predictions.decisions or {}).get(row):
            node = about(f"{row}-decision", "Decision", entity)
            say(node, HN + "reviewer", builder.literal(decision.reviewer))
            say(node, PROV + "generatedAtTime", builder.literal(decision.time, XSD + "dateTime"))
            for label in decision.labels:
                say(entity, HN + "decided", class_term(label))
                say(node, HN + "class", class_term(label))
            continue
        if row in predictions.given:
            for label, _, assigned in predictions.suggestions(row):
                if assigned:
                    say(entity, HN + "given", class_term(label))
            continue
        certainty = typed(f"{predictions.certainty[row]:.5e}", "double")
        for rank, (label, score, assigned) in enumerate(predictions.suggestions(row), 1):
            if assigned:
                say(entity, HN + "predicted", class_term(label))
            elif rank > _RANKS:
                break
            node = about(f"{row}-{rank}", "Prediction", entity)
            if assigned and max(score, predictions.certainty[row]) < _WEAK:
                say(entity, HN + "weaklyPredicted", class_term(label))
                say(node, HN + "weak", typed(True, "boolean"))
            say(node, HN + "class", class_term(label))
            say(node, HN + "score", typed(f"{score:.5e}", "double"))
            say(node, HN + "rank", typed(rank, "integer"))
            say(node, HN + "assigned", typed(assigned, "boolean"))
            say(node, HN + "certainty", certainty)
            say(node, PROV + "wasGeneratedBy", run)
            if not predictions.evidence[row]:
                say(node, HN + "evidence", typed(False, "boolean"))
    return builder.build()


def _fingerprint(predictions: Predictions) -> str:
    """The same predictions always name the same run."""
    digest = hashlib.blake2s("\n".join(predictions.X.iris).encode(), digest_size=8)
    digest.update((predictions.X.hiding.label or "").encode())
    digest.update(predictions.scores.data.round(5).tobytes())
    digest.update(predictions.assigned.indices.astype("<i8").tobytes())
    return digest.hexdigest()
