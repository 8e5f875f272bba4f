"""Which formats can be written back, and by what. Where a suffix fits two, the input decides."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import BinaryIO, NamedTuple

from hetnet.formats import Format, WriteBack
from hetnet_adapters.bibliographic.write_back import (
    bibtex,
    csl,
    dblp,
    embase,
    endnote,
    marc_binary,
    marcxml,
    openalex,
    pubmed,
    ris,
    schema_org,
    tables,
    wos,
    zotero,
)

_TEXTS = ("medline", "ris", "bibtex", "endnote")


def _as_json(job: WriteBack, stream: BinaryIO) -> None:
    is_table = {format.name for _, format in job.sources} & {"jsonl", "csl-json"} == {"jsonl"}
    (partial(tables.write_back, ".json") if is_table else csl.write_back)(job, stream)


def _as_xml(job: WriteBack, stream: BinaryIO) -> None:
    names = [format.name for _, format in job.sources]
    writers = {"pubmed-xml": pubmed.as_xml, "endnote-xml": endnote.as_xml}
    writer = next((writers[name] for name in names if name in writers), None)
    is_marc = "marc" in names or "marcxml" in names
    (marcxml.write_back if is_marc or not writer else writer)(job, stream)


def _as_text(job: WriteBack, stream: BinaryIO) -> None:
    names = [format.name for _, format in job.sources]
    writer = next((_WRITERS[name].write_back for name in names if name in _TEXTS), None)
    other = wos.write_back if "wos" in names else partial(tables.write_back, ".txt")
    (writer or other)(job, stream)


class _Writer(NamedTuple):
    """The fields of a `Format` that concern its write-back."""

    write_back: Callable[[WriteBack, BinaryIO], None]
    also_saved_as: tuple[str, ...] = ()
    holds_only: str = ""


_OWN = "the records of {files}"
_WRITERS = {
    "bibtex": _Writer(bibtex.write_back, (".txt",)),
    "ris": _Writer(ris.write_back, (".txt",)),
    "endnote": _Writer(endnote.as_text, (".txt",)),
    "endnote-xml": _Writer(endnote.as_xml, (".xml",), _OWN),
    "medline": _Writer(pubmed.as_text, (".txt",), "the records with a PMID"),
    "pubmed-xml": _Writer(pubmed.as_xml, (".xml",), _OWN),
    "wos": _Writer(wos.write_back, (".txt",), _OWN),
    "embase-fields": _Writer(embase.write_back, (".csv", ".tsv", ".txt"), _OWN),
    "csl-json": _Writer(_as_json, (".json",)),
    "openalex": _Writer(openalex.write_back, (".jsonl", ".ndjson", ".json"), _OWN),
    "dblp-xml": _Writer(dblp.write_back, (".xml",), _OWN),
    "marc": _Writer(marc_binary.write_back),
    "marcxml": _Writer(marcxml.write_back),
    "zotero-rdf": _Writer(zotero.write_back, (".rdf", ".xml"), _OWN),
    "schema-org": _Writer(schema_org.write_back, (".jsonld", ".json"), _OWN),
}


def with_writers(*formats: Format) -> tuple[Format, ...]:
    """The formats, each with its write-back if it has one, and those that only write back."""
    tabular = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".xlsm")
    by_suffix = {suffix: partial(tables.write_back, suffix) for suffix in tabular}
    return (
        # These come first, so that .xml is not always MARCXML.
        *(
            Format(
                f"labelled-{suffix[1:]}",
                f"the input as {suffix}, with its labels",
                (suffix,),
                write_back=writer,
            )
            for suffix, writer in (by_suffix | {".xml": _as_xml, ".txt": _as_text}).items()
        ),
        *(replace(f, **_WRITERS[f.name]._asdict()) if f.name in _WRITERS else f for f in formats),
    )
