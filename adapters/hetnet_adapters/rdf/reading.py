"""From RDF to statements, keeping every one as it was written."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import chain
from typing import IO, Any

import numpy as np
import pyoxigraph as ox

from hetnet.errors import InputError, listed
from hetnet.formats import Reading, Source
from hetnet.formats.json import parse_json
from hetnet.formats.xml import checked_xml
from hetnet.graph import GraphBuilder, names
from hetnet.graph.columns import DEFAULT_GRAPH, Statements

# Relative IRIs resolve against this, so that they do not depend on where the file lies.
BASE = "hetnet://relative/"
_LINE_BASED = (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS)
# The parser invents a random label for a blank node that has none.
_INVENTED = re.compile(r"[0-9a-f]{24,32}")
_PLACE = re.compile(r"Parser error (?:at|between) line .*?: ")


def read_rdf(syntax: ox.RdfFormat, source: Source, reading: Reading) -> None:
    parse_rdf(syntax, source, reading)
    apply_vocabularies(reading)


def apply_vocabularies(reading: Reading) -> None:
    """Once every file is read, add what well-known vocabularies imply."""
    from hetnet_adapters.bibliographic.vocabularies import RdfRecords

    reading.collector(RdfRecords)


def parse_rdf(
    syntax: ox.RdfFormat, source: Source, reading: Reading, data: bytes | None = None
) -> Statements:
    """Add a file's statements to the reading, and return them.

    `data` is UTF-8 to parse in place of the file's own bytes, for a reader that has mended them.
    """
    by_lines = data is None and syntax in _LINE_BASED
    if by_lines:
        blocks = source.line_blocks()
        quads: Iterable[Any] = chain.from_iterable(
            _block_quads(*b, syntax, source, reading) for b in blocks
        )
    else:
        quads = _document_quads(syntax, source, reading, data)
    try:
        rows = _coded(quads, reading.builder, lambda: source.digest, labelled=by_lines)
    except InputError as error:
        error.file = error.file or source.name
        raise
    _add(rows, reading.builder)
    if not len(rows):
        reading.warn("it holds no statements", source)
    return rows


def add_quads(quads: Iterable[Any], builder: GraphBuilder) -> None:
    """Add pyoxigraph quads."""
    _add(_coded(quads, builder, str, labelled=True), builder)


def _coded(
    quads: Iterable[Any], builder: GraphBuilder, scope: Callable[[], str], labelled: bool
) -> Statements:
    """Quads in the builder's codes. Unless all blank nodes are `labelled`, some get numbers."""
    numbered: dict[str, str] = {}

    def other_node(term: Any) -> int:
        if type(term) is not ox.BlankNode:
            cure = "Describe the statement with rdf:Statement or a named graph."
            raise InputError(f"the triple term {term} is RDF 1.2, which is not read", cure=cure)
        label = term.value
        if not labelled and _INVENTED.fullmatch(label):
            label = numbered.setdefault(label, f"[{len(numbered) + 1}]")
        return builder.blank(label, scope())

    def relative_node(iri: str) -> int:
        return builder.node(iri, iri.removeprefix(BASE) or iri)

    # This loop runs once per statement, so it keeps to local names.
    node = builder.node if labelled else relative_node
    literal, named_node, literal_type = builder.literal, ox.NamedNode, ox.Literal
    predicates: dict[Any, int] = {}
    contexts: dict[Any, int] = {ox.DefaultGraph(): DEFAULT_GRAPH}
    codes = array("i")
    last, subject = None, 0
    for quad in quads:
        s, p, o, g = quad.subject, quad.predicate, quad.object, quad.graph_name
        if s != last:
            last, subject = s, node(s.value) if type(s) is named_node else other_node(s)
        predicate = predicates.get(p)
        if predicate is None:
            predicate = predicates[p] = builder.predicate(p.value, iri=p.value)
        if type(o) is named_node:
            value = node(o.value)
        elif type(o) is literal_type:
            value = literal(o.value, _language_form(o) if o.language else o.datatype.value)
        else:
            value = other_node(o)
        context = contexts.get(g)
        if context is None:
            context = contexts[g] = node(g.value) if type(g) is named_node else other_node(g)
        codes.extend((subject, predicate, value, context))
    columns = np.frombuffer(codes, np.int32).reshape(-1, 4).T
    return replace(Statements.of(*columns[:3]), context=columns[3].copy())


