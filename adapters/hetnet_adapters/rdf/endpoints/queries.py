"""A CONSTRUCT query as a template and a SELECT: solutions can be counted and paged, triples not."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyoxigraph as ox

from hetnet.core.errors import InputError
from hetnet.core.query_check import TOKEN

_VARIABLE = "urn:hetnet:variable:"
_START = re.compile(r"(?is)((?:\s*(?:prefix\s*[^\s:]*:|base)\s*@+)*\s*)construct\b\s*")
_DATASET = re.compile(r"(?is)((?:\s*from\b\s*(?:named\b\s*)?(?:@+|[^\s{]+))*)\s*(?:where\s*)?(?={)")


@dataclass(frozen=True)
class Construct:
    """`template` has a statement's terms, with a variable's position in its place."""

    template: Sequence[Sequence[Any]]
    variables: Sequence[str]
    # The braces after WHERE, and what follows them.
    pattern: str
    prologue: str = ""
    dataset: str = ""

    def count(self) -> str:
        return self._query("(COUNT(*) AS ?hetnet_rows)", f"{{ {self._solutions} }}")

    def page(self, offset: int, size: int, ordered: bool) -> str:
        """Virtuoso sorts only so many rows for an OFFSET, unless the order is a subquery's. And
        it ignores an OFFSET around a subquery that has no order."""
        if ordered:
            query = self._query(
                self._selected, f"{{ {self._solutions} ORDER BY {self._selected} }}"
            )
        else:
            query = self._query(f"DISTINCT {self._selected}", self._group)
        return f"{query} LIMIT {size} OFFSET {offset}"

    def any(self) -> str:
        return f"{self._query('*', self._group)} LIMIT 1"

    def with_blank_nodes(self) -> "Construct":
        """Those of the solutions that have a blank node."""
        blank = " || ".join(f"isBlank(?{name})" for name in self.variables)
        return replace(self, pattern=f"{{ {self._group} FILTER({blank}) }}")

    def quads(self, rows: Iterable[Sequence[Any]]) -> Iterator[ox.Quad]:
        """As CONSTRUCT does, this leaves out a statement with an unbound or misplaced term."""
        for number, row in enumerate(rows):
            for statement in self.template:
                s, p, o, *graph = (_filled(term, row, number) for term in statement)
                is_valid = isinstance(s, ox.NamedNode | ox.BlankNode) and isinstance(
                    p, ox.NamedNode
                )
                if is_valid and o is not None:
                    yield ox.Quad(s, p, o, *graph)

    @property
    def _selected(self) -> str:
        return " ".join(f"?{name}" for name in self.variables)

    @property
    def _group(self) -> str:
        """The query's own LIMIT counts solutions before their repeats are dropped."""
        code = _code(self.pattern)
        if code[_closed(code, 0) :].strip():
            return f"{{ SELECT {self._selected} WHERE {self.pattern}\n}}"
        return f"{self.pattern}\n"

    @property
    def _solutions(self) -> str:
        return f"SELECT DISTINCT {self._selected} WHERE {self._group}"

    def _query(self, selected: str, group: str) -> str:
        return f"{self.prologue}SELECT {selected} {self.dataset}\nWHERE {group}"


def _filled(term: Any, row: Sequence[Any], number: int) -> Any:
    if isinstance(term, int):
        return row[term]
    return ox.BlankNode(f"{term.value}r{number}") if isinstance(term, ox.BlankNode) else term


TRIPLES = Construct([(0, 1, 2)], "spo", "{ ?s ?p ?o }")
NAMED = Construct([(0, 1, 2, 3)], "spog", "{ GRAPH ?g { ?s ?p ?o } }")
# Many stores also show each named graph's statements in the default graph.
QUADS = replace(
    NAMED,
    pattern="{ { GRAPH ?g { ?s ?p ?o } } UNION "
    "{ ?s ?p ?o FILTER NOT EXISTS { GRAPH ?other { ?s ?p ?o } } } }",
)


def parsed(query: str) -> Construct:
    """Only the template is parsed here: the pattern may use what the server alone knows.

    >>> found = parsed("CONSTRUCT { ?b a <urn:x:Book> } WHERE { ?b <urn:x:isbn> ?n } LIMIT 5")
    >>> found.variables, found.pattern
    (['b'], '{ ?b <urn:x:isbn> ?n } LIMIT 5')
    """
    query = query.removeprefix("\ufeff")
    code = _code(query)
    start = _START.match(code)
    is_short = not (start and code.startswith("{", start.end()))
    after = start and (start.end() if is_short else _closed(code, start.end()))
    if not (start and after and (dataset := _DATASET.match(code, after))):
        cure = "Write it like CONSTRUCT { ?s ?p ?o } WHERE { ?s a <TYPE>; ?p ?o }."
        raise InputError("this is no CONSTRUCT query", file="--construct", cure=cure)
    opening = dataset.end() if is_short else start.end()
    prologue, template = query[: start.end(1)], query[opening : _closed(code, opening)]
    variables = _variables(template)
    statements = _statements(prologue, template, variables)
    if not (statements and variables):
        raise InputError("its template has no variables", file="--construct")
    pattern = query[dataset.end() :]
    if any(isinstance(term, ox.BlankNode) for terms in statements for term in terms):
        # Each solution gets blank nodes of its own, so all its variables set it apart.
        variables = _variables(template + pattern)
    return Construct(statements, variables, pattern, prologue, query[slice(*dataset.span(1))])


def _code(query: str) -> str:
    """The query, as long as before, with nothing that looks like syntax in its other parts."""
    return TOKEN.sub(lambda token: (" " if token[0][0] == "#" else "@") * len(token[0]), query)


def _closed(code: str, opening: int) -> int:
    depth = 0
    for brace in re.compile("[{}]").finditer(code, opening):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    raise InputError("a brace is not closed", file="--construct")


def _variables(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (token["variable"] for token in TOKEN.finditer(text)))))


def _statements(prologue: str, template: str, variables: list[str]) -> list[list[Any]]:
    """Run on an empty store, with a marker for each variable, the template gives itself."""
    bound = " ".join(f"BIND(<{_VARIABLE}{i}> AS ?{name})" for i, name in enumerate(variables))
    try:
        triples: Any = ox.Store().query(f"{prologue}CONSTRUCT {template} WHERE {{ {bound} }}")
    except SyntaxError as error:
        cure = "Check its dots, and declare each prefix with PREFIX."
        raise InputError("its template is not valid", file="--construct", cure=cure) from error
    blanks: dict[Any, ox.BlankNode] = {}

    def placed(term: Any) -> Any:
        if isinstance(term, ox.BlankNode):
            return blanks.setdefault(term, ox.BlankNode(f"t{len(blanks)}"))
        is_marker = isinstance(term, ox.NamedNode) and term.value.startswith(_VARIABLE)
        return int(term.value.removeprefix(_VARIABLE)) if is_marker else term

    return [list(map(placed, triple)) for triple in triples]
