"""Fitting a model that was trained on a sample to the whole of a stored graph."""

from collections.abc import Iterator
from functools import partial
from threading import Lock
from typing import Any

import numpy as np

from hetnet.classify.auto.search import is_much_left
from hetnet.classify.base import Classifier
from hetnet.classify.combine.base import SourceValues
from hetnet.classify.combine.guessed import GuessCombiner
from hetnet.classify.refitting import Drift
from hetnet.classify.sources import EvidenceSource
from hetnet.classify.stack import Stack
from hetnet.classify.stored import check_can_be_stored, linked_parts, stored_entities
from hetnet.core.cache import cache_of
from hetnet.core.errors import InputError
from hetnet.core.notices import track
from hetnet.features import LabelPropagation, View
from hetnet.features.widths import widths
from hetnet.graph import Entities, Labels
from hetnet.graph.exploring import MAX_WIDTH
from hetnet.graph.needs import inner_parts, needs_of
from hetnet.graph.stored import Part, StoredGraph

_ONE_AT_A_TIME = Lock()
# The walks of all nodes may list so many values together, or else so many each.
_MOST_LISTED, _ALWAYS_NARROW = 200_000_000, 40


def refit(model: Classifier, graph: StoredGraph) -> None:
    """Fit the learners and the combiner again, on the training entities' vectors in `graph`.

    A path that the search took for narrow, as the sample hid its hubs, is dropped.
    """
    check_can_be_stored(model)
    if graph.timeline is not None and model.training_.times is None:
        problem = "the entities have several dates, and those of the sample only one"
        raise InputError(problem, cure="Give one date for all, such as --time 2017-12-31.")
    for inner in filter(linked_parts, _inner_models(model)):
        refit(inner, graph)
    # Guesses rest on unlabelled entities too.
    if not isinstance(model, Stack) or isinstance(model.combiner_, GuessCombiner):
        return
    if not (_with_views(model.sources_) or linked_parts(model.sources_)):
        return
    whole, sources = stored_entities(model, graph), list[Any](model.sources_)
    for view in linked_parts(_with_views(sources)):
        cache_of(view).clear()
    sources = [s for s in sources if s.given or _is_narrow(s.view_, whole)] or sources
    done, views = _unchanged(model), linked_parts(sources)
    sources.sort(key=lambda source: source not in (done.sources if done else ()))
    early = [source for source in sources if not _is_late(source)] or sources
    late = [source for source in sources if source not in early]
    _adapt(early, whole)

    def fit(X: Entities, labels: Labels) -> None:
        exact = Part({view: partial(_vectors, view, whole) for view in views})
        # The sample's nodes have the same numbers in the whole graph.
        exact.mark(X.graph)
        try:
            values = model._refit(early, Drift.none(X), X, labels, done)
            if late and is_much_left(model.combiner_, values, labels):
                _adapt(late, whole)
                model._refit([*values.sources, *late], Drift.none(X), X, labels, values)
        finally:
            exact.unmark(X.graph)
        model.sources_ = model.combiner_.keep_used(model.sources_)

    model._learn(model.training_, model.labels_, fit)


def _unchanged(model: Stack) -> SourceValues | None:
    """The search's sources of own content, to which the rest of the graph adds nothing."""
    if (values := cache_of(model).get("held-out values", lambda: None)()) is None:
        return None
    own = [s for s in _with_views(model.sources_) if not (s.given or needs_of(s))]
    tables = [values.tables(values.sources.index(source)) for source in own]
    return SourceValues(own, values.X, values.scale, tables.__getitem__)


def _is_late(source: Any) -> bool:
    """The search tries it only if much is still wrong, as is more likely in a sample."""
    return not source.given and isinstance(source.view_, LabelPropagation)


def _adapt(sources: list[Any], whole: Entities) -> None:
    for view in track(linked_parts(_with_views(sources)), "Reading the whole graph"):
        view.adapt(whole)


def _inner_models(part: Any) -> Iterator[Classifier]:
    for inner in inner_parts(part):
        yield from [inner] if isinstance(inner, Classifier) else _inner_models(inner)


def _with_views(sources: list[Any]) -> list[Any]:
    return [source for source in sources if isinstance(source, EvidenceSource)]


def _vectors(view: View, whole: Entities, nodes: np.ndarray) -> Any:
    # Sources are fitted side by side, but the work on blocks takes all cores and memory by itself.
    with _ONE_AT_A_TIME:
        return view.transform(whole if np.array_equal(nodes, whole.index) else whole.select(nodes))


def _is_narrow(view: View, X: Entities) -> bool:
    most = np.clip(_MOST_LISTED / len(X.graph), _ALWAYS_NARROW, MAX_WIDTH)
    return (found := widths(view, X)) is None or found[X.index].mean() <= most
