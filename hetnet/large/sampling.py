"""A sample of a coded graph that fits in memory: chosen entities, and what lies around them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from hetnet.core.texts import Texts
from hetnet.graph import Graph, names
from hetnet.graph.columns import Nodes
from hetnet.large.coding import COLUMNS, Coded
from hetnet.large.small_graphs import graph_of

# A path of the default has up to four steps, and so meets one from its other end after two.
_STEPS = 3
# The links that are followed from a chosen entity in each direction, and from a further one.
_NEAR, _FAR = 500, 30
# The shares of the room for the ontology, and for all nodes. Links among them take the rest.
_ONTOLOGY, _NODES = 0.15, 0.8
# A first look has about so many entities of each predicate, and so much room.
_OF_EACH_PREDICATE, _FIRST_LOOK = 1000, 100_000
_SCHEMA = (names.RDFS, names.OWL, names.SKOS, names.RDF + "first", names.RDF + "rest")
_NO_SCHEMA = {names.SAME_AS, *(names.RDFS + name for name in ("label", "comment", "seeAlso"))}


class Sampler:
    """`room` is in statements' worth. The same `seed` gives the same sample."""

    def __init__(self, coded: Coded, room: float, seed: int) -> None:
        self._coded, self._space, self._room, self._seed = coded, coded.space, room, int(seed)
        self._used = 0.0
        # The nodes in the sample, and how many steps from a chosen one each is.
        self._nodes, self._steps = np.empty(0, np.int64), np.empty(0, np.int64)
        self._space.put_numbers("sample", node=self._nodes, step=self._steps)

    def choose(self, query: str, share: float) -> np.ndarray:
        """Take entities by the columns `node` and `rank`, the lowest first.

        The `share` of the room is for their links and neighbours too.
        """
        links = f"(least(outward, {_NEAR}) + least(inward, {_NEAR}))"
        # The neighbours are charged for when they are taken, and then only once each.
        return self._take(query, share * self._room, 0, f"own + {links}", f"{links} * {self._end}")

    def add(self, query: str, share: float) -> np.ndarray:
        """As `choose`, but for their own content. Their links are not followed."""
        return self._take(query, share * self._room, _STEPS + 1, "own + 1")

    def add_ontology(self, *more: str) -> None:
        """The types, and what describes properties and vocabularies, as `more` predicates do."""
        coded = self._coded
        iris = {p.iri for p in coded.predicates if p.iri.startswith(_SCHEMA)} - _NO_SCHEMA
        iris |= set(more)
        uses, generic = coded.uses(*iris), coded.uses(*(i for i in iris if names.SKOS in i))
        types = sorted({node for above in coded.ancestors.values() for node in above})
        self._include(np.array(types, np.int64), _STEPS + 1)
        rank = f"CASE WHEN {generic} THEN 1 ELSE 0 END"
        declared = coded.members([names.OWL + "SymmetricProperty", names.CONCEPT])
        ends = f"""SELECT subject AS node, {rank} AS rank FROM statements WHERE {uses}
            UNION ALL SELECT object, {rank} FROM statements WHERE {uses} AND object IS NOT NULL
            UNION ALL SELECT node, 1 FROM ({declared}) AS declared"""
        # Their links come first, as a declaration that is missing would let labels through.
        query = f"SELECT node, min(rank) AS rank FROM ({ends}) AS ends GROUP BY node"
        self._take(query, _ONTOLOGY * self._room, -1, "own + outward")

    def spread(self, steps: int = _STEPS) -> None:
        """Add neighbours while there is room: first those that most of the sample shares."""
        links = f"statements WHERE object IS NOT NULL AND NOT {self._coded.uses(names.RDF_TYPE)}"
        for step in range(1, steps + 1):
            if (left := _NODES * self._room - self._used) < 0.01 * self._room:
                return
            ends = " UNION ALL ".join(
                f"""SELECT {far} AS node FROM (SELECT subject, object FROM {links}) AS links
                JOIN (SELECT node, {degree} FROM sample JOIN sizes USING (node)
                    WHERE step = {step - 1}) AS last ON last.node = {near}
                WHERE hash(subject, object, {self._seed}) % greatest({degree}, 1)
                    < {_FAR if step > 1 else _NEAR}"""
                for near, far, degree in (
                    ("subject", "object", "outward"),
                    ("object", "subject", "inward"),
                )
            )
            query = f"SELECT node, -count(*) AS rank FROM ({ends}) AS ends GROUP BY node"
            # Paths of two steps or more need some of the room.
            self._take(
                query, left * (0.85 if step == 1 else 1), step, "own" if step == 1 else "own + 2"
            )

    def graph(self, labels: list[str]) -> Graph:
        """The sample. Its nodes keep all that they have of their own, and their `labels`."""
        coded = self._coded
        own = f"(object IS NULL OR {coded.uses(names.RDF_TYPE, *labels)})"
        about = "FROM statements t JOIN sample s ON s.node = subject"
        classes = f"SELECT DISTINCT object {about} WHERE {own} AND object IS NOT NULL"
        self._include(self._space.arrays(classes)[0], _STEPS + 1)
        content = "SELECT sum(own) FROM sample JOIN sizes USING (node)"
        left = max(self._room - float(self._space.rows(content)[0][0] or 0), 0.2 * self._room)
        near = f"""SELECT t.*, least(s.step, o.step) AS step {about}
            JOIN sample o ON o.node = object WHERE NOT {own}"""
        links = self._links(near, left)
        return _fetched(
            coded,
            "WHERE entity IN (SELECT node FROM sample)",
            f"""SELECT t.* {about} WHERE {own} AND (object IS NULL
                OR object IN (SELECT node FROM sample))
            UNION ALL SELECT * FROM ({links}) AS links""",
            "WHERE subject IN (SELECT node FROM sample)",
        )

    def places(self, *groups: np.ndarray) -> list[np.ndarray]:
        """The numbers that nodes of the sample have in its `graph`."""
        (nodes,) = self._space.arrays(
            "SELECT node FROM nodes WHERE entity IN (SELECT node FROM sample)"
        )
        return list(map(np.sort(nodes).searchsorted, groups))

    @cached_property
    def _end(self) -> float:
        """The usual content at the end of a link. Entities with very many share theirs."""
        ends = f"least(outward + inward, {_FAR})"
        ((own, links),) = self._space.rows(f"""
            SELECT CAST(sum(own * {ends}) AS DOUBLE), CAST(sum(outward + inward) AS DOUBLE)
            FROM sizes""")
        return round(own / max(1, links), 2)

    def _take(self, query: str, room: float, step: int, cost: str, later: str = "0") -> np.ndarray:
        """`later` is room to leave for each. A node that is there already may come nearer."""
        nodes, costs, more = self._space.arrays(f"""
            SELECT node, CAST({cost} AS BIGINT) AS cost, CAST({later} AS BIGINT) AS more
            FROM ({query}) AS offered JOIN sizes USING (node)
            WHERE node NOT IN (SELECT node FROM sample WHERE step BETWEEN 0 AND {step})
                AND {cost} + {later} <= {int(room / 2)}
            ORDER BY rank, hash(node, {self._seed}), node LIMIT {int(room / 2 + 1)}""")
        count = (costs + more).cumsum().searchsorted(room, "right")
        is_new = ~np.isin(nodes[:count], self._nodes)
        self._used += costs[:count][is_new | (step < 1)].sum()
        self._include(nodes[:count], step)
        return nodes[:count]

    def _links(self, query: str, room: float) -> str:
        """The nearest of some links. Relations share the room, so that sparse ones stay whole."""
        steps, predicates, counts = self._space.arrays(f"""
            SELECT step, predicate, count(*) AS links FROM ({query}) AS links
            GROUP BY step, predicate ORDER BY step, links, predicate""")
        kept = []
        for place, (step, count) in enumerate(zip(steps.tolist(), counts.tolist(), strict=True)):
            kept.append(min(count, int(room / (steps.searchsorted(step, "right") - place))))
            room -= kept[-1]
        self._space.put_numbers("quota", step=steps, predicate=predicates, links=counts, kept=kept)
        return f"""SELECT {COLUMNS} FROM ({query}) AS near JOIN quota USING (step, predicate)
            WHERE hash(subject, object, {self._seed}) % links < kept"""

    def _include(self, nodes: np.ndarray, step: int) -> None:
        both, steps = np.r_[nodes, self._nodes], np.r_[np.full(len(nodes), step), self._steps]
        if step > _STEPS:
            both, steps = both[::-1], steps[::-1]
        self._nodes, firsts = np.unique(both, return_index=True)
        self._steps = steps[firsts]
        self._space.put_numbers("sample", node=self._nodes, step=self._steps)


