"""Rows of labels that show their records' names, in a graph that was exported again since."""

import numpy as np

from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.graph import names
from hetnet.graph.descriptions import plain
from hetnet.graph.graph import Graph
from hetnet.graph.identity import find, mention_by_name
from hetnet.graph.labels import LabelRow
from hetnet.graph.records import NamedRecords


def following_names(graph: Graph, rows: list[LabelRow]) -> list[LabelRow]:
    """The rows under the IRIs of the records that they name, less those whose records are gone."""
    shown = dict.fromkeys((row.entity, row.name) for row in rows if row.name)
    fitting = {
        (id, name): entity
        for id, name in shown
        for entity in graph.naming.candidates(id)
        if plain(graph.naming.name(entity)) == plain(name)
    }
    if len(fitting) == len(shown):
        homes = fitting
    else:
        records = NamedRecords(graph, np.unique(graph.nodes.canonical[graph.statements.subject]))
        keys = list(shown)
        found = find([mention_by_name(names.ID, id, name, records) for id, name in keys], records)
        homes = {keys[position]: entity for position, entity in found.items()}
        if 2 * len(fitting) > len(shown) and homes.items() <= fitting.items():
            # Nothing has moved, so the other names were edited, or lost letters in saving.
            return rows
    if lost := dict.fromkeys(
        f"{row.entity} ({row.name[:60]})"
        for row in rows
        if row.label and row.name and (row.entity, row.name) not in homes
    ):
        notice(
            f"{rows[0].file}: the records of these rows are not in the graph: {listed(lost, 100)}."
        )
    return [
        row._replace(entity=graph.nodes.iris[homes[row.entity, row.name]]) if row.name else row
        for row in rows
        if not row.name or (row.entity, row.name) in homes
    ]
