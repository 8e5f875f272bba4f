"""Calibrated probabilities from the sources' margins."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.special import logsumexp

from hetnet.classify.combine.base import Combiner, SourceValues
from hetnet.classify.combine.unseen import UnseenClasses
from hetnet.classify.combine.weights import SourceWeights
from hetnet.classify.sources import Source
from hetnet.core.matrices import chunks, some_of
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.decide import CalibratedCut, Decider
from hetnet.evaluate.held_out import by_folds, inner_folds
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.graph import Entities, Labels
from hetnet.graph.exploring import HasLinks, has_links, undirected_relations
from hetnet.learners.loss import probabilities
from hetnet.results.explanation import Contribution, Evidence, Explanation, merge_sources

_MIN_SHARE = 0.01
_ROWS_AT_ONCE = 5000


@register("logistic-combiner")
@estimator(kw_only=True)
class LogisticCombiner(Combiner):
    """A softmax, or sigmoids, of the weighted margins. Misleading sources get no weight.

    An entity without any link is judged by weights of its own, which expect none. With
    `label_dependence`, an entity's other likely classes correct each one. With `class_names`, a
    class without an example is scored by how plainly the text names it.
    """

    scale = "margins"
    calibrated = True
    stores = ("linked_", "alone_", "relations_", "multilabel_", "seen_", "unseen_", "unnamed")
    # The log-odds of a class that has no example and is not named.
    unnamed = -12.0

    label_dependence: bool = True
    class_names: bool = False

    def prepare(self, X: Entities, labels: Labels) -> Labels:
        self.relations_, self.multilabel_ = undirected_relations(X.graph), labels.multilabel
        self.seen_ = (labels.sizes > 0) | (not labels.matrix.nnz)
        self.unseen_ = UnseenClasses.of(X, labels, self.unnamed) if self.class_names else None
        return replace(
            labels, matrix=labels.matrix[:, self.seen_], classes=labels.classes[self.seen_]
        )

    @property
    def _needs(self) -> list[HasLinks]:
        return [HasLinks(self.relations_)]

    def fit(self, values: SourceValues, labels: Labels, for_unlinked: bool = True) -> Self:
        self.linked_ = self.weights(values, labels)
        self.shares_ = self._shares(values, labels)
        # Slight sources would only slow down prediction and clutter explanations.
        if ((self.shares_ > 0) & (self.shares_ < _MIN_SHARE)).any():
            self.linked_ = self.weights(values, labels, self.shares_ >= _MIN_SHARE)
            self.shares_ = self._shares(values, labels)
        differs = for_unlinked and (self.linked_.used & ~_need_no_links(values)).any()
        self.alone_ = (
            self.weights(values, labels, _need_no_links(values)) if differs else self.linked_
        )
        return self

    def weights(self, values: SourceValues, labels: Labels, allowed: Any = True) -> SourceWeights:
        allowed = np.broadcast_to(allowed, len(values.sources))
        return SourceWeights.fit(values, labels, allowed, self.label_dependence)

    def keep_used(self, sources: Sequence[Source]) -> list[Source]:
        kept = self.linked_.used | self.alone_.used | np.array([s.given for s in sources], bool)
        both = (replace(w, weights=w.weights[kept]) for w in (self.linked_, self.alone_))
        (self.linked_, self.alone_), self.shares_ = both, self.shares_[kept]
        return [source for source, keep in zip(sources, kept, strict=True) if keep]

    def combine(self, values: SourceValues) -> np.ndarray:
        logits, known = self._logits(values, lambda linked: self.linked_ if linked else self.alone_)
        return probabilities(logits, self.multilabel_) * known[:, None]

    def held_out(self, values: SourceValues, labels: Labels, seed: Any) -> ScoreTable:
        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            @cache
            def weights(linked: bool) -> SourceWeights:
                return self.weights(values[train], labels[train], linked | _need_no_links(values))

            return lambda rows: probabilities(
                self._logits(values[rows], weights)[0], self.multilabel_
            )

        folds = inner_folds(labels, seed, 5 if len(labels) < 4000 else 3)
        return by_folds((len(labels), len(self.seen_)), folds, scorer)

    def refitted(self, values: SourceValues, labels: Labels, X: Entities) -> Self:
        """A copy for the same task and the entities `X`, fitted on other values."""
        return copy(self).fit(values, labels, not self._linked(X).all())

    def explain(self, values: SourceValues, column: int) -> Explanation:
        weights = self.linked_ if self._linked(values.X)[0] else self.alone_
        logits = self._logits(values, lambda _: weights)[0].astype(float)
        baseline, parts = self._unseen_baseline, []
        if self.seen_[column]:
            place, dependence = int(self.seen_[:column].sum()), weights.dependence
            scale = 1.0 if dependence is None else dependence.weights[0]
            baseline = float(weights.bias[place] * scale)
            for source, weight in zip(values.sources, weights.weights[:, place], strict=True):
                own = source.explain(values.X, place, "margins")[0] if weight else []
                parts += [part.scaled(weight * scale) for part in own]
            if dependence is not None:
                correction = dependence.correction(weights.plain_logits(values.of, 1))[0, place]
                parts.append(Contribution("the entity's other likely classes", float(correction)))
        elif self.unseen_ is not None and (gain := logits[0, column] - baseline) > 1e-3:
            names = self.unseen_.mentions.words
            name = Evidence(names.titles_[int((~self.seen_[:column]).sum())], gain)
            parts.append(Contribution.of(names.description, terms=[name]))
        score = float(probabilities(logits, self.multilabel_)[0, column])
        link: Any = ("logistic", 0.0) if self.multilabel_ else ("softmax", logsumexp(logits))
        return Explanation("", "", "", "", score, baseline, merge_sources(parts), *link)

    def decider(self) -> Decider:
        return CalibratedCut()

    def _logits(
        self, values: SourceValues, weights: Callable[[bool], SourceWeights]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Log-odds of all classes, and whether there is any evidence on each entity."""
        linked, unseen = self._linked(values.X), ~self.seen_
        logits = np.empty((len(values), len(self.seen_)), np.float32)
        known = linked.copy()
        for kind in set(linked.tolist()):
            group = np.flatnonzero(linked == kind)
            for rows in (group[part] for part in chunks(len(group), _ROWS_AT_ONCE)):
                batch = values if len(rows) == len(values) else values[rows]
                cells: Any = np.ix_(rows, self.seen_) if unseen.any() else rows
                logits[cells] = weights(kind).logits(batch)
                known[rows] |= batch.known
        if unseen.any():
            gains = (
                np.zeros((len(values), 1))
                if self.unseen_ is None
                else self.unseen_.gains_of(values.X)
            )
            logits[:, unseen] = self._unseen_baseline + gains
            known |= gains.any(axis=1)
        return logits, known

    def _linked(self, X: Entities) -> np.ndarray:
        return has_links(X.graph, self.relations_)[X.index]

    @property
    def _unseen_baseline(self) -> float:
        """Under a softmax, odds are against all seen classes of an entity without evidence."""
        return self.unnamed + (0.0 if self.multilabel_ else float(logsumexp(self.linked_.bias)))

    def _shares(self, values: SourceValues, labels: Labels) -> np.ndarray:
        """Each source's part in the spread of the log-odds."""
        sample, spreads = values[screening_rows(labels)], np.zeros(len(values.sources))
        for number in np.flatnonzero(self.linked_.used).tolist():
            part = sample.of(number) * self.linked_.weights[number].astype(np.float32)
            spreads[number] = max(np.sqrt(part.var(axis=0).mean()), 1e-9)
        return spreads / max(spreads.sum(), 1e-30)


def screening_rows(labels: Labels) -> np.ndarray:
    """Enough training rows to tell whether a source says anything."""
    width = labels.shape[1]
    return some_of(np.arange(len(labels)), min(max(800, 10 * width), 4_000_000 // width + 1))


def _need_no_links(values: SourceValues) -> np.ndarray:
    return np.array([not source.needs_links for source in values.sources], bool)
