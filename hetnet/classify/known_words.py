"""How much of an entity's text is in words that the training entities use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.cache import cached
from hetnet.core.matrices import divide, row_sums, some_of
from hetnet.core.registry import register
from hetnet.features import ClassNames, Representation
from hetnet.features.base import DerivedView
from hetnet.graph import Entities, Labels, Vocabulary, term_counts
from hetnet.graph.exploring import has_links
from hetnet.text import Analyzer

_FEWEST_TEXTS, _SAMPLE = 20, 2000
# A text is ordinary down to a little below this quantile of the training texts' known shares.
_QUANTILE, _LEEWAY = 0.02, 0.8
# Even unknown words may tell a little, as by their letters.
_LEAST = 0.1


def reference_rows(count: int) -> np.ndarray:
    """The training rows that new entities are compared with."""
    return some_of(np.arange(count), _SAMPLE)


@register("known-words")
@dataclass(frozen=True, eq=False)
class KnownWords:
    """The words of the training entities.

    Views drop unknown words and scale the rest to full length, so that one stray word would count
    as much as a whole text on its subject.
    """

    analyzer: Analyzer
    only: list[str] | None
    vocabulary: Vocabulary
    # The least share of known words that an ordinary text has.
    ordinary: float
    # How much of the model rests on an entity's own words: without any link, and with links.
    reliance: tuple[float, float]
    # The word counts of the `reference_rows`. A shared model has none.
    reference: sparse.csr_array | None

    @classmethod
    def of(cls, X: Entities, sources: Sequence[Any], shares: np.ndarray) -> KnownWords | None:
        """For a stack's sources and their shares in it; None if none of them reads words."""
        views = [_own_view(source) for source in sources]
        readers = [_word_counter(view) for view in views]
        if not (reader := next((r for r in readers if r is not None), None)):
            return None
        counts = term_counts(X.graph, reader.analyzer)
        totals = counts.totals(X.index, reader.only)
        vocabulary = counts.vocabulary(np.flatnonzero(totals).tolist())
        reference = counts.of(X.index[reference_rows(len(X))], reader.only, vocabulary)
        # As if each text were new: a word is known if another text has it too.
        elsewhere = reference.copy()
        elsewhere.data *= totals[totals > 0][reference.indices] > reference.data
        ordinary = _least_ordinary(row_sums(elsewhere), row_sums(reference))

        pairs = zip(readers, views, strict=True)
        worded = shares[[r is not None or isinstance(v, ClassNames) for r, v in pairs]].sum()
        unlinked = shares[[not source.needs_links for source in sources]].sum()
        reliance = float(worded / unlinked if unlinked else 1), float(divide(worded, shares.sum()))
        return cls(reader.analyzer, reader.only, vocabulary, ordinary, reliance, reference)

    def for_sharing(self, whole: Entities) -> KnownWords:
        """Without any record's words. It was fitted on the `whole` records less their rare ones."""
        ordinary = _least_ordinary(*self._counted(whole[reference_rows(len(whole))]))
        return replace(self, ordinary=ordinary, reference=None)

    def familiarity(self, X: Entities) -> np.ndarray:
        """1 for an ordinary text or none, and lower as fewer of its words are known."""
        # Both the scores and the certainty ask for it.
        lacks = cached(self, X.graph, lambda: np.full(len(X.graph), np.nan))
        if self.ordinary and np.isnan(lacks[X.index]).any():
            known, words = self._counted(X)
            lacks[X.index] = divide(self.ordinary * words - known, self.ordinary * words).clip(0)
        if not (self.ordinary and (lack := lacks[X.index]).any()):
            return np.ones(len(X))
        linked = has_links(X.graph)[X.index]
        return np.maximum(_LEAST, 1 - lack * np.take(self.reliance, linked.astype(int)))

    def tempered(self, scores: np.ndarray, X: Entities, labels: Labels) -> np.ndarray:
        """Probabilities nearer to the prior where the text is unfamiliar; a single label stays."""
        kept = self.familiarity(X)
        if not len(rows := np.flatnonzero(kept < 1)):
            return scores
        rows = rows[is_learned(scores[rows], labels)]
        own, kept, prior = scores[rows], kept[rows], labels.prior
        if not labels.multilabel:
            behind = np.maximum(0, prior - prior[own.argmax(axis=1), None])
            tied = divide(behind, behind + own.max(axis=1, keepdims=True) - own).max(axis=1)
            kept = np.maximum(kept, tied + _LEAST * (1 - tied))
        scores[rows] = prior + kept[:, None] * (own - prior)
        return scores

    def _counted(self, X: Entities) -> tuple[np.ndarray, np.ndarray]:
        """The known words of each entity, and all its words."""
        counts = term_counts(X.for_content().graph, self.analyzer)
        rows, _, codes = counts.occurrences(X.index, self.only)
        known = counts.columns(self.vocabulary)[codes] >= 0
        return np.bincount(rows, known, len(X)), np.bincount(rows, minlength=len(X))


def is_learned(scores: np.ndarray, labels: Labels) -> np.ndarray:
    """Whether each entity has a best class with examples, and not one found by its name alone."""
    return scores.any(axis=1) & (labels.prior[scores.argmax(axis=1)] > 0)


def _least_ordinary(known: np.ndarray, words: np.ndarray) -> float:
    shares = known[words > 0] / words[words > 0]
    return _LEEWAY * float(np.quantile(shares, _QUANTILE)) if len(shares) >= _FEWEST_TEXTS else 0.0


def _own_view(source: Any) -> Any:
    """The view at the root of a source, unless it looks along links."""
    view = None if source.needs_links else getattr(source, "view_", None)
    while isinstance(view, DerivedView):
        view = view.view_
    return view


def _word_counter(view: Any) -> Any:
    if not isinstance(view, Representation):
        return None
    return next((c for c in view.space_.counters if hasattr(c, "analyzer") and len(c)), None)
