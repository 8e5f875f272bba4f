"""From pyoxigraph's quads to statements, keeping every one as it was written."""

import re
from array import array
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyoxigraph as ox

from hetnet.formats import Reading
from hetnet.graph import GraphBuilder, names
from hetnet.graph.columns import DEFAULT_GRAPH, Statements
from hetnet_adapters.rdf.skos import Skos
from hetnet_adapters.rdf.terms import check

BASE = names.RELATIVE
# The parser invents a random label for a blank node that has none.
_INVENTED = re.compile(r"[0-9a-f]{24,32}")


def add_quads(
    quads: Iterable[Any],
    reading: Reading,
    scope: Callable[[], str] = str,
    labelled: bool = True,
    named_graphs: bool = True,
) -> Statements:
    """Add quads, and return them. `scope` gives the scope of their blank nodes' labels."""
    return add_statements(coded(quads, reading.builder, scope, labelled, named_graphs), reading)


def add_statements(rows: Statements, reading: Reading) -> Statements:
    reading.builder.statements(rows)
    reading.collector(Skos).add(rows)
    return rows


def coded(
    quads: Iterable[Any],
    builder: GraphBuilder,
    scope: Callable[[], str],
    labelled: bool,
    named_graphs: bool,
) -> Statements:
    """Quads in the builder's codes. Unless all blank nodes are `labelled`, some get numbers."""
    numbered: dict[str, str] = {}

    def blank_node(term: Any) -> int:
        label = term.value
        if not labelled and _INVENTED.fullmatch(label):
            label = numbered.setdefault(label, f"[{len(numbered) + 1}]")
        return builder.blank(label, scope())

    def relative_node(iri: str) -> int:
        return builder.node(iri, iri.removeprefix(BASE) or iri)

    # This loop runs once per statement, so it keeps to local names.
    node = builder.node if labelled else relative_node
    literal, named_node, literal_type = builder.literal, ox.NamedNode, ox.Literal
    predicates: dict[str, int] = {}
    contexts: dict[Any, int] = {ox.DefaultGraph(): DEFAULT_GRAPH}
    codes = array("i")
    # An array takes a whole list far sooner than its items one by one.
    pending: list[int] = []
    last, subject, context = None, 0, DEFAULT_GRAPH
    for quad in quads:
        s, p, o = quad.subject, quad.predicate.value, quad.object
        if s != last:
            last, subject = s, node(s.value) if type(s) is named_node else blank_node(s)
        predicate = predicates.get(p)
        if predicate is None:
            predicate = predicates[p] = builder.predicate(p, iri=p)
        if type(o) is named_node:
            value = node(o.value)
        elif type(o) is literal_type:
            value = literal(o.value, _language_form(o) if o.language else o.datatype.value)
        elif type(o) is ox.Triple:
            check(o)
            # As evidence, a statement about a label would give that label away.
            builder.predicate(p, "id")
            value = literal(f"<<( {o} )>>", names.TRIPLE_TERM)
        else:
            value = blank_node(o)
        if named_graphs:
            if (g := quad.graph_name) not in contexts:
                contexts[g] = node(g.value) if type(g) is named_node else blank_node(g)
            context = contexts[g]
        pending += subject, predicate, value, context
        if len(pending) > 40_000:
            codes.fromlist(pending)
            pending.clear()
    codes.fromlist(pending)
    columns = np.frombuffer(codes, np.int32).reshape(-1, 4).T
    return replace(Statements.of(*columns[:3]), context=columns[3].copy())


def _language_form(literal: Any) -> str:
    if literal.direction:
        check(literal)
    return f"@{literal.language}"
