"""The reader and writer protocols, their registry, `load`, and tables."""

from ..core.exports import export_imports
from .class_tables import read_classes as read_classes
from .label_tables import read_entity_rows as read_entity_rows, read_label_rows as read_label_rows
from .loading import load as load
from .protocol import (
    LIKELY as LIKELY,
    MAYBE as MAYBE,
    NO as NO,
    SURE as SURE,
    Format as Format,
    Reading as Reading,
    ReadOptions as ReadOptions,
    WriteBack as WriteBack,
)
from .registry import formats as formats
from .saving import (
    save as save,
    to_networkx as to_networkx,
    to_pyg as to_pyg,
    to_rdflib as to_rdflib,
)
from .source import Source as Source
from .tables import Table as Table, read_table as read_table

export_imports(globals())
