"""From texts to counts of terms."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hetnet.components import register
from hetnet.text.languages import stem, stop_words

# Python's \w leaves out combining marks, which many scripts write inside words.
_WORD = re.compile(
    r"[\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]+"
)
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_CLAUSE_END = re.compile(r'[.,;:!?](?!\d)|[()\[\]"“”。、，]|\n\s*\n')
_LONGEST_PHRASE = 3
_ASCII_WORDS = str.maketrans({c: chr(c).lower() if chr(c).isalnum() else " " for c in range(128)})


def tokenize(text: str) -> list[str]:
    """Lower-case words. Chinese and Japanese, which have no spaces, give pairs of characters.

    >>> tokenize("Graph-based_learning, 図書館")
    ['graph', 'based', 'learning', '図書', '書館']
    """
    if text.isascii():
        return text.translate(_ASCII_WORDS).split()
    text = unicodedata.normalize("NFKC", text).lower().replace("_", " ")
    return _WORD.findall(_UNSPACED.sub(_character_pairs, text))


def _character_pairs(run: re.Match[str]) -> str:
    return f" {' '.join(run[0][i : i + 2] for i in range(max(1, len(run[0]) - 1)))} "


def _clause_tokens(text: str) -> list[str]:
    """Tokens, with an empty one wherever punctuation stands."""
    return [token for clause in _CLAUSE_END.split(text) for token in (*tokenize(clause), "")]


class Counted(NamedTuple):
    """Counts with a row per text and a column per term; `words` spells each term for people."""

    matrix: sparse.csr_array
    terms: list[str]
    words: list[str]


@register("analyzer")
@dataclass(frozen=True)
class Analyzer:
    """Tokens less stop words, stemmed, with runs of up to `ngrams` terms as further terms.

    With `phrases=True`, runs of two or three words that no stop word or punctuation interrupts are
    terms too. With a tuple of phrases, each as its terms, those are.

    >>> Analyzer("en").terms("The graphs of learning")
    ['graph', 'learn']
    >>> Analyzer("en", ngrams=2).count(["graphs of learning"]).terms
    ['graph', 'learn', 'graph learn']
    >>> Analyzer("en", phrases=True).count(["graphs of deep learning, again"]).terms
    ['deep', 'graph', 'learn', 'deep learn']
    """

    language: str = "en"
    stop: bool = True
    stem: bool = True
    ngrams: int = 1
    phrases: bool | tuple[str, ...] = False

    def terms(self, text: str) -> list[str]:
        """The single terms of a text, in order."""
        return [term for term in self._terms_of(tokenize(text)) if term]

    def phrase(self, text: str) -> str:
        """A word or phrase as the term that stands for it.

        >>> Analyzer("en").phrase("Bags of words")
        'bag word'
        """
        return " ".join(self.terms(text))

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Where each single term stands in the text: start, end and term."""
        words = _WORD.finditer(text.replace("_", " "))
        return [(word.start(), word.end(), term) for word in words for term in self.terms(word[0])]

    def count(self, texts: Iterable[str]) -> Counted:
        """Count the terms of many texts. Each distinct word is stemmed once."""
        word_ids: defaultdict[str, int] = defaultdict(count().__next__)
        stream, lengths = array("i"), []
        for tokens in map(_clause_tokens if self.phrases is True else tokenize, texts):
            stream.extend(map(word_ids.__getitem__, tokens))
            lengths.append(len(tokens))
        words, occurrences = list(word_ids), np.asarray(stream, dtype=np.int32)

        stems = self._terms_of(words)
        rarest_first = np.argsort(np.bincount(occurrences), kind="stable").tolist()
        spelling = {stems[i]: words[i] for i in rarest_first if stems[i]}
        terms = sorted(spelling)
        position = {term: i for i, term in enumerate(terms)}
        columns = np.array([position.get(term, -1) for term in stems], np.int32)[occurrences]
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[columns >= 0]
        follows_term = np.r_[False, columns[:-1] >= 0][: len(columns)][columns >= 0]
        columns = columns[columns >= 0]

        spelt = [spelling[term] for term in terms]
        if self.ngrams > 1 or self.phrases:
            rows, columns = self._add_runs(rows, columns, follows_term, terms, spelt)
        ones = np.ones(len(rows), np.float32)
        matrix = sparse.csr_array((ones, (rows, columns)), shape=(len(lengths), len(terms)))
        return Counted(matrix, terms, spelt)

    def _terms_of(self, words: list[str]) -> list[str]:
        """The term of each word; empty for a stop word."""
        stopped = stop_words(self.language) if self.stop else frozenset()
        stems = stem(words, self.language) if self.stem else words
        return ["" if word in stopped else term for word, term in zip(words, stems, strict=True)]

    def _add_runs(
        self,
        rows: np.ndarray,
        singles: np.ndarray,
        follows_term: np.ndarray,
        terms: list[str],
        words: list[str],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Append longer terms to `terms` and `words`, and their occurrences to the arrays."""
        width, longest, joins = len(terms), _LONGEST_PHRASE, follows_term
        if self.phrases is not True:
            given = [phrase.split() for phrase in self.phrases or ()]
            longest, parts = max(map(len, given), default=0), {t for g in given for t in g}
            is_part = np.array([term in parts for term in terms], bool)[singles]
            joins = is_part & np.roll(is_part, 1)
        starts, grams = np.arange(len(singles)), singles
        unbroken = np.ones(len(singles), bool)
        all_rows, all_columns = [rows], [singles]
        for offset in range(1, max(self.ngrams, longest)):
            ends = np.minimum(starts + offset, len(singles) - 1)
            unbroken &= joins[ends]
            fits = (ends == starts + offset) & (rows[starts] == rows[ends])
            if offset >= self.ngrams:
                fits &= unbroken
            starts, unbroken = starts[fits], unbroken[fits]
            keys = grams[fits].astype(np.int64) * width + singles[starts + offset]
            distinct, inverse = np.unique(keys, return_inverse=True)
            grams = (inverse + len(terms)).astype(np.int32)
            heads, tails = (distinct // width).tolist(), (distinct % width).tolist()
            for names in (terms, words):
                names += [f"{names[h]} {names[t]}" for h, t in zip(heads, tails, strict=True)]
            all_rows.append(rows[starts])
            all_columns.append(grams)
        return np.concatenate(all_rows), np.concatenate(all_columns)
