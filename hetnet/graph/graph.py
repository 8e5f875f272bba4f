"""The immutable graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from hetnet.core.cache import once_each
from hetnet.core.errors import InputError
from hetnet.core.matrices import distinct, indicator
from hetnet.core.registry import register
from hetnet.graph import columns, names
from hetnet.graph.columns import Kind, Statements, first_of_each
from hetnet.graph.keys import column_key
from hetnet.graph.naming import Catalog, Naming
from hetnet.graph.views import Field, Relation
from hetnet.text import guess_language, tokenize

if TYPE_CHECKING:
    from hetnet.graph.entities import Entities
    from hetnet.graph.task import Task

T = TypeVar("T")

ANY_TABLE = names.PROPERTY + "*:"


@register("graph")
@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Typed entities with links, text and attributes. Make one with `load` or `GraphBuilder`.

    An entity is an integer below `len(graph)`, and every matrix is indexed by those integers.
    """

    nodes: columns.Nodes
    literals: columns.Literals
    predicates: tuple[columns.Predicate, ...]
    statements: Statements
    features: dict[str, columns.Features]
    report: columns.Report
    given_language: str | None = None
    # The graph as it was read, if a task has taken statements out of this one.
    unhidden: Graph | None = None
    # If the task has a time: `Step`, `Path` and `adjacency` then never lead to a later node.
    timeline: columns.Timeline | None = None

    # These rest on this module, so the package binds them.
    entities: ClassVar[Callable[..., Entities]]
    task: ClassVar[Callable[..., Task]]
    _repr_svg_: ClassVar[Callable[..., str]]

    def __len__(self) -> int:
        return len(self.nodes.ids)

    def __repr__(self) -> str:
        return f"<Graph: {len(self):,} entities, {len(self.statements):,} statements>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Graph:
        return self

    def __getstate__(self) -> dict[str, Any]:
        # Parallel searches send graphs to other processes; the caches stay behind.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def whole(self) -> Graph:
        """The graph with nothing hidden: for queries and exports, never for learning."""
        return self if self.unhidden is None else self.unhidden

    @cached_property
    def prefixes(self) -> dict[str, str]:
        return names.PREFIXES | self.report.prefixes | {"hn": names.HN}

    @cached_property
    def language(self) -> str:
        """The language that was given, else a guess from a sample of the text."""
        if self.given_language:
            return self.given_language
        texts = self.fields_of("text")
        stride = max(1, sum(map(len, texts)) // 1000)
        codes = (code for field in texts for code in field.codes[::stride])
        return guess_language(w for c in codes for w in tokenize(self.literals.values[c][:500]))

    @cached_property
    def naming(self) -> Naming:
        # A function that holds the graph would keep it in memory until cycles are collected.
        language = (
            partial(str, self.given_language) if self.given_language else lambda: self.language
        )
        return Naming(self.nodes, self.literals, self.fields, self.prefixes, language)

    @cached_property
    def predicate_catalog(self) -> Catalog:
        used = (p for c, p in enumerate(self.predicates) if any(self.statements.of_predicate(c)))
        declared = {predicate.iri: predicate.name for predicate in used}
        return Catalog("relation", declared, names.SCHEMA_PREDICATES, self.prefixes)

    @cached_property
    def relations(self) -> dict[str, Relation]:
        """The links by short name. Types are not among them."""
        found = (self.links_of(p.iri) for p in self.predicates if p.iri != names.RDF_TYPE)
        return {relation.name: relation for relation in found if len(relation)}

    @cached_property
    def fields(self) -> dict[str, Field]:
        """The text fields and attributes by short name."""
        found = (self.values_of(predicate.iri) for predicate in self.predicates)
        return {field.name: field for field in found if len(field)}

    @property
    def shared_keys(self) -> list[str]:
        """The columns that are keys in several tables, and so stand for several relations."""
        found = ("+".join(keys[0].columns) for keys in self._shared_keys.values())
        return list(filter(self._union_of_keys, found))

    def _union_of_keys(self, name: str) -> str | None:
        """The IRI for all the keys with a column's name, unless something else has that name."""
        union = names.mint(ANY_TABLE, column_key(name))
        own = {key.iri for key in self._shared_keys.get(union, ())}
        return union if own and own.issuperset(self.predicate_catalog.candidates(name)) else None

    @cached_property
    def _shared_keys(self) -> dict[str, list[columns.Key]]:
        found = defaultdict(list)
        for key in self.report.keys:
            if key.iri and key.relation != (name := "+".join(key.columns)):
                found[names.mint(ANY_TABLE, column_key(name))].append(key)
        return dict(found)

    def fields_of(self, kind: Kind) -> list[Field]:
        return [field for field in self.fields.values() if field.kind == kind]

    def relation(self, name: str) -> Relation:
        """A relation by short name, prefixed name or IRI; or all the keys with a column's name."""
        if union := self._union_of_keys(name):
            return self.links_of(union)
        relation = self.links_of(self.predicate_catalog.iri(name))
        if not len(relation):
            raise InputError(
                f"{name!r} holds values, not links",
                cure=f"The relations are: {', '.join(self.relations) or 'none'}.",
            )
        return relation

    @once_each
    def links_of(self, iri: str) -> Relation:
        """The links of a predicate; none if the graph lacks it."""
        if iri.startswith(ANY_TABLE) and (keys := self._shared_keys.get(iri)):
            parts = [self._merged(own, literal=False) for own in {key.iri: key for key in keys}]
            rows, name = Statements.stacked(parts), "+".join(keys[0].columns)
        else:
            rows, name = (
                self._merged(iri, literal=False),
                self.predicate_catalog.names.get(iri, iri),
            )
        return Relation(name, iri, rows.subject, rows.object, rows.weight, len(self))

    @once_each
    def values_of(self, iri: str) -> Field:
        """The literal values of a predicate; none if the graph lacks it."""
        rows = self._merged(iri, literal=True)
        name = self.predicate_catalog.names.get(iri, iri)
        kind = self.predicates[self.predicate_codes[iri]].kind if len(rows) else None
        return Field(name, iri, rows.subject, ~rows.object, self.literals, len(self), kind)

    @cached_property
    def predicate_codes(self) -> dict[str, int]:
        return {predicate.iri: code for code, predicate in enumerate(self.predicates)}

    @cached_property
    def type_catalog(self) -> Catalog:
        declared = {iri: self.nodes.type_names.get(iri) for iri in self._members}
        tables = {rows.name: names.type_iri(rows.type) for rows in self.report.tables if rows.type}
        return Catalog("type", declared, tables | names.SCHEMA_TYPES, self.prefixes)

    @cached_property
    def types(self) -> dict[str, np.ndarray]:
        """The members of each type by short name, those of its subclasses included."""
        return {name: self._members[iri] for iri, name in self.type_catalog.names.items()}

    def members_of(self, iri: str) -> np.ndarray:
        """The members of a type; none if the graph lacks it."""
        return self._members.get(iri, np.empty(0, np.int32))

    def ancestors_of(self, type_node: int) -> list[int]:
        """A type's node and those of all its superclasses."""
        if names.SUBCLASS_OF not in self.predicate_codes:
            return [type_node]
        above = self.links_of(names.SUBCLASS_OF)
        return breadth_first_order(above.matrix, type_node, return_predecessors=False).tolist()

    def assignments(self, iri: str, inverse: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Entities and the values that a predicate gives them; a value below zero is a literal."""
        links = self.links_of(iri)
        if inverse:
            return links.targets, links.sources
        field = self.values_of(iri)
        filled = ~self.literals.values.are_blank(field.codes)
        return (
            np.r_[links.sources, field.entities[filled]],
            np.r_[links.targets, ~field.codes[filled]],
        )

    def covering_type(self, entities: np.ndarray) -> str | None:
        """The IRI of the type that holds most of these entities; the narrowest, among equals."""
        iris, has, sizes = self._types_by_entity
        held = np.bincount(has[distinct(entities)].indices, minlength=len(iris))
        best = np.flatnonzero(held == held.max(initial=1))
        return iris[best[sizes[best].argmin()]] if len(best) else None

    def narrowest_type(self, entity: int) -> str | None:
        """The `covering_type` of one entity, found far sooner."""
        iris, has, sizes = self._types_by_entity
        own = has.indices[has.indptr[entity] : has.indptr[entity + 1]]
        return iris[own[sizes[own].argmin()]] if len(own) else None

    @cached_property
    def _types_by_entity(self) -> tuple[list[str], sparse.csr_array, np.ndarray]:
        """The types other than OWL's, entities by those, and their sizes."""
        iris = [iri for iri in self.type_catalog.names if not iri.startswith(names.OWL)]
        members = list(map(self.members_of, iris))
        sizes = np.array(list(map(len, members)), int)
        cells = np.concatenate([sizes[:0], *members]), np.arange(len(iris)).repeat(sizes)
        return iris, indicator(*cells, (len(self), len(iris))), sizes

    def with_statements(self, statements: Statements) -> Graph:
        """The same entities with other statements, remembering the whole graph."""
        return replace(self, statements=statements, unhidden=self.whole)

    def cached(self, key: Hashable, build: Callable[[], T], other: object = None) -> T:
        """Compute something once. It goes with this graph, or with `other` if that goes first."""
        cache = self.cache_for(self if other is None else other)
        if key not in cache:
            cache[key] = build()
        return cache[key]

    def cache_for(self, other: object) -> dict[Hashable, Any]:
        """What was computed from this graph and `other`. No value in it may refer to `other`."""
        if other is self:
            return vars(self).setdefault("_cache", {})
        return self.cached("others", WeakKeyDictionary[Any, Any]).setdefault(other, {})

    def _merged(self, iri: str, literal: bool) -> Statements:
        """A predicate's statements between entities, once each whatever their named graphs."""
        blocks = self.statements.of_predicate(self.predicate_codes.get(iri, -1))
        wanted = ((rows.object < 0) == literal for rows in blocks)
        blocks = [rows if w.all() else rows[w] for rows, w in zip(blocks, wanted, strict=True)]
        rows = blocks[0] if len(blocks) == 1 else Statements.stacked(blocks)
        if not len(rows):
            return rows
        canonical = self.nodes.canonical
        merged = rows
        if self.nodes.has_merged:
            objects = rows.object if literal else canonical[rows.object]
            merged = replace(rows, subject=canonical[rows.subject], object=objects)
        if iri == names.SAME_AS:
            # Once its ends are one entity, it links nothing.
            return merged[merged.subject != merged.object]
        moved = (merged.subject != rows.subject) | (merged.object != rows.object)
        if moved.any() or (rows.context >= 0).any():
            return merged[first_of_each([merged.weight, merged.object, merged.subject], merged)]
        return merged

    @cached_property
    def _members(self) -> dict[str, np.ndarray]:
        typed = self.links_of(names.RDF_TYPE)
        if not len(typed):
            return {}
        nodes, rows = np.unique(typed.targets, return_inverse=True)
        above = [np.array(self.ancestors_of(node), np.int32) for node in nodes.tolist()]
        cells = np.concatenate(above), np.arange(len(nodes)).repeat(list(map(len, above)))
        members = indicator(*cells, (len(self), len(nodes)))
        members = members @ indicator(rows, typed.sources, (len(nodes), len(self)))
        members.sort_indices()
        types, firsts = np.unique(cells[0], return_index=True)
        return {
            self.nodes.iris[node]: members.indices[members.indptr[node] : members.indptr[node + 1]]
            for node in types[firsts.argsort()].tolist()
            # Blank superclasses are OWL restrictions, which nobody would ask for by name.
            if not self.nodes.iris[node].startswith(names.BLANK)
        }
