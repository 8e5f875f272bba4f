"""Namespaces, the bibliographic schema, and the IRIs of things whose source gave them none."""

import re
from urllib.parse import quote, unquote

import pyoxigraph

HN = "urn:hetnet:vocab#"
ID = "urn:hetnet:id:"
BLANK = "urn:hetnet:blank:"
# Relative IRIs resolve against this, so that they do not depend on where the file lies.
RELATIVE = "hetnet://relative/"
TYPE = "urn:hetnet:type:"
PROPERTY = "urn:hetnet:property:"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
OWL = "http://www.w3.org/2002/07/owl#"
DCTERMS = "http://purl.org/dc/terms/"
FOAF = "http://xmlns.com/foaf/0.1/"
SKOS = "http://www.w3.org/2004/02/skos/core#"
PROV = "http://www.w3.org/ns/prov#"
SCHEMA = "http://schema.org/"

PREFIXES = {
    "hn": HN,
    "id": ID,
    "type": TYPE,
    "prop": PROPERTY,
    "rdf": RDF,
    "rdfs": RDFS,
    "xsd": XSD,
    "owl": OWL,
    "dcterms": DCTERMS,
    "foaf": FOAF,
    "skos": SKOS,
    "prov": PROV,
    "schema": SCHEMA,
}

RDF_TYPE = RDF + "type"
SUBCLASS_OF = RDFS + "subClassOf"
SAME_AS = OWL + "sameAs"
STRING = XSD + "string"
CONCEPT = SKOS + "Concept"
# The datatype of the literal that keeps an RDF 1.2 triple term, written as in N-Triples.
TRIPLE_TERM = "urn:hetnet:triple-term"

SCHEMA_TYPES = {
    "paper": DCTERMS + "BibliographicResource",
    "author": FOAF + "Person",
    "venue": SCHEMA + "Periodical",
    "organisation": FOAF + "Organization",
    "class": CONCEPT,
}
SCHEMA_PREDICATES = {
    "rdf:type": RDF_TYPE,
    "author": DCTERMS + "creator",
    "venue": DCTERMS + "isPartOf",
    "cites": DCTERMS + "references",
    "subject": DCTERMS + "subject",
    "keyword": FOAF + "topic",
    "affiliation": SCHEMA + "affiliation",
    "broader": SKOS + "broader",
    "title": DCTERMS + "title",
    "abstract": DCTERMS + "abstract",
    "year": DCTERMS + "issued",
    "identifier": DCTERMS + "identifier",
    "name": FOAF + "name",
    "prefLabel": SKOS + "prefLabel",
    "altLabel": SKOS + "altLabel",
    "deprecated": OWL + "deprecated",
}

LABEL_WORDS = frozenset({"label", "labels", "class", "category", "categories", "subject"})

_IRI_START = re.compile(r"[a-zA-Z][\w+.-]*://|(?:urn|mailto|tag|info|doi):")
_ESCAPES = [(bytes([byte]), quote(bytes([byte]), safe="").encode()) for byte in range(256)]
_KEPT_BYTES = b"%" + b"".join(plain for plain, quoted in _ESCAPES if plain == quoted)


def is_iri(text: str) -> bool:
    """Whether an identifier is a valid IRI and meant as one, which `DBLP:conf/x` is not."""
    if ":" not in text or not _IRI_START.match(text):
        return False
    try:
        pyoxigraph.NamedNode(text)
    except ValueError:
        return False
    return True


def is_local(iri: str) -> bool:
    """Whether an IRI was made from a key or a position, which another file may use otherwise."""
    return iri.startswith((ID, BLANK, RELATIVE))


def bare(id: str) -> str:
    """An id without the angle brackets that may stand around an IRI."""
    return id[1:-1] if id[:1] == "<" and id[-1] == ">" and is_iri(id[1:-1]) else id


def bare_all(ids: list[str]) -> list[str]:
    return list(map(bare, ids)) if "<" in "".join(ids) else ids


def iris_of(ids: list[str], scope: str = "") -> list[str]:
    """Each id if it is an IRI, and else the one that is minted for it."""
    if ":" not in "".join(ids):
        return mint_all(ID, ids, scope)
    return [id if is_iri(id) else mint(ID, id, scope) for id in ids]


def mint_all(namespace: str, identifiers: list[str], scope: str = "") -> list[str]:
    """As `mint` for each.

    >>> mint_all(ID, ["a b", "%00"])
    ['urn:hetnet:id:a%20b', 'urn:hetnet:id:%2500']
    """
    prefix = mint(namespace, "", scope)
    quoted = _quoted("\0".join(identifiers)).split("%00")
    own = quoted if len(quoted) == len(identifiers) else map(_quoted, identifiers)
    return list(map(prefix.__add__, own))


def mint(namespace: str, identifier: str, scope: str = "") -> str:
    """The lasting IRI of an identifier that is unique within `scope`.

    >>> mint(ID, "smith 2020"), mint(ID, "7", "author")
    ('urn:hetnet:id:smith%202020', 'urn:hetnet:id:author:7')
    """
    prefix = f"{namespace}{_quoted(scope)}:" if scope else namespace
    return prefix + _quoted(identifier)


def type_iri(name: str) -> str:
    return name if is_iri(name) else SCHEMA_TYPES.get(name) or mint(TYPE, name)


def _quoted(text: str) -> str:
    """`quote` goes letter by letter, which would be a tenth of loading an export."""
    if text.isascii() and text.isalnum():
        return text
    data = text.encode().replace(b"%", b"%25")
    for byte in set(data.translate(None, _KEPT_BYTES)):
        data = data.replace(*_ESCAPES[byte])
    return data.decode()


def local_name(iri: str) -> str:
    """The last part of an IRI, which for a minted IRI is the original identifier."""
    return unquote(re.split(r"[#/:]", iri.rstrip("#/"))[-1])


def expand(name: str, prefixes: dict[str, str]) -> str:
    """The IRI that `<iri>` or `prefix:name` stands for; any other text as it is."""
    if name.startswith("<") and name.endswith(">"):
        return name[1:-1]
    prefix, colon, rest = name.partition(":")
    return prefixes[prefix] + rest if colon and prefix in prefixes else name


def abbreviate(iri: str, prefixes: dict[str, str]) -> str:
    """`prefix:name` if a prefix fits, else the IRI."""
    for prefix, namespace in prefixes.items():
        if iri.startswith(namespace) and re.fullmatch(r"[\w-]+", iri[len(namespace) :]):
            return f"{prefix}:{iri[len(namespace) :]}"
    return iri
