"""Bibliographic exports. Every reader yields `Record`s, which one `Library` merges."""

from hetnet_adapters.bibliographic import (
    bibtex,
    csl,
    dblp,
    embase_fields,
    labelled_table,
    linked_data,
    marc,
    medline,
    openalex,
    pubmed_xml,
    ris,
    spreadsheets,
    wos,
)

FORMATS = (
    bibtex.FORMAT,
    ris.FORMAT,
    medline.FORMAT,
    pubmed_xml.FORMAT,
    *wos.FORMATS,
    *spreadsheets.FORMATS,
    embase_fields.FORMAT,
    openalex.FORMAT,
    csl.FORMAT,
    dblp.FORMAT,
    *marc.FORMATS,
    *linked_data.FORMATS,
    *labelled_table.FORMATS,
)
