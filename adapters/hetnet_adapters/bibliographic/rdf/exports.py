"""RDF exports that a strict parser refuses, mended and then read as any other RDF."""

import json
import re
from typing import Any
from urllib.parse import quote
from xml.sax.saxutils import escape

from pyoxigraph import RdfFormat

from hetnet.core.errors import InputError
from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.formats.json import parse_json
from hetnet.formats.xml import checked_xml
from hetnet.graph import names
from hetnet_adapters.bibliographic.marks import MARK
from hetnet_adapters.bibliographic.rdf.marked import parse_marked
from hetnet_adapters.bibliographic.syntax.json import is_json
from hetnet_adapters.bibliographic.syntax.xml import root_name

_ZOTERO = "http://www.zotero.org/namespaces/export#"
_REFERENCE = re.compile(r'(\srdf:(?:about|resource)=")([^"]*)')
_NUMBERED = re.compile(r"&#(?:x([0-9A-Fa-f]+)|(\d+));")
# Zotero may make automatic tags of those that it imports.
_AUTOMATIC_MARK = re.compile(
    rf"<z:AutomaticTag>\s*<rdf:value>({MARK.pattern}[^<]*)</rdf:value>\s*</z:AutomaticTag>"
)
_KNOWN_CONTEXT = re.compile(
    r"https?://(?:www\.)?(?:schema\.org|bioschemas\.org|w3id\.org/(?:ro/crate|codemeta))\b"
)
_USES_CONTEXT = re.compile(r'"@context"\s*:\s*(?:\[[^\]]*?)?"' + _KNOWN_CONTEXT.pattern)
# Stands in for schema.org's own context, which is never fetched.
_CONTEXT = {
    "@vocab": names.SCHEMA,
    "id": "@id",
    "type": "@type",
    "schema": names.SCHEMA,
    "dct": names.DCTERMS,
    "dcterms": names.DCTERMS,
    **{term: {"@type": "@id"} for term in ("url", "sameAs", "license")},
}


def sniff_zotero(source: Source) -> int:
    return SURE if _ZOTERO in source.head and root_name(source) == "RDF" else NO


def read_zotero(source: Source, reading: Reading) -> None:
    """Zotero uses `rdf:resource` as an element, and file names as IRIs."""

    def mended(match: re.Match[str]) -> str:
        # Ids such as #item_5 are counted afresh in each export.
        is_local = match[2].startswith("#")
        return match[1] + source.digest * is_local + _escaped(_NUMBERED.sub(_character, match[2]))

    text = re.sub(r"(</?)rdf:resource\b", r"\1z:path", checked_xml(source).decode())
    text = _AUTOMATIC_MARK.sub(r"\1", text)
    parse_marked(RdfFormat.RDF_XML, source, reading, _REFERENCE.sub(mended, text))


def _character(match: re.Match[str]) -> str:
    """The # of a character's number starts no fragment."""
    return escape(chr(int(match[1], 16) if match[1] else int(match[2])))


def _escaped(iri: str) -> str:
    start, mark, fragment = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", iri).partition("#")
    iri = start + mark + fragment.replace("#", "%23")
    return re.sub(
        r'[\s\x7f-\x9f\ue000-\uf8ff\ufff0-\uffff"<>\[\]{}|\\^`]|&(lt|gt|quot);', _percent, iri
    )


def _percent(match: re.Match[str]) -> str:
    return quote({"lt": "<", "gt": ">", "quot": '"'}.get(match[1], match[0]))


def sniff_schema_org(source: Source) -> int:
    return SURE if is_json(source) and _USES_CONTEXT.search(source.head.replace("\\/", "/")) else NO


def read_schema_org(source: Source, reading: Reading) -> None:
    def context(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(context, value))
        if isinstance(value, str) and not _KNOWN_CONTEXT.match(value):
            problem = f"its context lies at {value}, and hetnet does not use the network"
            raise InputError(problem, file=source, cure="Paste that context into the file.")
        return _CONTEXT if isinstance(value, str) else value

    def mended(node: dict[str, Any]) -> dict[str, Any]:
        if "@context" in node:
            node["@context"] = context(node["@context"])
        # A node whose id is no valid IRI would be dropped.
        if isinstance(node.get("@id"), str):
            node["@id"] = _escaped(node["@id"].strip())
        return node

    document = parse_json(source.text(), source, object_hook=mended)
    parse_marked(RdfFormat.JSON_LD, source, reading, json.dumps(document))


FORMATS = (
    Format("zotero-rdf", "Zotero RDF", (), sniff_zotero, read_zotero),
    Format("schema-org", "schema.org or RO-Crate JSON-LD", (), sniff_schema_org, read_schema_org),
)
