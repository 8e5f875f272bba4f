"""Matching the names of classes against the text, which needs no example of a class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hetnet.classify.auto.compressed import Entries, first_of_each, spans, summed, times
from hetnet.classify.auto.content import first_row
from hetnet.classify.auto.memo import remembered
from hetnet.classify.auto.tokens import tokens_of
from hetnet.classify.auto.views import Split, View
from hetnet.components import register
from hetnet.graph import Class, Graph, Vocabulary
from hetnet.matrices import normalise_rows
from hetnet.results.explanation import Evidence
from hetnet.text import Analyzer

_SHORTEST_START = 3


@register("auto.name_match")
@dataclass(frozen=True, eq=False)
class NameMatch(View):
    """A column for each class: 1 if all words of one of its names occur in the text.

    With `loose`, a word of a name may be the start of a longer one, as in abbreviations and
    compounds. With `early`, each word counts by itself, and for less the later it first stands.
    """

    terms: Vocabulary
    # Words by names, each name's column adding up to 1.
    shares: sparse.csr_array
    owners: np.ndarray
    titles: list[str]
    loose: bool = False
    early: bool = False
    relational = False

    @classmethod
    def of(cls, classes: Sequence[Class], language: str) -> NameMatch | None:
        named = names_of(classes)
        counted = Analyzer(language).count(name for _, name in named)
        if not counted.terms:
            return None
        terms = Vocabulary(counted.terms)
        shares = normalise_rows(counted.matrix.sign()).T.tocsr()
        owners = np.array([column for column, _ in named])
        titles = [member.name for member in classes]
        return cls("the class's name in the text", terms, shares, owners, titles)

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        return summed(*self.cells(graph, entities), (len(entities), len(self.titles)))

    def cells(self, graph: Graph, entities: np.ndarray) -> Entries:
        rows, places, codes = tokens_of(graph).of(entities)
        words, terms = remembered(graph, self, lambda: self._terms_in_words(graph))
        if not len(words):
            return words, words, np.zeros(0)
        which, hits = spans(words.searchsorted(codes), words.searchsorted(codes, "right"))
        rows, places, columns = rows[which], places[which], terms[hits]
        first = first_of_each(rows, columns, self.shares.shape[0])
        values = 1 / (1 + places[first] / 10) if self.early else np.ones(len(first))
        rows, names, found = times(
            (rows[first], columns[first], values), len(entities), self.shares
        )
        strengths = found if self.early else found > 0.999
        return strongest((rows, self.owners[names], strengths), len(self.titles))

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        amounts = first_row(self.rows(graph, entity)) * weights
        return [Evidence(self.titles[c], amounts[c]) for c in np.flatnonzero(amounts)], []

    @cached_property
    def _openings(self) -> set[str]:
        return {term[:_SHORTEST_START] for term in self.terms.terms}

    def _terms_in_words(self, graph: Graph) -> np.ndarray:
        """The codes of words in order, and below each a term that it matches."""
        tokens, position = tokens_of(graph), self.terms.position
        pairs = [(code, position[s]) for code, s in enumerate(tokens.stems) if s in position]
        if self.loose:
            pairs += [
                (code, position[word[:end]])
                for code, word in enumerate(tokens.words)
                if word[:_SHORTEST_START] in self._openings
                for end in range(_SHORTEST_START, min(len(word), 40) + 1)
                if word[:end] in position
            ]
        return np.array(sorted(pairs), np.int32).reshape(-1, 2).T.copy()


def names_of(classes: Sequence[Class]) -> list[tuple[int, str]]:
    """Each name with its class's column. Codes such as 3 or A are no names."""
    return [
        (column, name)
        for column, member in enumerate(classes)
        for name in member.names or [member.name]
        if sum(map(str.isalpha, name)) > 1
    ]


def strongest(matches: Entries, width: int) -> Entries:
    """An entity's best match for each class, which may have several names."""
    rows, columns, strengths = matches
    order = strengths.nonzero()[0]
    order = order[(-strengths[order].astype(float)).argsort(kind="stable")]
    best = order[first_of_each(rows[order], columns[order], width)]
    return rows[best], columns[best], strengths[best]
