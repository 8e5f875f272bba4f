"""IRIs that last, for records that a reader could name only by their place in a file."""

import hashlib
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hetnet.core.arrow import matches, texts_of
from hetnet.core.matrices import distinct
from hetnet.core.texts import Texts
from hetnet.graph import names
from hetnet.graph.builder import GraphBuilder
from hetnet.graph.graph import Graph
from hetnet.graph.records import describes, vector_hash

# The scope is the fingerprint of a file, for a workbook with the name of a sheet.
_FILE = "[0-9a-f]{12}"
_PLACE = re.compile(
    rf"{names.ID}(?:row-{_FILE}[^:]*|{_FILE}):|{names.BLANK}{_FILE}:|{names.RELATIVE}{_FILE}#"
)
_RECORD = names.ID + "content-of:"
_NESTING = 4
# Fewer IRIs are tested before Arrow is ready.
_MANY = 50_000


def is_place(iri: str) -> bool:
    """Whether an IRI names a place in one file with exactly these bytes."""
    return bool(_PLACE.match(iri))


def are_places(iris: Sequence[str]) -> np.ndarray:
    """As `is_place` for each."""
    if len(iris) < _MANY:
        return np.array(list(map(is_place, iris)), bool)
    return matches(
        iris.arrow if isinstance(iris, Texts) else texts_of(iris), f"^(?:{_PLACE.pattern})"
    )


def is_keyed(iri: str) -> bool:
    """Whether a minted IRI was made from a key, and not from a place or from content."""
    return not is_place(iri) and not iri.startswith(_RECORD)


def with_lasting_iris(graph: Graph, given: Mapping[int, str], merge: bool = True) -> Graph:
    """The graph with the `given` IRIs, and with IRIs made from content, not from positions."""
    nodes = graph.nodes
    # An IRI that is its own id was stated in RDF, and leaves as it came.
    places = np.flatnonzero(are_places(nodes.iris) if nodes.ids != nodes.iris else ())
    found = zip(places.tolist(), nodes.iris.take(places), nodes.ids.take(places), strict=True)
    placed = [node for node, iri, id in found if iri != id]
    iris = content_iris(graph, placed) | dict(given)
    graph = renamed(graph, iris)
    if graph.nodes is not nodes and len(set(graph.nodes.iris)) < len(graph):
        # Another input, such as earlier predictions, states an IRI that was minted here.
        builder = GraphBuilder()
        builder.statements(builder.include(graph)[1])
        return builder.build(merge)
    return graph


def content_iris(graph: Graph, wanted: list[int], *taken: Container[str]) -> dict[int, str]:
    """Distinct IRIs, which depend on what these nodes say and on no other record."""
    if not wanted:
        return {}
    own, around = _hashes(graph, wanted)
    iris, found = graph.nodes.iris, {}
    uses: dict[str, int] = {}

    def is_used(iri: str) -> bool:
        return iri in uses or any(iri in others for others in taken)

    for node in wanted:
        start = names.BLANK if iris[node].startswith(names.BLANK) else _RECORD
        iri = f"{start}{own[node]:016x}"
        if is_used(iri):
            iri = f"{start}{(own[node] + around[node]) % 2**64:016x}"
        stem = iri
        while is_used(iri):
            uses[stem] = uses.get(stem, 1) + 1
            iri = f"{stem}-{uses[stem]}"
        uses[iri], found[node] = 1, iri
    return found


def renamed(graph: Graph, iris: Mapping[int, str]) -> Graph:
    """The same graph, in which some nodes have other IRIs."""
    nodes = graph.nodes
    if (new := nodes.iris.replaced(iris)) is nodes.iris:
        return graph
    before = set(nodes.renamed.values())
    pairs = zip(nodes.iris.take(list(iris)), iris, strict=True)
    first = {old: node for old, node in pairs if old != iris[node] and node not in before}
    return replace(graph, nodes=replace(nodes, iris=new, renamed=nodes.renamed | first))


def _hashes(graph: Graph, wanted: list[int]) -> tuple[list[int], list[int]]:
    """For each node, a hash of what it says, and one of what links to it. Order does not count."""
    nodes, rows = graph.nodes, graph.statements
    is_wanted = np.zeros(len(graph) + len(graph.literals.values), bool)
    is_wanted[wanted] = True
    counts = np.array([describes(predicate.iri) for predicate in graph.predicates], bool)
    rows = rows[(is_wanted[rows.subject] | is_wanted[rows.object]) & ~rows.derived]
    rows = rows[counts[rows.predicate]]
    # A literal's code is below zero, and so indexes from the end.
    terms = np.zeros(len(is_wanted), np.uint64)
    used = distinct(rows.subject, rows.object)
    used = used[~is_wanted[used]]
    texts = graph.literals.values.take(~used[used < 0]) + nodes.ids.take(used[used >= 0])
    terms[used] = list(map(_hash, texts))
    fields = np.array([_hash(p.iri) for p in graph.predicates], np.uint64)[rows.predicate]

    def summed(chosen: np.ndarray, ends: np.ndarray, others: np.ndarray) -> np.ndarray:
        total = np.zeros(len(terms), np.uint64)
        np.add.at(total, ends[chosen], _mixed(_mixed(others[chosen]) + fields[chosen]))
        return total

    outward, inward = is_wanted[rows.subject], is_wanted[rows.object]
    own = summed(outward & ~inward, rows.subject, terms[rows.object])
    for block in graph.features.values():
        for row in np.flatnonzero(is_wanted[block.entities]).tolist():
            own[block.entities[row]] ^= np.uint64(vector_hash(block.matrix, row))
    # A node with no values of its own is hashed by the nodes that it links to.
    is_empty = is_wanted & (own == 0)
    own = np.where(is_wanted, own, terms)
    for _ in range(_NESTING):
        own = np.where(is_empty, summed(outward, rows.subject, own[rows.object]), own)
    # A node written as [ ] inside another has no other parent, and belongs to that one.
    is_inner = is_empty.copy()
    is_inner[
        [n for n, id in zip(wanted, nodes.ids.take(wanted), strict=True) if id[:3] == "_:["]
    ] = True
    whole = around = own
    for _ in range(_NESTING):
        around = summed(inward, rows.object, whole[rows.subject])
        whole = np.where(is_inner, own + around, own)
    return whole[: len(graph)].tolist(), around[: len(graph)].tolist()


def _hash(text: str) -> int:
    data = text.casefold().encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest())


def _mixed(values: np.ndarray) -> np.ndarray:
    """Scrambled, so that a sum of them tells which field had which value."""
    values = (values ^ (values >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(29))
