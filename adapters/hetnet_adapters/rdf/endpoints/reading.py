"""What an HTTP address holds: a SPARQL endpoint's statements, or a file."""

import hashlib
import mimetypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

import pyoxigraph as ox

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.formats import Reading, ReadOptions, Source, formats
from hetnet.formats.packing import ARCHIVES, DECOMPRESSORS
from hetnet_adapters.rdf.endpoints import queries
from hetnet_adapters.rdf.endpoints.client import Client, Refusal
from hetnet_adapters.rdf.endpoints.paging import RESULTS, UNBOUND, Row, Solutions, Term
from hetnet_adapters.rdf.reading import apply_vocabularies
from hetnet_adapters.rdf.statements import add_quads
from hetnet_adapters.rdf.terms import flaw_of

_FILE = "text/turtle, application/n-triples, application/rdf+xml;q=0.9, text/csv, */*;q=0.5"
# Virtuoso answers ASK with a table.
_ANSWER = re.compile(rb'\s*\{.*"(?:boolean|bindings)"\s*:|.*/2005/sparql-results#', re.DOTALL)


@contextmanager
def _client(source: Source, options: ReadOptions) -> Iterator[Client]:
    if source.address is None:
        raise InputError("this is a file", file=source, cure="Give the endpoint's address.")
    client = Client(source.address, options.timeout)
    try:
        with client.session:
            yield client
    except InputError as error:
        error.file = error.file or source.name
        raise


def downloaded(source: Source, options: ReadOptions) -> Source | None:
    """The file at an address; None if it is an endpoint's."""
    if options.format == "sparql":
        return None
    known = {*DECOMPRESSORS, *ARCHIVES, ".json", ".txt", ".xml"}
    known.update(suffix for format in formats().values() for suffix in format.suffixes)
    with _client(source, options) as client:
        # With a query of its own, the address stands for that query's answer.
        has_query = "query" in source.address.parts_of_url.parameters  # type: ignore[union-attr]
        if not (options.format or has_query or source.suffix in known):
            # A signed address takes no further parameter.
            with _passed_over(403, 404, 405):
                if _is_endpoint(client):
                    return None
        body, media_type = client.retried(lambda: client.get(_FILE))
    if media_type == "text/html" and source.suffix not in known:
        cure = "Give the address of a data file or of the endpoint, which often ends in /sparql."
        raise InputError("this is a web page, not data", file=source, cure=cure)
    file = Source.of_bytes(body, source.name, options.encoding)
    if source.suffix in known:
        return file
    is_vague = media_type.endswith(("/plain", "/xml", "/json"))
    syntax = None if is_vague else ox.RdfFormat.from_media_type(media_type)
    suffix = f".{syntax.file_extension}" if syntax else mimetypes.guess_extension(media_type)
    return replace(file, filename=file.filename + (suffix if suffix in known else ""))


@contextmanager
def _passed_over(*statuses: int) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.status not in statuses:
            raise


def _is_endpoint(client: Client) -> bool:
    def answers() -> bool:
        return bool(_ANSWER.match(client.retried(lambda: client.get(RESULTS, "ASK {}", 4096)).body))

    with _passed_over(405):
        return answers()
    client.posts = True
    return answers()


def read_endpoint(source: Source, reading: Reading) -> None:
    text = reading.options.construct
    query = None if text is None else queries.parsed(text)
    with _client(source, reading.options) as client:
        if not _is_endpoint(client):
            cure = "Give the endpoint's address, which often ends in /sparql."
            raise InputError("it does not answer SPARQL", cure=cure)
        query = query or _everything(client, source)
        rows = Solutions(client, query).all()
    if not rows:
        raise InputError("the answer is empty", file=source, cure="Check the address and query.")
    # As with a file, blank nodes are the same only where all the content is.
    digest = cache(lambda: hashlib.sha256(repr(rows).encode()).hexdigest()[:12])
    add_quads(_sound(query.quads(_terms(rows, source, reading)), source, reading), reading, digest)
    apply_vocabularies(reading)


def _everything(client: Client, source: Source) -> queries.Construct:
    """The default graph and the named ones, unless the address chooses among them."""
    assert source.address is not None
    if "default-graph-uri" in source.address.parts_of_url.parameters:
        return queries.TRIPLES
    with _passed_over(400):
        return queries.QUADS if Solutions(client, queries.NAMED).has_any() else queries.TRIPLES
    notice(f"{source} takes no query for named graphs; reading its default graph.")
    return queries.TRIPLES


def _terms(rows: list[Row], source: Source, reading: Reading) -> Iterator[list[Any]]:
    blanks: dict[Term, ox.BlankNode] = {}

    @cache
    def made(term: Term) -> Any:
        kind, value, language, datatype = term
        if kind == "bnode":
            return blanks.setdefault(term, ox.BlankNode(f"b{len(blanks)}"))
        if kind == "triple":
            return ox.Triple(*map(made, value))
        try:
            if kind == "literal":
                type = ox.NamedNode(datatype) if datatype and not language else None
                return ox.Literal(value, language=language or None, datatype=type)
            return None if term == UNBOUND else ox.NamedNode(value)
        except (TypeError, ValueError) as error:
            reading.bad(f"the term {str(value)[:200]!r} is not valid ({error})", source, None)
            return None

    return (list(map(made, row)) for row in rows)


def _sound(quads: Iterator[ox.Quad], source: Source, reading: Reading) -> Iterator[ox.Quad]:
    for quad in quads:
        if isinstance(quad.object, ox.Triple) and (flaw := flaw_of(quad)):
            reading.bad(flaw[0], source, None, flaw[1])
        else:
            yield quad
