"""Weighted content in fixed columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from hetnet.components import register
from hetnet.graph import Entities, Vocabulary, term_counts
from hetnet.represent.content import Content
from hetnet.represent.context import Context
from hetnet.represent.weighting import Weighting, document_frequency
from hetnet.text import Analyzer


@register("term-space")
@dataclass(frozen=True, eq=False)
class TermSpace(Context):
    """Weighted content: the `Context` of a representation's augmenters."""

    content: Content
    weighting: Weighting

    @classmethod
    def of(cls, X: Entities, scheme: str = "ltc") -> TermSpace:
        """The space of all content of `X`, for an augmenter that needs vectors of its own."""
        content = Content(X, Analyzer(X.graph.language), None)
        return cls(content, Weighting(scheme, content.counts(X), measured=content.feature_columns))

    @property
    def columns(self) -> list[str]:
        return self.content.columns

    def values(self, X: Entities) -> sparse.csr_array:
        return self.weighting.apply(self.content.counts(X))

    def fields(self, X: Entities) -> dict[str, sparse.csr_array]:
        read = self.content.read_texts
        names = dict.fromkeys([*self.content.fields, *(f.name for f in X.graph.fields_of("text"))])
        allowed = (name for name in names if read is None or name in read)
        return {name: self.weighting.apply(self.content.counts(X, [name])) for name in allowed}


@register("term-lookup")
class TermLookup:
    """Finds given terms and phrases in text, whether or not a space has columns for them.

    >>> lookup = TermLookup(["bag word", "graph"], Analyzer("en"))
    >>> lookup.counts(Entities.from_texts(["Bags of words", "words in bags"])).toarray().tolist()
    [[1.0, 0.0], [0.0, 0.0]]
    """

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
