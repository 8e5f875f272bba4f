"""Weighted counts in fixed columns."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from hetnet.core.registry import register
from hetnet.features.attributes import Attributes, FeatureCounts
from hetnet.features.context import Context
from hetnet.features.weighting import Weighting, document_frequency
from hetnet.features.words import LetterRuns, Terms, WordPairs
from hetnet.graph import Entities, Vocabulary, term_counts
from hetnet.text import Analyzer

Counter = Terms | WordPairs | LetterRuns | Attributes | FeatureCounts


@register("term-space")
@dataclass(frozen=True, eq=False)
class TermSpace(Context):
    """The columns of some counters side by side, weighted: what a representation augments."""

    counters: list[Counter]
    weighting: Weighting

    @property
    def terms(self) -> Terms | None:
        """The counter of words, whose columns come first."""
        return next((c for c in self.counters[:1] if isinstance(c, Terms)), None)

    @cached_property
    def columns(self) -> list[str]:
        names = (c.name(column) for c in self.counters for column in range(len(c)))
        return [id or spelling for spelling, id in names]

    def name(self, column: int) -> tuple[str, str]:
        for counter in self.counters:
            if column < len(counter):
                break
            column -= len(counter)
        return counter.name(column)

    def values(self, X: Entities) -> sparse.csr_array:
        return self.weighting.apply(counts_of(self.counters, X))

    def fields(self, X: Entities) -> dict[str, sparse.csr_array]:
        only = self.terms.only if self.terms else ()
        texts = (f.name for f in X.graph.fields_of("text") if only is None or f.name in only)
        names = dict.fromkeys([*(name for c in self.counters for name in c.fields), *texts])
        return {name: self.weighting.apply(counts_of(self.counters, X, [name])) for name in names}


def counts_of(
    counters: Sequence[Counter], X: Entities, fields: Collection[str] | None = None
) -> sparse.csr_array:
    """Entities by the counters' columns, from all fields or from some."""
    blocks = [counter.counts(X, fields) for counter in counters if len(counter)]
    if len(blocks) == 1:
        return blocks[0]
    return sparse.hstack(blocks, format="csr") if blocks else sparse.csr_array((len(X), 0))


def terms_of(context: Context) -> Terms | None:
    """The counter of words, if the columns of a context start with words."""
    return context.terms if isinstance(context, TermSpace) else None


@register("term-lookup")
class TermLookup:
    """Finds given terms and phrases in text, whether or not a space has columns for them.

    >>> lookup = TermLookup(["bag word", "graph"], Analyzer("en"))
    >>> lookup.counts(Entities.from_texts(["Bags of words", "words in bags"])).toarray().tolist()
    [[1.0, 0.0], [0.0, 0.0]]
    """

    stores = ("analyzer", "vocabulary", "fields")

    def __init__(
        self, terms: Sequence[str], analyzer: Analyzer, fields: Sequence[str] | None = None
    ) -> None:
        phrases = tuple(term for term in terms if " " in term)
        self.analyzer = replace(analyzer, ngrams=1, phrases=phrases or False)
        self.vocabulary, self.fields = Vocabulary(list(terms)), fields

    def counts(self, X: Entities) -> sparse.csr_array:
        return term_counts(X.graph, self.analyzer).of(X.index, self.fields, self.vocabulary)

    def rarity(self, weighting: Weighting, X: Entities) -> np.ndarray:
        """Each term's idf among `X`; one that is absent there is as rare as can be."""
        return weighting.rarity(np.maximum(document_frequency(self.counts(X)), 1), len(X))
