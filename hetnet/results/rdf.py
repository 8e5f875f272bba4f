"""Predictions and votes in the `hn:` vocabulary."""

from collections.abc import Container, Iterable, Sequence
from functools import cache

from hetnet.core.registry import name_of
from hetnet.formats.votes import VOTE, Vote
from hetnet.graph import Class, Entities, Graph, GraphBuilder
from hetnet.graph.names import HN, ID, PROV, RDF_TYPE, XSD
from hetnet.results.prediction import Prediction

# Classes that were not assigned are written down to this rank.
_RANKS = 3
# A label is weak if neither its score nor its entity's certainty makes it likelier than not.
_WEAK = 0.5


class _Statements:
    """A graph under construction about the labels of one relation."""

    def __init__(self, graph: Graph, relation: str | None, scope: str) -> None:
        self.builder, self._relation, self._scope = GraphBuilder(), relation, scope
        self.builder.report.prefixes = {**graph.report.prefixes, "hn": HN, "prov": PROV}

    def say(self, subject: int, predicate: str, value: int) -> None:
        self.builder.statement(subject, self.builder.predicate(predicate), value)

    def typed(self, value: object, datatype: str) -> int:
        return self.builder.literal(str(value).lower(), XSD + datatype)

    def about(self, key: str, kind: str, entity: int) -> int:
        node = self.builder.blank(key, self._scope)
        self.say(node, RDF_TYPE, self.builder.node(HN + kind))
        self.say(node, HN + "entity", entity)
        if self._relation:
            self.say(node, HN + "predicate", self.builder.node(self._relation))
        return node

    def decision(self, key: str, entity: int, reviewer: str, time: str) -> int:
        node = self.about(key, "Decision", entity)
        self.say(node, HN + "reviewer", self.builder.literal(reviewer))
        self.say(node, PROV + "generatedAtTime", self.builder.literal(time, XSD + "dateTime"))
        return node


def vote_graph(
    graph: Graph, relation: str, records: Iterable[tuple[str, str, Sequence[Vote]]]
) -> Graph:
    """Of screened records, each given by its IRI, the verdict that stands, and the votes."""
    out = _Statements(graph, relation, "screening")
    builder, say = out.builder, out.say
    for row, (iri, verdict, votes) in enumerate(records):
        entity = builder.node(iri)
        say(entity, HN + "decided", builder.literal(verdict))
        for number, vote in enumerate(votes):
            node = out.decision(f"{row}-{number}", entity, vote.reviewer, vote.time)
            for name, text in (
                ("class", vote.decision),
                ("reason", vote.reason),
                ("note", vote.note),
            ):
                if text:
                    say(node, HN + name, builder.literal(text))
            if vote.settles:
                say(node, HN + "settles", out.typed(True, "boolean"))
            # As the readers of other formats give it, so that a screening can take it up again.
            say(entity, VOTE, builder.literal(vote.as_json()))
    return builder.build()


def prediction_graph(
    X: Entities,
    predictions: Iterable[Prediction],
    model: object,
    run_id: str,
    primary: Container[tuple[int, Class]],
) -> Graph:
    """The label relation is never used, so reloading cannot turn a guess into a fact."""
    relation = X.hiding.label
    out = _Statements(X.graph, relation, run_id)
    builder, say, typed = out.builder, out.say, out.typed
    run = builder.node(f"urn:hetnet:run:{run_id}")

    @cache
    def class_term(label: Class) -> int:
        if label.iri is None:
            return builder.literal(label.id, label.form)
        if label.iri.startswith(ID):
            # A minted IRI says little, and the file may be read without its graph.
            builder.text(builder.node(label.iri), "name", label.name)
        return builder.node(label.iri)

    say(run, RDF_TYPE, builder.node(HN + "Run"))
    if relation:
        say(run, HN + "predicate", builder.node(relation))
    say(run, HN + "model", builder.literal(name_of(type(model)) or type(model).__name__))
    for row, (iri, found) in enumerate(zip(X.iris, predictions, strict=True)):
        entity = builder.node(iri)
        if decision := found.decision:
            node = out.decision(f"{row}-decision", entity, decision.reviewer, decision.time)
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
            node = out.about(f"{row}-{rank}", "Prediction", entity)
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
