"""The choices made for a graph read earlier, which a few new rows are too few to repeat."""

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

import numpy as np

from hetnet.formats.tables import column_key
from hetnet.graph import Graph, names
from hetnet.graph.columns import Column
from hetnet.graph.keys import id_key
from hetnet.graph.minting import is_keyed
from hetnet_adapters.tables.headings import predicate_iri


def odd_ids(graph: Graph) -> dict[str, str]:
    """The ids of a graph that differ from their keys, by key."""
    ids = graph.whole.nodes.ids
    return graph.whole.cached("odd ids", lambda: {k: id for id in ids if (k := id_key(id)) != id})


def known_id(graph: Graph | None, id: str, scope: str = "") -> str:
    """An id as a graph that was read earlier spells it, such as 5.0 for 5."""
    if graph is None:
        return id
    nodes, key = graph.whole.nodes, id_key(id)
    spellings = (id, key, odd_ids(graph).get(key, id))
    if len(set(spellings)) == 1:
        return id
    return next((s for s in spellings if names.mint(names.ID, s, scope) in nodes.by_iri), id)


class Earlier:
    """The earlier table that shares the most columns with a new one."""

    def __init__(self, graph: Graph | None, keys: Iterable[str]) -> None:
        self._graph = None if graph is None else graph.whole
        files: dict[str, dict[str, Column]] = defaultdict(dict)
        for column in self._graph.report.columns if self._graph else ():
            files[column.file][column_key(column.name)] = column
        wanted = set(keys)
        of_nodes = (f for f in files.values() if all(c.role != "source" for c in f.values()))
        shared = [{k: c for k, c in file.items() if k in wanted} for file in of_nodes]
        self.columns = max(shared, key=len, default={})
        if all(column.role == "id" for column in self.columns.values()):
            self.columns = {}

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
        return self._kind_of(
            self._graph.links_of(predicate_iri(self.columns[key].name, key)).targets
        )

    def _kind_of(self, entities: np.ndarray) -> tuple[str | None, str] | None:
        if self._graph is None or not len(entities):
            return None
        type, nodes = self._graph.covering_type(entities), self._graph.nodes
        iris = (nodes.iris[entity] for entity in entities.tolist())
        minted = (iri for iri in iris if iri.startswith(names.ID) and is_keyed(iri))
        scope = unquote(next(minted, "").removeprefix(names.ID).rpartition(":")[0])
        return nodes.type_names.get(type or "", type), scope
