"""SPARQL 1.1 queries over graphs, with no way out to the network."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyoxigraph as ox

from hetnet.errors import InputError
from hetnet.graph import Graph, with_terms
from hetnet.graph.names import SAME_AS
from hetnet.graph.quads import quads

if TYPE_CHECKING:
    import rdflib

_ESCAPE = re.compile(r"\\u(00[4-7][0-9a-fA-F])|\\U0000(00[4-7][0-9a-fA-F])")
_SERVICE = re.compile(r"(?i)(servic)e")
_TOKEN = re.compile(
    r"""\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"""|<[^<>"{}|^`\\\s]*>|#.*|\\.|[?$](?P<variable>\w+)"""
)


class Database:
    """Graphs in one read-only store, whose default graph also holds all the named ones."""

    def __init__(self, *graphs: Graph, terms: bool = False) -> None:
        self.store = ox.Store()
        self.prefixes: dict[str, str] = {}
        for graph in graphs:
            self.prefixes = graph.prefixes | self.prefixes
            self.store.bulk_extend(_queryable(with_terms(graph) if terms else graph))

    def query(self, sparql: str, bindings: Mapping[str, Any] | None = None) -> rdflib.query.Result:
        """The answer in rdflib's terms. `bindings` give values to variables, by name."""
        from hetnet.results.rdflib_terms import from_rdflib_term, to_rdflib_result

        terms = {str(k).lstrip("?$"): from_rdflib_term(v) for k, v in (bindings or {}).items()}
        return to_rdflib_result(self.run(sparql, terms))

    def run(
        self, sparql: str, bindings: Mapping[str, Any] | None = None, file: str | None = None
    ) -> Any:
        """The answer as pyoxigraph gives it. `file` names the query in messages."""
        projected = check_query(sparql, self.prefixes, file)
        bindings = bindings or {}

        def bound(token: re.Match[str]) -> str:
            name = token["variable"]
            return f" {bindings[name]} " if name in bindings and name not in projected else token[0]

        if bindings:
            # The engine substitutes only the variables that a query returns.
            sparql = _TOKEN.sub(bound, sparql)
            check_query(sparql, self.prefixes, file)
        returned = {ox.Variable(name): bindings[name] for name in projected if name in bindings}
        try:
            return self.store.query(sparql, prefixes=self.prefixes, substitutions=returned)
        except RuntimeError as error:
            raise InputError(f"the query cannot be run: {error}", file=file) from error


def query(
    graph: Graph, sparql: str, bindings: Mapping[str, Any] | None = None
) -> rdflib.query.Result:
    """Run SPARQL over a graph; the answer has rdflib terms."""
    return graph.cached("database", lambda: Database(graph)).query(sparql, bindings)


def check_query(sparql: str, prefixes: Mapping[str, str], file: str | None = None) -> list[str]:
    """Refuse a query that is invalid or uses SERVICE; return the variables that it selects.

    The engine cannot turn SERVICE off, so its own parser is asked about a copy in which that
    word is misspelt. A copy that still parses had the word only in names, strings and comments.
    """

    def misspelt(text: str) -> str:
        return _SERVICE.sub(r"\1ẹ", text)

    plain = _ESCAPE.sub(_unescaped_letter, sparql)
    try:
        answer = ox.Store().query(
            misspelt(plain), prefixes={misspelt(name): iri for name, iri in prefixes.items()}
        )
    except (SyntaxError, ValueError) as error:
        raise _syntax_error(plain, str(error), file) from error
    except RuntimeError as error:
        raise InputError(f"the query cannot be run: {error}", file=file) from error
    selected = answer.variables if isinstance(answer, ox.QuerySolutions) else []
    return [variable.value.replace("ẹ", "e") for variable in selected]


def _unescaped_letter(escape: re.Match[str]) -> str:
    character = chr(int(escape[1] or escape[2], 16))
    return character if character.isalpha() else escape[0]


def _syntax_error(sparql: str, message: str, file: str | None) -> InputError:
    place = re.search(r"at (\d+):(\d+)", message)
    line, column = (int(place[1]), int(place[2])) if place else (None, None)
    code = _TOKEN.sub(" ", sparql)
    if re.search(r"(?i)(?<![\w:])service(?:silent)?(?![\w:])", code):
        problem, cure = "SERVICE is not allowed", "hetnet never calls out: load the data as a file."
    elif re.search(r"(?i)(?<![\w:])(insert|delete|load|clear|drop|create)(?![\w:])", code):
        problem, cure = "this is an update", "Use SELECT, ASK, CONSTRUCT or DESCRIBE."
    elif "Prefix not found" in message:
        problem, cure = "a prefix is unknown", "Declare it with PREFIX."
    else:
        problem, cure = "this is not valid SPARQL", "Check the spelling, braces and dots there."
    return InputError(problem, file=file or "the query", line=line, column=column, cure=cure)


def _queryable(graph: Graph) -> Iterator[ox.Quad]:
    for quad in quads(graph, derived=True, skolemise=True):
        yield quad
        if not isinstance(quad.graph_name, ox.DefaultGraph):
            yield ox.Quad(quad.subject, quad.predicate, quad.object)
    iris, canonical = graph.nodes.iris, graph.nodes.canonical
    for node in np.flatnonzero(canonical != np.arange(len(graph))):
        kept, alias = ox.NamedNode(iris[canonical[node]]), ox.NamedNode(iris[node])
        yield ox.Quad(alias, ox.NamedNode(SAME_AS), kept)
