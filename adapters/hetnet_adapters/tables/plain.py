"""A graph in plain Python values, for formats that know nothing of IRIs."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from hetnet.graph import Graph, names


class PlainGraph:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        parts = [np.empty(0, np.int32), graph.links_of(names.RDF_TYPE).sources]
        parts += [end for r in graph.relations.values() for end in (r.sources, r.targets)]
        parts += [field.entities for field in graph.fields.values()]
        parts += [block.entities for block in graph.features.values()]
        ids, iris = graph.nodes.ids, graph.nodes.iris
        entities = np.unique(np.concatenate(parts)).tolist()
        uses = Counter(ids[entity] for entity in entities)
        # Each entity's id, or its IRI where ids repeat between types.
        self.keys = {e: ids[e] if uses[ids[e]] == 1 else iris[e] for e in entities}

    def values(self, type_name: str) -> Iterator[tuple[int, str, Any]]:
        """An entity, a field's name and a value. Types come under `type_name`."""
        graph = self._graph
        typed, short = graph.links_of(names.RDF_TYPE), graph.type_catalog.names
        for entity, type in zip(typed.sources.tolist(), typed.targets.tolist(), strict=True):
            yield entity, type_name, short.get(graph.nodes.iris[type], graph.nodes.ids[type])
        for name, field in graph.fields.items():
            column = f"{name}_value" if name in (type_name, "entity") else name
            convert = _numeric if field.kind == "number" else str
            for entity, value in zip(field.entities.tolist(), field.values, strict=True):
                yield entity, column, convert(value)

    def links(self) -> Iterator[tuple[int, str, int, float]]:
        """A source, a relation's name, a target and a weight."""
        for name, relation in self._graph.relations.items():
            # By way of text, the 32-bit weight 0.1 comes out as 0.1.
            weights = relation.weights.astype(str).astype(float)
            columns = (relation.sources, relation.targets, weights)
            for source, target, weight in zip(*(c.tolist() for c in columns), strict=True):
                yield source, name, target, weight


def _numeric(text: str) -> int | float | str:
    try:
        value = int(text) if text.lstrip("-").isdigit() else float(text)
        return value if math.isfinite(value) else text
    except (ValueError, OverflowError):
        return text
