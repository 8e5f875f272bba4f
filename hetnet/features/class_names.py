"""Matching the names of classes against the text, which needs no example of a class."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Self

import numpy as np
from scipy import sparse

from hetnet.core.cache import cached, derived
from hetnet.core.matrices import normalise_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_number, estimator
from hetnet.core.sparse_rows import Triples, first_of_each, spans, summed, times
from hetnet.features.base import View
from hetnet.graph import Class, Entities, Labels, Vocabulary, term_counts
from hetnet.graph.terms import TermCounts
from hetnet.text import Analyzer


@register("class-names")
@estimator
class ClassNames(View):
    """A column for each class: how well the best of its names matches the text.

    By `match`: "all" is 1 if all the name's words occur. "each" is the mean over its words of
    1/(1 + p/`half_at`), for a word that first stands after p terms. "phrase" is that amount for the
    name as one phrase. With `prefixes`, a word of a name may be the start of a longer one.
    """

    description = "the class's name in the text"
    stores = ("analyzer_", "terms_", "shares_", "phrases_", "owners_", "titles_", "shortest_prefix")
    shortest_prefix = 3

    match: str = "all"
    _: KW_ONLY
    prefixes: bool = False
    half_at: float = 10

    def check(self, X: Entities, y: Labels) -> None:
        check_choice("way to match", self.match, ("all", "each", "phrase"))
        check_number("half_at", self.half_at, 1e-10)

    def for_classes(self, classes: Sequence[Class], language: str) -> Self:
        """Fit to these classes."""
        named = names_of(classes, codes=self.match == "phrase")
        self.analyzer_ = Analyzer(language)
        tokens = self.analyzer_.analyse(name for _, name in named)
        self.terms_, self.titles_ = Vocabulary(tokens.terms), [member.name for member in classes]
        # Terms by names, each name's column adding up to 1.
        self.shares_ = normalise_rows(tokens.counts().sign()).T.tocsr()
        self.phrases_ = [name for _, name in named] if self.match == "phrase" else []
        self.owners_ = np.array([column for column, _ in named], int)
        return self

    def transform(self, X: Entities) -> sparse.csr_array:
        return summed(*self.matches(X), (len(X), len(self.titles_)))

    def matches(self, X: Entities) -> Triples:
        counts = term_counts(X.for_content().graph, self.analyzer_)
        words, terms = cached(self, counts, lambda: self._terms_in(counts))
        if not len(words):
            return words, words, np.zeros(0)
        found, is_wanted = counts.occurrences(X.index), np.zeros(len(counts.tokens.words), bool)
        is_wanted[words] = True
        rows, places, codes = (part[is_wanted[found[2]]] for part in found)
        which, hits = spans(words.searchsorted(codes), words.searchsorted(codes, "right"))
        rows, places, columns = rows[which], places[which], terms[hits]
        if self.match == "phrase":
            rows, places, names = self._phrases_in(rows, places, columns)
            strengths = 1 / (1 + places / self.half_at)
        else:
            first = first_of_each(rows, columns, len(self.terms_))
            each = self.match == "each"
            values = 1 / (1 + places[first] / self.half_at) if each else np.ones(len(first))
            rows, names, share = times((rows[first], columns[first], values), len(X), self.shares_)
            strengths = share if each else (share > 0.999).astype(float)
        return strongest((rows, self.owners_[names], strengths), len(self.titles_))

    def column_name(self, column: int) -> tuple[str, str]:
        return self.titles_[column], ""

    def _fit(self, X: Entities, y: Labels) -> None:
        self.for_classes([X.classes[label] for label in y.classes], X.graph.language)

    def _phrases_in(self, rows: np.ndarray, places: np.ndarray, columns: np.ndarray) -> Triples:
        """The row, place and number of each name, from those of the terms of names."""
        cells = list(zip(rows.tolist(), places.tolist(), columns.tolist(), strict=True))
        present = set(cells)
        found = [
            (row, place, name)
            for row, place, column in cells
            for name, rest in self._by_first_term.get(column, ())
            if all((row, place + offset, term) in present for offset, term in enumerate(rest, 1))
        ]
        rows, places, names = np.array(found, int).reshape(-1, 3).T
        return rows, places, names

    @derived
    def _by_first_term(self) -> dict[int, list[tuple[int, list[int]]]]:
        found: dict[int, list[tuple[int, list[int]]]] = {}
        for number, name in enumerate(self.phrases_):
            if terms := [self.terms_.position[term] for term in self.analyzer_.terms(name)]:
                found.setdefault(terms[0], []).append((number, terms[1:]))
        return found

    @derived
    def _openings(self) -> set[str]:
        return {term[: self.shortest_prefix] for term in self.terms_.terms if self.prefixes}

    def _terms_in(self, counts: TermCounts) -> np.ndarray:
        """The codes of words in order, and below each a term that it matches."""
        position, shortest, openings = self.terms_.position, self.shortest_prefix, self._openings
        columns = counts.columns(self.terms_)
        pairs = [(code, columns[code]) for code in np.flatnonzero(columns >= 0).tolist()] + [
            (code, position[word[:end]])
            for code, word in enumerate(counts.tokens.words if openings else ())
            if word[:shortest] in openings
            for end in range(shortest, min(len(word), 40) + 1)
            if word[:end] in position
        ]
        return np.array(sorted(pairs), np.int32).reshape(-1, 2).T.copy()


def names_of(classes: Sequence[Class], codes: bool = False) -> list[tuple[int, str]]:
    """Each name with its class's column. Codes such as 3 or A are left out unless asked for."""
    return [
        (column, name)
        for column, member in enumerate(classes)
        for name in member.names or [member.name]
        if codes or sum(map(str.isalpha, name)) > 1
    ]


def strongest(matches: Triples, width: int) -> Triples:
    """An entity's best match for each class, which may have several names."""
    rows, columns, strengths = matches
    order = strengths.nonzero()[0]
    order = order[(-strengths[order].astype(float)).argsort(kind="stable")]
    best = order[first_of_each(rows[order], columns[order], width)]
    return rows[best], columns[best], strengths[best]
