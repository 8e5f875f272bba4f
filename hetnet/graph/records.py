"""A graph's entities as records: their descriptions, and a search for those that are alike."""

from __future__ import annotations

import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter

import numpy as np
from scipy import sparse

from hetnet.core.cache import once_each
from hetnet.graph import names
from hetnet.graph.descriptions import Description, identifier, plain, similarity
from hetnet.graph.graph import Graph
from hetnet.graph.keys import column_key
from hetnet.graph.names import is_local
from hetnet.graph.naming import contains

_KEY_LENGTH = 100
# A key that more records share is too common to search by.
_MOST_SHARING = 200
NEIGHBOURS = 4


def describes(iri: str) -> bool:
    """Whether a predicate's values are part of what a record is."""
    if iri in (names.RDF_TYPE, names.SAME_AS) or iri.startswith(names.HN):
        return False
    # Labels are filled in and corrected between exports, so they say nothing of what a record is.
    return iri == names.RDFS + "label" or names.local_name(iri).casefold() not in names.LABEL_WORDS


class Records:
    """Describes any entity of a graph, and searches among its `members`."""

    def __init__(
        self, graph: Graph, members: np.ndarray, label: str | None = None, links: bool = True
    ) -> None:
        """Without `links`, a record is its own values alone."""
        self.graph, self.members, self._label, self._links = graph, members, label, links
        self._by_details: dict[frozenset[str], _SortedKeys] = {}

    @cached_property
    def member_set(self) -> frozenset[int]:
        return frozenset(self.members.tolist())

    @cached_property
    def fingerprint(self) -> str:
        """Tells one export from another, by the members' IRIs and a sample of what they say."""
        members, iris = np.sort(self.members).tolist(), self.graph.nodes.iris
        sample = [self.describe(entity) for entity in members[:: len(members) // 20 + 1]]
        return f"{zlib.crc32(ascii(([iris[entity] for entity in members], sample)).encode()):08x}"

    def near(self, wanted: Description, width: int = NEIGHBOURS) -> set[int]:
        """The members that start or end like a record, with `width` neighbours on either side."""
        found: set[int] = set()
        for name in wanted.identifiers:
            found.update(self._by_identifier.get(name, ())[:_MOST_SHARING])
        for _, text in wanted.texts:
            found |= self._by_text.near(text, width)
        if not wanted.texts and wanted.details:
            fields = frozenset(field for field, _ in wanted.details) & self._detail_fields
            found |= self._details_index(fields).near(_joined(wanted, fields), width)
        return found

    def prepare(self) -> None:
        """Build the indexes now, and not in the first search."""
        _ = self.member_set, self._by_identifier, self._by_text

    @once_each
    def runner_up(self, entity: int) -> float:
        """The similarity of an entity's nearest neighbour among the members."""
        own = self.describe(entity)
        others = (similarity(own, self.describe(e)) or 0.0 for e in self.near(own) - {entity})
        return max(others, default=0.0)

    @once_each
    def describe(self, entity: int) -> Description:
        rows, values = self.graph.statements, self.graph.literals.values
        texts: list[tuple[str, str]] = []
        details: list[tuple[str, str]] = []
        for code, value in _pairs(rows.predicate, rows.object, entity, *self._by_subject):
            if (field := self._fields.get(code)) is None:
                continue
            if value < 0:
                (texts if code in self._text_codes else details).append((field, values[~value]))
            elif self._links:
                details.append((field, self._name(value)))
        for name, block in self.graph.features.items():
            if contains(block.entities, entity):
                row = int(block.entities.searchsorted(np.int32(entity)))
                details.append((column_key(name), f"{vector_hash(block.matrix, row):x}"))
        if self._links and not texts and not details:
            pairs = _pairs(rows.predicate, rows.subject, entity, *self._by_object)
            details = [
                (f"^{self._fields[c]}", self._name(e)) for c, e in pairs if c in self._fields
            ]
        return Description.of(texts, details)

    @once_each
    def _name(self, node: int) -> str:
        """What a link leads to: by its IRI if that lasts, else by name, as ids are counted anew."""
        nodes = self.graph.nodes
        entity = int(nodes.canonical[node])
        iri = nodes.iris[entity]
        name = self.graph.naming.name(entity) if is_local(iri) else iri
        return name or ("" if iri.startswith(names.BLANK) else nodes.ids[entity])

    @cached_property
    def _fields(self) -> dict[int, str]:
        return {
            code: column_key(names.local_name(predicate.iri))
            for code, predicate in enumerate(self.graph.predicates)
            if describes(predicate.iri) and predicate.iri != self._label
        }

    @cached_property
    def _text_codes(self) -> set[int]:
        return {self.graph.predicate_codes[field.iri] for field in self.graph.fields_of("text")}

    @cached_property
    def _by_subject(self) -> tuple[np.ndarray, np.ndarray]:
        return self._grouped(self.graph.nodes.canonical[self.graph.statements.subject])

    @cached_property
    def _by_object(self) -> tuple[np.ndarray, np.ndarray]:
        objects = self.graph.statements.object
        ends = self.graph.nodes.canonical[np.maximum(objects, 0)]
        return self._grouped(np.where(objects < 0, len(self.graph), ends))

    def _grouped(self, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        counts = np.bincount(entities, minlength=len(self.graph))
        return np.argsort(entities, kind="stable"), np.r_[0, np.cumsum(counts)]

    def _values(self, kind: str) -> Iterable[tuple[int, str, str]]:
        """The members' values of one kind, each with its entity and its field."""
        for field in self.graph.fields.values():
            key = self._fields.get(self.graph.predicate_codes[field.iri])
            if key and field.kind == kind:
                pairs = zip(field.entities.tolist(), field.values, strict=True)
                yield from ((e, key, value) for e, value in pairs if e in self.member_set)

    @cached_property
    def _by_text(self) -> _SortedKeys:
        return _SortedKeys((text, entity) for entity, _, text in self._values("text"))

    @cached_property
    def _by_identifier(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for entity, field, value in self._values("id"):
            if name := identifier(field, value):
                found[name].append(entity)
        return dict(found)

    @cached_property
    def _detail_fields(self) -> set[str]:
        return {field for entity in self.member_set for field, _ in self.describe(entity).details}

    def _details_index(self, fields: frozenset[str]) -> _SortedKeys:
        if fields not in self._by_details:
            # Gaps in a table make many sets of fields; all of them together serve the later ones.
            if len(self._by_details) > 20:
                return self._by_details[max(self._by_details, key=len)]
            keys = ((_joined(self.describe(e), fields), e) for e in self.member_set)
            self._by_details[fields] = _SortedKeys(keys)
        return self._by_details[fields]


class NamedRecords(Records):
    """For finding records of which only the name is known."""

    def called(self, name: str) -> list[int]:
        return self._by_name.get(plain(name), [])

    def near(self, wanted: Description, width: int = NEIGHBOURS) -> set[int]:
        same = (entity for _, text in wanted.texts for entity in self.called(text)[:_MOST_SHARING])
        return super().near(wanted, width) | set(same)

    @once_each
    def describe(self, entity: int) -> Description:
        return Description.of([("name", self.graph.naming.name(entity))])

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for entity in self.member_set:
            found[plain(self.graph.naming.name(entity))].append(entity)
        return dict(found)


class _SortedKeys:
    """Texts in the order of their starts and of their ends: an edit seldom spoils both."""

    def __init__(self, texts: Iterable[tuple[str, int]]) -> None:
        keyed = [(*_keys(text), entity) for text, entity in texts]
        orders = ((side, sorted(keyed, key=itemgetter(side))) for side in (0, 1))
        self._orders = [([k[side] for k in order], [k[2] for k in order]) for side, order in orders]

    def near(self, text: str, width: int) -> set[int]:
        found: set[int] = set()
        for key, (keys, entities) in zip(_keys(text), self._orders, strict=True):
            first, last = bisect_left(keys, key), bisect_right(keys, key)
            if last - first <= (_MOST_SHARING if width else NEIGHBOURS):
                found.update(entities[max(0, first - width) : last + width])
            elif width:
                found.update(entities[first : first + width])
        return found


def vector_hash(matrix: sparse.csr_array, row: int) -> int:
    cells = slice(*matrix.indptr[row : row + 2])
    return zlib.crc32(matrix.data[cells], zlib.crc32(matrix.indices[cells].astype(np.int32)))


def _keys(text: str) -> tuple[str, str]:
    text = text.strip()
    start, end = text[:_KEY_LENGTH], text[: -_KEY_LENGTH - 1 : -1]
    return start.casefold().lstrip("\"'[( "), end.casefold().lstrip("\"'.]) ")


def _joined(description: Description, fields: frozenset[str]) -> str:
    return "\t".join(value for field, value in description.details if field in fields)


def _pairs(
    codes: np.ndarray, ends: np.ndarray, entity: int, order: np.ndarray, starts: np.ndarray
) -> Iterable[tuple[int, int]]:
    """The predicate and the other end of each of an entity's statements."""
    rows = order[starts[entity] : starts[entity + 1]]
    return zip(codes[rows].tolist(), ends[rows].tolist(), strict=True)
