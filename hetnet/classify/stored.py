"""A fitted model at work on a stored graph: scoring, explaining, and learning from exact vectors.

The views that need links are worked out on blocks. All else runs unchanged on each block's content.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator

from hetnet.augment.base import Augmenter
from hetnet.classify.base import Classifier
from hetnet.classify.delta_knn import DeltaKNN
from hetnet.classify.sources import EvidenceSource, Source
from hetnet.classify.stack import Stack
from hetnet.classify.wrapper import Wrapper
from hetnet.core.blocks import Blocks, each
from hetnet.core.blocks.tables import ROWS_AT_ONCE, Reader, as_a_whole, deferred
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, chunk_cells, stacked
from hetnet.core.notices import tracking
from hetnet.features import View
from hetnet.features.base import TransformerView, takes_texts
from hetnet.features.widths import widths
from hetnet.graph import Entities, Graph
from hetnet.graph.entities import in_population, population_hiding
from hetnet.graph.exploring import has_links
from hetnet.graph.joining import as_aligned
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
    if model._decider(top, min_score).needs_batch:
        problem = f"{type(model.decider_).__name__} must see the scores of all entities at once"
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
        each(_by_date, which, *(deferred(view.transform(own)) for own in seen))
        for view in _linked_views(model)
    ]
    linked = {
        key: each(_chosen, which, *(has_links(own.graph, key) for own in seen))
        for key in _relations_asked(model)
    }
    # What is computed on first use lies beside a model, and would not travel with it.
    ready = copy(model)
    ready.__dict__.update(decider_=model.decider_, certainty_=model.certainty_, n_jobs=1)
    shared, keys = graph.layout.backend.share(ready), list(linked)

    def label(content: Graph, nodes: np.ndarray, *given: Any) -> Any:
        own, places = shared.value, np.flatnonzero(nodes >= 0)
        views = dict(zip(_linked_views(own), given[len(keys) :], strict=True))
        part = Part(views, dict(zip(keys, given, strict=False)))
        with tracking(lambda steps, *_: steps), config_context(working_memory=memory):
            found = own.classify(
                _in_block(own, content, places, part),
                top=top,
                min_score=min_score,
                keep=keep,
                together=False,
            )
        return finish(found, nodes[places])

    content = Blocks(graph.layout, graph.content, as_a_whole)
    return each(label, content, X.index, *linked.values(), *vectors)


def explained(
    model: Classifier, graph: StoredGraph, node: int, label: str | None = None
) -> Explanation:
    """Why one node has its score for a class, by default its best."""
    check_can_be_stored(model)
    X, layout = stored_entities(model, graph).select(np.array([node])), graph.layout
    (X,), _ = _as_seen(model, X)
    number = int(layout.bounds.searchsorted(node, "right")) - 1
    (content,) = layout.backend.collect(lambda block: block, [graph.content], [number])
    vectors = {view: view.transform(X) for view in _linked_views(model)}
    linked = {key: has_links(X.graph, key)[X.index] for key in _relations_asked(model)}
    part = Part(
        {view: lambda _, own=own: own.copy() for view, own in vectors.items()},
        {key: own.repeat(len(content)) for key, own in linked.items()},
        X,
    )
    return model.explain(_in_block(model, content, X.index - layout.bounds[number], part), label)


def stored_entities(model: Classifier, graph: StoredGraph) -> Entities:
    """The training entities, in the stored graph."""
    return replace(model.training_, graph=graph, hiding=population_hiding(model.training_))  # type: ignore[arg-type]


def check_can_be_stored(model: Classifier) -> None:
    """Refuse a model with a part that could look at links in ways of its own."""
    for part in fitted_parts(model):
        if isinstance(part, Source) and (
            other := next(filter(_needs_memory, fitted_parts(part)), None)
        ):
            raise _refusal(f"the source {part.description!r} ({_name(other)})")
    if other := next(filter(_needs_memory, fitted_parts(model)), None):
        raise _refusal(_name(other))


def fitted_parts(part: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """A fitted estimator and all within it, each once, and after those that it is made of."""
    seen = set() if seen is None else seen
    if isinstance(part, list | tuple):
        if part and isinstance(part[0], BaseEstimator):
            for item in part:
                yield from fitted_parts(item, seen)
    elif isinstance(part, BaseEstimator) and id(part) not in seen:
        seen.add(id(part))
        for name, value in sorted(vars(part).items()):
            if name.endswith("_"):
                yield from fitted_parts(value, seen)
        yield part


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
        groups = [np.flatnonzero(which[rows] == number) for number in range(len(readers))]
        parts = [own(rows[group]) for own, group in zip(readers, groups, strict=True)]
        return stacked(parts)[np.argsort(np.concatenate(groups))]

    return read if readers[1:] else readers[0]


def _chosen(which: Any, *columns: np.ndarray) -> np.ndarray:
    return np.choose(which, columns)


def _rows_at_once(model: Classifier, X: Entities, wanted: Blocks) -> int:
    """Fewer than usual, if entities that lie together all walk through a hub."""

    def widest(counts: np.ndarray) -> float:
        return np.add.reduceat(counts, np.arange(0, len(counts), _RUN)).max()

    found: list[Any] = [own for view in linked_parts(model) if (own := widths(view, X)) is not None]
    most = max(each(widest, reduce(np.maximum, found) * wanted).blocks()) if found else 0
    return int(np.clip(_RUN * _WALKS * chunk_cells() / max(1, most), 1, ROWS_AT_ONCE))


def _needs_memory(part: Any) -> bool:
    if isinstance(part, TransformerView):
        return not takes_texts(part.transformer)
    if not isinstance(part, View | Source | Classifier | Augmenter):
        return False
    if not type(part).__module__.startswith("hetnet."):
        return True
    if isinstance(part, Classifier):
        return not isinstance(part, Stack | Wrapper | DeltaKNN)
    if isinstance(part, View):
        return part.needs_links and bool(getattr(part, "augmenters_", None))
    return isinstance(part, Augmenter) and part.needs_graph


def _name(part: Any) -> str:
    if isinstance(part, View) and (augmenters := getattr(part, "augmenters_", None)):
        return f"{type(part).__name__} with {type(augmenters[0]).__name__}"
    return type(getattr(part, "transformer", part)).__name__


def _refusal(subject: str) -> InputError:
    cure = "Use the engine memory, or train without it."
    return InputError(f"{subject} needs the whole graph in memory", cure=cure)


def _linked_views(model: Classifier) -> list[View]:
    sources = (part for part in fitted_parts(model) if isinstance(part, EvidenceSource))
    return list(dict.fromkeys(s.view_ for s in sources if s.needs_links and s.learner_ is not None))


def _relations_asked(model: Classifier) -> list[tuple[str, ...] | None]:
    """Those of each combiner, and None for all."""
    combiners = (part.combiner_ for part in fitted_parts(model) if isinstance(part, Stack))
    found = (getattr(part, "relations_", None) for own in combiners for part in fitted_parts(own))
    return list(dict.fromkeys([None, *found]))


def _in_block(model: Classifier, content: Graph, places: np.ndarray, part: Part) -> Entities:
    X = replace(model.training_, graph=replace(content), index=places.astype(np.int32))
    part.mark(X.graph)
    for inner in fitted_parts(model):
        if isinstance(inner, Classifier):
            as_aligned(X, inner.training_)
    return X
