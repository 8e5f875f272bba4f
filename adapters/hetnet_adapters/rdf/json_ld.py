"""What JSON-LD would fetch from the network, or leave out in silence."""

from contextlib import suppress
from typing import Any

import pyoxigraph as ox

from hetnet.core.errors import InputError, listed
from hetnet.formats import Reading, Source, limits
from hetnet.formats.json import parse_json
from hetnet_adapters.rdf.statements import BASE
from hetnet_adapters.rdf.terms import invalidity


def checked_json_ld(source: Source, reading: Reading) -> bytes:
    """JSON-LD drops the keys that no context defines, so they are reported here."""
    text = source.text()
    used: dict[str, None] = {}
    defined: set[str] = set()
    prefixes: dict[str, str] = {}

    def visit(value: Any, in_context: bool) -> None:
        for item in value if isinstance(value, list) else ():
            visit(item, in_context)
        for key, item in value.items() if isinstance(value, dict) else ():
            if key in ("@context", "@import"):
                for context in item if isinstance(item, list) else [item]:
                    if isinstance(context, str):
                        problem = (
                            f"its context lies at {context}, and hetnet does not use the network"
                        )
                        cure = 'Paste that context into the file, or use {"@vocab": "NAMESPACE"}.'
                        raise InputError(problem, file=source, cure=cure)
            if in_context:
                # The keys of a language or index map are data, not terms.
                is_map = isinstance(item, dict) and "@container" in item
                defined.update((key, f"{key} map") if is_map else (key,))
                iri = item.get("@id") if isinstance(item, dict) else item
                if isinstance(iri, str) and iri.partition(":")[0] != key:
                    prefixes[key] = iri.partition(":")[0]
            elif not key.startswith("@") and ":" not in key:
                used[key] = None
            if key != "@value" and (in_context or f"{key} map" not in defined):
                visit(item, in_context or key == "@context")

    visit(parse_json(text, source), False)
    _check_depth(prefixes, source)
    if "@vocab" not in defined and (dropped := [key for key in used if key not in defined]):
        problem = f"no @context defines the keys {listed(dropped)}"
        if not defined and '"@id"' not in text:
            raise InputError(problem, file=source, cure="Add one, or read it with --from jsonl.")
        reading.warn(f"{problem}, so JSON-LD leaves their values out", source)
    return text.encode()


def _check_depth(prefixes: dict[str, str], source: Source) -> None:
    """The parser recurses into a term that is defined by another, until its stack overflows."""
    for term in prefixes:
        chain = set()
        while term in prefixes and term not in chain:
            chain.add(term)
            term = prefixes[term]
        if len(chain) > limits.NESTING:
            problem = f"the terms of its context are nested more than {limits.NESTING} deep"
            raise InputError(problem, file=source, cure="Define them by whole IRIs.")


def report_invalid_terms(data: bytes, source: Source, reading: Reading) -> None:
    """JSON-LD drops a statement with an invalid IRI or language tag; a lenient parser does not."""
    invalid: dict[str, None] = {}

    def check(text: str, is_tag: bool = False) -> None:
        if invalidity(text, is_tag):
            invalid[repr(text.removeprefix(BASE))] = None

    with suppress(SyntaxError, MemoryError):
        for quad in ox.parse(data, ox.RdfFormat.JSON_LD, base_iri=BASE, lenient=True):
            # A key that no context defines has a report of its own.
            for term in quad if ":" in quad.predicate.value else ():
                if isinstance(term, ox.NamedNode):
                    check(term.value)
                elif isinstance(term, ox.Literal):
                    check(term.language or term.datatype.value, bool(term.language))
    if invalid:
        problem = "JSON-LD leaves out the statements with these invalid IRIs or language tags"
        reading.warn(f"{problem}: {listed(invalid)}", source)