def _language_form(literal: Any) -> str:
    if literal.direction:
        problem = f"the text direction of {literal} is RDF 1.2, which is not read"
        raise InputError(problem, cure="Keep only the language tag.")
    return f"@{literal.language}"


def _add(rows: Statements, builder: GraphBuilder) -> None:
    """Add statements, count their SKOS concepts, and let `narrower` imply `broader`."""
    builder.statements(rows)

    def links(iri: str) -> Statements:
        code = builder.predicate(iri) if builder.knows(iri) else -1
        return rows[(rows.predicate == code) & (rows.object >= 0)]

    if (concept := builder.known_node(names.CONCEPT)) is not None:
        typed = links(names.RDF_TYPE)
        builder.report.records += len(np.unique(typed.subject[typed.object == concept]))
    if len(narrower := links(names.SKOS + "narrower")):
        broader = builder.predicate(names.SKOS + "broader")
        builder.statements(Statements.of(narrower.object, broader, narrower.subject, derived=True))


def _block_quads(
    first: int, block: bytes, syntax: ox.RdfFormat, source: Source, reading: Reading
) -> list[Any]:
    with suppress(SyntaxError, MemoryError):
        return list(ox.parse(block, syntax))
    quads = []
    for line, content in enumerate(block.splitlines(), first):
        try:
            quads += list(ox.parse(content + b"\n", syntax))
        except (SyntaxError, MemoryError) as error:
            reading.bad(_problem(error, syntax), source, line, _cure(error))
    return quads


def _document_quads(
    syntax: ox.RdfFormat, source: Source, reading: Reading, data: bytes | None
) -> Iterator[Any]:
    if data is None and syntax == ox.RdfFormat.RDF_XML:
        data = checked_xml(source)
    elif data is None and syntax == ox.RdfFormat.JSON_LD:
        data = _checked_json_ld(source, reading)
    with source.open_utf8() if data is None else nullcontext(data) as content:
        yield from _quads(content, syntax, source, reading)


def _quads(
    data: bytes | IO[bytes], syntax: ox.RdfFormat, source: Source, reading: Reading
) -> Iterator[Any]:
    parser = ox.parse(data, syntax, base_iri=BASE)
    try:
        yield from parser
    except (SyntaxError, MemoryError) as error:
        line, column = getattr(error, "lineno", None), getattr(error, "offset", None)
        problem, cure = _problem(error, syntax), _cure(error) + "."
        raise InputError(problem, file=source, line=line, column=column, cure=cure) from error
    for prefix, namespace in parser.prefixes.items():
        reading.builder.report.prefixes.setdefault(prefix, namespace)


def _problem(error: Exception, syntax: ox.RdfFormat) -> str:
    return f"it is not valid {syntax.name}: {_PLACE.sub('', getattr(error, 'msg', str(error)))}"


def _cure(error: Exception) -> str:
    if "UTF-8" in str(error):
        return "Name the file's encoding with --encoding"
    return "Correct it, after checking that the file is complete and in this syntax"


def _checked_json_ld(source: Source, reading: Reading) -> bytes:
    """JSON-LD drops the keys that no context defines, so they are reported here."""
    text = source.text()
    used: dict[str, None] = {}
    defined: set[str] = set()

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
            elif not key.startswith("@") and ":" not in key:
                used[key] = None
            if key != "@value" and (in_context or f"{key} map" not in defined):
                visit(item, in_context or key == "@context")

    visit(parse_json(text, source), False)
    if "@vocab" not in defined and (dropped := [key for key in used if key not in defined]):
        problem = f"no @context defines the keys {listed(dropped)}"
        if not defined and '"@id"' not in text:
            raise InputError(problem, file=source, cure="Add one, or read it with --from jsonl.")
        reading.warn(f"{problem}, so JSON-LD leaves their values out", source)
    return text.encode()
