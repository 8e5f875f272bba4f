"""Parsing RDF files, with errors that say where and why."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import starmap
from typing import IO, Any

import pyoxigraph as ox

from hetnet.core.errors import InputError
from hetnet.formats import Reading, Source, limits
from hetnet.formats.xml import checked_xml, xml_tree
from hetnet.graph.columns import Statements
from hetnet_adapters.rdf.json_ld import checked_json_ld, report_invalid_terms
from hetnet_adapters.rdf.statements import BASE, add_quads, add_statements, coded
from hetnet_adapters.rdf.streams import line_blocks, open_utf8
from hetnet_adapters.rdf.terms import FlawedTerm, flaw_of

_LINE_BASED = (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS)
# Fewer bytes are parsed before Arrow is ready.
_WORTH_CUTTING = 1 << 20
_PLACE = re.compile(r"Parser error (?:at|between) line .*?: ")
# Triple terms inside each other would overflow the parser's stack.
_TRIPLE_TERM = b"<<("
_TOO_DEEP = f"triple terms are nested more than {limits.NESTING} deep"


def read_rdf(syntax: ox.RdfFormat, source: Source, reading: Reading) -> None:
    parse_rdf(syntax, source, reading)
    apply_vocabularies(reading)


def apply_vocabularies(reading: Reading) -> None:
    """Once every file is read, add what well-known vocabularies imply."""
    from hetnet_adapters.bibliographic.rdf.records import RdfRecords

    reading.collector(RdfRecords)


def parse_rdf(
    syntax: ox.RdfFormat,
    source: Source,
    reading: Reading,
    data: bytes | None = None,
    sifted: Callable[[Iterator[Any]], Iterator[Any]] = iter,
) -> Statements:
    """Add a file's statements to the reading, and return them.

    `data` is UTF-8 to parse in place of the file's own bytes, for a reader that has mended them.
    Its quads are `sifted` before they are added.
    """

    def add(carefully: bool) -> Statements:
        if data is None and syntax in _LINE_BASED:
            return add_statements(_line_statements(syntax, source, reading), reading)
        quads = sifted(_document_quads(syntax, source, reading, data, carefully))
        return add_quads(quads, reading, lambda: source.digest, False, syntax.supports_datasets)

    try:
        try:
            rows = add(carefully=False)
        except FlawedTerm:
            # No statement has been added yet. Only the slower way knows lines, and can skip.
            rows = add(carefully=True)
    except InputError as error:
        error.file = error.file or source.name
        raise
    if not len(rows):
        reading.warn("it holds no statements", source)
    return rows


def _line_statements(syntax: ox.RdfFormat, source: Source, reading: Reading) -> Statements:
    def code(quads: list[Any]) -> Statements:
        return coded(quads, reading.builder, lambda: source.digest, True, syntax.supports_datasets)

    def parsed(first: int, data: bytes) -> Statements:
        if not _needs_checks(data):
            with suppress(SyntaxError, MemoryError):
                return code(list(ox.parse(data, syntax)))
        return code(_checked_quads(first, data, syntax, source, reading))

    if syntax == ox.RdfFormat.N_TRIPLES and len(source.bytes(_WORTH_CUTTING)) == _WORTH_CUTTING:
        from hetnet_adapters.rdf.ntriples import read_in_bulk

        found = read_in_bulk(line_blocks(source), reading.builder, lambda: source.digest, parsed)
    else:
        found = starmap(parsed, line_blocks(source))
    return Statements.stacked([code([]), *found])


def _needs_checks(block: bytes) -> bool:
    """Whether it may hold a triple term or a text direction. One byte is quickest to look for."""
    signs = (b"(", _TRIPLE_TERM), (b"@", b"--ltr"), (b"@", b"--rtl")
    return any(byte in block and sign in block for byte, sign in signs)


def _checked_quads(
    first: int, block: bytes, syntax: ox.RdfFormat, source: Source, reading: Reading
) -> list[Any]:
    quads = []
    for line, content in enumerate(block.splitlines(), first):
        if content.partition(b'"')[0].count(_TRIPLE_TERM) > limits.NESTING:
            reading.bad(_TOO_DEEP, source, line, "Flatten them")
            continue
        try:
            found = list(ox.parse(content + b"\n", syntax))
        except (SyntaxError, MemoryError) as error:
            problem, cure = _explained(error, syntax)
            reading.bad(problem, source, line, cure)
        else:
            quads += [quad for quad in found if _is_sound(quad, source, line, reading)]
    return quads


def _document_quads(
    syntax: ox.RdfFormat, source: Source, reading: Reading, data: bytes | None, carefully: bool
) -> Iterator[Any]:
    """`carefully`, a statement with a bad term is a bad line, and the parser keeps its place."""
    content = data
    if syntax == ox.RdfFormat.RDF_XML:
        data = data or checked_xml(source)
        content = _plain_xml(data, source)
    elif syntax == ox.RdfFormat.JSON_LD:
        content = data = data or checked_json_ld(source, reading)
        report_invalid_terms(data, source, reading)
    with open_utf8(source) if content is None else io.BytesIO(content) as given:
        watched = _Watched(given, carefully)
        feed: Any = watched if carefully or content is None else content
        lenient = carefully and syntax != ox.RdfFormat.JSON_LD
        parser = ox.parse(feed, syntax, base_iri=BASE, lenient=lenient)
        try:
            if carefully:
                yield from (q for q in parser if _is_sound(q, source, watched.line, reading))
            else:
                yield from parser
        except (SyntaxError, MemoryError) as error:
            problem, cure = _explained(error, syntax)
            line = getattr(error, "lineno", None) or _line_of_quoted(problem, data or b"")
            column = getattr(error, "offset", None)
            kind = FlawedTerm if reading.options.skip_bad and not carefully else InputError
            raise kind(problem, file=source, line=line, column=column, cure=f"{cure}.") from error
    for prefix, namespace in parser.prefixes.items():
        reading.builder.report.prefixes.setdefault(prefix, namespace)


def _is_sound(quad: Any, source: Source, line: int, reading: Reading) -> bool:
    if flaw := flaw_of(quad):
        reading.bad(flaw[0], source, line, flaw[1])
    return not flaw


def _plain_xml(data: bytes, source: Source) -> bytes:
    """pyoxigraph expands entities without limit, and takes neither CDATA nor every DOCTYPE."""
    if b"<!DOCTYPE" not in data and b"<![CDATA[" not in data:
        return data
    from lxml import etree

    return etree.tostring(xml_tree(data, source), encoding="utf-8")


class _Watched:
    """A stream that stops at triple terms nested too deep. Read `by_line`, it knows its `line`."""

    def __init__(self, stream: IO[bytes], by_line: bool) -> None:
        self._read = stream.readline if by_line else stream.read
        self._depth = self._line_ends = 0
        self.line = 1

    def read(self, size: int) -> bytes:
        data = self._read(min(size, 8192))
        self.line, self._line_ends = self._line_ends + 1, self._line_ends + data.endswith(b"\n")
        # Only the innermost term can hold a string.
        _, quote, rest = data.rpartition(b'"')
        opened = rest.count(_TRIPLE_TERM) - rest.count(b")>>")
        self._depth = max(0, (0 if quote else self._depth) + opened)
        if self._depth > limits.NESTING:
            raise InputError(_TOO_DEEP, cure="Flatten them.")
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
    if "Invalid IRI" in problem and syntax not in _LINE_BASED:
        return problem, "Correct it, or pass over its statements with --skip-bad"
    if "UTF-8" in problem:
        return problem, "Name the file's encoding with --encoding"
    return problem, "Correct it, after checking that the file is complete and in this syntax"
