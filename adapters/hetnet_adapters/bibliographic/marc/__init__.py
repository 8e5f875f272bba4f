"""MARC 21 bibliographic records, binary or as MARCXML."""

from hetnet.formats import Format
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.marc import binary, marcxml

FORMATS = (
    Format(
        "marc",
        "MARC 21",
        binary.SUFFIXES,
        binary.sniff,
        reader(binary.parse),
    ),
    Format(
        "marcxml",
        "MARCXML",
        (".xml", ".marcxml"),
        marcxml.sniff,
        reader(marcxml.parse),
    ),
)
