"""From identifiers to entities and IRIs, and from those to names that people read."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hetnet.core.errors import InputError, listed, unknown_name
from hetnet.graph import names
from hetnet.graph.columns import Literals, Nodes
from hetnet.graph.keys import column_key, id_key
from hetnet.graph.views import Field

_NAME_FIELDS = ("preflabel", "title", "name", "label", "headline")
_SYNONYM_FIELDS = ("altlabel", "hiddenlabel")
_SNIPPET = 80


class Catalog:
    """Names for IRIs: the declared name, else the local name, else whatever tells twins apart."""

    def __init__(
        self,
        kind: str,
        declared: Mapping[str, str | None],
        schema: Mapping[str, str],
        prefixes: dict[str, str],
    ) -> None:
        self._kind, self._schema, self._prefixes = kind, schema, prefixes
        wanted = {iri: name or names.local_name(iri) for iri, name in declared.items()}
        uses = Counter(wanted.values())
        self.names = {
            iri: name if declared[iri] or uses[name] == 1 else names.abbreviate(iri, prefixes)
            for iri, name in wanted.items()
        }
        self._iris = {name: iri for iri, name in self.names.items()}

    def candidates(self, name: str) -> list[str]:
        """The IRIs that a name may mean, by the first way of reading it that finds any."""
        name = str(name)  # An rdflib term is text that equals no plain text.
        if name in self._iris:
            return [self._iris[name]]
        if (iri := names.expand(name, self._prefixes)) in self.names:
            return [iri]
        if local := [iri for iri in self.names if names.local_name(iri) == name]:
            return local
        if self._schema.get(name) in self.names:
            return [self._schema[name]]
        return [iri for iri, short in self.names.items() if column_key(short) == column_key(name)]

    def iri(self, name: str) -> str:
        """The IRI of a short name, a prefixed name or an IRI."""
        found = self.candidates(name)
        if not found:
            raise unknown_name(self._kind, name, self._iris)
        if len(found) > 1:
            choices = listed((self.names[iri] for iri in found), 20)
            raise InputError(
                f"the {self._kind} {name!r} is ambiguous", cure=f"Use one of: {choices}."
            )
        return found[0]

    def __contains__(self, name: str) -> bool:
        return bool(self.candidates(name))


@dataclass(eq=False, repr=False)
class Naming:
    """The identifiers and names of a graph's entities."""

    _nodes: Nodes
    _literals: Literals
    _fields: Mapping[str, Field]
    _prefixes: dict[str, str]
    _language: Callable[[], str]

    def candidates(self, identifier: str) -> list[int]:
        """The entities with this IRI, prefixed name or id; ids may repeat between types."""
        # An rdflib term, or a networkx node that is a number, equals no plain text.
        nodes, identifier = self._nodes, str(identifier)
        if identifier in nodes.by_iri:
            found = [nodes.by_iri[identifier]]
        elif (key := id_key(identifier)) in self._by_plain_id:
            found = self._by_plain_id[key]
            # Where both 1 and 1.0 are there, each means itself.
            found = [node for node in found if nodes.ids[node] == identifier] or found
        else:
            iri = names.expand(identifier, self._prefixes)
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
        nodes = self._nodes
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
        for field in self._texts:
            for value in field.values_of(entity):
                return _snippet(value)
        return ""

    def name_each(self, entities: np.ndarray) -> list[str]:
        """As `name` for each."""
        found, values = np.full(len(entities), "", object), self._literals.values
        counts = np.zeros(len(entities), int)
        for field in self.name_fields:
            codes, own = field.firsts_of(entities)
            found[own > 0] = list(map(" ".join, map(str.split, values.take(codes))))
            counts += own
        found[counts > 1] = list(map(self.name, entities[counts > 1].tolist()))
        rest = np.flatnonzero(counts == 0)
        for field in self._texts if len(rest) else ():
            codes, own = field.firsts_of(entities[rest])
            found[rest[own > 0]], rest = list(map(_snippet, values.take(codes))), rest[own == 0]
        return found.tolist()

    def names(self, entity: int, language: str | None = None, synonyms: bool = True) -> list[str]:
        """All names of an entity: preferred ones, then synonyms; of each, the language's first."""
        literals = self._literals
        codes, others = (
            [code for field in fields for code in field.codes_of(entity).tolist()]
            for fields in (self.name_fields, self._synonym_fields if synonyms else [])
        )
        if len(codes) > 1 or len(others) > 1:
            tag = "@" + (language or self._language())

            def is_foreign(code: int) -> bool:
                form = literals.form(code)
                return form.startswith("@") and form.partition("-")[0] != tag

            codes.sort(key=is_foreign)
            others.sort(key=is_foreign)
        codes += others
        return list(dict.fromkeys(" ".join(literals.values[code].split()) for code in codes))

    @cached_property
    def name_fields(self) -> list[Field]:
        titles = (f for f in self._texts if column_key(f.name).endswith("_title"))
        return [*self._fields_called(_NAME_FIELDS), *titles]

    @cached_property
    def _texts(self) -> list[Field]:
        return [field for field in self._fields.values() if field.kind == "text"]

    @cached_property
    def _synonym_fields(self) -> list[Field]:
        return self._fields_called(_SYNONYM_FIELDS)

    def _fields_called(self, wanted: tuple[str, ...]) -> list[Field]:
        fields = self._fields.values()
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
        nodes, found = self._nodes, defaultdict(list)
        for node, (identifier, iri) in enumerate(zip(nodes.ids, nodes.iris, strict=True)):
            if identifier != iri:
                found[id_key(identifier)].append(node)
            if identifier.startswith(names.ID):
                found[id_key(names.local_name(identifier))].append(node)
        return dict(found)


def _snippet(value: str) -> str:
    text = " ".join(value[: 4 * _SNIPPET].split())
    return text if len(text) <= _SNIPPET else text[: _SNIPPET - 1] + "…"


def contains(sorted_entities: np.ndarray, entity: int) -> bool:
    position = sorted_entities.searchsorted(sorted_entities.dtype.type(entity))
    return bool(position < len(sorted_entities) and sorted_entities[position] == entity)
