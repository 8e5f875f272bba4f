"""Which formats can be written back, and by what. Where a suffix fits two, the input decides."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import BinaryIO

from hetnet.formats import Format, WriteBack
from hetnet_adapters.bibliographic.write_back import (
    bibtex,
    csl,
    endnote,
    marc_binary,
    marcxml,
    pubmed,
    ris,
    tables,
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
    writer = next((_WRITERS[name] for name in names if name in _TEXTS), None)
    (writer or partial(tables.write_back, ".txt"))(job, stream)


_WRITERS: dict[str, Callable[[WriteBack, BinaryIO], None]] = {
    "bibtex": bibtex.write_back,
    "ris": ris.write_back,
    "endnote": endnote.as_text,
    "medline": pubmed.as_text,
    "csl-json": _as_json,
    "marc": marc_binary.write_back,
    "marcxml": marcxml.write_back,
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
        *(replace(format, write_back=_WRITERS.get(format.name)) for format in formats),
    )
