"""RDF in its six common syntaxes, SPARQL endpoints, and rdflib's graphs."""

import re
from functools import partial

from pyoxigraph import RdfFormat

from hetnet.formats import LIKELY, MAYBE, NO, Format, Source
from hetnet_adapters.rdf.bridge import from_rdflib, to_rdflib
from hetnet_adapters.rdf.endpoints import SPARQL
from hetnet_adapters.rdf.pieces import PIECEWISE, SYNTAXES
from hetnet_adapters.rdf.reading import read_rdf
from hetnet_adapters.rdf.write_back import write_back
from hetnet_adapters.rdf.writing import write_rdf

__all__ = ["FORMATS"]

_COMMENTS = r"\s*+(?:#.*+\s*+)*+"
_NODE = r"(?:<[^\s<>]*+>|_:\S++)"
_VALUE = rf'(?:{_NODE}|"(?:[^"\\\n]|\\.)*+"(?:@[\w-]++|\^\^<[^\s<>]*+>)?)'
_TRIPLE = rf"{_COMMENTS}{_NODE}[ \t]*{_NODE}[ \t]*{_VALUE}[ \t]*"
_DIRECTIVE = rf"{_COMMENTS}(?i:@?prefix\s+[\w.-]*:\s*<|@?base\s+<)"

# Name, description, suffixes, syntax, and how a file of that syntax starts.
_TABLE = (
    ("turtle", "Turtle", (".ttl", ".turtle", ".n3"), RdfFormat.TURTLE, _DIRECTIVE),
    ("n-triples", "N-Triples", (".nt", ".ntriples"), RdfFormat.N_TRIPLES, _TRIPLE + r"\."),
    ("n-quads", "N-Quads", (".nq", ".nquads"), RdfFormat.N_QUADS, rf"{_TRIPLE}{_NODE}[ \t]*\."),
    ("trig", "TriG", (".trig",), RdfFormat.TRIG, None),
    (
        "rdf-xml",
        "RDF/XML",
        (".rdf", ".owl", ".rdfs"),
        RdfFormat.RDF_XML,
        r"(?s)\s*(?=<).*<(?:\w+:)?RDF\s",
    ),
    (
        "json-ld",
        "JSON-LD",
        (".jsonld",),
        RdfFormat.JSON_LD,
        r'(?s)\s*[\[{].*"@(?:context|id|graph)"',
    ),
)


def _sniff(suffixes: tuple[str, ...], start: str | None, source: Source) -> int:
    """Content decides where a suffix says little: .rdf and .owl files hold any syntax."""
    if source.is_folder:
        return NO
    if source.suffix in suffixes and source.suffix not in (".rdf", ".owl", ".rdfs"):
        return LIKELY
    if start and re.match(start, source.head):
        return LIKELY
    return MAYBE if source.suffix in suffixes else NO


FORMATS = (
    *(
        Format(
            name,
            f"RDF as {description}",
            suffixes,
            sniff=partial(_sniff, suffixes, start),
            read=partial(read_rdf, syntax),
            write=partial(write_rdf, syntax),
            write_back=partial(write_back, syntax),
            piecewise=PIECEWISE if name in SYNTAXES else None,
        )
        for name, description, suffixes, syntax, start in _TABLE
    ),
    Format(
        "rdflib",
        "an rdflib Graph or Dataset",
        library="rdflib",
        from_object=from_rdflib,
        to_object=to_rdflib,
    ),
    SPARQL,
)
