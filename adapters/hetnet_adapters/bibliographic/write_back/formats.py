"""Which formats can be written back, and by what."""

from dataclasses import replace

from hetnet.formats import Format
from hetnet_adapters.bibliographic.write_back import bibtex, csl, marc, ris, tables

TABLE_FORMATS = tables.FORMATS
_WRITERS = {
    "bibtex": bibtex.write_back,
    "ris": ris.write_back,
    "csl-json": csl.write_back,
    "marc": marc.as_binary,
    "marcxml": marc.as_xml,
}


def with_writers(*formats: Format) -> tuple[Format, ...]:
    """The formats, each with its write-back if it has one."""
    return tuple(replace(format, write_back=_WRITERS.get(format.name)) for format in formats)
