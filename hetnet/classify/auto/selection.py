"""Choosing among the candidates by the labels, and weighing the chosen."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from hetnet.classify.auto.blend import Blend
from hetnet.classify.auto.budget import SPARSE_PRODUCT, Budget
from hetnet.classify.auto.candidates import Candidate
from hetnet.classify.auto.ensemble import Ensemble, Source
from hetnet.classify.auto.stack import probabilities
from hetnet.classify.auto.tables import Table
from hetnet.classify.auto.training import Trainer, stratified_folds
from hetnet.graph import Labels
from hetnet.matrices import Matrix, chunks, dense, some_of
from hetnet.reporting import track

# The rows of a candidate's view for the training entities at some positions.
Rows = Callable[[Candidate, np.ndarray], Matrix]

_NEAR, _FAR = 16, 4
# In standard errors.
_NEAR_SIGNAL, _FAR_SIGNAL = 0.5, 3.0
_MIN_SCREENED = 30
_SKETCH = 32
_MAX_CELLS = 4_000_000
_MIN_SHARE = 0.01


class Selection:
    """The sources fitted on some training entities, with their held-out scores."""

    def __init__(
        self,
        rows: Rows,
        labels: Labels,
        without: Collection[str],
        budget: Budget,
        rng: np.random.Generator,
    ) -> None:
        self.rows, self.training, self.labels = rows, np.arange(len(labels)), labels
        self.budget, self.rng, self.rivalry = budget, rng, "rivalry" not in without
        self.trainer = Trainer(labels, without, budget, rng)
        self.sources: list[Source] = []
        self.scores: list[Table] = []
        self.basic: list[bool] = []
        width = labels.shape[1]
        self.sample = some_of(self.training, min(max(800, 10 * width), _MAX_CELLS // width + 1))

    def choose(self, candidates: list[Candidate], quiet: bool = False) -> None:
        essential, near, far = (
            [c for c in candidates if c.tier == tier] for tier in ("essential", "near", "far")
        )
        if len(self.labels) < _MIN_SCREENED:
            self._fit(essential + near[: 2 * _NEAR])
            return
        truth = self.labels[self.sample].matrix.toarray()
        chosen = self._screen(near, truth - truth.mean(axis=0), _NEAR_SIGNAL)[:_NEAR]
        # If the budget runs out, it should do so on the sources of the whole graph.
        order = sorted(essential + chosen, key=lambda c: (c.view.relational, c not in chosen))
        self._fit(order if quiet else track(order, "Fitting sources"))
        if rest := [c for c in near if c not in chosen] + far:
            logits = self._logits(self._blend(self.sample), self.sample)
            errors = truth - probabilities(logits, self.labels.multilabel)
            self._fit(self._screen(rest, errors, _FAR_SIGNAL)[:_FAR])

    def held_out(self, linked: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Positions and their log-odds, from blends and scores that did not see those labels."""
        folds = stratified_folds(self.labels, 5 if len(self.labels) < 4000 else 3, self.rng)
        for fold in np.unique(folds):
            for has_links in np.unique(linked[folds == fold]):
                blend = self._blend(np.flatnonzero(folds != fold), has_links)
                out = np.flatnonzero((folds == fold) & (linked == has_links))
                for part in (out[s] for s in chunks(len(out), len(self.sample))):
                    yield part, self._logits(blend, part)

    def _logits(self, blend: Blend, rows: np.ndarray) -> np.ndarray:
        return blend.logits(lambda source: self.scores[source][rows], len(rows))

    def _fit(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            needed = not self.sources
            work = candidate.width * len(self.training) * SPARSE_PRODUCT
            room = candidate.width * len(self.training) * 24 <= self.budget.memory + 2**26
            if not ((room and self.budget.spend(work)) or needed):
                continue
            rows = self.rows(candidate, self.training)
            for number, fit in enumerate(self.trainer.fit(rows, candidate, needed)):
                self.sources.append(Source(candidate.view, fit.predictor))
                self.scores.append(fit.held_out)
                self.basic.append(candidate.basic and number == 0)

    def _screen(
        self, candidates: list[Candidate], targets: np.ndarray, least: float
    ) -> list[Candidate]:
        """Those with a signal of the targets, strongest first."""
        sketch = targets
        if targets.shape[1] > _SKETCH:
            sketch = targets @ self.rng.standard_normal((targets.shape[1], _SKETCH), np.float32)
        allowance, signals = self.budget.work / 10, {}
        for candidate in candidates:
            work = candidate.width * len(self.sample) * 2 * SPARSE_PRODUCT
            if work > allowance or not self.budget.spend(work):
                continue
            allowance -= work
            rows = self.rows(candidate, self.training[self.sample])
            if "votes" in candidate.methods:
                signals[candidate] = self._vote_signal(rows, targets)
            else:
                signals[candidate] = _centroid_signal(rows, sketch)
        return sorted((c for c in signals if signals[c] > least), key=lambda c: -signals[c])

    def _vote_signal(self, shares: Matrix, targets: np.ndarray) -> float:
        votes = dense(shares @ self.labels.matrix) - np.outer(shares.sum(axis=1), self.labels.prior)
        return _signal(votes, targets)

    def _blend(self, rows: np.ndarray | slice, links: bool = True) -> Blend:
        allowed = np.array([links or not s.view.relational for s in self.sources], bool)
        return self._blend_of(rows, allowed)

    def _blend_of(self, rows: np.ndarray | slice, allowed: np.ndarray) -> Blend:
        basic = np.array(self.basic, bool)
        rows = np.arange(len(self.labels))[rows]
        return Blend.fit(self.scores, self.labels, rows, allowed, basic, self.rivalry)

    def ensemble(self, for_unlinked: bool = True) -> Ensemble:
        blend = self._blend(slice(None))
        shares = self._shares(blend)
        # Slight sources would only slow down prediction and clutter explanations.
        if ((shares > 0) & (shares < _MIN_SHARE)).any():
            blend = self._blend_of(slice(None), shares >= _MIN_SHARE)
            shares = self._shares(blend)
        relational = np.array([source.view.relational for source in self.sources], bool)
        differs = for_unlinked and (relational & blend.stack.used).any()
        alone = self._blend(slice(None), False) if differs else blend
        used = blend.stack.used | alone.stack.used

        def trimmed(blend: Blend) -> Blend:
            return replace(blend, stack=replace(blend.stack, weights=blend.stack.weights[used]))

        sources = tuple(source for source, kept in zip(self.sources, used, strict=True) if kept)
        return Ensemble(sources, trimmed(blend), trimmed(alone), shares[used])

    def _shares(self, blend: Blend) -> np.ndarray:
        """Each source's part in the spread of the log-odds."""
        parts = (
            table[self.sample] * weights.astype(np.float32)
            for table, weights in zip(self.scores, blend.stack.weights, strict=True)
        )
        spreads = np.array([np.sqrt(part.var(axis=0).mean()) for part in parts])
        spreads = np.where(blend.stack.used, np.maximum(spreads, 1e-9), 0)
        return spreads / max(spreads.sum(), 1e-30)


def _centroid_signal(rows: Matrix, targets: np.ndarray) -> float:
    """How well the class centroids of each half of the rows foretell the other half's targets."""
    scores = np.zeros_like(targets)
    first = (np.random.default_rng(0).permutation(len(targets)) % 2 == 0)[:, None]
    sides = [(targets - targets[half[:, 0]].mean(axis=0)) * half for half in (first, ~first)]
    foretold = np.hsplit(rows @ (rows.T @ np.hstack(sides)), 2)
    for half, part in zip((~first, first), foretold, strict=True):
        scores += (part - part[half[:, 0]].mean(axis=0)) * half
    return _signal(scores, targets) / np.sqrt(2)


def _signal(scores: np.ndarray, targets: np.ndarray) -> float:
    """The covariance of scores and targets, in standard errors."""
    products = (scores * targets).sum(axis=1, dtype=float)
    noise = np.sqrt(products @ products)
    return float(products.sum() / noise) if noise > 1e-5 else 0.0
