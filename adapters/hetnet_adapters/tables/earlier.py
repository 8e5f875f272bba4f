"""The choices made for a graph read earlier, which a few new rows are too few to repeat."""

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

import numpy as np

from hetnet.formats.ids import composite
from hetnet.formats.tables import column_key
from hetnet.graph import Graph, names
from hetnet.graph.cells import cell_text
from hetnet.graph.columns import Column, Key, Rows
from hetnet.graph.keys import are_own_keys, id_key
from hetnet.graph.minting import is_keyed
from hetnet_adapters.tables.headings import predicate_iri, subject_of


def odd_ids(graph: Graph) -> dict[str, str]:
    """The ids of a graph that differ from their keys, by key."""
    ids = graph.whole.nodes.ids

    def odd() -> dict[str, str]:
        return {} if are_own_keys(ids) else {k: id for id in ids if (k := id_key(id)) != id}

    return graph.whole.cached("odd ids", odd)


def known_ids(graph: Graph | None, ids: list[str], scope: str = "") -> list[str]:
    """As `known_id` for each."""
    if graph is None or (not odd_ids(graph) and are_own_keys(ids)):
        return ids
    return [known_id(graph, id, scope) for id in ids]


def known_id(graph: Graph | None, id: str, scope: str = "") -> str:
    """An id as a graph that was read earlier spells it, such as 5.0 for 5."""
    if graph is None:
        return id
    nodes, key = graph.whole.nodes, id_key(id)
    spellings = (id, key, odd_ids(graph).get(key, id))
    if len(set(spellings)) == 1:
        return id
    return next((s for s in spellings if names.mint(names.ID, s, scope) in nodes.by_iri), id)


class _Tables:
    """The tables of nodes that a graph was read from, by file."""

    def __init__(self, graph: Graph) -> None:
        files: dict[str, dict[str, Column]] = defaultdict(dict)
        for column in graph.report.columns:
            files[column.file][column_key(column.name)] = column
        self.columns = {
            file: own
            for file, own in files.items()
            if all(c.role != "source" for c in own.values())
        }
        self.notes = {note.file: note for note in graph.report.tables}
        self.files = {column_key(note.name): note.file for note in graph.report.tables}
        self.keys: dict[str, dict[tuple[str, ...], Key]] = defaultdict(dict)
        for key in graph.report.keys:
            self.keys[key.table][tuple(map(column_key, key.columns))] = key


def earlier_tables(graph: Graph) -> _Tables:
    return graph.whole.cached("earlier tables", lambda: _Tables(graph.whole))


class Earlier:
    """The earlier table with the name of a new one, or else with the most of its columns."""

    def __init__(self, graph: Graph | None, keys: Iterable[str], name: str, is_named: bool) -> None:
        self._graph = None if graph is None else graph.whole
        self.columns: dict[str, Column] = {}
        # What became of its rows, if the graph says; and its keys, by their columns.
        self.notes: list[Rows] = []
        self.keys: dict[tuple[str, ...], Key] = {}
        if graph is None:
            return
        tables, wanted, name = earlier_tables(graph), set(keys), column_key(name)

        def fit(file: str) -> tuple[int, bool, int]:
            own, note = tables.columns.get(file, {}), tables.notes.get(file)
            is_alike = note is not None and subject_of(column_key(note.name)) in name
            return len(wanted & own.keys()), is_alike, -len(own)

        file = tables.files.get(name, "")
        if not file or fit(file)[0] <= len(wanted) / 2:
            file = max(tables.columns, key=fit, default="")
            shared = [c for key, c in tables.columns.get(file, {}).items() if key in wanted]
            is_new = is_named and len(tables.notes) > 1 and len(shared) <= len(wanted) / 2
            if is_new or all(column.role == "id" for column in shared):
                return
        self.columns = {key: c for key, c in tables.columns[file].items() if key in wanted}
        if note := tables.notes.get(file):
            self.notes, own = [note], tables.keys.get(note.name, {})
            self.keys = {
                columns: key for columns, key in own.items() if key.iri or not note.extends
            }

    def rows_by(self, keys: tuple[str, ...]) -> dict[str, tuple[str, str]]:
        """The IRI and the id of each of its rows, by its values in these columns."""
        if self._graph is None or not self.notes or not self.columns.keys() >= set(keys):
            return {}
        graph, nodes = self._graph, self._graph.nodes
        members = graph.members_of(names.type_iri(self.notes[0].type)).tolist()
        columns = []
        for key in keys:
            link = self.keys.get((key,))
            iri = link.iri if link else predicate_iri(self.columns[key].name, key)
            pairs = zip(*(part.tolist() for part in graph.assignments(iri)), strict=True)
            cells = {e: cell_text(graph, v) for e, v in pairs}
            is_id = self.columns[key].role == "id"
            columns.append([nodes.ids[e] if is_id else cells.get(e, "") for e in members])
        rows = zip(members, map(composite, zip(*columns, strict=True)), strict=True)
        return {id_key(value): (nodes.iris[e], nodes.ids[e]) for e, value in rows if value}

    def rows(self) -> tuple[str | None, str] | None:
        """The type of its rows, and the scope of their ids."""
        if self._graph is None or not self.columns:
            return None
        iris = (predicate_iri(column.name, key) for key, column in self.columns.items())
        holders = [np.unique(self._graph.assignments(iri)[0]) for iri in iris]
        entities, counts = np.unique(np.concatenate(holders), return_counts=True)
        return self._kind_of(entities[counts == counts.max(initial=0)])

    def targets(self, key: str) -> tuple[str | None, str] | None:
        """The type and the scope of what a column links to."""
        if self._graph is None or key not in self.columns:
            return None
        links = self._graph.links_of(predicate_iri(self.columns[key].name, key))
        return self._graph.cached(("kind", links.iri), lambda: self._kind_of(links.targets))

    def _kind_of(self, entities: np.ndarray) -> tuple[str | None, str] | None:
        if self._graph is None or not len(entities):
            return None
        type, nodes = self._graph.covering_type(entities), self._graph.nodes
        iris = (nodes.iris[entity] for entity in entities.tolist())
        minted = (iri for iri in iris if iri.startswith(names.ID) and is_keyed(iri))
        scope = unquote(next(minted, "").removeprefix(names.ID).rpartition(":")[0])
        name = nodes.type_names.get(type or "")
        return name if name and names.type_iri(name) == type else type, scope
