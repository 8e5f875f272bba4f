"""From a graph to RDF."""

import re
from collections.abc import Iterable, Mapping
from typing import BinaryIO

import numpy as np
import pyoxigraph as ox

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.graph import Graph, names
from hetnet.graph.quads import quads

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENDS_IN_XML_NAME = re.compile(r"[^\W\d][\w.-]*$")


def write_rdf(syntax: ox.RdfFormat, graph: Graph, stream: BinaryIO) -> None:
    note_losses(graph)
    if syntax == ox.RdfFormat.RDF_XML:
        _check_fits_xml(graph)
    if syntax == ox.RdfFormat.JSON_LD and names.TRIPLE_TERM in graph.literals.forms:
        raise InputError("JSON-LD has no triple terms", cure="Write Turtle (.ttl), which has.")
    _write_quads(quads(graph), stream, syntax, used_prefixes(graph))


def _write_quads(
    statements: Iterable[ox.Quad],
    stream: BinaryIO,
    syntax: ox.RdfFormat,
    prefixes: Mapping[str, str],
) -> None:
    """Write quads; a syntax without named graphs gets their triples, with a notice."""
    named = set()

    def triple(quad: ox.Quad) -> ox.Triple:
        named.add(quad.graph_name)
        return quad.triple

    rows = statements if syntax.supports_datasets else map(triple, statements)
    # A JSON-LD prefix may not be empty, and one like "urn" would capture whole IRIs.
    usable = {} if syntax == ox.RdfFormat.JSON_LD else dict(prefixes)
    if syntax == ox.RdfFormat.RDF_XML:
        # An XML parser would turn a bare carriage return into a line feed.
        stream.write(
            (ox.serialize(rows, None, syntax, prefixes=usable) or b"").replace(b"\r", b"&#13;")
        )
    else:
        ox.serialize(rows, stream, syntax, prefixes=usable)
    if named - {ox.DefaultGraph()}:
        notice(
            f"{syntax.name} has no named graphs, so they are merged. TriG and N-Quads keep them."
        )


def note_losses(graph: Graph) -> None:
    weighted = np.unique(graph.statements.predicate[graph.statements.weight != 1]).tolist()
    if weighted:
        relations = listed(graph.predicate_catalog.names[graph.predicates[p].iri] for p in weighted)
        notice(
            f"RDF has no link weights, so those of {relations} are left out. GraphML keeps them."
        )
    if graph.features:
        notice(f"RDF has no feature vectors, so those of {listed(graph.features)} are left out.")


def used_prefixes(graph: Graph) -> dict[str, str]:
    """The input's prefixes, and those of hetnet's own that shorten something."""
    iris = [p.iri for p in graph.predicates] + graph.literals.forms + graph.nodes.iris[:10_000]
    return {
        prefix: namespace
        for prefix, namespace in graph.prefixes.items()
        if re.fullmatch(r"(?:[^\W\d_](?:[\w.-]*[\w-])?)?", prefix)
        and (prefix in graph.report.prefixes or any(iri.startswith(namespace) for iri in iris))
    }


def _check_fits_xml(graph: Graph) -> None:
    cure = "Write Turtle (.ttl), which can hold it."
    for predicate in graph.predicates:
        if not _ENDS_IN_XML_NAME.search(predicate.iri):
            raise InputError(f"RDF/XML cannot name the property {predicate.iri}", cure=cure)
    for value in graph.literals.values:
        if NOT_XML.search(value):
            raise InputError(f"XML cannot hold the control character in {value[:60]!r}", cure=cure)
