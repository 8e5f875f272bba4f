"""A selection of a graph's entities: the X of every classifier."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import filled
from hetnet.core.blocks.tables import deferred
from hetnet.core.errors import InputError
from hetnet.core.frames import is_frame, plain_values
from hetnet.core.matrices import distinct, indicator
from hetnet.core.registry import register
from hetnet.graph.builder import GraphBuilder
from hetnet.graph.classes import Classes
from hetnet.graph.graph import Graph
from hetnet.graph.growth import content_graph, growth_of
from hetnet.graph.hiding import Hiding
from hetnet.graph.needs import needs_of
from hetnet.graph.stored import Part, StoredGraph, all_nodes


@register("entities")
@dataclass(frozen=True, eq=False, repr=False)
class Entities:
    """Entities in an order, with their graph, their task's classes and what that task hides.

    >>> X = Entities.from_texts(["first text", "second text"])
    >>> X.shape, X[[1]].texts()
    ((2,), ['second text'])
    """

    graph: Graph
    index: np.ndarray
    classes: Classes = field(default_factory=Classes)
    hiding: Hiding = field(default_factory=Hiding)

    @classmethod
    def from_texts(cls, texts: Iterable[str], language: str | None = None) -> Entities:
        """Documents without links, numbered from 0."""
        if is_frame(texts):
            raise InputError("the texts are a whole table", cure="Pass one of its columns.")
        texts = list(texts)
        digest = hashlib.blake2s("\0".join(texts).encode(errors="replace"), digest_size=6)
        builder, scope = GraphBuilder(language), f"text-{digest.hexdigest()}"
        index = [builder.entity(str(i), "document", scope=scope) for i in range(len(texts))]
        for entity, text in zip(index, texts, strict=True):
            builder.text(entity, "text", str(text))
        return cls(builder.build(), np.array(index, np.int32))

    @classmethod
    def of(cls, X: Any, language: str | None = None) -> Entities:
        """`X` itself, or the entities of a list of strings."""
        if isinstance(X, Entities):
            return X
        if isinstance(X, Iterable) and not isinstance(X, str | Mapping) and not is_frame(X):
            texts = list(plain_values(X))
            if all(isinstance(text, str) for text in texts):
                return cls.from_texts(texts, language)
            if any(isinstance(text, str) for text in texts):
                row = next(row for row, text in enumerate(texts) if not isinstance(text, str))
                cure = 'Write "" for a missing text, as X.fillna("") does.'
                raise InputError(f"item {row} of X is {texts[row]!r}, not a text", cure=cure)
        raise InputError(
            f"X is a {type(X).__name__}, not entities or a list of strings",
            cure="Pass one of its columns, or hetnet.load(X).entities()."
            if is_frame(X)
            else "Pass task.X, graph.entities(type), a data frame or a list of texts.",
        )

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return f"<Entities: {len(self):,} of {self.graph!r}>"

    def __getitem__(self, rows: Any) -> Entities:
        rows = rows[0] if isinstance(rows, tuple) else rows
        return self.select(np.atleast_1d(self.index[rows]))

    def __iter__(self) -> Iterator[Entities]:
        return (self[row] for row in range(len(self)))

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def ids(self) -> list[str]:
        return self.graph.nodes.ids.take(self.index)

    @property
    def iris(self) -> list[str]:
        return self.graph.nodes.iris.take(self.index)

    @property
    def names(self) -> list[str]:
        return self.graph.naming.name_each(self.index)

    @property
    def times(self) -> np.ndarray | None:
        """Each entity's date, in seconds since 1970, if the task's entities differ in that."""
        return None if self.graph.timeline is None else self.graph.timeline.dates[self.index]

    def texts(self, field: str | None = None) -> list[str]:
        """Each entity's text: of one field, or of all text fields."""
        graph = self.graph
        if field is None:
            fields = graph.fields_of("text")
        else:
            fields = [graph.values_of(iri) for iri in graph.predicate_catalog.candidates(field)]
        return ["\n".join(v for f in fields for v in f.values_of(e)) for e in self.index.tolist()]

    def features(self, name: str, width: int) -> sparse.csr_array:
        """The given feature vectors of that name; zeros for an entity that has none."""
        block = self.graph.features.get(name)
        if block is None or not len(block.entities):
            return sparse.csr_array((len(self), width), dtype=np.float32)
        if block.matrix.shape[1] != width:
            raise InputError(
                f"the features {name!r} have {block.matrix.shape[1]} numbers",
                cure=f"The model was trained on {width}.",
            )
        rows = block.entities.searchsorted(self.index).clip(max=len(block.entities) - 1)
        has = np.flatnonzero(block.entities[rows] == self.index)
        return indicator(has, rows[has], (len(self), len(block.entities))) @ block.matrix

    def select(self, index: np.ndarray) -> Entities:
        """Any other entities of the same graph and task."""
        return replace(self, index=np.asarray(index, np.int32))

    def everyone(self) -> Entities:
        """All nodes of the graph."""
        return replace(self, index=all_nodes(self.graph))

    def locally(self, function: Callable[[Entities], Any], *parts: Any) -> Any:
        """The rows that a function makes of their own content, also in a stored graph.

        There the function may use some fitted `parts`, which get all else that they need.
        """
        if not isinstance(self.graph, StoredGraph):
            return function(self)
        task, needs, nodes = (self.classes, self.hiding), needs_of(*parts), self.graph.layout.nodes
        if not needs:
            return self.graph.per_node(lambda *own: function(Entities(*own, *task)))[self.index]

        def in_block(content: Graph, places: np.ndarray, *readers: Any) -> Any:
            graph = content.cached(tuple(needs), lambda: replace(content))
            Part(dict(zip(needs, readers, strict=True))).mark(graph)
            return function(Entities(graph, places, *task))

        wanted: Any = self.index
        if isinstance(wanted, np.ndarray):
            wanted = filled(nodes, wanted, wanted, -1)
        rows = (deferred(need._from_graph(replace(self, index=wanted))) for need in needs)
        return self.graph.per_node(in_block, *rows)[self.index]

    def for_content(self) -> Entities:
        """For reading their own content: the entities in whichever graph is quickest for that."""
        graph = content_graph(self.graph, self.index)
        return self if graph is self.graph else replace(self, graph=graph)

    def row_of(self, identifier: str) -> int:
        """The position of the entity with this id."""
        rows = np.flatnonzero(self.index == self.graph.naming.find(identifier, self._sorted))
        if not len(rows):
            raise InputError(f"{identifier!r} is in the graph, but not among these entities")
        return int(rows[0])

    def rows_by_entity(self, graph: Graph) -> np.ndarray:
        """For each entity of any graph, its position in this selection; -1 if it has none."""
        if isinstance(graph, StoredGraph):
            return filled(graph.layout.nodes, self.index, np.arange(len(self), dtype=np.int32), -1)
        rows = np.full(len(self.graph) + 1, -1, np.int32)
        rows[self.index] = np.arange(len(self))
        return rows[same_entities(graph, self.graph)]

    @cached_property
    def _sorted(self) -> np.ndarray:
        return np.sort(self.index)


