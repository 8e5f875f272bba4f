"""Any SPARQL answer as a table. It imports little, so worker processes start fast."""

import re
from collections.abc import Iterable
from typing import Any

import pyoxigraph as ox

_XSD = "http://www.w3.org/2001/XMLSchema#"
_NUMERIC = {ox.NamedNode(_XSD + name) for name in ("integer", "decimal", "double", "float")}
# A spreadsheet would round a longer whole number, which is likely an identifier.
_WHOLE, _FRACTION = re.compile(r"-?\d{1,15}"), re.compile(r"-?\d{0,15}\.\d+(?:[eE][+-]?\d\d?)?")


def as_table(found: Any) -> tuple[list[str], Iterable[Iterable[Any]]]:
    """The names of the columns, and rows of terms."""
    if isinstance(found, ox.QueryTriples):
        return ["subject", "predicate", "object"], found
    if isinstance(found, ox.QuerySolutions):
        return [variable.value for variable in found.variables], found
    return ["answer"], [[ox.Literal(bool(found))]]


def text_of(term: Any) -> str:
    if isinstance(term, ox.NamedNode | ox.Literal):
        return term.value
    return "" if term is None else str(term)


def cell_of(term: Any) -> str | float:
    """
    >>> [cell_of(ox.Literal(value)) for value in (7, 0.5, "007", 10**17)]
    [7, 0.5, '007', '100000000000000000']
    """
    if isinstance(term, ox.Literal) and term.datatype in _NUMERIC:
        if _WHOLE.fullmatch(term.value):
            return int(term.value)
        if _FRACTION.fullmatch(term.value):
            return float(term.value)
    return text_of(term)
