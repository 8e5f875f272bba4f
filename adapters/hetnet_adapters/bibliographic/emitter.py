"""Statements on the bibliographic schema, either as read or as derived from RDF."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field

from hetnet.graph import GraphBuilder, names
from hetnet.graph.columns import Kind


@dataclass(frozen=True, eq=False)
class Emitter:
    builder: GraphBuilder
    derived: bool = False
    # For each field, the nodes whose RDF states it already: a query must not find it twice.
    stated: Mapping[str, Container[int]] = field(default_factory=dict)

    def type(self, node: int, type: str) -> None:
        builder = self.builder
        code = builder.predicate("rdf:type")
        builder.statement(node, code, builder.type(type), derived=self.derived)

    def link(self, node: int, relation: str, target: int) -> None:
        self.builder.statement(node, self.builder.predicate(relation), target, derived=self.derived)

    def links(self, node: int, relation: str, targets: Iterable[int]) -> None:
        if found := list(targets):
            code = self.builder.predicate(relation)
            self.builder.statements_about(node, code, found, self.derived)

    def text(
        self, node: int, field: str, value: str, kind: Kind = "text", form: str = names.STRING
    ) -> None:
        """A literal, unless it is empty."""
        if value and node not in self.stated.get(field, ()):
            builder = self.builder
            code, literal = builder.predicate(field, kind), builder.literal(value, form)
            builder.statement(node, code, literal, derived=self.derived)