def select_entities(
    self: Graph, type: str | None = None, ids: Iterable[str] | None = None
) -> Entities:
    """The entities with these ids, else those of a type, else all that have a description."""
    members = None if type is None else self.members_of(self.type_catalog.iri(type))
    if ids is not None:
        members = np.array([self.naming.find(id, members) for id in ids], np.int32)
    elif members is None:
        members = distinct(self.nodes.canonical[self.statements.subject])
    return Entities(self, members)


def population(X: Entities, within: Entities | None = None) -> Entities:
    """`X` and all other entities of the task's type, labelled or not, in the graph of `within`.

    Without a task, that is the narrowest type that all of `X` have.
    """
    within = X if within is None else within
    graph, members = within.graph, population_hiding(X).members(within.graph)
    return within.select(distinct(members, np.flatnonzero(X.rows_by_entity(graph) >= 0)))


def population_hiding(X: Entities) -> Hiding:
    """That of `X`, with the types of their `population` as its targets."""
    if X.hiding.targets:
        return X.hiding
    shared = [name for name, own in X.graph.types.items() if np.isin(X.index, own).all()]
    name = min(shared, key=lambda name: len(X.graph.types[name]), default=None)
    return replace(X.hiding, targets=(X.graph.type_catalog.iri(name),)) if name else X.hiding


def in_population(X: Entities, within: Entities) -> Any:
    """For each node of the graph of `within`, whether it is of the `population` of `X`."""
    if not isinstance(within.graph, StoredGraph):
        marks = np.zeros(len(within.graph), bool)
        marks[population(X, within).index] = True
        return marks
    typed = within.everyone().locally(lambda own: np.isin(own.index, own.hiding.members(own.graph)))
    is_own = X.rows_by_entity(within.graph) if isinstance(X.index, np.ndarray) else X.index
    return typed | (is_own >= 0)


def same_entities(graph: Graph, other: Graph) -> np.ndarray:
    """For each entity of `graph`, the entity of `other` with its identity; -1 if there is none."""
    if graph.nodes is other.nodes:
        return graph.nodes.canonical

    def match() -> np.ndarray:
        iris, known = graph.nodes.iris, other.nodes
        if (growth := growth_of(graph)) and growth.base.nodes is known:
            nodes = np.arange(len(graph))
            nodes[len(other) :] = -1
        elif len(iris) < len(other) / 10:
            nodes = np.array([known.by_iri.get(iri, -1) for iri in iris], np.int32)
        else:
            nodes = iris.places_in(known.iris)
        found = np.full(len(graph), -1, np.int32)
        found[graph.nodes.canonical[nodes >= 0]] = other.nodes.canonical[nodes[nodes >= 0]]
        return found

    return graph.cached("same", match, other.nodes)
