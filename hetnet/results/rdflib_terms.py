"""Between the terms and results of the query engine and those of rdflib."""

from typing import Any

import pyoxigraph as ox
import rdflib
from rdflib.query import Result

from hetnet.graph import Graph, names
from hetnet.graph.quads import literal_term, quads


def to_rdflib_term(term: Any) -> Any:
    if isinstance(term, ox.Literal):
        plain = term.language or term.datatype.value == names.STRING
        datatype = None if plain else term.datatype.value
        return rdflib.Literal(term.value, term.language, datatype, normalize=False)
    if isinstance(term, ox.BlankNode):
        return rdflib.BNode(term.value)
    if isinstance(term, ox.Triple):
        return rdflib.Literal(f"<<( {term} )>>", datatype=names.TRIPLE_TERM)
    label = term.value.removeprefix(names.BLANK)
    # A blank node without a scope came from rdflib, and goes back as the node it was.
    if label != term.value and ":" not in label:
        return rdflib.BNode(names.local_name(term.value))
    return rdflib.URIRef(term.value)


def from_rdflib_term(value: Any) -> ox.NamedNode | ox.Literal:
    """An rdflib term as it is; any other Python value as a literal."""
    if isinstance(value, rdflib.URIRef):
        return ox.NamedNode(str(value))
    if isinstance(value, rdflib.BNode):
        return ox.NamedNode(names.mint(names.BLANK, str(value)))
    literal = value if isinstance(value, rdflib.Literal) else rdflib.Literal(value)
    form = f"@{literal.language}" if literal.language else literal.datatype or names.STRING
    return literal_term(str(literal), str(form))


def to_rdflib_result(answer: Any) -> Result:
    if isinstance(answer, ox.QueryBoolean):
        result = Result("ASK")
        result.askAnswer = bool(answer)
    elif isinstance(answer, ox.QueryTriples):
        result = Result("CONSTRUCT")
        result.graph = rdflib.Graph()
        for triple in answer:
            result.graph.add(_triple(triple))
    else:
        result = Result("SELECT")
        result.vars = variables = [rdflib.Variable(v.value) for v in answer.variables]
        result.bindings = [
            {v: to_rdflib_term(t) for v, t in zip(variables, row, strict=True) if t is not None}
            for row in answer
        ]
    return result


def add_to_rdflib(graph: Graph, into: rdflib.Graph | None) -> rdflib.Graph:
    into = rdflib.Graph() if into is None else into
    into.bind("hn", names.HN)
    fresh: dict[rdflib.BNode, rdflib.BNode] = {}
    for quad in quads(graph):
        subject, predicate, value = _triple(quad)
        if isinstance(quad.subject, ox.BlankNode):
            subject = fresh.setdefault(subject, rdflib.BNode())
        into.add((subject, predicate, value))
    return into


def _triple(statement: Any) -> tuple[Any, Any, Any]:
    terms = statement.subject, statement.predicate, statement.object
    return to_rdflib_term(terms[0]), to_rdflib_term(terms[1]), to_rdflib_term(terms[2])
