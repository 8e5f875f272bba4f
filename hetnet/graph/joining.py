"""Joining entities from another file to the graph that a model was trained on."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from hetnet.graph.appending import appended, settled_predicates, translated
from hetnet.graph.cells import outdated, without
from hetnet.graph.columns import Statements
from hetnet.graph.entities import Entities, same_entities
from hetnet.graph.graph import Graph
from hetnet.graph.growth import note_growth
from hetnet.graph.needs import Need
from hetnet.graph.ontology import entailed
from hetnet.graph.reconciling import reconciled
from hetnet.graph.stored import Part, part_of
from hetnet.graph.timeline import uncut

_ALIGNED, _APART = "is aligned", "as a graph of its own"


def join(known: Graph, new: Graph) -> tuple[Graph, np.ndarray]:
    """Both graphs in one, and the index there of each entity of `new`.

    The entities of `known` keep their indices. Where both graphs give an entity values for one
    predicate, those of `new` replace the others; links and types add up.
    """
    part, moved = translated(known, new)
    statements, _ = appended(known.statements, part.statements, len(known))
    return replace(part, statements=statements), part.nodes.canonical[moved]


def align(X: Entities, training: Entities, *, joined: bool = False) -> Entities:
    """`X` as a model trained on `training` must see it, with the same things hidden.

    The result's graph either has all entities of the training graph, at their old indices, or
    is a graph of its own without any link. With `joined`, it is always the former.
    """
    known, hiding = training.graph, training.hiding
    # The graph as of a date stays so, for a model inside the one that chose the date.
    state = (given := uncut(X.graph)).cache_for(known).get(_ALIGNED)
    if given is known or part_of(X.graph) or (state and not (joined and state == _APART)):
        return replace(training, graph=X.graph, index=X.index)
    if X.graph.whole is known.whole:
        return training.select(X.index)
    parts = _parts(known.whole)
    if X.graph.whole in parts and parts[X.graph.whole] is None:
        return training.select(known.nodes.canonical[X.index])
    # What is hidden depends on X only if it has entities outside the target types.
    outsiders = np.setdiff1d(X.index, hiding.members(X.graph))
    if (places := parts.get(X.graph.whole)) is not None and not (hiding.label and len(outsiders)):
        return training.select(known.nodes.canonical[places[X.index]])

    def reconcile() -> tuple[Graph, np.ndarray]:
        new = reconciled(X.graph.whole, known.whole, hiding.label)
        members = np.union1d(hiding.members(new), X.index)
        for label in () if hiding.targets else hiding.labels:
            # Without a type to tell, all that have a label are targets, as they were in training.
            members = np.union1d(members, entailed(new, label)[0])
        return new, members

    def apart() -> tuple[Graph, np.ndarray] | None:
        new, members = reconcile()
        visible = hiding.apply(new, members)
        if visible.relations or (same_entities(new, known)[members] >= 0).any():
            return None
        graph = _with_kinds_of(known, visible)
        graph.cache_for(known)[_ALIGNED] = _APART
        return graph, new.nodes.canonical

    def together() -> tuple[Graph, np.ndarray]:
        graph, moved = _joined(training, *reconcile())
        graph.cache_for(known)[_ALIGNED] = True
        _parts(graph.whole).update({**parts, X.graph.whole: moved, known.whole: None})
        return graph, moved

    key = hiding, outsiders.tobytes()
    found = None if joined else X.graph.cached((*key, _APART), apart, known)
    graph, moved = found or X.graph.cached(key, together, known)
    return replace(training, graph=graph, index=moved[X.index])


def _joined(training: Entities, new: Graph, targets: np.ndarray) -> tuple[Graph, np.ndarray]:
    """As `join`, without what the task hides of its old entities and of the new `targets`."""
    known, hiding, size = training.graph, training.hiding, len(training.graph)
    part, moved = translated(known.whole, new)
    canonical = part.nodes.canonical
    moved = canonical[moved]
    # A record that was exported again goes by its new id.
    part.nodes.set_ids(dict(zip(moved[targets].tolist(), new.nodes.ids.take(targets), strict=True)))
    stale = outdated(known.whole, new, part, hiding.labels)

    def current(graph: Graph) -> Statements:
        return without(graph.statements, stale) if len(stale) else graph.statements

    statements, added = appended(current(known.whole), part.statements, size)
    whole = replace(part, statements=statements)

    is_member = np.zeros(len(whole), bool)
    is_member[hiding.members(known)] = is_member[training.index] = True
    were_members = is_member[:size].copy()
    is_member[moved[targets]] = True
    if (
        hiding.is_local
        and np.array_equal(canonical[:size], known.nodes.canonical)
        and np.array_equal(is_member[:size], were_members)
        and set(new.report.restatements) <= set(known.report.restatements)
    ):
        # All that was hidden stays so, and nothing else of the known graph needs to be.
        visible = hiding.apply(part, np.flatnonzero(is_member)).statements
        graph = whole
        if known is not known.whole or visible is not part.statements:
            statements, added = appended(current(known), visible, size)
            graph = whole.with_statements(statements)
        if added is not None and not len(stale):
            featured = (moved[block.entities] for block in new.features.values())
            note_growth(graph, known, added, np.concatenate([moved[:0], *featured]))
        return graph, moved
    # Without a target type, the labels of entities that were kept for a test must stay hidden.
    stated, shown = (g.assignments(hiding.label or "")[0] for g in (known.whole, known))
    members = np.r_[np.flatnonzero(is_member), np.setdiff1d(stated, shown)]
    return hiding.apply(whole, canonical[members]), moved


def _parts(whole: Graph) -> WeakKeyDictionary[Graph, np.ndarray | None]:
    """The graphs that were joined into this one, with their nodes' places unless those stayed."""
    return whole.cached("parts", WeakKeyDictionary)


