"""Fitting a stack's sources to new labels, with the views that they have, and when not to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from hetnet.classify.combine.base import Combiner, SourceValues
from hetnet.classify.news import News
from hetnet.classify.sources import EvidenceSource, Source
from hetnet.core.cache import cache_of
from hetnet.core.matrices import Matrix
from hetnet.core.parallel import in_threads, one_blas_thread
from hetnet.core.registry import register
from hetnet.features import LinkedEntities, Representation, View
from hetnet.features.all_links import AllLinks
from hetnet.graph import Entities, Graph, Labels
from hetnet.graph.stored import part_of
from hetnet.learners import Ridge
from hetnet.learners.kernels import inner_products
from hetnet.learners.linear import single
from hetnet.learners.ridge import MAX_DUAL, is_primal, used_columns

# The shares of new or changed labels, and of new statements, that call for a fresh fit. As both are
# shares of what the last one had, all fresh fits together cost a few times the last.
_LABELS, _STATEMENTS = 0.2, 0.1
# With fewer labels, any one of them may change which sources are best.
_FEW = 100


@register("drift")
@dataclass(frozen=True)
class Drift:
    """The labels and statements that the last fresh fit had, and the labels changed since."""

    labels: int
    statements: int
    changed: int = 0

    @classmethod
    def none(cls, X: Entities) -> Drift:
        return cls(len(X), len(X.graph.statements))

    def after(self, news: News) -> Drift:
        return replace(self, changed=self.changed + news.changed)

    def has_grown(self, X: Entities) -> bool:
        return len(X.graph.statements) != self.statements

    def is_stale(self, news: News, known: Entities, labels: Labels) -> bool:
        """Whether a fresh fit may choose other sources, as it may for any new class or field."""
        graph = news.X.graph
        return (
            self.changed > _LABELS * self.labels
            or bool(news.changed and self.labels < _FEW)
            or abs(len(graph.statements) - self.statements) > _STATEMENTS * self.statements
            or not _offers(graph) <= _offers(known.graph)
            or len(news.X.classes) != len(known.classes)
            or not np.array_equal(news.labels.classes, labels.classes[: news.labels.shape[1]])
            or not np.array_equal(np.flatnonzero(news.labels.sizes), np.flatnonzero(labels.sizes))
        )


def can_be_kept(sources: Sequence[Source]) -> bool:
    """A whole classifier has no view to keep."""
    return bool(sources) and all(type(source) is EvidenceSource for source in sources)


def moved_to(graph: Graph, sources: list[Any]) -> list[Any]:
    """The sources, in which training entities are those of a grown graph, so that only it is saved.

    Parts that change are copies, which share the caches of the originals.
    """
    done: dict[int, Any] = {}

    def moved(part: Any) -> Any:
        if isinstance(part, Entities):
            return part if part.graph is graph else replace(part, graph=graph)
        if type(part) in (list, tuple):
            items = list(map(moved, part))
            same = all(new is old for new, old in zip(items, part, strict=True))
            return part if same else type(part)(items)
        if not isinstance(part, View | Source):
            return part
        if id(part) not in done:
            done[id(part)] = part
            own = vars(part)
            if changes := {k: new for k, v in own.items() if (new := moved(v)) is not v}:
                done[id(part)] = twin = copy(part)
                twin.__dict__.update(changes)
                cache_of(twin).update(cache_of(part))
        return done[id(part)]

    return moved(sources)


def refitted(
    sources: list[EvidenceSource],
    X: Entities,
    labels: Labels,
    combiner: Combiner,
    seed: int,
    has_grown: bool,
    n_jobs: int | None,
    done: SourceValues | None = None,
) -> SourceValues:
    """Copies of the sources whose learners have learned these labels, with held-out values.

    The first sources may be those that are `done`, by a call with the same labels.
    """
    groups: dict[tuple[View, bool], list[int]] = defaultdict(list)
    copies, tables = list(map(copy, sources)), dict[int, Any]()
    for number, source in enumerate(sources):
        if done and done.tables and number < len(done.sources):
            tables[number] = done.tables(number)
            continue
        if not isinstance(source, EvidenceSource):
            # A whole classifier has been fitted by itself.
            tables[number] = combiner.learns and source.held_out(X, labels, combiner.scale, seed)
            continue
        # A learner that does not learn was given weights for the columns that the view has.
        follows = getattr(source.learner, "learns", True) and _follows(source.view_, has_grown)
        # In a sample of a stored graph, the views have been adapted to the whole.
        again = (follows or source.view_.uses_labels) and not part_of(X.graph)
        groups[source.view_, again].append(number)

    def fit(group: tuple[View, bool]) -> None:
        view, again = group
        if again:
            view = clone(view)
            view.fit(X, labels)
            view.ignores_labels_ = group[0].ignores_labels_
        vectors = view.rows_of(X)
        if not sources[groups[group][0]].given:
            vectors = single(vectors)
        gram = cache(lambda: inner_products(single(vectors), single(vectors)))
        for number in groups[group]:
            source, scale = copies[number], combiner.scale if combiner.learns else None
            if not source.given and _has_outgrown(source.learner, vectors):
                source.learner = None
            learner = source.new_learner(vectors, seed)
            if not source.given:
                source.view, source.learner = view, learner
            shared = {"gram": gram} if isinstance(learner, Ridge) else {}
            tables[number] = source.learn(view, learner, vectors, X, labels, scale, seed, **shared)

    # How many threads the numerical libraries use would change their rounding.
    with one_blas_thread():
        list(in_threads(fit, list(groups), n_jobs))
    later = cache(lambda number: copies[number].held_out(X, labels, combiner.scale, seed))
    found: Any = tables.__getitem__ if combiner.learns else later
    return SourceValues(copies, X, combiner.scale, found)


def _has_outgrown(learner: Any, vectors: Matrix) -> bool:
    """Whether ridge regression was chosen for a few columns, and they have become many."""
    size = vectors.shape[0]
    if type(learner) is not Ridge or not sparse.issparse(vectors) or size <= 2 * MAX_DUAL:
        return False
    return not is_primal(size, len(used_columns(vectors)), is_sparse=True)


def _follows(view: View, has_grown: bool) -> bool:
    """Whether it lacks columns for the new entities, or for their words or links."""
    if isinstance(view, Representation):
        return has_grown or view.statistics == "training"
    return view.pairwise or (has_grown and isinstance(view, LinkedEntities | AllLinks))


def _offers(graph: Graph) -> set[str]:
    """The predicates and features that a classifier can see."""
    return {*graph.predicate_catalog.names, *graph.features}
