"""From texts to terms."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from hetnet.core.registry import register
from hetnet.text.languages import stem, stop_words

# Python's \w leaves out combining marks, which many scripts write inside words.
_WORD = re.compile(
    r"[\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]+"
)
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_CLAUSE_END = re.compile(r'[.,;:!?](?!\d)|[()\[\]"“”。、，]|\n\s*\n')
_ASCII_WORDS = bytes(c if chr(c).isalnum() else ord(" ") for c in range(256)).lower()
# Stands among the words wherever punctuation ends a clause.
_BREAK = "."
_BYTES_AT_ONCE = 1 << 22


def tokenize(text: str) -> list[str]:
    """Lower-case words. Chinese and Japanese, which have no spaces, give pairs of characters.

    >>> tokenize("Graph-based_learning, 図書館")
    ['graph', 'based', 'learning', '図書', '書館']
    """
    if text.isascii():
        return _spaced(text).decode().split()
    text = unicodedata.normalize("NFKC", text).lower().replace("_", " ")
    return _WORD.findall(_UNSPACED.sub(_character_pairs, text))


def _character_pairs(run: re.Match[str]) -> str:
    return f" {' '.join(run[0][i : i + 2] for i in range(max(1, len(run[0]) - 1)))} "


def _spaced(text: str) -> bytes:
    """The tokens in UTF-8, with spaces between them."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS)
    return " ".join(tokenize(text)).encode()


def _spaced_clauses(text: str) -> bytes:
    return f" {_BREAK} ".encode().join(map(_spaced, _CLAUSE_END.split(text)))


def _coded(texts: Iterable[bytes]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct words of spaced texts, the code of each word in turn, and where texts start.

    Arrow codes them, so only distinct words become Python strings.
    """
    codes: defaultdict[str, int] = defaultdict(count().__next__)
    found, bounds = [], [np.zeros(1, int)]
    for batch in _batches(texts):
        joined = b" ".join([b"", *batch, b""])
        in_word = np.frombuffer(joined, np.uint8) != ord(" ")
        starts, ends = np.flatnonzero(in_word[1:] != in_word[:-1]).reshape(-1, 2).T
        offsets = np.concatenate([[0], (ends - starts).cumsum()])
        buffers = map(pa.py_buffer, (offsets, joined.translate(None, b" ")))
        coded = pa.LargeStringArray.from_buffers(len(starts), *buffers).dictionary_encode()
        own = np.fromiter(map(codes.__getitem__, coded.dictionary.to_pylist()), np.int32)
        found.append(own.take(np.from_dlpack(coded.indices).astype(np.intp)))
        bounds.append(bounds[-1][-1] + starts.searchsorted(np.cumsum([len(t) + 1 for t in batch])))
    return list(codes), np.concatenate(found), np.concatenate(bounds)


def _batches(texts: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) > _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


class Tokens(NamedTuple):
    """Texts as one stream of codes, without stop words. Text i is `stream[bounds[i]:bounds[i+1]]`.

    A code stands for one of `words`, and `columns` gives its place among `terms`, which
    `spellings` spells for people. A text's runs of several terms follow its single words.
    """

    stream: np.ndarray
    bounds: np.ndarray
    words: list[str]
    columns: np.ndarray
    terms: list[str]
    spellings: list[str]

    def counts(self) -> sparse.csr_array:
        """Texts by terms."""
        cells = np.ones(len(self.stream), np.float32), self.columns[self.stream], self.bounds.copy()
        counts = sparse.csr_array(cells, (len(self.bounds) - 1, len(self.terms)))
        counts.sum_duplicates()
        return counts


@register("analyzer")
@dataclass(frozen=True)
class Analyzer:
    """Tokens less stop words, stemmed, with runs of up to `ngrams` terms as further terms.

    With `phrases=True`, runs of two or three words that no stop word or punctuation interrupts are
    terms too. With a tuple of phrases, each as its terms, those are.

    >>> Analyzer("en").terms("The graphs of learning")
    ['graph', 'learn']
    >>> Analyzer("en", ngrams=2).analyse(["graphs of learning"]).terms
    ['graph', 'learn', 'graph learn']
    >>> Analyzer("en", phrases=True).analyse(["graphs of deep learning, again"]).terms
    ['deep', 'graph', 'learn', 'deep learn']
    """

    language: str = "en"
    stop: bool = True
    stem: bool = True
    ngrams: int = 1
    phrases: bool | tuple[str, ...] = False
    # A model keeps the stop words that it was trained with, whatever later lists hold.
    stop_list: frozenset[str] = field(default=frozenset(), repr=False)
    longest_phrase: int = field(default=3, repr=False)

    def __post_init__(self) -> None:
        if self.stop and not self.stop_list:
            object.__setattr__(self, "stop_list", stop_words(self.language))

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

    def analyse(self, texts: Iterable[str]) -> Tokens:
        """The words and terms of many texts. Each distinct word is stemmed once."""
        spaced = _spaced_clauses if self.phrases is True else _spaced
        words, everything, ends = _coded(map(spaced, texts))
        stems = self._terms_of(words)
        rarest_first = np.argsort(np.bincount(everything), kind="stable").tolist()
        spelling = {stems[i]: words[i] for i in rarest_first if stems[i]}
        terms = sorted(spelling)
        spellings, position = [spelling[term] for term in terms], dict(zip(terms, count()))
        columns = np.array([position.get(term, -1) for term in stems], np.int32)
        is_term = (columns >= 0)[everything]
        stream, bounds = everything[is_term], ends - np.flatnonzero(~is_term).searchsorted(ends)
        if self.ngrams > 1 or self.phrases:
            rows, singles = np.repeat(np.arange(len(ends) - 1), np.diff(bounds)), len(terms)
            follows_term = np.roll(is_term, 1)[is_term]
            rows, runs = self._add_runs(rows, columns[stream], follows_term, terms, spellings)
            stream = np.r_[stream, runs[len(stream) :] + (len(words) - singles)]
            stream, bounds = stream[np.argsort(rows, kind="stable")], np.sort(rows)
            bounds = bounds.searchsorted(np.arange(len(ends)))
            words, columns = words + spellings[singles:], np.r_[columns, singles : len(terms)]
        return Tokens(stream, bounds, words, columns.astype(np.int32), terms, spellings)

    def _terms_of(self, words: list[str]) -> list[str]:
        """The term of each word; empty for a stop word."""
        stopped = self.stop_list if self.stop else frozenset()
        stems = stem(words, self.language) if self.stem else words
        pairs = zip(words, stems, strict=True)
        return ["" if word in stopped or word == _BREAK else term for word, term in pairs]

    def _add_runs(
        self,
        rows: np.ndarray,
        singles: np.ndarray,
        follows_term: np.ndarray,
        terms: list[str],
        words: list[str],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Append longer terms to `terms` and `words`, and their occurrences to the arrays."""
        width, longest, joins = len(terms), self.longest_phrase, follows_term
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
