"""From identifiers to entities, and from entities to names that people read."""

from __future__ import annotations

import difflib
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.graph import names
from hetnet.graph.keys import id_key
from hetnet.graph.views import Field

if TYPE_CHECKING:
    from hetnet.graph.graph import Graph

_NAME_FIELDS = ("preflabel", "title", "name", "label", "headline")
_SYNONYM_FIELDS = ("altlabel", "hiddenlabel")
_SNIPPET = 80


class Naming:
    """The identifiers and names of a graph's entities."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def candidates(self, identifier: str) -> list[int]:
        """The entities with this IRI, prefixed name or id; ids may repeat between types."""
        # An rdflib term, or a networkx node that is a number, equals no plain text.
        nodes, identifier = self._graph.nodes, str(identifier)
        if identifier in nodes.by_iri:
            found = [nodes.by_iri[identifier]]
        elif (key := id_key(identifier)) in self._by_plain_id:
            found = self._by_plain_id[key]
            # Where both 1 and 1.0 are there, each means itself.
            found = [node for node in found if nodes.ids[node] == identifier] or found
        else:
            iri = names.expand(identifier, self._graph.prefixes)
            node = nodes.by_iri.get(iri, nodes.renamed.get(iri))
            found = [] if node is None else [node]
        return sorted({int(nodes.canonical[node]) for node in found})

    def find(
        self,
        identifier: str,
        among: np.ndarray | None = None,
        *,
        file: str | None = None,
        line: int | None = None,
    ) -> int:
        """The one entity with an identifier, preferring those in the sorted array `among`."""
        found = self.candidates(identifier)
        if len(found) > 1 and among is not None:
            found = [entity for entity in found if contains(among, entity)] or found
        if len(found) == 1:
            return found[0]
        nodes = self._graph.nodes
        if found:
            problem = f"the id {identifier!r} names several entities"
            cure = f"Give the target type, or use one of {listed(nodes.iris[e] for e in found)}."
        else:
            pool = range(len(nodes.ids)) if among is None else among
            ids = [nodes.ids[entity] for entity in pool[:5000]]
            close = difflib.get_close_matches(str(identifier), ids, n=3) or ids[:3]
            problem = f"there is no entity {identifier!r}"
            cure = f"Name it as its source does, for instance {listed(close)}."
        raise InputError(problem, file=file, line=line, cure=cure)

    def name(self, entity: int) -> str:
        """An entity's title or name; failing that, the start of its text."""
        if found := self.names(entity, synonyms=False):
            return found[0]
        for field in self._graph.fields_of("text"):
            for value in field.values_of(entity):
                text = " ".join(value[: 4 * _SNIPPET].split())
                return text if len(text) <= _SNIPPET else text[: _SNIPPET - 1] + "…"
        return ""

    def names(self, entity: int, language: str | None = None, synonyms: bool = True) -> list[str]:
        """All names of an entity: preferred ones, then synonyms; of each, the language's first."""
        literals = self._graph.literals
        codes, others = (
            [code for field in fields for code in field.codes_of(entity).tolist()]
            for fields in (self.name_fields, self._synonym_fields if synonyms else [])
        )
        if len(codes) > 1 or len(others) > 1:
            tag = "@" + (language or self._graph.language)

            def is_foreign(code: int) -> bool:
                form = literals.form(code)
                return form.startswith("@") and form.partition("-")[0] != tag

            codes.sort(key=is_foreign)
            others.sort(key=is_foreign)
        codes += others
        return list(dict.fromkeys(" ".join(literals.values[code].split()) for code in codes))

    @cached_property
    def name_fields(self) -> list[Field]:
        return self._fields_called(_NAME_FIELDS) + [
            field
            for field in self._graph.fields_of("text")
            if field.name.casefold().endswith(("_title", " title"))
        ]

    @cached_property
    def _synonym_fields(self) -> list[Field]:
        return self._fields_called(_SYNONYM_FIELDS)

    def _fields_called(self, wanted: tuple[str, ...]) -> list[Field]:
        fields = self._graph.fields.values()
        return [
            field
            for name in wanted
            for field in fields
            if names.local_name(field.iri).casefold() == name
            # Only RDF Schema's "label" is a name; anyone else's is likely a class.
            and (name != "label" or field.iri == names.RDFS + "label")
        ]

    @cached_property
    def _by_plain_id(self) -> dict[str, list[int]]:
        nodes, found = self._graph.nodes, defaultdict(list)
        for node, (identifier, iri) in enumerate(zip(nodes.ids, nodes.iris, strict=True)):
            if identifier != iri:
                found[id_key(identifier)].append(node)
            if identifier.startswith(names.ID):
                found[id_key(names.local_name(identifier))].append(node)
        return dict(found)


def contains(sorted_entities: np.ndarray, entity: int) -> bool:
    position = sorted_entities.searchsorted(sorted_entities.dtype.type(entity))
    return bool(position < len(sorted_entities) and sorted_entities[position] == entity)
