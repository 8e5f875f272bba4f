"""The classes of a task: their identifiers, their names and their places in the graph."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hetnet.components import register
from hetnet.graph.graph import Graph
from hetnet.graph.names import CONCEPT, ID, SCHEMA_PREDICATES, STRING, expand, is_iri, local_name


@register("class")
@dataclass(frozen=True)
class Class:
    """An entity (with an `iri`) or a literal (with a `form`) that serves as a label."""

    id: str
    names: tuple[str, ...] = ()
    iri: str | None = None
    form: str = STRING

    @property
    def name(self) -> str:
        if self.names:
            return self.names[0]
        return local_name(self.id) if is_iri(self.id) else self.id

    @classmethod
    def of(cls, graph: Graph, value: int) -> Class:
        """The class that a statement's object stands for."""
        if value < 0:
            return cls(graph.literals.values[~value], form=graph.literals.form(~value))
        known = tuple(graph.naming.names(value))
        return cls(graph.nodes.ids[value], known, graph.nodes.iris[value])


@register("classes")
@dataclass(frozen=True, eq=False)
class Classes:
    """Classes by identifier. One that is not listed is taken for a plain name."""

    members: tuple[Class, ...] = ()

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[Class]:
        return iter(self.members)

    def __getitem__(self, identifier: object) -> Class:
        return self._by_id.get(str(identifier)) or Class(str(identifier))

    def __contains__(self, identifier: object) -> bool:
        return str(identifier) in self._by_id

    @property
    def ids(self) -> list[str]:
        return list(self._by_id)

    def find(self, text: str) -> Class | None:
        """The class with this id or IRI, else the only one with this name."""
        for spelling in (text, expand(text, {})):
            if found := self._by_id.get(spelling) or self._by_alias.get(spelling.casefold()):
                return found
        return None

    def entities(self, graph: Graph) -> np.ndarray:
        """Each class's entity in a graph; -1 where it has none."""
        nodes = (graph.nodes.by_iri.get(member.iri or "", -1) for member in self.members)
        return np.array([-1 if n < 0 else graph.nodes.canonical[n] for n in nodes], np.int32)

    @cached_property
    def _by_id(self) -> dict[str, Class]:
        return {member.id: member for member in self.members}

    @cached_property
    def _by_alias(self) -> dict[str, Class | None]:
        found: dict[str, Class | None] = {}
        # Preferred names come later, to win over another class's synonym.
        for rank in (slice(1, None), slice(1)):
            level: dict[str, Class | None] = {}
            for member in self.members:
                for alias in {name.casefold() for name in member.names[rank]}:
                    level[alias] = None if alias in level else member
            found |= level
        for member in self.members:
            if member.iri:
                found[member.iri.casefold()] = member
                if member.iri.startswith(ID):
                    found[local_name(member.iri).casefold()] = member
        return found


def concepts(graph: Graph) -> np.ndarray:
    """The SKOS concepts of a graph that are not deprecated."""
    return np.setdiff1d(graph.members_of(CONCEPT), deprecated(graph))


def deprecated(graph: Graph) -> np.ndarray:
    flags = graph.values_of(SCHEMA_PREDICATES["deprecated"])
    return flags.entities[np.array([value in ("true", "1") for value in flags.values], bool)]
