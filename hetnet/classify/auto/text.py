"""Text as words, as pairs of words, and as runs of letters."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hetnet.classify.auto.compressed import spans, summed
from hetnet.classify.auto.content import Content, rarity, weighted
from hetnet.classify.auto.memo import remembered
from hetnet.classify.auto.tokens import tokens_of
from hetnet.components import register
from hetnet.graph import Graph, Vocabulary
from hetnet.matrices import some_of

_MAX_COLUMNS = 200_000
# Statistics of a larger graph come from this many of its texts.
_SAMPLE = 50_000
_GRAM = 4
_LEAD_WEIGHT, _LEAD_LENGTH = 6, 25


@register("auto.words")
@dataclass(frozen=True, eq=False)
class Words(Content):
    """Tf-idf of stems. A word counts for more the earlier it stands, as titles and leads do."""

    vocabulary: Vocabulary
    spellings: list[str]
    weights: np.ndarray
    noun = "text"

    @classmethod
    def of(cls, graph: Graph) -> Words | None:
        tokens = tokens_of(graph)
        if not tokens.words:
            return None
        commonest = np.argsort(-np.bincount(tokens.stream), kind="stable").tolist()
        spelling: dict[str, str] = {}
        for code in commonest[:_MAX_COLUMNS]:
            spelling.setdefault(tokens.stems[code], tokens.words[code])
        draft = cls(Vocabulary(list(spelling)), list(spelling.values()), np.empty(0))
        counts = draft.counts(graph, some_of(np.flatnonzero(tokens.lengths), _SAMPLE))
        return cls(draft.vocabulary, draft.spellings, rarity(counts))

    def stream(self, graph: Graph, entities: np.ndarray) -> tuple[np.ndarray, ...]:
        """The row, place and column of each known word."""
        tokens, position = tokens_of(graph), self.vocabulary.position
        known = remembered(
            graph,
            self.vocabulary,
            lambda: np.array([position.get(term, -1) for term in tokens.stems], np.int32),
        )
        rows, places, codes = tokens.of(entities)
        columns = known[codes]
        return rows[columns >= 0], places[columns >= 0], columns[columns >= 0]

    def counts(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        rows, places, columns = self.stream(graph, entities)
        emphasis = (1 + _LEAD_WEIGHT * np.exp(-places / _LEAD_LENGTH)).astype(np.float32)
        return summed(rows, columns, emphasis, (len(entities), len(self.vocabulary)))

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        return weighted(self.counts(graph, entities), self.weights)

    def spell(self, column: int) -> tuple[str, str]:
        return self.spellings[column], self.vocabulary.terms[column]


@register("auto.phrases")
@dataclass(frozen=True, eq=False)
class Phrases(Content):
    """Words, and the pairs of adjacent words that occur in two training texts or more."""

    words: Words
    pairs: np.ndarray
    weights: np.ndarray
    noun = "text"

    @classmethod
    def of(cls, words: Words, graph: Graph, entities: np.ndarray) -> Phrases | None:
        rows, _, columns = words.stream(graph, some_of(entities, _SAMPLE))
        rows, keys = _pairs(rows, columns, len(words.vocabulary))
        once_a_text = np.sort(keys * _SAMPLE + rows)
        once_a_text = once_a_text[np.diff(once_a_text, prepend=-1) > 0]
        pairs, frequencies = np.unique(once_a_text // _SAMPLE, return_counts=True)
        kept = np.sort(np.argsort(-frequencies, kind="stable")[:_MAX_COLUMNS])
        kept = kept[frequencies[kept] > 1]
        if not len(kept):
            return None
        idf = np.log((min(len(entities), _SAMPLE) + 1) / (frequencies[kept] + 1)) + 0.3
        return cls(words, pairs[kept], np.r_[words.weights, idf].astype(np.float32))

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        width = len(self.words.vocabulary)
        rows, _, columns = self.words.stream(graph, entities)
        pair_rows, keys = _pairs(rows, columns, width)
        found = np.minimum(self.pairs.searchsorted(keys), len(self.pairs) - 1).astype(np.int32)
        known = self.pairs[found] == keys
        rows = np.concatenate([rows, pair_rows[known]])
        order = np.argsort(rows, kind="stable")
        columns = np.concatenate([columns, found[known] + width])[order]
        counts = summed(
            rows[order], columns, np.ones(len(rows)), (len(entities), len(self.weights))
        )
        return weighted(counts, self.weights)

    def spell(self, column: int) -> tuple[str, str]:
        width = len(self.words.vocabulary)
        if column < width:
            return self.words.spell(column)
        first, second = map(self.words.spell, divmod(int(self.pairs[column - width]), width))
        return f"{first[0]} {second[0]}", f"{first[1]} {second[1]}"


@register("auto.letters")
@dataclass(frozen=True, eq=False)
class Letters(Content):
    """Runs of letters within words, which survive inflection, compounding and misspelling."""

    vocabulary: Vocabulary
    weights: np.ndarray
    noun = "parts of words"

    @classmethod
    def of(cls, graph: Graph, entities: np.ndarray) -> Letters:
        tokens, sample = tokens_of(graph), some_of(entities, _SAMPLE)
        used = np.unique(tokens.of(sample)[2]).tolist()
        runs = dict.fromkeys(run for code in used for run in _runs(tokens.words[code]))
        vocabulary = Vocabulary(list(runs))
        return cls(vocabulary, rarity(cls(vocabulary, np.empty(0)).counts(graph, sample)))

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        return weighted(self.counts(graph, entities), self.weights)

    def spell(self, column: int) -> tuple[str, str]:
        run = self.vocabulary.terms[column]
        return f"…{run}…".replace("… ", "").replace(" …", ""), ""

    def counts(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        rows, columns = self.stream(graph, entities)
        return summed(rows, columns, np.ones(len(rows)), (len(entities), len(self.vocabulary)))

    def stream(self, graph: Graph, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and column of each known run."""
        tokens, position = tokens_of(graph), self.vocabulary.position
        rows, _, codes = tokens.of(entities)
        few = len(codes) < 100
        used, columns = (codes, codes) if few else np.unique(codes, return_inverse=True)
        runs = [
            [position[r] for r in _runs(tokens.words[c]) if r in position] for c in used.tolist()
        ]
        flat = np.array([column for word in runs for column in word], np.int32)
        if few:
            return rows.repeat([len(word) for word in runs]), flat
        bounds = np.cumsum([0, *map(len, runs)], dtype=np.int32)
        which, places = spans(bounds[columns], bounds[columns + 1])
        return rows[which], flat[places]


def _pairs(rows: np.ndarray, columns: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    adjacent = rows[1:] == rows[:-1]
    return rows[1:][adjacent], (columns[:-1].astype(np.int64) * width + columns[1:])[adjacent]


def _runs(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[i : i + _GRAM] for i in range(max(1, len(padded) - _GRAM + 1))]
