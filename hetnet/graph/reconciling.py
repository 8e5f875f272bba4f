"""A new graph's records under the IRIs that they have in a known one."""

from collections.abc import Collection, Iterator

import numpy as np

from hetnet.graph import names
from hetnet.graph.descriptions import are_comparable
from hetnet.graph.graph import Graph
from hetnet.graph.identity import Mention, find
from hetnet.graph.keys import column_key
from hetnet.graph.minting import content_iris, renamed
from hetnet.graph.naming import contains
from hetnet.graph.records import Records, describes

FROM_LIST = names.ID + "text-"
FROM_FRAME = names.ID + "frame-"


def reconciled(
    new: Graph,
    known: Graph,
    label: str | None = None,
    settled: Collection[str] = (),
    *,
    adding: bool = False,
) -> Graph:
    """`new`, in which an IRI is one of `known` only where it names the same record.

    `label` is the relation that may differ. A reader has looked for the `settled` IRIs already.
    With `adding`, texts in fields that a known record lacks may be more about that record.
    """
    if new.nodes is known.nodes or new.cache_for(known.nodes).get("is reconciled"):
        return new

    cache = new.cache_for(known.nodes)
    if (graph := cache.get("reconciled")) is None:
        graph = renamed(new, _Reconciler(new, known, label, settled).iris(adding))
        graph.cache_for(known.nodes)["is reconciled"] = True
        # In its own cache, a graph would stay in memory until cycles are collected.
        if graph is not new:
            cache["reconciled"] = graph
    return graph


class _Reconciler:
    def __init__(
        self, new: Graph, known: Graph, label: str | None, settled: Collection[str]
    ) -> None:
        self._new, self._known, self._settled = new, known, settled
        # A sample lacks some of its records' links.
        self._links = not known.report.sampled_from
        self._ours = Records(new, _local(new, _comparable(new, label)), label, self._links)
        self._label = label
        self._first_iris = {node: iri for iri, node in new.nodes.renamed.items()}
        nodes = new.nodes
        merged = np.flatnonzero(nodes.canonical != np.arange(len(new))).tolist()
        # A reader has merged these with a known node.
        self._joined = {
            int(nodes.canonical[n]) for n in merged if nodes.iris[n] in known.nodes.by_iri
        }

    @property
    def _theirs(self) -> Records:
        known, label = self._known, self._label
        return known.cached(
            ("records", label),
            lambda: Records(known, _local(known, _described(known)), label, self._links),
        )

    def iris(self, adding: bool) -> dict[int, str]:
        """The nodes that need another IRI, with it."""
        nodes, known = self._new.nodes, self._known.nodes
        if not len(self._ours.members) and not nodes.renamed and not known.renamed:
            return {}
        asked = [
            e
            for e in self._ours.members.tolist()
            if e not in self._joined and not self._is_value(e)
        ]
        iris = {entity: known.iris[there] for entity, there in self._matches(asked, adding)}
        claimed, is_asked, clashing = set(iris.values()), set(asked), []
        for node, iri in enumerate(nodes.iris):
            there = known.by_iri.get(iri)
            if node in iris:
                continue
            if iri in claimed or (node in is_asked and self._is_record(there)):
                clashing.append(node)
            elif there is None and node not in is_asked and node not in self._joined:
                # It has nothing but its key to go by.
                same = known.as_read(self._first_iris.get(node, iri))
                if same is None or iri in self._settled:
                    continue
                if known.iris[same] not in claimed and known.iris[same] not in nodes.by_iri:
                    claimed.add(iris.setdefault(node, known.iris[same]))
        return iris | content_iris(self._new, clashing, nodes.by_iri, known.by_iri)

    def _matches(self, entities: list[int], adding: bool) -> Iterator[tuple[int, int]]:
        if not entities:
            return
        mentions = [Mention(self._key(e), "", self._ours.describe(e)) for e in entities]
        iris = self._new.nodes.iris
        staying = {i for i, entity in enumerate(entities) if iris[entity] in self._settled}
        if self._known.report.sampled_from:
            # Most records are not in a sample, and would be taken for their nearest look-alike.
            staying = set(range(len(entities)))
        for i, there in find(mentions, self._theirs, distinct=True, staying=staying).items():
            if self._is_other_kind(entities[i], there):
                continue
            theirs = self._theirs.describe(there)
            if adding or not theirs.texts or are_comparable(mentions[i].description, theirs):
                yield entities[i], there

    def _is_other_kind(self, entity: int, there: int) -> bool:
        """Whether known types tell two records apart, as a track from the album of its name."""
        new, known = self._new, self._known
        if self._key(entity) == known.nodes.iris[there]:
            return False
        ours, theirs = new.narrowest_type(entity), known.narrowest_type(there)
        return (
            ours != theirs
            and ours is not None
            and theirs is not None
            and len(known.members_of(ours)) > 0
            and not contains(known.members_of(ours), there)
            and not contains(new.members_of(theirs), entity)
        )

    def _key(self, node: int) -> str:
        """Its IRI, or the one that its reader gave, if only that is known."""
        iri, first, known = (
            self._new.nodes.iris[node],
            self._first_iris.get(node),
            self._known.nodes,
        )
        return iri if iri in known.by_iri or not first or known.as_read(first) is None else first

    def _is_record(self, node: int | None) -> bool:
        canonical = self._known.nodes.canonical
        return node is not None and int(canonical[node]) in self._theirs.member_set

    def _is_value(self, entity: int) -> bool:
        """Whether its key is its name, as with an author or a keyword: the key is then content."""
        texts = dict(self._ours.describe(entity).texts)
        id = self._new.nodes.ids[entity].casefold()
        return any(id.startswith(texts[k].casefold()) for k in ("name", "preflabel") if k in texts)


def _described(graph: Graph) -> np.ndarray:
    """The nodes with more to say than their type."""
    rows = graph.statements
    said = rows.subject[rows.predicate != graph.predicate_codes.get(names.RDF_TYPE, -1)]
    return np.concatenate([said, *(block.entities for block in graph.features.values())])


def _comparable(graph: Graph, label: str | None) -> np.ndarray:
    """Links add up, so new ones contradict nothing, unless they fill several columns of a row."""
    rows = graph.statements
    columns = {column_key(column.name) for column in graph.report.columns if column.role == "link"}
    cells = [
        np.unique(relation.sources)
        for name, relation in (graph.relations.items() if columns else ())
        if column_key(name) in columns and describes(relation.iri) and relation.iri != label
    ]
    sources, counts = np.unique(np.concatenate([rows.subject[:0], *cells]), return_counts=True)
    vectors = (block.entities for block in graph.features.values())
    return np.concatenate([rows.subject[rows.object < 0], sources[counts > 1], *vectors])


def _local(graph: Graph, nodes: np.ndarray) -> np.ndarray:
    """The entities of these nodes that have a made-up IRI."""
    entities, iris = np.unique(graph.nodes.canonical[nodes]), graph.nodes.iris
    # Texts and rows given as X have no keys that could be confused, and each wants its own answer.
    wanted = [
        names.is_local(iris[e]) and not iris[e].startswith((FROM_LIST, FROM_FRAME))
        for e in entities.tolist()
    ]
    return entities[np.array(wanted, bool)]
