"""Counting a text's terms, its pairs of adjacent words, and its runs of letters."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np
from scipy import sparse

from hetnet.core.matrices import distinct, some_of
from hetnet.core.registry import register
from hetnet.core.sparse_rows import Triples, spans, summed
from hetnet.features.weighting import commonest, document_frequency
from hetnet.graph import Entities, Vocabulary, term_counts
from hetnet.text import Analyzer

# The vocabularies of pairs and of letters come from this many texts.
_SAMPLE = 50_000
_MAX_PAIRS = 200_000
_LEAST_ASSOCIATION = 0.3


@register("terms")
@dataclass(frozen=True, eq=False)
class Terms:
    """Counts the terms of the text.

    Text counts whatever its field is called, unless `only` lists fields. The word at place p
    counts 1 + `lead`·exp(−p / `lead_length`) times, as titles and opening words say most.
    """

    analyzer: Analyzer
    vocabulary: Vocabulary
    spellings: list[str]
    fields: list[str]
    only: list[str] | None = None
    lead: float = 0.0
    lead_length: float = 25.0

    @classmethod
    def of(
        cls,
        X: Entities,
        analyzer: Analyzer,
        only: list[str] | None = None,
        min_df: int = 1,
        lead: float = 0.0,
        most: int | None = None,
    ) -> Terms:
        """The terms of at least `min_df` of the entities; of those, the `most` commonest."""
        counts = term_counts(X.graph, analyzer)
        if min_df > 1 or analyzer.phrases:
            frequency = document_frequency(counts.of(X.index, only))
        else:
            frequency = counts.totals(X.index, only)
        used = commonest(frequency, most, min_df).tolist()
        if analyzer.phrases:
            used = without_chance_runs(used, counts.terms, frequency / len(X), len(X), analyzer)
        texts = (f for f in X.graph.fields_of("text") if only is None or f.name in only)
        fields = [field.name for field in texts if np.isin(field.entities, X.index).any()]
        # A plain string is read as the field "text", which `only` must not shut out.
        only = only if only is None or "text" in fields else [*only, "text"]
        vocabulary = counts.vocabulary(used)
        return cls(analyzer, vocabulary, [counts.words[c] for c in used], fields, only, lead)

    def __len__(self) -> int:
        return len(self.vocabulary)

    def name(self, column: int) -> tuple[str, str]:
        return self.spellings[column], self.vocabulary.terms[column]

    def counts(self, X: Entities, fields: Collection[str] | None = None) -> sparse.csr_array:
        counts = term_counts(X.graph, self.analyzer)
        return counts.of(X.index, self._read(fields), self.vocabulary, self._by_place)

    def pairs(self, X: Entities, fields: Collection[str] | None) -> Triples:
        """The row of each two known terms that follow one another, and their columns."""
        counts = term_counts(X.graph, self.analyzer)
        rows, _, codes = counts.occurrences(X.index, self._read(fields))
        columns = counts.columns(self.vocabulary)[codes]
        rows, columns = rows[columns >= 0], columns[columns >= 0]
        adjacent = rows[1:] == rows[:-1]
        return rows[1:][adjacent], columns[:-1][adjacent], columns[1:][adjacent]

    def _by_place(self, places: np.ndarray) -> np.ndarray:
        return 1 + self.lead * np.exp(-places / self.lead_length) if self.lead else places >= 0

    def _read(self, fields: Collection[str] | None) -> Collection[str] | None:
        return self.only if fields is None else fields


@register("word-pairs")
@dataclass(frozen=True, eq=False)
class WordPairs:
    """Counts the pairs of adjacent terms that two texts or more use.

    Unlike n-grams, pairs are only numbers until one is shown, so millions of them are cheap.
    """

    terms: Terms
    pairs: np.ndarray
    fields = ()

    @classmethod
    def of(cls, X: Entities, terms: Terms) -> WordPairs:
        rows, firsts, seconds = terms.pairs(X.select(some_of(X.index, _SAMPLE)), None)
        once_a_text = np.sort((firsts.astype(np.int64) * len(terms) + seconds) * _SAMPLE + rows)
        once_a_text = once_a_text[np.diff(once_a_text, prepend=-1) > 0]
        pairs, frequency = np.unique(once_a_text // _SAMPLE, return_counts=True)
        return cls(terms, pairs[commonest(frequency, _MAX_PAIRS, 2)])

    def __len__(self) -> int:
        return len(self.pairs)

    def name(self, column: int) -> tuple[str, str]:
        first, second = map(self.terms.name, divmod(int(self.pairs[column]), len(self.terms)))
        return f"{first[0]} {second[0]}", f"{first[1]} {second[1]}"

    def counts(self, X: Entities, fields: Collection[str] | None = None) -> sparse.csr_array:
        rows, firsts, seconds = self.terms.pairs(X, fields)
        # A search among the few pairs of one term is far quicker than one among them all.
        numbers = self._numbers[firsts, seconds] if len(rows) else rows
        known = np.flatnonzero(numbers)
        return summed(rows[known], numbers[known] - 1, np.ones(len(known)), (len(X), len(self)))

    @cached_property
    def _numbers(self) -> sparse.csr_array:
        """First terms by second terms: the pair's column plus one."""
        cells, size = np.divmod(self.pairs, max(1, len(self.terms))), len(self.terms)
        return sparse.csr_array((np.arange(1, len(self) + 1, dtype=np.int32), cells), (size, size))