def as_aligned(X: Entities, training: Entities) -> Entities:
    """Mark entities that are as `align` would give them, so that it leaves them alone."""
    X.graph.cache_for(training.graph)[_ALIGNED] = True
    return X


def with_only_text(X: Entities, field: str, training: Entities) -> Entities:
    """Aligned entities as they would be if `field` were the graph's only text."""
    graph = X.graph.cached(("only text", field), partial(_only_text, field, X.graph))
    if part := part_of(X.graph):
        own = (need for need in part.vectors if isinstance(need, OnlyText) and need.field == field)
        Part({need.need: part.vectors[need] for need in own}).mark(graph)
    return as_aligned(replace(X, graph=graph), training)


@dataclass(frozen=True)
class OnlyText:
    """A `Need`, in a stored graph that is `with_only_text`."""

    field: str
    need: Need

    def _from_graph(self, X: Any) -> Any:
        build = partial(X.graph.with_content, partial(_only_text, self.field))
        graph = X.graph.cached(("only text", self.field), build)
        return self.need._from_graph(replace(X, graph=graph))


def text_fields(graph: Graph) -> list[str]:
    """The names for `with_only_text`. A block may lack some that the whole graph has."""
    needs = part.vectors if (part := part_of(graph)) else ()
    given = dict.fromkeys(need.field for need in needs if isinstance(need, OnlyText))
    return list(given) or [field.name for field in graph.fields_of("text")]


def _only_text(field: str, graph: Graph) -> Graph:
    others = [graph.predicate_codes[f.iri] for f in graph.fields_of("text") if f.name != field]
    rows = graph.statements
    kept = rows[(rows.object >= 0) | ~np.isin(rows.predicate, others)]
    return _with_kinds_of(graph, graph).with_statements(kept)


def _with_kinds_of(known: Graph, graph: Graph) -> Graph:
    return replace(
        graph, predicates=settled_predicates(known, graph), given_language=known.language
    )
