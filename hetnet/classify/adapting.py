"""Fitting a model that was trained on a sample to the whole of a stored graph."""

from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.classify.base import Classifier
from hetnet.classify.combine.guessed import GuessCombiner
from hetnet.classify.refitting import Drift, can_be_kept
from hetnet.classify.stack import Stack
from hetnet.classify.stored import check_can_be_stored, fitted_parts, stored_entities
from hetnet.classify.wrapper import Wrapper
from hetnet.core.blocks import each, times
from hetnet.core.cache import cache_of
from hetnet.core.matrices import row_counts, with_values
from hetnet.core.notices import track
from hetnet.features import LabelledNeighbours, LinkedEntities, NeighbourCounts, NeighbourMean, View
from hetnet.graph import Entities, Labels
from hetnet.graph.exploring import MAX_WIDTH
from hetnet.graph.paths import transition
from hetnet.graph.stored import Part, StoredGraph
from hetnet.graph.timeline import undated

_ONE_AT_A_TIME = Lock()


def refit(model: Classifier, graph: StoredGraph) -> None:
    """Fit the learners and the combiner again, on the training entities' vectors in `graph`.

    A path that the search took for narrow, as the sample hid its hubs, is dropped.
    """
    check_can_be_stored(model, graph)
    if isinstance(model, Wrapper):
        return refit(model.model_, graph)
    if not isinstance(model, Stack):
        return None
    # Guesses rest on unlabelled entities too, and a whole classifier has no view to keep.
    if isinstance(model.combiner_, GuessCombiner) or not can_be_kept(model.sources_):
        return None
    whole, sources = stored_entities(model, graph), list[Any](model.sources_)
    sources = [s for s in sources if s.given or _width(s.view_, whole) <= MAX_WIDTH] or sources
    views = [part for part in fitted_parts(sources) if isinstance(part, View) and part.needs_links]
    for view in track(views, "Reading the whole graph"):
        cache_of(view).clear()
        view.adapt(whole)

    def fit(X: Entities, labels: Labels) -> None:
        exact = Part({view: partial(_vectors, view, whole) for view in views})
        # The sample's nodes have the same numbers in the whole graph.
        exact.mark(X.graph)
        try:
            model._refit(sources, Drift.none(X), X, labels)
        finally:
            exact.unmark(X.graph)
        model.sources_ = model.combiner_.keep_used(model.sources_)

    model._learn(model.training_, model.labels_, fit)
    return None


def _vectors(view: View, whole: Entities, nodes: np.ndarray) -> Any:
    # Sources are fitted side by side, but the work on blocks takes all cores and memory by itself.
    with _ONE_AT_A_TIME:
        return view.transform(whole if np.array_equal(nodes, whole.index) else whole.select(nodes))


def _width(view: View, X: Entities) -> float:
    """The values that an entity's walks of several steps touch, if the view lists them."""
    if not isinstance(view, LabelledNeighbours | LinkedEntities | NeighbourCounts | NeighbourMean):
        return 0
    if len(hops := max(view.path_.alternatives, key=len)) < 2:
        return 0
    graph: Any = X.graph
    counts: Any = graph.layout.nodes >= 0
    if isinstance(view, LabelledNeighbours):
        counts = X.rows_by_entity(graph) >= 0
    elif not isinstance(view, LinkedEntities):
        values = view.view_.transform_all(X)
        counts = each(row_counts, values) if sparse.issparse(values.empty) else counts
    for hop in reversed(hops):
        links = each(
            lambda own: with_values(own, np.sign(own.data)), transition(undated(graph), hop)
        )
        counts = times(links, counts.astype(np.float32))
    return float(counts[X.index].mean())
