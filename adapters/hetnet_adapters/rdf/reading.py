"""Parsing RDF files, with errors that say where and why."""

import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from itertools import chain
from typing import IO, Any

import pyoxigraph as ox

from hetnet.errors import InputError
from hetnet.formats import Reading, Source
from hetnet.formats.xml import checked_xml, xml_tree
from hetnet.graph.columns import Statements
from hetnet_adapters.rdf.json_ld import checked_json_ld, report_invalid_terms
from hetnet_adapters.rdf.statements import BASE, add_quads
from hetnet_adapters.rdf.streams import line_blocks, open_utf8

_LINE_BASED = (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS)
_PLACE = re.compile(r"Parser error (?:at|between) line .*?: ")
# Triple terms inside each other would overflow the parser's stack before they can be refused.
_TRIPLE_TERM = b"<<("
_MOST_TRIPLE_TERMS = 1000
_NO_TRIPLE_TERMS = "triple terms are RDF 1.2, which is not read"
_REIFY = "Describe the statement with rdf:Statement or a named graph"


def read_rdf(syntax: ox.RdfFormat, source: Source, reading: Reading) -> None:
    parse_rdf(syntax, source, reading)
    apply_vocabularies(reading)


def apply_vocabularies(reading: Reading) -> None:
    """Once every file is read, add what well-known vocabularies imply."""
    from hetnet_adapters.bibliographic.rdf.records import RdfRecords

    reading.collector(RdfRecords)


def parse_rdf(
    syntax: ox.RdfFormat, source: Source, reading: Reading, data: bytes | None = None
) -> Statements:
    """Add a file's statements to the reading, and return them.

    `data` is UTF-8 to parse in place of the file's own bytes, for a reader that has mended them.
    """
    by_lines = data is None and syntax in _LINE_BASED
    if by_lines:
        blocks = line_blocks(source)
        quads: Iterable[Any] = chain.from_iterable(
            _block_quads(*b, syntax, source, reading) for b in blocks
        )
    else:
        quads = _document_quads(syntax, source, reading, data)
    try:
        rows = add_quads(
            quads, reading.builder, lambda: source.digest, by_lines, syntax.supports_datasets
        )
    except InputError as error:
        error.file = error.file or source.name
        raise
    if not len(rows):
        reading.warn("it holds no statements", source)
    return rows


def _block_quads(
    first: int, block: bytes, syntax: ox.RdfFormat, source: Source, reading: Reading
) -> list[Any]:
    if _TRIPLE_TERM not in block:
        with suppress(SyntaxError, MemoryError):
            return list(ox.parse(block, syntax))
    quads = []
    for line, content in enumerate(block.splitlines(), first):
        if _TRIPLE_TERM in content.partition(b'"')[0] and content.lstrip()[:1] != b"#":
            reading.bad(_NO_TRIPLE_TERMS, source, line, _REIFY)
            continue
        try:
            quads += list(ox.parse(content + b"\n", syntax))
        except (SyntaxError, MemoryError) as error:
            problem, cure = _explained(error, syntax)
            reading.bad(problem, source, line, cure)
    return quads


def _document_quads(
    syntax: ox.RdfFormat, source: Source, reading: Reading, data: bytes | None
) -> Iterator[Any]:
    content = data
    if syntax == ox.RdfFormat.RDF_XML:
        data = data or checked_xml(source)
        content = _plain_xml(data, source)
    elif syntax == ox.RdfFormat.JSON_LD:
        content = data = data or checked_json_ld(source, reading)
        report_invalid_terms(data, source, reading)
    with open_utf8(source) if content is None else nullcontext(content) as given:
        watched: Any = given if isinstance(given, bytes) else _Watched(given)
        parser = ox.parse(watched, syntax, base_iri=BASE)
        try:
            yield from parser
        except (SyntaxError, MemoryError) as error:
            problem, cure = _explained(error, syntax)
            line = getattr(error, "lineno", None) or _line_of_quoted(problem, data or b"")
            column = getattr(error, "offset", None)
            raise InputError(
                problem, file=source, line=line, column=column, cure=f"{cure}."
            ) from error
    for prefix, namespace in parser.prefixes.items():
        reading.builder.report.prefixes.setdefault(prefix, namespace)


def _plain_xml(data: bytes, source: Source) -> bytes:
    """pyoxigraph expands entities without limit, and takes neither CDATA nor every DOCTYPE."""
    if b"<!DOCTYPE" not in data and b"<![CDATA[" not in data:
        return data
    from lxml import etree

    return etree.tostring(xml_tree(data, source), encoding="utf-8")


class _Watched:
    """A stream of Turtle or TriG that stops at a run of triple terms with no string between."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._run = stream, 0

    def read(self, size: int) -> bytes:
        data = self._stream.read(min(size, 8192))
        _, quote, rest = data.rpartition(b'"')
        self._run = (0 if quote else self._run) + rest.count(_TRIPLE_TERM)
        if self._run > _MOST_TRIPLE_TERMS:
            raise InputError(_NO_TRIPLE_TERMS, cure=f"{_REIFY}.")
        return data


def _line_of_quoted(problem: str, data: bytes) -> int | None:
    """The parsers of RDF/XML and JSON-LD give no line, but often quote what is wrong."""
    quoted = re.search(r"'([^']{3,})'", problem)
    place = data.find(quoted[1].encode()) if quoted else -1
    return data.count(b"\n", 0, place) + 1 if place >= 0 else None


def _explained(error: Exception, syntax: ox.RdfFormat) -> tuple[str, str]:
    """The problem and its cure."""
    if isinstance(error, MemoryError) and "buffer" in str(error):
        return "a literal or an IRI is longer than 16 MiB", "Shorten it"
    problem = f"it is not valid {syntax.name}: {_PLACE.sub('', getattr(error, 'msg', str(error)))}"
    if "UTF-8" in problem:
        return problem, "Name the file's encoding with --encoding"
    return problem, "Correct it, after checking that the file is complete and in this syntax"
