"""Predictions in the `hn:` vocabulary."""

from collections.abc import Container, Iterable
from functools import cache

from hetnet.core.registry import name_of
from hetnet.graph import Class, Entities, Graph, GraphBuilder
from hetnet.graph.names import HN, ID, PROV, RDF_TYPE, XSD
from hetnet.results.prediction import Prediction

# Classes that were not assigned are written down to this rank.
_RANKS = 3
# A label is weak if neither its score nor its entity's certainty makes it likelier than not.
_WEAK = 0.5


def prediction_graph(
    X: Entities,
    predictions: Iterable[Prediction],
    model: object,
    run_id: str,
    primary: Container[tuple[int, Class]],
) -> Graph:
    """The label relation is never used, so reloading cannot turn a guess into a fact."""
    builder = GraphBuilder()
    builder.report.prefixes = {**X.graph.report.prefixes, "hn": HN, "prov": PROV}
    relation = X.hiding.label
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
    say(run, HN + "model", builder.literal(name_of(type(model)) or type(model).__name__))
    for row, (iri, found) in enumerate(zip(X.iris, predictions, strict=True)):
        entity = builder.node(iri)
        if decision := found.decision:
            node = about(f"{row}-decision", "Decision", entity)
            say(node, HN + "reviewer", builder.literal(decision.reviewer))
            say(node, PROV + "generatedAtTime", builder.literal(decision.time, XSD + "dateTime"))
            for label in decision.labels:
                say(entity, HN + "decided", class_term(label))
                say(node, HN + "class", class_term(label))
            continue
        if found.origin == "given":
            for label, _, assigned in found.suggestions:
                if assigned:
                    say(entity, HN + "given", class_term(label))
            continue
        certainty = typed(f"{found.certainty:.5e}", "double")
        for rank, (label, score, assigned) in enumerate(found.suggestions, 1):
            if assigned:
                say(entity, HN + "predicted", class_term(label))
            elif rank > _RANKS:
                break
            if (row, label) in primary:
                say(entity, HN + "predictedPrimary", class_term(label))
            node = about(f"{row}-{rank}", "Prediction", entity)
            if assigned and max(score, found.certainty) < _WEAK:
                say(entity, HN + "weaklyPredicted", class_term(label))
                say(node, HN + "weak", typed(True, "boolean"))
            say(node, HN + "class", class_term(label))
            say(node, HN + "score", typed(f"{score:.5e}", "double"))
            say(node, HN + "rank", typed(rank, "integer"))
            say(node, HN + "assigned", typed(assigned, "boolean"))
            say(node, HN + "certainty", certainty)
            say(node, PROV + "wasGeneratedBy", run)
            if not found.evidence:
                say(node, HN + "evidence", typed(False, "boolean"))
    return builder.build()
