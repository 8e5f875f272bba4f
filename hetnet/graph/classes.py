"""The classes of a task: their identifiers, their names and their places in the graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hetnet.core.errors import unknown_name
from hetnet.core.registry import register
from hetnet.graph.graph import Graph
from hetnet.graph.keys import label_key
from hetnet.graph.names import CONCEPT, ID, SCHEMA_PREDICATES, STRING, expand, is_iri, local_name

# The label of an entity that no class fits. Models learn it as a class, and never assign it.
NO_CLASS = "(none)"


@register("class")
@dataclass(frozen=True)
class Class:
    """An entity (with an `iri`) or a literal (with a `form`) that serves as a label."""

    id: str
    names: tuple[str, ...] = ()
    iri: str | None = None
    form: str = STRING
    description: str = field(default="", compare=False)
    # Whether the user listed it by name, so that a model is to find it even without examples.
    listed: bool = field(default=False, compare=False)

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

    @property
    def listed(self) -> list[str]:
        """The ids of the classes that the user listed by name."""
        return [member.id for member in self.members if member.listed]

    def find(self, text: str) -> Class | None:
        """The class with this id or IRI, else the only one whose id or name is this label."""
        return self._by_id.get(text) or self._by_alias.get(label_key(expand(text, {})))

    def position(self, text: str) -> int:
        """The place of the class that `find` gives, which must exist."""
        if (member := self.find(text)) is None:
            raise unknown_name("class", text, (member.name for member in self))
        return self._positions[member.id]

    def led_by(self, ids: Iterable[object]) -> Classes:
        """These classes, listed or not, and then the rest: a task's columns keep their places."""
        return Classes(tuple(self[id] for id in dict.fromkeys([*map(str, ids), *self.ids])))

    def entities(self, graph: Graph) -> np.ndarray:
        """Each class's entity in a graph; -1 where it has none."""
        nodes = (graph.nodes.by_iri.get(member.iri or "", -1) for member in self.members)
        return np.array([-1 if n < 0 else graph.nodes.canonical[n] for n in nodes], np.int32)

    @cached_property
    def _by_id(self) -> dict[str, Class]:
        return {member.id: member for member in self.members}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {member.id: place for place, member in enumerate(self.members)}

    @cached_property
    def _by_alias(self) -> dict[str, Class | None]:
        found: dict[str, Class | None] = {}
        # Preferred names come later, to win over another class's synonym, and ids last.
        for aliases in (lambda m: m.names[1:], lambda m: m.names[:1], _identifiers):
            level: dict[str, Class | None] = {}
            for member in self.members:
                for alias in set(map(label_key, aliases(member))):
                    level[alias] = None if alias in level else member
            found |= level
        return found | {member.iri: member for member in self.members if member.iri}


def _identifiers(member: Class) -> list[str]:
    is_minted = member.iri and member.iri.startswith(ID)
    return [member.id, local_name(member.iri or "")] if is_minted else [member.id]


def concepts(graph: Graph) -> np.ndarray:
    """The SKOS concepts of a graph that are not deprecated."""
    return np.setdiff1d(graph.members_of(CONCEPT), deprecated(graph))


def deprecated(graph: Graph) -> np.ndarray:
    flags = graph.values_of(SCHEMA_PREDICATES["deprecated"])
    return flags.entities[
        np.array([value.strip().lower() in ("true", "1") for value in flags.values], bool)
    ]
