"""The statements that a parser lets through, but that a graph cannot keep."""

from functools import lru_cache
from typing import Any

import pyoxigraph as ox

from hetnet.core.errors import InputError

Flaw = tuple[str, str]


class FlawedTerm(InputError):
    """A file may hold a bad term, which a careful reading can place or skip."""


def flaw_of(statement: Any) -> Flaw | None:
    """The problem with a statement's terms and its cure; None if there is none."""
    return next(filter(None, map(_flaw, statement)), None)


def check(term: Any) -> None:
    if flaw := _flaw(term):
        raise FlawedTerm(flaw[0], cure=f"{flaw[1]}.")


def _flaw(term: Any) -> Flaw | None:
    if isinstance(term, ox.NamedNode):
        return invalidity(term.value, False)
    if isinstance(term, ox.Literal):
        if term.direction:
            return f"the text direction of {term} is not read", "Keep only the language tag"
        return invalidity(term.language or term.datatype.value, bool(term.language))
    while isinstance(term, ox.Triple):
        # A triple term is kept as text, in which a blank node would lose its identity.
        if isinstance(term.subject, ox.BlankNode) or isinstance(term.object, ox.BlankNode):
            return "a blank node in a triple term is not read", "Give the node an IRI"
        if not isinstance(inner := term.object, ox.Triple):
            return flaw_of(term)
        if flaw := flaw_of((term.subject, term.predicate)):
            return flaw
        term = inner
    return None


@lru_cache(4096)
def invalidity(text: str, is_tag: bool) -> Flaw | None:
    try:
        _ = ox.Literal("", language=text) if is_tag else ox.NamedNode(text)
    except ValueError as error:
        what = "language tag" if is_tag else "IRI"
        return f"the {what} {text[:200]!r} is not valid ({error})", "Correct it"
    return None
