"""How a text is written, whatever it is about."""

import re
from collections.abc import Collection

import numpy as np
from scipy import sparse

from hetnet.core.matrices import divide, row_sums
from hetnet.core.registry import register
from hetnet.graph import Entities, Graph, Vocabulary, term_counts
from hetnet.text import Analyzer, stop_words

_MARKS = ".,;:!?-(\"'"
_SHAPES = ("word length", "sentence length", "vocabulary richness", "words used once")
_SENTENCE_END = re.compile(r"[.!?]+[\"')”’]*(?:\s+|$)|[。！？]+")


@register("style")
class Style:
    """Word and sentence length, vocabulary richness, and rates of punctuation and function words.

    >>> X = Entities.from_texts(["We ran. We won!"])
    >>> style = Style(X, "en", None)
    >>> measures = dict(zip(style.names, style.measure(X)[0].tolist()))
    >>> measures["sentence length"], measures["rate of !"], measures["rate of we"]
    (2.0, 0.25, 0.5)
    """

    stores = ("analyzer", "fields", "function_words", "names", "low", "span", "mean_length")

    def __init__(self, X: Entities, language: str, fields: Collection[str] | None) -> None:
        self.analyzer, self.fields = Analyzer(language, stop=False, stem=False), fields
        counts = term_counts(X.graph, self.analyzer)
        used = np.flatnonzero(counts.of(X.index, fields).sum(axis=0)).tolist()
        words = stop_words(language).intersection(counts.terms[column] for column in used)
        self.function_words = Vocabulary(sorted(words))
        self.names = [*_SHAPES, *(f"rate of {x}" for x in (*_MARKS, *self.function_words.terms))]
        measures = self.measure(X)
        # A few odd texts must not squeeze all the others into a corner.
        self.low, high = np.quantile(measures, [0.01, 0.99], axis=0, method="nearest")
        self.span = np.where(high > self.low, high, measures.max(axis=0)) - self.low
        self.mean_length = float(np.linalg.norm(self._in_range(measures), axis=1).mean())

    def vectors(self, X: Entities) -> sparse.csr_array:
        """Each measure within its range in training, scaled so that rows there average length 1."""
        return sparse.csr_array(divide(self._in_range(self.measure(X)), self.mean_length))

    def measure(self, X: Entities) -> np.ndarray:
        """Entities by `names`. Richness is the number of distinct words over the root of all."""
        counts = term_counts(X.graph, self.analyzer)
        words = counts.of(X.index, self.fields).astype(float)
        lengths = X.graph.cached(
            ("word lengths", self.analyzer), lambda: np.array([len(t) for t in counts.terms], float)
        )
        total, distinct = row_sums(words), np.diff(words.indptr)
        marks = np.zeros((len(X), 1 + len(_MARKS)))
        for field in X.graph.fields_of("text"):
            if self.fields is None or field.name in self.fields:
                marks += _marks(X.graph, field.name)[X.index].toarray()
        rates = np.c_[marks[:, 1:], counts.of(X.index, self.fields, self.function_words).toarray()]
        return np.c_[
            divide(words @ lengths, total),
            divide(total, marks[:, 0]),
            divide(distinct, np.sqrt(total)),
            divide(row_sums(words == 1), distinct),
            divide(rates, total[:, None]),
        ]

    def _in_range(self, measures: np.ndarray) -> np.ndarray:
        return np.clip(divide(measures - self.low, self.span), 0, 1)


def _marks(graph: Graph, name: str) -> sparse.csr_array:
    """Entities by their number of sentences, then of each punctuation mark, in one field."""

    def build() -> sparse.csr_array:
        field = graph.fields[name]
        rows = [
            [sum(map(bool, _SENTENCE_END.split(text))), *map(text.count, _MARKS)]
            for text in field.values
        ]
        cells = np.ones(len(field)), (field.entities, np.arange(len(field)))
        return sparse.csr_array(cells, shape=(len(graph), len(field))) @ sparse.csr_array(rows)

    return graph.cached(("punctuation", name), build)