@register("letter-runs")
@dataclass(frozen=True, eq=False)
class LetterRuns:
    """Counts runs of letters within words, which survive inflection and misspelling."""

    analyzer: Analyzer
    vocabulary: Vocabulary
    only: list[str] | None = None
    length: int = 4
    fields = ()

    @classmethod
    def of(cls, X: Entities, analyzer: Analyzer, only: list[str] | None = None) -> LetterRuns:
        counts, draft = term_counts(X.graph, analyzer), cls(analyzer, Vocabulary([]))
        used = distinct(counts.occurrences(some_of(X.index, _SAMPLE), only)[2]).tolist()
        runs = dict.fromkeys(run for code in used for run in draft._runs(counts.tokens.words[code]))
        return cls(analyzer, Vocabulary(list(runs)), only and [*only, "text"])

    def __len__(self) -> int:
        return len(self.vocabulary)

    def name(self, column: int) -> tuple[str, str]:
        return f"…{self.vocabulary.terms[column]}…".replace("… ", "").replace(" …", ""), ""

    def counts(self, X: Entities, fields: Collection[str] | None = None) -> sparse.csr_array:
        rows, columns = self.occurrences(X, self.only if fields is None else fields)
        return summed(rows, columns, np.ones(len(rows)), (len(X), len(self)))

    def occurrences(
        self, X: Entities, fields: Collection[str] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The row and column of each known run."""
        counts, position = term_counts(X.graph, self.analyzer), self.vocabulary.position
        rows, _, codes = counts.occurrences(X.index, fields)
        # For one short text, finding the distinct words would cost more than it saves.
        few = len(codes) < 100
        used, words = (codes, np.arange(len(codes))) if few else np.unique(codes, False, True)
        spelt = (counts.tokens.words[code] for code in used.tolist())
        runs = [[position[run] for run in self._runs(word) if run in position] for word in spelt]
        bounds = np.cumsum([0, *map(len, runs)])
        which, places = spans(bounds[words], bounds[words + 1])
        return rows[which], np.array([c for word in runs for c in word], np.int32)[places]

    def _runs(self, word: str) -> list[str]:
        padded = f" {word} "
        return [padded[i : i + self.length] for i in range(max(1, len(padded) - self.length + 1))]


def without_chance_runs(
    columns: list[int], terms: list[str], share: np.ndarray, total: int, analyzer: Analyzer
) -> list[int]:
    """The columns of single terms, of n-grams that were asked for, and of phrases.

    A phrase is one that was given or else a run that two or more of the `total` entities use, and
    whose normalised pointwise mutual information is at least 0.3 however it is split in two.

    >>> terms, share = ["big", "new", "york", "big york", "new york"], np.r_[9, 3, 3, 2, 3] / 10
    >>> without_chance_runs([0, 1, 2, 3, 4], terms, share, 10, Analyzer(phrases=True))
    [0, 1, 2, 4]
    """
    if analyzer.phrases is True:
        shares = {terms[c]: share[c] for c in columns if share[c] > 1.5 / total}
        phrases = {term for term in shares if " " in term and _holds_together(term, shares)}
    else:
        phrases = set(analyzer.phrases or ())
    return [c for c in columns if terms[c].count(" ") < analyzer.ngrams or terms[c] in phrases]


def _holds_together(run: str, shares: dict[str, float]) -> bool:
    cuts = (at for at, character in enumerate(run) if character == " ")
    by_chance = max(shares[run[:at]] * shares[run[at + 1 :]] for at in cuts)
    return log(shares[run] / by_chance) >= -_LEAST_ASSOCIATION * log(shares[run])
