"""The reader and writer protocols, their registry, `load`, and tables."""

from hetnet.formats.label_tables import read_entity_rows, read_label_rows
from hetnet.formats.loading import load
from hetnet.formats.protocol import LIKELY, MAYBE, NO, SURE, Format, Reading, ReadOptions, WriteBack
from hetnet.formats.registry import formats
from hetnet.formats.saving import save, to_networkx, to_pyg, to_rdflib
from hetnet.formats.source import Source
from hetnet.formats.tables import Table, read_table

__all__ = [
    "LIKELY",
    "MAYBE",
    "NO",
    "SURE",
    "Format",
    "ReadOptions",
    "Reading",
    "Source",
    "Table",
    "WriteBack",
    "formats",
    "load",
    "read_entity_rows",
    "read_label_rows",
    "read_table",
    "save",
    "to_networkx",
    "to_pyg",
    "to_rdflib",
]
