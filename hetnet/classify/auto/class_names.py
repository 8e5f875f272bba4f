"""Matching the names of classes against the text, which needs no example of a class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import logit

from hetnet.classify.auto.content import first_row
from hetnet.classify.auto.memo import remembered
from hetnet.classify.auto.tokens import tokens_of
from hetnet.classify.auto.views import Split, View
from hetnet.components import register
from hetnet.graph import Class, Graph, Labels, Vocabulary
from hetnet.matrices import indicator, normalise_rows
from hetnet.results.explanation import Evidence
from hetnet.text import Analyzer

# The log-odds of a class that has no example and is not named.
UNNAMED = -12.0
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
        named = [
            (column, name)
            for column, member in enumerate(classes)
            for name in member.names or [member.name]
            if sum(map(str.isalpha, name)) > 1
        ]
        counted = Analyzer(language).count(name for _, name in named)
        if not counted.terms:
            return None
        terms = Vocabulary(counted.terms)
        shares = normalise_rows(counted.matrix.sign()).T.tocsr()
        owners = np.array([column for column, _ in named])
        titles = [member.name for member in classes]
        return cls("the class's name in the text", terms, shares, owners, titles)

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        rows, places, codes = tokens_of(graph).of(entities)
        hits = remembered(graph, self, lambda: self._terms_in_words(graph))[codes].tocoo()
        rows, places, columns = rows[hits.row], places[hits.row], hits.col
        width = self.shares.shape[0]
        first = np.unique(rows.astype(np.int64) * width + columns, return_index=True)[1]
        values = 1 / (1 + places[first] / 10) if self.early else np.ones(len(first))
        found = sparse.csr_array((values, (rows[first], columns[first])), (len(entities), width))
        matches = (found @ self.shares).tocoo()
        strengths = matches.data if self.early else matches.data > 0.999
        # A class has the strength of its best name.
        order = np.argsort(-strengths.astype(float), kind="stable")[: np.count_nonzero(strengths)]
        rows, columns = matches.row[order], self.owners[matches.col[order]]
        best = np.unique(rows.astype(np.int64) * len(self.titles) + columns, return_index=True)[1]
        cells = rows[best], columns[best]
        values = strengths[order][best].astype(np.float32)
        return sparse.csr_array((values, cells), (len(entities), len(self.titles)))

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        amounts = first_row(self.rows(graph, entity)) * weights
        return [Evidence(self.titles[c], amounts[c]) for c in np.flatnonzero(amounts)], []

    @cached_property
    def _openings(self) -> set[str]:
        return {term[:_SHORTEST_START] for term in self.terms.terms}

    def _terms_in_words(self, graph: Graph) -> sparse.csr_array:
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
        codes, columns = np.array(pairs, int).reshape(-1, 2).T
        return indicator(codes, columns, (len(tokens.words), len(position)))


def odds_when_named(matches: sparse.csr_array | None, labels: Labels) -> float:
    """The log-odds that a named class is right although no other entity has it.

    Classes with one example show how that goes, as do those with none; failing these, all do.
    """
    if matches is None:
        return float(logit(0.7))
    hits, named = (matches * labels.matrix).sum(axis=0), matches.sum(axis=0)
    overall = (hits.sum() + 0.7 * 4) / (named.sum() + 4)
    lone_hits = hits[labels.sizes == 1].sum()
    lone_misses = named[labels.sizes == 0].sum()
    return float(logit((lone_hits + 8 * overall) / (lone_hits + lone_misses + 8)))
