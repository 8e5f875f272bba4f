"""The reader and writer protocols, their registry, and `load`."""

from hetnet.formats.loading import load
from hetnet.formats.protocol import LIKELY, MAYBE, NO, SURE, Format, Reading, ReadOptions, WriteBack
from hetnet.formats.registry import formats
from hetnet.formats.saving import save, to_networkx, to_pyg, to_rdflib
from hetnet.formats.source import Source

__all__ = [
    "LIKELY",
    "MAYBE",
    "NO",
    "SURE",
    "Format",
    "ReadOptions",
    "Reading",
    "Source",
    "WriteBack",
    "formats",
    "load",
    "save",
    "to_networkx",
    "to_pyg",
    "to_rdflib",
]
