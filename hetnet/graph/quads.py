"""A graph's statements as RDF."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import pyoxigraph as ox

from hetnet.core.matrices import chunks
from hetnet.graph import names
from hetnet.graph.graph import Graph

# Triple terms inside each other, beyond which the parser could overflow its stack.
_DEEPEST = 1000


def literal_term(value: str, form: str) -> ox.Literal:
    if form.startswith("@"):
        return ox.Literal(value, language=form[1:])
    return ox.Literal(value, datatype=ox.NamedNode(form))


def _value_term(value: str, form: str) -> Any:
    if form == names.TRIPLE_TERM and value.count("<<(") <= _DEEPEST:
        with suppress(SyntaxError):
            return next(ox.parse(f"<a:s> <a:p> {value} .", ox.RdfFormat.N_TRIPLES)).object
    return literal_term(value, form)


def quads(graph: Graph, *, derived: bool = False, skolemise: bool = False) -> Iterator[ox.Quad]:
    """The statements as they were read, grouped by subject.

    `derived` adds what mappings inferred. `skolemise` gives blank nodes their lasting IRIs.
    """
    node = _node_terms(graph, skolemise)
    predicates = [ox.NamedNode(predicate.iri) for predicate in graph.predicates]
    literals, default = graph.literals, ox.DefaultGraph()
    rows = graph.statements if derived else graph.statements[~graph.statements.derived]
    order = np.lexsort((rows.subject, rows.context))
    for chunk in chunks(len(order), 100_000):
        part = rows[order[chunk]]
        columns = (part.subject, part.predicate, part.object, part.context)
        for s, p, o, context in zip(*(column.tolist() for column in columns), strict=True):
            value = node(o) if o >= 0 else _value_term(literals.values[~o], literals.form(~o))
            yield ox.Quad(node(s), predicates[p], value, default if context < 0 else node(context))


def _node_terms(graph: Graph, skolemise: bool) -> Callable[[int], ox.NamedNode | ox.BlankNode]:
    @cache
    def term(node: int) -> ox.NamedNode | ox.BlankNode:
        iri = graph.nodes.iris[node]
        is_blank = iri.startswith(names.BLANK) and graph.nodes.ids[node] != iri
        return ox.BlankNode(f"b{node}") if is_blank and not skolemise else ox.NamedNode(iri)

    return term
