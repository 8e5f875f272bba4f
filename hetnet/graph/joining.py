"""Joining entities from another file to the graph that a model was trained on."""

from dataclasses import replace

import numpy as np

from hetnet.graph.builder import GraphBuilder
from hetnet.graph.columns import Statements
from hetnet.graph.entities import Entities, same_entities
from hetnet.graph.graph import Graph
from hetnet.graph.reconciling import reconciled

_ALIGNED = "is aligned"


def join(known: Graph, new: Graph) -> tuple[Graph, np.ndarray]:
    """Both graphs in one, and the index there of each entity of `new`.

    The entities of `known` keep their indices. Where both graphs give an entity values for one
    predicate, those of `new` replace the others; links and types add up.
    """
    builder = GraphBuilder(known.language)
    _, old = builder.include(_with_kinds_of(known, known))
    moved, fresh = builder.include(new)
    fresh_values = fresh[fresh.object < 0]
    replaced = (old.object < 0) & np.isin(_value_keys(old), _value_keys(fresh_values))
    builder.statements(old[~replaced])
    builder.statements(fresh)
    joined = builder.build()
    return joined, joined.nodes.canonical[moved]


def align(X: Entities, training: Entities) -> Entities:
    """`X` as a model trained on `training` must see it, with the same things hidden.

    The result's graph either has all entities of the training graph, at their old indices, or
    is a graph of its own without any link.
    """
    known, hiding = training.graph, training.hiding
    if X.graph is known or X.graph.cache_for(known).get(_ALIGNED):
        return replace(training, graph=X.graph, index=X.index)
    if X.graph.whole is known.whole:
        return training.select(X.index)

    def build() -> tuple[Graph, np.ndarray]:
        new = reconciled(X.graph.whole, known.whole, hiding.label)
        members = np.union1d(hiding.members(new), X.index)
        visible = hiding.apply(new, members)
        if not visible.relations and (same_entities(new, known)[members] < 0).all():
            graph, moved = _with_kinds_of(known, visible), new.nodes.canonical
        else:
            whole, moved = join(known.whole, new)
            whole = _with_ids(whole, moved[members], [new.nodes.ids[e] for e in members.tolist()])
            old_members = np.r_[hiding.members(known), training.index]
            members = np.union1d(whole.nodes.canonical[old_members], moved[members])
            graph = hiding.apply(whole, members)
        graph.cache_for(known)[_ALIGNED] = True
        return graph, moved

    # What is hidden depends on X only if it has entities outside the target types.
    outsiders = np.setdiff1d(X.index, hiding.members(X.graph))
    graph, moved = X.graph.cached((hiding, outsiders.tobytes()), build, known)
    return replace(training, graph=graph, index=moved[X.index])


def as_aligned(X: Entities, training: Entities) -> Entities:
    """Mark entities that are as `align` would give them, so that it leaves them alone."""
    X.graph.cache_for(training.graph)[_ALIGNED] = True
    return X


def with_only_text(X: Entities, field: str, training: Entities) -> Entities:
    """Aligned entities as they would be if `field` were the graph's only text."""

    def build() -> Graph:
        graph = X.graph
        others = [graph.predicate_codes[f.iri] for f in graph.fields_of("text") if f.name != field]
        rows = graph.statements
        kept = rows[(rows.object >= 0) | ~np.isin(rows.predicate, others)]
        return _with_kinds_of(graph, graph).with_statements(kept)

    return as_aligned(replace(X, graph=X.graph.cached(("only text", field), build)), training)


def _with_ids(graph: Graph, entities: np.ndarray, ids: list[str]) -> Graph:
    """A record that was exported again goes by its new id."""
    every = list(graph.nodes.ids)
    for entity, id in zip(entities.tolist(), ids, strict=True):
        every[entity] = id
    return replace(graph, nodes=replace(graph.nodes, ids=every))


def _value_keys(rows: Statements) -> np.ndarray:
    return rows.subject.astype(np.int64) << 32 | rows.predicate


def _with_kinds_of(known: Graph, graph: Graph) -> Graph:
    """A few new values must not change what a field was taken for in training."""
    kinds = {field.iri: field.kind for field in known.fields.values()}
    predicates = tuple(replace(p, kind=kinds.get(p.iri, p.kind)) for p in graph.predicates)
    return replace(graph, predicates=predicates, given_language=known.language)
