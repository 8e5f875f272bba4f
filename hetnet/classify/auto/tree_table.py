"""The tables that boosted trees learn from: of an entity alone, and with those around it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from hetnet import features as views
from hetnet.classify.auto.budget import CELL, MIXED_PRODUCT, Budget
from hetnet.classify.auto.content import Content, counted
from hetnet.classify.auto.wording import phrase
from hetnet.core.cache import cached
from hetnet.core.matrices import distinct, row_counts, some_of
from hetnet.features import Columns, Joined, Topics, UnitLength, View
from hetnet.features.weighting import commonest, document_frequency
from hetnet.graph import Entities, Labels, Path
from hetnet.graph.exploring import MIN_COVERAGE, Walks
from hetnet.graph.paths import transition

# The most columns of the entity's numbers, of its categories, of one view of its neighbours, and of
# all views of its neighbours.
_NUMBERS, _CATEGORIES, _POOLED, _AROUND = 1000, 100, 32, 240
_COMPONENTS, _PARTS = 16, 256
# Given features up to this wide enter one by one, and wider ones as topics.
_NARROW = 64
_PATHS, _LABEL_PATHS, _TOTALS = 12, 6, 6
# Labels enter for so many classes at most, and so many products with what lies between.
_CLASSES, _PRODUCTS = 30, 40
_NAME = 4
_SAMPLE = 2000


@dataclass(eq=False)
class TreeTable:
    """Gathers the views for one training set, as far as the budget goes."""

    X: Entities
    labels: Labels
    contents: Sequence[Content]
    topics: Callable[[Content], Topics | None]
    budget: Budget
    room: int = _AROUND

    def own(self, paths: list[Walks], smooth: bool = False) -> View | None:
        """The entity's numbers and categories, of which links to a few ends are a kind.

        A `smooth` table suits a kernel, for which distances count.
        """
        parts: list[Any] = [self._smooth(view) if smooth else view for view in self._tabular]
        for walks in self._firsts(paths) if parts else ():
            if len(distinct(walks.reach.indices)) <= _POOLED and not self._is_peer(walks):
                parts += self._flags(walks)
        return Joined(parts).fit(self.X) if parts else None

    def around(
        self,
        paths: list[Walks],
        structure: Sequence[View],
        with_labels: bool,
        seed: int,
        more: Sequence[tuple[str, View]] = (),
    ) -> View | None:
        """None for plain text, which trees read worse than linear learners do."""
        X, firsts = self.X, self._firsts(paths)
        own = (c for c in self.contents if c.sizes[X.index].any() and not self._is_tabular(c))
        if not (firsts or self._tabular):
            return None
        parts: list[Any] = [view for c in own for view in self._narrow(c, X.index, _NUMBERS)]
        for walks in [walks for walks in paths if len(walks.hops) == 1][: 3 * _PATHS]:
            if np.ptp(row_counts(walks.reach)):
                parts.append((f"of {phrase(X.graph, walks)}", views.LinkCount(walks.path).fit(X)))
        others = [walks for walks in firsts if not self._is_peer(walks)]
        parts += [flags for walks in others for flags in self._flags(walks)]
        seconds = [walks for walks in paths if walks.before in others and not walks.turns_back]
        for walks in [*firsts, *seconds[:_PATHS]]:
            parts += self._pooled(walks)
        parts += [columns for view in structure for columns in self._first_columns(view)]
        parts += more
        if not parts:
            return None
        table = Joined([*self._tabular, *parts]).fit(X, self.labels)
        guesses = (
            self._labels(firsts, table, seed) if with_labels and not X.graph.timeline else None
        )
        return table if guesses is None else Joined([table, guesses]).fit(X, self.labels)

    def totals(self, paths: list[Walks]) -> list[tuple[str, View]]:
        """The sums of numbers over rows that belong to one owner each, as an order's lines do."""
        X, found = self.X, list[tuple[str, View]]()
        for content in (c for c in self.contents if c.kind == "numbers"):
            for walks in (w for w in paths if len(w.hops) <= 2 and not w.turns_back):
                several = walks.width() > walks.coverage(content.sizes > 0) >= MIN_COVERAGE
                if len(found) == _TOTALS or not several or self._is_peer(walks):
                    continue
                ends = transition(X.graph, walks.hops[-1]).indices
                work = walks.width() * len(X) * content.view.column_count(X) * CELL
                if np.bincount(ends).max(initial=0) <= 1 and self.budget.spend(work):
                    view = views.NeighbourTotals(walks.path, content.view).fit(X)
                    found += [(f"of {phrase(X.graph, walks)}", view)] * bool(view.column_count(X))
        return found

    def of_rows(self, entities: np.ndarray) -> Iterator[View]:
        """The numbers and categories of some entities, without their dates."""
        for content in filter(self._is_tabular, self.contents):
            found: Any = self._narrow(content, entities, _POOLED // 2)
            yield from (columns for columns in found if columns.view is not self._dates)

    @cached_property
    def _tabular(self) -> list[View]:
        own = (c for c in self.contents if c.sizes[self.X.index].any() and self._is_tabular(c))
        return [view for content in own for view in self._narrow(content, self.X.index, _NUMBERS)]

    def _firsts(self, paths: list[Walks]) -> list[Walks]:
        """The paths of one hop, but for those in one direction that are also followed in both."""
        near = [walks for walks in paths if len(walks.hops) == 1]
        both = {step for walks in near if len(walks.hops[0]) > 1 for step in walks.hops[0]}
        return [w for w in near if len(w.hops[0]) > 1 or w.hops[0][0] not in both][:_PATHS]

    def _flags(self, walks: Walks) -> Iterator[tuple[str, View]]:
        linked = views.LinkedEntities(walks.path).fit(self.X)
        for view in self._varying(linked, self.X.index, _POOLED):
            yield f"among {phrase(self.X.graph, walks)}", view

    def _is_tabular(self, content: Content) -> bool:
        if content.kind == "counts":
            return content.view.column_count(self.X) <= _NARROW
        return content.kind in ("numbers", "measurements", "attributes")

    def _is_peer(self, walks: Walks) -> bool:
        """Whether the path leads to other training entities."""
        return bool(np.isin(walks.reach.indices, self.X.index).any())

    @cached_property
    def _categories(self) -> View:
        plain: Any = {"weighting": "count", "normalise": False, "ranges": ()}
        return counted("types", "attributes", statistics="graph", **plain).fit(self.X)

    @cached_property
    def _dates(self) -> View:
        return views.Dates().fit(self.X)

    def _narrow(self, content: Content, entities: np.ndarray, most: int) -> Iterator[View]:
        """At most so many columns that say something of these entities."""
        if content.kind == "attributes":
            yield from self._varying(self._categories, entities, min(most, _CATEGORIES))
        elif self._is_tabular(content):
            if content.kind == "numbers" and self._dates.column_count(self.X):
                yield from self._varying(self._dates, entities, most)
            yield from self._varying(self._finer(content.view), entities, most)
        elif topics := self.topics(content):
            yield from self._varying(views.Length(content.view).fit(self.X), entities, 1)
            yield from self._first_columns(topics)

    def _finer(self, view: View) -> View:
        """Trees can use more of a number than a linear learner can, and that it is missing."""
        if not isinstance(view, views.Ranks):
            return view
        return cached(
            self, view, lambda: clone(view).set_params(parts=_PARTS, missing=-1.0).fit(self.X)
        )

    def _smooth(self, columns: Any) -> View:
        if columns.view is self._dates:
            return columns
        if not isinstance(columns.view, views.Ranks):
            return UnitLength(columns).fit(self.X)
        normal = clone(columns.view).set_params(missing=0.0, normal=True)
        return Columns(normal, columns.columns).fit(self.X)

    def _first_columns(self, view: View) -> Iterator[View]:
        if width := min(_COMPONENTS, view.column_count(self.X)):
            yield Columns(view, np.arange(width)).fit(self.X)

    def _varying(self, view: View, entities: np.ndarray, most: int) -> Iterator[View]:
        sample = self.X.select(some_of(entities, _SAMPLE))
        rows = sparse.csr_array(view.transform(sample))
        varies = (rows.max(axis=0) != rows.min(axis=0)).toarray()
        if len(kept := commonest(document_frequency(rows) * varies, most, 2 + len(sample) // 200)):
            yield Columns(view, kept).fit(self.X)

    def _pooled(self, walks: Walks) -> Iterator[tuple[str, View]]:
        X, ends, near = self.X, phrase(self.X.graph, walks), len(walks.hops) == 1
        reached, is_peer = distinct(walks.reach.indices), self._is_peer(walks)
        found = []
        for content in self.contents:
            # The topics of mere names are noise.
            wordy = near and content.sizes[reached].mean() > _NAME
            has = walks.coverage(content.sizes > 0) >= MIN_COVERAGE
            if has and (wordy or self._is_tabular(content)):
                narrow = self._narrow(content, reached, _POOLED)
                found += [(view, is_peer or self._is_tabular(content)) for view in narrow]
        if near and is_peer:
            found.insert(0, (Columns(views.Degrees(), [0]).fit(X), True))
        several = near and row_counts(walks.reach).max() > 1
        for view, extremes in found:
            yield from self._summary(f"of {ends}", walks.path, view, several and extremes)
            for steps in (2, 3) if near and is_peer else ():
                subject = f"of the entities {steps} links away by {walks.path}"
                yield from self._summary(subject, Path((walks.hops * steps,)), view, False)

    def _summary(
        self, subject: str, path: Path, view: Any, extremes: bool
    ) -> Iterator[tuple[str, View]]:
        width, size = len(view.columns), len(self.X.graph)
        work = self._links(path) * width * (1 + 8 * extremes) * MIXED_PRODUCT
        if self.room > 0 and self.budget.spend(work, size * width * 4):
            self.room -= width * (1 + 2 * extremes)
            yield subject, views.NeighbourSummary(path, view, extremes=extremes).fit(self.X)

    def _links(self, path: Path) -> int:
        return sum(transition(self.X.graph, hop).nnz for hop in path.alternatives[0])

    def _labels(self, firsts: list[Walks], table: View, seed: int) -> View | None:
        peers = [walks for walks in firsts if self._is_peer(walks)]
        paths = [Path((walks.hops * steps,)) for steps in (1, 2) for walks in peers]
        paths += [walks.path.there_and_back() for walks in firsts if walks not in peers]
        classes, paths = self.labels.shape[1], paths[:_LABEL_PATHS]
        between = Joined(self._tabular).fit(self.X) if self._tabular and peers == firsts else None
        products = between.column_count(self.X) * classes * len(peers) if between else 0
        if products > _PRODUCTS:
            between, products = None, 0
        # Each of six fits runs once for each of its five folds, and once for new entities.
        work = 36 * sum(map(self._links, paths)) * (classes + products / 2) * MIXED_PRODUCT
        memory = 6 * len(self.X.graph) * ((classes + 1) * len(paths) + products) * 4
        if paths and classes <= _CLASSES and self.budget.spend(work, memory):
            return views.IterativeLabels(paths, table, between, random_state=seed)
        return None
