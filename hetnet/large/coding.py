"""From rows of text to a graph in integers, by DISTINCT and joins.

A node's `node` is the place where it was first named. The tables are:

    nodes(node, iri, id, entity)        merged nodes share an `entity`
    statements(subject, predicate, object, value, form, weight, derived, place)
    vectors(subject, name, width, columns, numbers, place)
    sizes(node, own, outward, inward)   its own content, in statements' worth, and its links
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from hetnet.core.dependencies import reachable
from hetnet.core.errors import InputError
from hetnet.graph import Graph, names
from hetnet.graph.builder import GraphBuilder, merged_nodes
from hetnet.graph.columns import Predicate
from hetnet.graph.keys import one_spelling
from hetnet.graph.ontology import Role
from hetnet.large.said import PIECE, Said
from hetnet.large.space import Space, among

COLUMNS = "subject, predicate, object, value, form, weight, derived, place"
# So many characters of text, or given features, cost as much as one statement.
_CHARACTERS, _NUMBERS = 50, 10
# What the driver holds of the graph's schema, and of its merged nodes.
_MOST_PAIRS = 5_000_000
_NEW_NODES = pa.schema({"node": pa.int64(), "iri": pa.string()})


@dataclass(frozen=True, eq=False)
class Coded:
    """The graph in the tables of a space. Statements are between entities, and may repeat."""

    space: Space
    # It has no content, and says how the input was read.
    start: Graph
    # The IRIs that were made from content, by those that readers gave.
    renamed: dict[str, str]
    predicates: tuple[Predicate, ...]
    # By IRI, the kind of field that each seemed to be where it first had values.
    kinds: dict[str, Any]
    type_names: dict[str, str]
    # What `first_look` would give, if a reader has drawn that already.
    look: Graph | None = None
    _names: Iterator[int] = field(default_factory=count)

    def codes(self, *iris: str | None) -> list[int]:
        return [self._codes[iri] for iri in iris if iri in self._codes]

    def uses(self, *iris: str | None) -> str:
        """The condition that a statement has one of these predicates."""
        return among("predicate", self.codes(*iris))

    def holders(self, roles: Sequence[Role]) -> str:
        """A query for the entities that have these predicates, with each `object` or `value`."""
        forward, back = ([r.iri for r in roles if r.inverse == way] for way in (False, True))
        return f"""
            SELECT subject AS node, object, value FROM statements WHERE {self.uses(*forward)}
            UNION ALL SELECT object, subject, value FROM statements
            WHERE {self.uses(*back)} AND object IS NOT NULL"""

    def entities(self, iris: Iterable[str]) -> dict[str, int]:
        """Of those that the graph has."""
        self.space.put_texts("asked", iri=iris)
        return dict(self.space.rows("SELECT iri, entity FROM nodes JOIN asked USING (iri)"))

    def members(self, types: Iterable[str]) -> str:
        """A query for the entities of some types, as `node`, with that `type`."""
        wanted = set(self.entities(types).values())
        pairs = [(own, t) for own, above in self.ancestors.items() for t in above if t in wanted]
        name = f"subtypes_{next(self._names)}"
        self.space.put_numbers(name, object=[p[0] for p in pairs], type=[p[1] for p in pairs])
        return f"""
            SELECT DISTINCT subject AS node, type FROM statements JOIN {name} USING (object)
            WHERE {self.uses(names.RDF_TYPE)}"""

    def with_types(self, members: Mapping[str, str]) -> Coded:
        """With derived types: by name, a query for each one's members as `node`."""
        space, iris = self.space, [names.type_iri(name) for name in members]
        first = (space.rows("SELECT max(node) FROM nodes")[0][0] // PIECE + 1) * PIECE
        nodes = {iri: first + number for number, iri in enumerate(iris)} | self.entities(iris)
        typed = (
            f"SELECT node, {nodes[iri]} AS type FROM ({query}) AS own"
            for iri, query in zip(iris, members.values(), strict=True)
        )
        space.store("typed", " UNION ALL ".join(typed))
        used = {type for (type,) in space.rows("SELECT DISTINCT type FROM typed")}
        new = {iri: node for iri, node in nodes.items() if node >= first and node in used}
        space.put("types", pa.table([list(new.values()), list(new)], schema=_NEW_NODES))
        space.append("nodes", "SELECT node, iri, iri AS id, node AS entity FROM types")
        sizes = (
            f"CAST({n} AS BIGINT) AS {c}" for n, c in ((1, "own"), (0, "outward"), (0, "inward"))
        )
        space.append("sizes", f"SELECT node, {', '.join(sizes)} FROM types")
        more = () if self.codes(names.RDF_TYPE) else (Predicate(names.RDF_TYPE, "rdf:type"),)
        called = {i: n for i, n in zip(iris, members, strict=True) if nodes[i] in used and i != n}
        coded = replace(
            self, predicates=self.predicates + more, type_names=self.type_names | called
        )
        space.append(
            "statements",
            f"""SELECT node AS subject, CAST({coded.codes(names.RDF_TYPE)[0]} AS INT) AS predicate,
                CAST(type AS BIGINT) AS object, CAST(NULL AS TEXT) AS value,
                CAST(NULL AS TEXT) AS form, CAST(1 AS FLOAT) AS weight, TRUE AS derived,
                CAST({first} AS BIGINT) AS place FROM typed""",
        )
        return coded

    @cached_property
    def ancestors(self) -> dict[int, list[int]]:
        """Each type that has members: itself, and its superclasses."""
        return ancestors_in(self.space, "statements", self.predicates)

    @cached_property
    def size(self) -> int:
        """In statements' worth."""
        return int(self.space.rows("SELECT CAST(sum(own + outward) AS BIGINT) FROM sizes")[0][0])

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {predicate.iri: code for code, predicate in enumerate(self.predicates)}


def worth_of(graph: Graph) -> float:
    """As `Coded.size`."""
    numbers = sum(given.matrix.nnz for given in graph.features.values()) / _NUMBERS
    text = (graph.literals.values.sizes // _CHARACTERS).sum()
    return len(graph) + len(graph.statements) + numbers + text


def code_said(space: Space, start: Graph, aliases: list[str], spelt_alike: list[str]) -> Coded:
    """Make the tables `nodes`, `statements`, `vectors` and `sizes` from the table `said`."""
    found, kinds = {p.iri: p for p in start.predicates}, dict[str, Any]()
    for iri, name, declared, guessed in space.rows(f"""
        SELECT predicate, value, form, object FROM said WHERE says = {Said.PREDICATE}
        GROUP BY predicate, value, form, object ORDER BY min(place)"""):
        known = found.get(iri, Predicate(iri))
        found[iri] = replace(known, name=known.name or name, kind=known.kind or declared)
        kinds[iri] = kinds.get(iri) or guessed
    types = space.rows(f"SELECT DISTINCT subject, value FROM said WHERE says = {Said.TYPE}")
    type_names = dict(sorted(types)) | start.nodes.type_names
    renamed = {first: start.nodes.iris[node] for first, node in start.nodes.renamed.items()}
    empty = replace(GraphBuilder(start.given_language).build(), report=start.report)
    coded = Coded(space, empty, renamed, tuple(found.values()), kinds, type_names)

    codes = np.arange(len(found), dtype=np.int32)
    space.put("predicates", pa.table({"iri": pa.array(list(found), pa.string()), "code": codes}))
    key = _code_nodes(space)
    _merge_nodes(space, aliases, spelt_alike)
    _code_statements(space, key)
    space.store(
        "vectors",
        f"""SELECT entity AS subject, predicate AS name, width, "columns", numbers, place
        FROM said JOIN nodes ON iri = subject WHERE says = {Said.VECTOR}""",
    )
    space.store("said", "SELECT 0 AS freed")
    _measure(coded)
    return coded


def _code_nodes(space: Space) -> str:
    """Make the table `nodes`, and give the SQL that makes a key of an IRI.

    Hashes take a fraction of the room that IRIs do. A second one tells if two IRIs share the first.
    """
    named, other = f"said WHERE says = {Said.NODE}", "hash('.' || subject)"
    for key in ("hash({})", "{}"):
        space.store(
            "firsts",
            f"""SELECT min(place) AS place, min({other}) < max({other}) AS is_shared
            FROM {named} GROUP BY {key.format("subject")}""",
        )
        if not space.count("firsts WHERE is_shared"):
            break
    space.store(
        "nodes",
        f"""SELECT place AS node, subject AS iri, value AS id, place AS entity
        FROM {named} AND place IN (SELECT place FROM firsts)""",
    )
    return key


def _code_statements(space: Space, key: str) -> None:
    nodes = f"(SELECT {key.format('iri')} AS own_key, entity FROM nodes)"
    space.store(
        "statements",
        f"""SELECT s.entity AS subject, p.code AS predicate, o.entity AS object,
            value, form, weight, derived, place
        FROM (SELECT {key.format("subject")} AS subject_key, predicate,
                CASE WHEN object IS NOT NULL THEN {key.format("object")} END AS object_key,
                value, form, weight, derived, place
            FROM said WHERE says = {Said.STATEMENT}) AS stated
        JOIN predicates p ON p.iri = predicate JOIN {nodes} AS s ON s.own_key = subject_key
        LEFT JOIN {nodes} AS o ON o.own_key = object_key""",
    )


def _measure(coded: Coded) -> None:
    """Make the table `sizes`, which has a row for every node."""
    is_link = f"object IS NOT NULL AND NOT {coded.uses(names.RDF_TYPE)}"
    text = f"1 + coalesce(length(value), 0) // {_CHARACTERS}"
    coded.space.store(
        "sizes",
        f"""SELECT node, CAST(sum(own) AS BIGINT) AS own, CAST(sum(outward) AS BIGINT) AS outward,
            CAST(sum(inward) AS BIGINT) AS inward FROM (
            SELECT node, 1 AS own, 0 AS outward, 0 AS inward FROM nodes
            UNION ALL SELECT subject, CAST(sum({text}) AS BIGINT), 0, 0
            FROM statements WHERE NOT ({is_link}) GROUP BY subject
            UNION ALL SELECT subject, 0, count(*), 0
            FROM statements WHERE {is_link} GROUP BY subject
            UNION ALL SELECT object, 0, 0, count(*) FROM statements WHERE {is_link} GROUP BY object
            UNION ALL SELECT subject, 1 + array_length(numbers) // {_NUMBERS}, 0, 0 FROM vectors
        ) AS parts GROUP BY node""",
    )


def ancestors_in(space: Space, table: str, predicates: Sequence[Predicate]) -> dict[int, list[int]]:
    def links(iri: str) -> str:
        codes = (code for code, predicate in enumerate(predicates) if predicate.iri == iri)
        return f"FROM {table} WHERE object IS NOT NULL AND {among('predicate', codes)}"

    (types,) = bounded(space, f"SELECT DISTINCT object {links(names.RDF_TYPE)}")
    pairs = bounded(space, f"SELECT DISTINCT subject, object {links(names.SUBCLASS_OF)}")
    above: dict[int, list[int]] = {}
    for narrow, wide in sorted(zip(*(column.tolist() for column in pairs), strict=True)):
        above.setdefault(narrow, []).append(wide)
    return {own: reachable([own], above.get) for own in sorted(types.tolist())}


def bounded(space: Space, query: str) -> list[np.ndarray]:
    found = space.arrays(f"{query} LIMIT {_MOST_PAIRS + 1}")
    if len(found[0]) > _MOST_PAIRS:
        problem = f"the graph has more than {_MOST_PAIRS:,} types, subclasses or merged nodes"
        raise InputError(problem, cure="Leave some out; --no-merge keeps merged nodes apart.")
    return found


def _merge_nodes(space: Space, aliases: list[str], spelt_alike: list[str]) -> None:
    """Each piece has merged what it could see. A chain of such pairs may cross many pieces."""
    same = f"""SELECT s.node AS one, o.node AS other FROM said
        JOIN nodes s ON s.iri = subject JOIN nodes o ON o.iri = object WHERE says = {Said.SAME}"""
    pairs = np.array(bounded(space, same), np.int64)
    pairs = np.c_[pairs, _respelt(space, spelt_alike)] if spelt_alike else pairs
    if not pairs.size:
        return
    nodes, ends = np.unique(pairs.ravel(), return_inverse=True)
    last: Any = (
        bounded(space, f"SELECT node FROM {_starting(space, aliases)}")[0] if aliases else []
    )
    # The oldest node is kept, and an alias never.
    order = np.argsort(np.isin(nodes, last), kind="stable")
    firsts, seconds = np.split(np.argsort(order)[ends], 2)
    kept = merged_nodes(firsts, seconds, len(nodes))
    space.put_numbers("merged", node=nodes[order], kept=nodes[order][kept])
    space.store(
        "nodes",
        """SELECT node, iri, id, coalesce(kept, node) AS entity
        FROM nodes LEFT JOIN merged USING (node)""",
    )


def _respelt(space: Space, prefixes: list[str]) -> np.ndarray:
    """Pairs of values that differ in case, where different pieces had them."""
    values = f"SELECT node, id, prefix, lower(id) AS folded FROM {_starting(space, prefixes)}"
    twins = f"""SELECT prefix, id, node FROM ({values}) AS own JOIN (
        SELECT prefix, folded FROM ({values}) AS own GROUP BY prefix, folded HAVING count(*) > 1
    ) AS twins USING (prefix, folded) ORDER BY node"""
    scopes: dict[str, dict[str, int]] = {}
    for prefix, id, node in zip(*(own.tolist() for own in bounded(space, twins)), strict=True):
        scopes.setdefault(prefix, {})[id] = node
    pairs = [
        (nodes[id], nodes.get(spelt, nodes[id]))
        for nodes in scopes.values()
        for id, spelt in one_spelling(dict.fromkeys(nodes, 1)).items()
    ]
    return np.array(pairs, np.int64).reshape(-1, 2).T


def _starting(space: Space, prefixes: list[str]) -> str:
    """The nodes whose IRIs were minted in some scopes, as what follows FROM."""
    space.put_texts("prefixes", prefix=prefixes)
    return f"nodes JOIN prefixes ON prefix = regexp_extract(iri, '^{names.ID}[^:]*:', 0)"
