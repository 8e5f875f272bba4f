"""Nodes and edges with attributes, which get their roles as the columns of tables do."""

from dataclasses import replace

from hetnet.formats import Reading, Source, Table, limits
from hetnet_adapters.tables.assembly import TableSet

# A line, the id of a node or the two ends of an edge, and the attributes.
Record = tuple[int, tuple[str, ...], dict[str, str]]


def add_network(nodes: list[Record], edges: list[Record], source: Source, reading: Reading) -> None:
    reading.builder.report.records += len(nodes)
    if nodes or edges:
        links = replace(_table(edges, ["source", "target"], source), sheet="edges")
        reading.collector(TableSet).add_network(node_table(nodes, source), links)


def node_table(nodes: list[Record], source: Source) -> Table:
    return _table(nodes, ["entity"], source)


def _table(records: list[Record], first: list[str], source: Source) -> Table:
    names = list(dict.fromkeys(name for _, _, cells in records for name in cells))
    limits.check_table(len(names) * len(records), len(names), source)
    rows = [[*ids, *(cells.get(name, "") for name in names)] for _, ids, cells in records]
    return Table(source, first + names, rows, [line for line, _, _ in records])
