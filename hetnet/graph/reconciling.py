"""A new graph's records under the IRIs that they have in a known one."""

from collections import ChainMap
from collections.abc import Collection

import numpy as np

from hetnet.graph import names
from hetnet.graph.graph import Graph
from hetnet.graph.identity import Mention, find
from hetnet.graph.minting import content_iris, renamed
from hetnet.graph.records import Records, is_local

_LISTED = names.ID + "text-"


def reconciled(
    new: Graph, known: Graph, label: str | None = None, settled: Collection[str] = ()
) -> Graph:
    """`new`, in which an IRI is one of `known` only where it names the same record.

    `label` is the relation that may differ. A reader has looked for the `settled` IRIs already.
    """
    if new.nodes is known.nodes or vars(new).get("_reconciled_with") is known.nodes:
        return new

    def build() -> Graph:
        graph = renamed(new, _iris(new, known, label, settled))
        vars(graph)["_reconciled_with"] = known.nodes
        return graph

    return new.cached(("reconciled", known.nodes), build)


def _iris(new: Graph, known: Graph, label: str | None, settled: Collection[str]) -> dict[int, str]:
    nodes, theirs = new.nodes, known.nodes
    described = _local_records(new)
    if not len(described):
        return {}
    records = known.cached(("records", label), lambda: Records(known, _local_records(known), label))
    # A reader has merged these with a known node, or they only give a name to a value in a cell.
    merged = np.flatnonzero(nodes.canonical != np.arange(len(new))).tolist()
    joined = {int(nodes.canonical[n]) for n in merged if nodes.iris[n] in theirs.by_iri}
    own = Records(new, described, label)
    first_iris = {node: iri for iri, node in nodes.renamed.items()}

    def key(node: int) -> str:
        first = first_iris.get(node, "")
        is_known = nodes.iris[node] in theirs.by_iri or theirs.as_read(first) is None
        return nodes.iris[node] if is_known else first

    entities = [e for e in described.tolist() if e not in joined and not _is_value(own, e)]
    mentions = [Mention(key(entity), "", own.describe(entity)) for entity in entities]
    staying = {i for i, entity in enumerate(entities) if nodes.iris[entity] in settled}
    found = find(mentions, records, distinct=True, staying=staying)
    iris = {entities[i]: theirs.iris[entity] for i, entity in found.items()}
    # What is only linked to, here or there, has nothing but its key to go by.
    claimed, asked = set(iris.values()), set(entities)
    strangers = []

    def is_record(node: int | None) -> bool:
        return node is not None and int(theirs.canonical[node]) in records.member_set

    for node, iri in enumerate(nodes.iris):
        if node in iris:
            continue
        there = theirs.by_iri.get(iri)
        if iri in claimed or (node in asked and is_record(there)):
            strangers.append(node)
        elif there is None and node not in asked and node not in joined:
            same = theirs.as_read(first_iris.get(node, iri))
            if (
                same is not None
                and theirs.iris[same] not in claimed
                and theirs.iris[same] not in nodes.by_iri
                and nodes.iris[node] not in settled
            ):
                iris[node] = theirs.iris[same]
    return iris | content_iris(new, strangers, ChainMap(nodes.by_iri, theirs.by_iri))


def _local_records(graph: Graph) -> np.ndarray:
    """The entities with a made-up IRI, and with more to say than their type."""
    rows, iris = graph.statements, graph.nodes.iris
    said = rows.subject[rows.predicate != graph.predicate_codes.get(names.RDF_TYPE, -1)]
    vectors = (block.entities for block in graph.features.values())
    described = np.unique(graph.nodes.canonical[np.concatenate([said, *vectors])])
    # Texts given as a list have no keys that could be confused, and each wants its own answer.
    return described[
        [is_local(iris[e]) and not iris[e].startswith(_LISTED) for e in described.tolist()]
    ]


def _is_value(records: Records, entity: int) -> bool:
    """Whether its key is its name, as with an author or a keyword: the key is then content."""
    texts = dict(records.describe(entity).texts)
    id = records.graph.nodes.ids[entity].casefold()
    return any(
        id.startswith(texts[key].casefold()) for key in ("name", "preflabel") if key in texts
    )
