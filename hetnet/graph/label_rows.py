"""A table of labels as rows that name a graph's entities, also after a new export."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hetnet.core.errors import InputError, listed
from hetnet.core.frames import is_frame
from hetnet.core.notices import notice
from hetnet.graph import names
from hetnet.graph.descriptions import plain
from hetnet.graph.graph import Graph
from hetnet.graph.identity import find, mention_by_name
from hetnet.graph.labels import LabelRow, is_absent, is_collection
from hetnet.graph.records import NamedRecords

# Rows of a table, or a mapping from an entity's id to its label or labels.
LabelTable = Iterable[LabelRow] | Mapping[Any, Any]


def label_rows(graph: Graph, table: LabelTable, time: Sequence[str] = ()) -> list[LabelRow]:
    """A row for each entity and label."""
    rows = _following_names(graph, given_rows(table, time))
    if not any(row.label for row in rows):
        file = rows[0].file if rows else None
        raise InputError("no row has a label", file=file, cure="Fill in the column 'label'.")
    return rows


def given_rows(table: LabelTable, time: Sequence[str] = ()) -> list[LabelRow]:
    """The same, with the entities named as the table has them."""
    if isinstance(table, str | os.PathLike):
        cure = "Pass a mapping, or read the file with hetnet.formats.read_label_rows."
        raise InputError(f"{str(table)!r} is no table of labels", cure=cure)
    if is_frame(table):
        table = _pairs(table, time)
    # A pandas Series has items, and marks a missing label with NaN.
    return [
        LabelRow(str(entity), "" if is_absent(label) else str(label).strip(), *rest)
        for entity, found, *rest in (table.items() if hasattr(table, "items") else table)
        for label in (found if is_collection(found) else [found])
    ]


def _pairs(frame: Any, time: Sequence[str]) -> Any:
    """The columns `entity` and `label` of a data frame, or its only two."""
    import narwhals

    table = narwhals.from_native(frame).lazy().collect()
    for name in (name for name in time if name in table.columns):
        dates = [None if is_absent(v) else (name, str(v)) for v in table[name].to_list()]
        pairs = zip(_pairs(table.drop(name), ()), dates, strict=True)
        return [LabelRow(id, label, date=date) for (id, label), date in pairs]
    if {"entity", "label"} <= set(table.columns):
        table = table.select("entity", "label")
    if len(table.columns) != 2:
        problem = f"the table of labels has the columns {listed(table.columns)}"
        raise InputError(problem, cure="Select two: the ids, then the labels.")
    return table.rows()


def _following_names(graph: Graph, rows: list[LabelRow]) -> list[LabelRow]:
    """The rows under the IRIs of the records that they name, less those whose records are gone."""
    shown = dict.fromkeys((row.entity, row.name) for row in rows if row.name)
    fitting = {
        (id, name): entity
        for id, name in shown
        for entity in graph.naming.candidates(id)
        if plain(graph.naming.name(entity)) == plain(name)
    }
    located = fitting
    if len(fitting) < len(shown):
        records = NamedRecords(graph, graph.entities().index)
        keys = list(shown)
        found = find([mention_by_name(names.ID, id, name, records) for id, name in keys], records)
        located = {keys[position]: entity for position, entity in found.items()}
        if 2 * len(fitting) > len(shown) and located.items() <= fitting.items():
            # Nothing has moved, so the other names were edited, or lost letters in saving.
            return rows
    if lost := dict.fromkeys(
        f"{row.entity} ({row.name[:60]})"
        for row in rows
        if row.label and row.name and (row.entity, row.name) not in located
    ):
        notice(
            f"{rows[0].file}: the records of these rows are not in the graph: {listed(lost, 100)}."
        )
    return [
        row._replace(entity=graph.nodes.iris[located[row.entity, row.name]]) if row.name else row
        for row in rows
        if not row.name or (row.entity, row.name) in located
    ]
