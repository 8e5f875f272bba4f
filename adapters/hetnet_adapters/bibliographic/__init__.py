"""Bibliographic exports. Every reader yields `Record`s, which one `Library` merges."""

from hetnet_adapters.bibliographic import (
    bibtex,
    csl,
    dblp,
    distinct,
    endnote,
    marc,
    medline,
    openalex,
    pubmed_xml,
    ris,
    wos,
)
from hetnet_adapters.bibliographic.rdf import exports as rdf_exports
from hetnet_adapters.bibliographic.tables import embase_fields, exports as table_exports
from hetnet_adapters.bibliographic.write_back.formats import with_writers

FORMATS = with_writers(
    bibtex.FORMAT,
    ris.FORMAT,
    *endnote.FORMATS,
    medline.FORMAT,
    pubmed_xml.FORMAT,
    *wos.FORMATS,
    *table_exports.FORMATS,
    embase_fields.FORMAT,
    openalex.FORMAT,
    csl.FORMAT,
    dblp.FORMAT,
    *marc.FORMATS,
    *rdf_exports.FORMATS,
    distinct.FORMAT,
)
