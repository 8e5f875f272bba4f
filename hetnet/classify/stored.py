"""A fitted model at work on a stored graph: scoring, explaining, and learning from exact vectors.

The views that need links are worked out on blocks. All else runs unchanged on each block's content.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
from sklearn import config_context, get_config

from hetnet.augment.base import Augmenter
from hetnet.classify.base import Classifier
from hetnet.classify.sources import Source
from hetnet.core.blocks import Blocks, each, kept
from hetnet.core.blocks.tables import ROWS_AT_ONCE, Reader, deferred
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, chunk_cells, stacked
from hetnet.core.notices import tracking
from hetnet.decide import PCut
from hetnet.decide.block_quotas import innermost, shared_out, with_quotas
from hetnet.features import View
from hetnet.features.base import Snapshots, TransformerView, takes_texts
from hetnet.features.widths import widths
from hetnet.graph import Entities, Graph
from hetnet.graph.entities import in_population, population_hiding
from hetnet.graph.needs import inner_parts, needs_of
from hetnet.graph.stored import Part, StoredGraph
from hetnet.results import Explanation, Predictions

# Walks are counted for runs of so many rows, and held up to so many times `chunk_cells`.
_RUN, _WALKS = 256, 3
# Each date for which the graph is cut takes a copy of it.
_MOST_DATES = 10


def classified(
    model: Classifier,
    graph: StoredGraph,
    finish: Callable[[Predictions, np.ndarray], Any],
    wanted: Blocks | None = None,
    *,
    top: int | None = None,
    min_score: float | None = None,
    keep: int = 10,
) -> Blocks:
    """For each block, what `finish` makes of its predictions, and of their entities' numbers.

    `wanted` marks the entities to label: by default, those of the task that did not train.
    """
    check_can_be_stored(model)
    decider = model._decider(top, min_score)
    if decider.needs_batch and type(cut := innermost(decider)) is not PCut:
        problem = f"{type(cut).__name__} must see the scores of all entities at once"
        raise InputError(problem, cure="Give --top or --min-score, or use another threshold.")
    X = stored_entities(model, graph)
    if wanted is None:
        wanted = in_population(X, X) & (X.rows_by_entity(X.graph) < 0)
    rows = graph.layout.rows_at_once = _rows_at_once(model, X, wanted)
    # Tables of entities by classes go by in chunks that follow this setting.
    share = rows * model.labels_.shape[1] / chunk_cells() if rows < ROWS_AT_ONCE else 1
    memory = get_config()["working_memory"] * min(1, share)
    X = replace(X, index=each(np.where, wanted, graph.layout.nodes, -1))
    seen, which = _as_seen(model, X)
    vectors = [
        each(_by_date, which, *(deferred(need._from_graph(own)) for own in seen))
        for need in needs_of(model)
    ]
    # What is computed on first use lies beside a model, and would not travel with it.
    ready = copy(model)
    ready.__dict__.update(decider_=model.decider_, certainty_=model.certainty_, n_jobs=1)
    shared = graph.layout.backend.share(ready)
    options: Any = {"top": top, "min_score": min_score, "keep": keep, "together": False}

    def label(end: Any, quotas: Any, content: Graph, nodes: np.ndarray, *given: Reader) -> Any:
        own, places = copy(shared.value), np.flatnonzero(nodes >= 0)
        if quotas is not None:
            # Certainty knows the model's own decider by its identity.
            calibration = copy(own.certainty_.calibration)
            own.decider_ = calibration.decider_ = with_quotas(own.decider_, quotas)
            own.certainty_ = replace(own.certainty_, calibration=calibration)
        part = Part(dict(zip(needs_of(own), given, strict=True)))
        with tracking(lambda steps, *_: steps), config_context(working_memory=memory):
            found = own.classify(_in_block(own, content, places, part), **options)
        return end(found, nodes[places])

    tables, quotas = (graph.graphs(), X.index, *vectors), None
    if decider.needs_batch:
        # A first pass assigns nothing, and only gathers the scores.
        quotas = shared_out(cut, kept(each(label, _seen, np.zeros(len(cut.prior_), int), *tables)))
    return each(label, finish, quotas, *tables)


def explained(
    model: Classifier, graph: StoredGraph, node: int, label: str | None = None
) -> Explanation:
    """Why one node has its score for a class, by default its best."""
    check_can_be_stored(model)
    X, layout = stored_entities(model, graph).select(np.array([node])), graph.layout
    (X,), _ = _as_seen(model, X)
    number = int(layout.bounds.searchsorted(node, "right")) - 1
    (content,) = layout.backend.collect(lambda block: block, [graph.content], [number])
    rows = {need: need._from_graph(X) for need in needs_of(model)}
    part = Part({need: partial(_repeated, own, len(content)) for need, own in rows.items()}, X)
    return model.explain(_in_block(model, content, X.index - layout.bounds[number], part), label)


def stored_entities(model: Classifier, graph: StoredGraph) -> Entities:
    """The training entities, in the stored graph."""
    return replace(model.training_, graph=graph, hiding=population_hiding(model.training_))  # type: ignore[arg-type]


def check_can_be_stored(model: Classifier) -> None:
    """Refuse a model with a part that could look at links in ways of its own."""
    needs_memory = partial(_needs_memory, is_timed=model.training_.times is not None)
    for part in fitted_parts(model):
        if isinstance(part, Source) and (
            other := next(filter(needs_memory, fitted_parts(part)), None)
        ):
            raise _refusal(f"the source {part.description!r} ({_name(other)})")
    if other := next(filter(needs_memory, fitted_parts(model)), None):
        raise _refusal(_name(other))


def fitted_parts(part: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """A fitted estimator and all within it, each once, and after those that it is made of."""
    seen = set() if seen is None else seen
    if id(part) not in seen:
        seen.add(id(part))
        for inner in part if isinstance(part, list) else inner_parts(part):
            yield from fitted_parts(inner, seen)
        yield from () if isinstance(part, list) else [part]


def linked_parts(part: Any) -> list[View]:
    """The views among `fitted_parts` that need links."""
    return [own for own in fitted_parts(part) if isinstance(own, View) and own.needs_links]


def _as_seen(model: Classifier, X: Entities) -> tuple[list[Entities], Any]:
    """The entities in each graph that gives some their scores, and which of these each node has.

    A model that was trained as of one date knows no timeline, and sees the graph of each date.
    """
    graph: Any = X.graph
    if graph.timeline is None or model.training_.times is not None:
        return [X], 0
    now = graph.timeline.now(X.index)
    found = each(lambda own, nodes: np.unique(own[nodes >= 0])[: _MOST_DATES + 1], now, X.index)
    dates = np.unique(np.concatenate([*found.blocks()]) if isinstance(found, Blocks) else found)
    if len(dates) > _MOST_DATES:
        raise InputError(
            f"the model was trained as of one date, and these entities have over {_MOST_DATES}",
            cure="Label fewer dates at a time, or train on entities of several dates.",
        )
    plain = replace(graph, timeline=None)
    seen = [
        replace(
            X,
            graph=plain.without_nodes(graph.timeline.dates > date),
            index=each(np.where, now == date, X.index, -1),
        )
        for date in dates
    ]
    return seen or [replace(X, graph=plain)], each(np.searchsorted, dates[:-1], now)


def _by_date(which: Any, *readers: Reader) -> Reader:
    def read(rows: Any) -> Matrix:
        rows = np.arange(len(which)) if rows is None else rows
        groups = [np.flatnonzero(which[rows] == number) for number in range(len(readers))]
        parts = [own(rows[group]) for own, group in zip(readers, groups, strict=True)]
        return stacked(parts)[np.argsort(np.concatenate(groups))]

    return read if readers[1:] else readers[0]


def _seen(found: Any, _: np.ndarray) -> Matrix:
    return innermost(found.model.decider_).seen


def _repeated(row: Matrix, size: int, places: np.ndarray | None) -> Matrix:
    return row[np.zeros(size if places is None else len(places), int)]


def _rows_at_once(model: Classifier, X: Entities, wanted: Blocks) -> int:
    """Fewer than usual, if entities that lie together all walk through a hub."""

    def widest(counts: np.ndarray) -> float:
        return np.add.reduceat(counts, np.arange(0, len(counts), _RUN)).max()

    found: list[Any] = [own for view in linked_parts(model) if (own := widths(view, X)) is not None]
    most = max(each(widest, reduce(np.maximum, found) * wanted).blocks()) if found else 0
    return int(np.clip(_RUN * _WALKS * chunk_cells() / max(1, most), 1, ROWS_AT_ONCE))


def _needs_memory(part: Any, is_timed: bool) -> bool:
    if isinstance(part, TransformerView):
        return not takes_texts(part.transformer)
    if not isinstance(part, View | Source | Classifier | Augmenter):
        return False
    if not type(part).__module__.startswith("hetnet."):
        return True
    if isinstance(part, Classifier):
        return part._reads_graph
    return (isinstance(part, Snapshots) and is_timed and part.needs_links) or _is_by_files(part)


def _is_by_files(part: Any) -> bool:
    return hasattr(part, "collections_") and part.collections_.are_files


def _name(part: Any) -> str:
    name = type(getattr(part, "transformer", part)).__name__
    if isinstance(part, Classifier) and part._reads_graph:
        return f"this program of a {name}"
    return f"{name} by files" if _is_by_files(part) else name


def _refusal(subject: str) -> InputError:
    cure = "Use the engine memory, or train without it."
    return InputError(f"{subject} needs the whole graph in memory", cure=cure)


def _in_block(model: Classifier, content: Graph, places: np.ndarray, part: Part) -> Entities:
    X = replace(model.training_, graph=replace(content), index=places.astype(np.int32))
    part.mark(X.graph)
    return X