def first_look(coded: Coded) -> Graph:
    """Some entities of every predicate and type: enough to tell what the user's names mean."""
    sampler = Sampler(coded, _FIRST_LOOK, 0)
    sampler.add_ontology()
    kind = f"CASE WHEN {coded.uses(names.RDF_TYPE)} THEN object ELSE -1 END"
    kinds = f"SELECT subject, predicate, coalesce({kind}, -1) AS kind FROM statements"
    some = f"""SELECT subject, predicate, kind FROM ({kinds}) AS own
        JOIN (SELECT predicate, kind, count(*) AS uses FROM ({kinds}) AS own
            GROUP BY predicate, kind) AS counts USING (predicate, kind)
        WHERE hash(subject) % uses < {_OF_EACH_PREDICATE} OR uses < 5 * {_OF_EACH_PREDICATE}"""
    ranks = f"""SELECT subject AS node, row_number() OVER (
        PARTITION BY predicate, kind ORDER BY hash(subject), subject) AS rank
        FROM ({some}) AS own"""
    sampler.choose(f"SELECT node, min(rank) AS rank FROM ({ranks}) AS ranks GROUP BY node", 0.3)
    sampler.spread(1)
    return sampler.graph([])


def values_of(coded: Coded, nodes: list[int]) -> Graph:
    """Some entities, without their links."""
    coded.space.put_numbers("asked", node=nodes)
    which = "IN (SELECT node FROM asked)"
    values = f"SELECT * FROM statements WHERE object IS NULL AND subject {which}"
    return _fetched(coded, f"WHERE entity {which}", values, f"WHERE subject {which}")


def whole_graph(coded: Coded) -> Graph:
    return _fetched(coded, "", "SELECT * FROM statements", "")


def _fetched(coded: Coded, which_nodes: str, statements: str, which_vectors: str) -> Graph:
    space, start = coded.space, coded.start
    rows = space.arrow(f"SELECT * FROM nodes {which_nodes}").sort_by("node")
    numbers, iris = rows["node"].to_numpy(), Texts(rows["iri"])
    nodes = Nodes(
        Texts(rows["id"]),
        iris,
        numbers.searchsorted(rows["entity"].to_numpy()).astype(np.int32),
        np.zeros(len(rows), np.int32),
        coded.type_names,
        {
            first: iris.positions[iri]
            for first, iri in coded.renamed.items()
            if iri in iris.positions
        },
    )
    return graph_of(
        replace(start, predicates=coded.predicates),
        nodes,
        numbers,
        space.arrow(statements).sort_by("place"),
        space.arrow(f"SELECT * FROM vectors {which_vectors}").sort_by("place"),
    )
