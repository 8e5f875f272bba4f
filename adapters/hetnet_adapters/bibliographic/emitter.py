"""Statements on the bibliographic schema, either as read or as derived from RDF."""

from dataclasses import dataclass

from hetnet.graph import GraphBuilder, names
from hetnet.graph.columns import Kind


@dataclass(frozen=True)
class Emitter:
    builder: GraphBuilder
    derived: bool = False

    def type(self, node: int, type: str) -> None:
        self.builder.add_type(node, type, derived=self.derived)

    def link(self, node: int, relation: str, target: int) -> None:
        self.builder.statement(node, self.builder.predicate(relation), target, derived=self.derived)

    def text(
        self, node: int, field: str, value: str, kind: Kind = "text", form: str = names.STRING
    ) -> None:
        """A literal, unless it is empty."""
        if value:
            builder = self.builder
            code, literal = builder.predicate(field, kind), builder.literal(value, form)
            builder.statement(node, code, literal, derived=self.derived)
