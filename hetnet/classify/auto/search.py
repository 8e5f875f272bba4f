"""Choosing among the candidates by the labels, and fitting the chosen."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, get_args

import numpy as np
from scipy import sparse

from hetnet.classify.auto.budget import SPARSE_PRODUCT, Budget
from hetnet.classify.auto.candidate import Candidate, Tier
from hetnet.classify.auto.planning import MIN_SVM, Planner
from hetnet.classify.auto.screening import centroid_signal, split_chance, vote_signal
from hetnet.classify.combine.base import Combiner, SourceValues
from hetnet.classify.combine.logistic import LogisticCombiner, screening_rows
from hetnet.classify.sources import EvidenceSource, Source
from hetnet.classify.stack import Estimate
from hetnet.core.cache import cache_of
from hetnet.core.matrices import Matrix, chunk_cells, chunks, divide, row_counts, some_of
from hetnet.core.notices import track
from hetnet.core.parallel import in_threads
from hetnet.evaluate.held_out import by_folds, inner_folds
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.features import LabelledNeighbours, NeighbourMean, Topics, View
from hetnet.features.whole_tables import is_large_graph, make_room
from hetnet.graph import Entities, Labels
from hetnet.graph.exploring import adjacency
from hetnet.graph.paths import transition
from hetnet.learners import Learner, Ridge
from hetnet.learners.kernels import inner_products
from hetnet.learners.linear import LinearLearner, single
from hetnet.learners.loss import probabilities
from hetnet.learners.ridge import MAX_DUAL, agreement, used_columns

_NEAR, _FAR = 16, 4
# In standard errors.
_NEAR_SIGNAL, _FAR_SIGNAL = 0.5, 3.0
# Trees are fitted if a split of so many entities explains errors beyond this chance.
_TRIAL, _TREE_CHANCE, _FEW = 4000, 0.03, 500
# With under this share of the labels' variance left, costly sources have too little to gain.
_LITTLE_LEFT = 0.15
# With under this share, so has any further source on a large graph.
_NOTHING_LEFT = 0.05
_MIN_SCREENED = 30
_PROJECTED = 32
# Where fits are costly, only sources this close to the best so far get their penalty tuned.
_CONTENDER = 0.85
# What is known of the best so far changes only between groups of this many candidates, so it does
# not depend on which thread ends first.
_GROUP = 4
# With so few labels the choice of sources can fit noise, so the estimate repeats that choice.
MAX_NESTED = 500
_SMALL_TABLE = 100_000


@dataclass
class Search:
    """Adds the candidates that help to the sources that are `given`."""

    candidates: list[Candidate]
    given: SourceValues
    labels: Labels
    combiner: LogisticCombiner
    without: Collection[str]
    budget: Budget
    n_jobs: int | None
    rng: np.random.Generator
    # With few labels, each view's vectors are made once: of all training entities, also in a fold.
    stored: dict[View, Matrix] = field(default_factory=dict)
    whole: Entities | None = None

    def __post_init__(self) -> None:
        self.X, self.planner = self.given.X[:], Planner(self.labels, self.without, self.budget)
        self.whole = self.X if self.whole is None else self.whole
        self.sources: list[Source] = list(self.given.sources)
        self.tables: list[ScoreTable] = [self._given_table(n) for n in range(len(self.sources))]
        self.sample, self.bar = screening_rows(self.labels), -1.0

    def run(self) -> tuple[SourceValues, Estimate | None]:
        budget = copy(self.budget)
        values = self._choose()
        return values, (lambda: self._nested(budget)) if len(self.X) <= MAX_NESTED else None

    def _choose(self) -> SourceValues:
        tiers = ([c for c in self.candidates if c.tier == tier] for tier in get_args(Tier))
        essential, near, spread, far, late, last = tiers
        if len(self.labels) < _MIN_SCREENED:
            self._fit(essential + spread + near[: 2 * _NEAR] + late)
            return self._values()
        truth = self.labels[self.sample].matrix.toarray()
        chosen = self._screen(near, truth - truth.mean(axis=0), _NEAR_SIGNAL)[:_NEAR]
        rows = some_of(np.arange(len(self.X)), _TRIAL)
        may_end = len(rows) == _TRIAL and is_large_graph(self.X.graph)
        wide = [c for c in chosen if may_end and self._is_wide(c)]
        first = essential + [c for c in chosen if c not in wide]
        # If the budget runs out, it should do so on the sources of the whole graph.
        self._fit(sorted(first, key=lambda c: (c.view.needs_links, c not in chosen)))
        if may_end and _left(self._errors(rows), truth) < _NOTHING_LEFT:
            return self._values()
        self._fit(wide + spread)
        self._release()
        if rest := [c for c in near if c not in chosen] + far:
            self._fit(self._screen(rest, self._errors(self.sample), _FAR_SIGNAL)[:_FAR])
        errors = self._errors(rows) if late or last else truth
        if late and _left(errors, truth) > _LITTLE_LEFT:
            self._fit(late)
            errors = self._errors(rows) if last else errors
        self._release()
        chances = {c: split_chance(c.view.transform(self.X[rows]), errors) for c in last}
        # With more labels a true signal is clearer, and a false one costs more time.
        level = _TREE_CHANCE * min(1, _FEW / len(rows))
        self._fit([c for c in last if chances[c] < level])
        self._release()
        return self._values()

    def _errors(self, rows: np.ndarray) -> np.ndarray:
        """What the sources so far, held out, get wrong of some entities' labels."""
        values, labels = self._values()[rows], self.labels[rows]
        logits = self.combiner.weights(values, labels).logits(values)
        return labels.matrix.toarray() - probabilities(logits, labels.multilabel)

    def _values(self) -> SourceValues:
        return SourceValues(self.sources, self.X, "margins", self.tables.__getitem__)

    def _screen(
        self, candidates: list[Candidate], targets: np.ndarray, least: float
    ) -> list[Candidate]:
        """Those with a signal of the targets, strongest first."""
        projected, X = targets, self.X[self.sample]
        if targets.shape[1] > _PROJECTED:
            projected = targets @ self.rng.standard_normal(
                (targets.shape[1], _PROJECTED), np.float32
            )
        allowance, signals = self.budget.work / 10, {}
        for candidate in candidates:
            work = candidate.width * len(X) * 2 * SPARSE_PRODUCT
            if work <= allowance and self.budget.spend(work):
                allowance -= work
                rows = self._vectors(candidate.view, X, self.given.rows[self.sample])
                if candidate.view.pairwise:
                    signals[candidate] = vote_signal(rows, self.labels, targets)
                    if make_room(X.graph):
                        cache_of(candidate.view).clear()
                else:
                    signals[candidate] = centroid_signal(rows, projected)
        return sorted((c for c in signals if signals[c] > least), key=lambda c: -signals[c])

    def _fit(self, candidates: list[Candidate]) -> None:
        # The first candidates go alone until one is fitted, whatever the budget says.
        while candidates and len(self.sources) == len(self.given.sources):
            self._fit_group(candidates[:1], needed=not self.sources)
            candidates = candidates[1:]
        groups: Any = list(chunks(len(candidates), _GROUP))
        for group in track(groups, "Fitting sources") if self.whole is self.X else groups:
            self._fit_group(candidates[group], needed=False)

    def _fit_group(self, candidates: list[Candidate], needed: bool) -> None:
        jobs, threads = self._jobs(candidates, needed), self.n_jobs if len(self.X) > MIN_SVM else 1
        if any(map(self._is_wide, candidates)):
            # Two such tables at once would set the peak of memory.
            threads = 1
            self._release()
        fits = [fit for job in in_threads(lambda job: job(), jobs, threads) for fit in job]
        for source, table in fits:
            self.sources.append(source)
            self.tables.append(table)
            if isinstance(source.learner, Ridge) and MIN_SVM < len(self.X) <= MAX_DUAL:
                merit = agreement(table[:], self.labels.matrix.toarray())
                self.bar = max(self.bar, _CONTENDER * merit)

    def _is_wide(self, candidate: Candidate) -> bool:
        return candidate.width * len(self.X) > chunk_cells()

    def _release(self) -> None:
        """On a large graph: drop what the candidates have computed of it, unless all need that."""
        if not make_room(self.X.graph, adjacency, transition):
            return
        for view in (candidate.view for candidate in self.candidates):
            if isinstance(view, LabelledNeighbours):
                cache_of(view).clear()
            elif isinstance(view, NeighbourMean) and isinstance(view.view_, Topics):
                cache_of(view.view_).clear()

    def _jobs(self, candidates: list[Candidate], needed: bool) -> Iterator[Callable[[], Any]]:
        """The budget and the seeds are drawn on here, in the candidates' order."""
        for candidate in candidates:
            values = candidate.width * len(self.X)
            room = values * 24 <= self.budget.memory + 2**26
            if (room and self.budget.spend(values * SPARSE_PRODUCT)) or needed:
                rows = self._vectors(candidate.view, self.X, self.given.rows)
                if self._is_wide(candidate):
                    cache_of(self.X).clear()
                learners = list(self.planner.learners(rows, candidate, needed))
                yield partial(self._learn, candidate, learners, rows, int(self.rng.integers(2**31)))

    def _learn(
        self, candidate: Candidate, learners: list[Learner], rows: Matrix, seed: int
    ) -> list[tuple[EvidenceSource, ScoreTable]]:
        fits: list[Any] = []
        gram = cache(lambda: inner_products(rows, rows))
        for learner in learners:
            own = {"tune_above": self.bar, "random_state": seed}
            for name in own.keys() & vars(learner):
                setattr(learner, name, own[name])
            source = EvidenceSource(candidate.view, learner, name=candidate.name)
            source.given, source.basic = False, candidate.basic and not fits
            source.blank = candidate.blank
            shared = {"gram": gram} if isinstance(learner, Ridge) else {}
            view, X, labels = candidate.view, self.X, self.labels
            table = source.learn(view, learner, rows, X, labels, "margins", seed, **shared)
            if source.learner_ is not None and _has_learned(source.learner_):
                fits.append((source, table))
        return fits

    def _vectors(self, view: View, X: Entities, rows: np.ndarray) -> Matrix:
        """The vectors of the entities `X`, which are at `rows` of all training entities."""
        assert self.whole is not None
        if len(self.whole) > 2 * MAX_NESTED:
            return single(view.transform(X))
        if view not in self.stored:
            self.stored[view] = single(view.transform(self.whole))
        vectors = self.stored[view][rows]
        return (
            vectors[:, self.given.rows] if view.pairwise and self.whole is not self.X else vectors
        )

    def _given_table(self, number: int) -> ScoreTable:
        assert self.given.tables is not None
        return self.given.tables(number) if self.whole is self.X else self.given.of(number)

    def _nested(self, budget: Budget) -> ScoreTable:
        """Each fold's probabilities, from a search and weights that never saw its labels.

        Sources that the user gave, and the costly ones, keep their held-out margins.
        """
        candidates = [c for c in self.candidates if not _is_costly(c)]
        again = {c.view for c in candidates}
        fixed = [n for n, s in enumerate(self.sources) if s.given or s.view_ not in again]
        given = SourceValues(
            [self.sources[n] for n in fixed], self.X, "margins", lambda n: self.tables[fixed[n]]
        )
        whole = {c.view for c in candidates if c.methods[0] in ("given", "bayes")}
        for view in self.stored.keys() - whole:
            self.stored[view] = _narrowed(self.stored[view], view)

        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            known, left = self.labels[train], copy(budget)
            inner = replace(
                self, candidates=candidates, given=given[train], labels=known, budget=left
            )
            values = inner._choose()

            def scores(rows: np.ndarray) -> np.ndarray:
                def margins(number: int) -> np.ndarray:
                    if number < len(fixed):
                        return given[rows].of(number)
                    vectors = partial(inner._vectors, X=self.X[rows], rows=rows)
                    return inner.sources[number].read(self.X[rows], "margins", vectors)[0]

                combiner = self.combiner.refitted(values, known, self.X[rows])
                return combiner.combine(
                    SourceValues(inner.sources, self.X[rows], "margins", margins)
                )

            return scores

        shape = len(self.X), len(self.combiner.seen_)
        return by_folds(shape, inner_folds(self.labels, self.rng.integers(2**31)), scorer)


def is_much_left(combiner: Combiner, values: SourceValues, labels: Labels) -> bool:
    """Whether a fitted combiner gets so much wrong that late sources are worth a try."""
    rows = some_of(np.arange(len(labels)), _TRIAL)
    truth = labels[rows].matrix.toarray()
    return _left(truth - combiner.combine(values[rows]), truth) > _LITTLE_LEFT


def _left(errors: np.ndarray, truth: np.ndarray) -> float:
    """The share of the labels' variance that is not explained."""
    return float(divide(errors.var(axis=0).sum(), truth.var(axis=0).sum()))


def _is_costly(candidate: Candidate) -> bool:
    """Whether fitting it again in each fold would take too long."""
    return candidate.view.uses_labels or candidate.tier in ("late", "last")


def _has_learned(learner: Learner) -> bool:
    return not isinstance(learner, LinearLearner) or bool(row_counts(learner.weights_).any())


def _narrowed(rows: Matrix, view: View) -> Matrix:
    """Without empty columns, and dense if small, which is quicker to refit."""
    if not sparse.issparse(rows):
        return rows
    rows = rows if view.pairwise else rows[:, used_columns(rows)]
    return rows.toarray() if view.pairwise or np.prod(rows.shape) <= _SMALL_TABLE else rows
