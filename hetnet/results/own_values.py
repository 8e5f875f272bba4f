"""Keys and labels as the user's table has them, so that results join back to it."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any
from urllib.parse import unquote

from hetnet.formats.typed import whole_numbers_in
from hetnet.graph import Class, Entities
from hetnet.graph.cells import cell_text
from hetnet.graph.columns import Column
from hetnet.graph.keys import column_key
from hetnet.graph.label_relations import key_relations
from hetnet.graph.reconciling import FROM_FRAME


def own_keys(X: Entities) -> dict[str, list[Any]]:
    """The key columns of the entities' table. With no key, `row` is each one's position in it."""
    columns, graph = table_of(X), X.graph.whole
    keys = key_columns(X)
    if not columns:
        return {}
    if graph.nodes.iris[X.index[0]].startswith(FROM_FRAME):
        shown = [column for column in columns if column.role == "identifier"][:1]
        return {"row": whole_numbers_in(X.ids)} | {c.name: _values(c, X) for c in shown}
    if len(keys) == 1:
        return {keys[0].name: _typed(list(X.ids), keys[0].type)}
    if keys:
        return {column.name: _values(column, X, _part_of_id(column, X)) for column in keys}
    return {"row": [int(id) - 1 for id in X.ids]} if all(map(str.isdecimal, X.ids)) else {}


def own_labels(classes: Sequence[Class], X: Entities, model: Any) -> dict[str, Any]:
    """Each class by its id: as `y` had it, or else as its column did."""
    ids = [member.id for member in classes]
    given = getattr(getattr(model, "labels_", None), "classes", None)
    if given is not None and given.dtype.kind != "U":
        by_id = {X.classes[label].id: label for label in given.tolist()}
        if by_id.keys() >= set(ids):
            return by_id
    name = column_key(X.graph.whole.predicate_catalog.names.get(X.hiding.label or "", ""))
    keys = (key for key in X.graph.whole.report.keys if key.iri == X.hiding.label)
    name = next((column_key(key.columns[0]) for key in keys if not key.columns[1:]), name)
    types = [column.type for column in table_of(X) if column_key(column.name) == name]
    return dict(zip(ids, _typed(list(ids), types[0] if types else "text"), strict=True))


def table_of(X: Entities) -> list[Column]:
    """The columns of the table that the entities are rows of; none if they are of no table."""
    graph = X.graph.whole
    if not len(X) or not graph.report.columns:
        return []
    type = graph.nodes.type_names.get(graph.covering_type(X.index) or "")
    own = [column for column in graph.report.columns if column.rows == type]
    first = dict.fromkeys(column_key(c.name) for c in own if c.file == own[0].file)
    # Files that were read for a model come later, even by the same name, and may state other types.
    later = {column_key(column.name): column for column in own}
    return [later[key] for key in first]


def key_columns(X: Entities) -> list[Column]:
    """The columns that name the entities. Those of a composite key have other roles too."""
    ids = {rows.file: rows.id for rows in X.graph.whole.report.tables}
    return [c for c in table_of(X) if c.role == "id" or column_key(c.name) in ids.get(c.file, ())]


def _part_of_id(column: Column, X: Entities) -> dict[int, str]:
    """By entity, its cell as a composite id has it: a block of a stored graph holds no links."""
    own = next((rows.id for rows in X.graph.whole.report.tables if rows.file == column.file), ())
    if (key := column_key(column.name)) not in own:
        return {}
    parts = zip(X.index.tolist(), (id.split("/") for id in X.ids), strict=True)
    return {e: unquote(cells[own.index(key)]) for e, cells in parts if len(cells) == len(own)}


def _values(column: Column, X: Entities, others: dict[int, str] | None = None) -> list[Any]:
    graph, found = X.graph.whole, others or {}
    for iri in {
        *key_relations(graph, column.name),
        *graph.predicate_catalog.candidates(column.name),
    }:
        for entity, value in zip(*(a.tolist() for a in graph.assignments(iri)), strict=True):
            found[entity] = cell_text(graph, value)
    return _typed(list(map(found.get, X.index.tolist())), column.type)


def _typed(cells: list[Any], type: str) -> list[Any]:
    """Where no type was stated, whole numbers are numbers, as to pandas and Polars."""
    if type == "text":
        return cells
    if (numbers := whole_numbers_in(cells)) is not cells:
        return numbers
    if set(cells) <= {"true", "false", None}:
        return [cell and cell == "true" for cell in cells]
    has_times = any("T" in cell for cell in cells if cell)
    parsers: dict[str, Any] = {
        "number": float,
        "date": (datetime if has_times else date).fromisoformat,
    }
    try:
        return [cell and parsers.get(type, str)(cell) for cell in cells]
    except ValueError:
        # Rows that lack their key go by their numbers.
        return cells
