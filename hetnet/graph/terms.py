"""The terms of a graph's text: as counts, and as entities behind the relation `term`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.cache import cached
from hetnet.core.matrices import stacked
from hetnet.core.registry import register
from hetnet.core.sparse_rows import spans, summed
from hetnet.graph.builder import GraphBuilder
from hetnet.graph.columns import Statements
from hetnet.graph.graph import Graph
from hetnet.text import Analyzer

_WORDS_AT_ONCE = 200_000


@register("vocabulary")
@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Terms in a fixed order: the columns that a fitted model knows."""

    terms: list[str]

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def position(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}


class TermCounts:
    """Where and how often each term occurs in each entity, whose title or name comes first."""

    def __init__(self, graph: Graph, analyzer: Analyzer) -> None:
        titles = [field.iri for field in graph.naming.name_fields]
        fields = sorted(graph.fields_of("text"), key=lambda field: field.iri not in titles)
        nothing, sizes = np.empty(0, np.int32), [len(field) for field in fields]
        owners = np.concatenate([nothing, *(field.entities for field in fields)])
        literals = np.concatenate([nothing, *(field.codes for field in fields)])
        # The texts of `tokens` are these literals.
        self.literals, texts = np.unique(literals, return_inverse=True)
        self.tokens = analyzer.analyse(graph.literals.values[c] for c in self.literals.tolist())
        self.terms, self.words = self.tokens.terms, self.tokens.spellings
        self._all = Vocabulary(self.terms)
        self.fields = [field.name for field in fields]
        order = np.argsort(owners, kind="stable")
        self._texts, self._field = texts[order], np.repeat(np.arange(len(fields)), sizes)[order]
        self._bounds = owners[order].searchsorted(np.arange(len(graph) + 1))
        self.lengths = np.bincount(owners, np.diff(self.tokens.bounds)[texts], len(graph))

    def occurrences(
        self, entities: np.ndarray, fields: Collection[str] | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word of these entities: its row, its place in the entity, and its code."""
        (rows, texts), bounds = self._texts_of(entities, fields), self.tokens.bounds
        lengths = bounds[texts + 1] - bounds[texts]
        before = lengths.cumsum() - lengths
        counted = np.arange(lengths.sum())
        codes = self.tokens.stream[counted + (bounds[texts] - before).repeat(lengths)]
        counted -= before[rows.searchsorted(rows)].repeat(lengths)
        return rows.repeat(lengths), counted, codes

    def totals(self, entities: np.ndarray, fields: Collection[str] | None = None) -> np.ndarray:
        """How often each term occurs in the distinct texts of these entities."""
        used = np.zeros(len(self.tokens.bounds) - 1, bool)
        used[self._texts_of(entities, fields)[1]] = True
        codes = self.tokens.stream[used.repeat(np.diff(self.tokens.bounds))]
        return np.bincount(self.tokens.columns[codes], minlength=len(self.terms))

    def _texts_of(self, entities: np.ndarray, fields: Collection[str] | None) -> tuple[Any, Any]:
        rows, texts = spans(self._bounds[entities], self._bounds[entities + 1])
        if fields is not None:
            wanted = np.array([name in fields for name in self.fields], bool)[self._field[texts]]
            rows, texts = rows[wanted], texts[wanted]
        return rows, self._texts[texts]

    def vocabulary(self, used: list[int]) -> Vocabulary:
        """The terms in these columns."""
        vocabulary = Vocabulary([self.terms[column] for column in used])
        cached(vocabulary, self, lambda: self._codes_to(used))
        return vocabulary

    def columns(self, vocabulary: Vocabulary | None) -> np.ndarray:
        """Each code's column: in a vocabulary, where -1 means none, or else among `terms`."""
        if vocabulary is None:
            return self.tokens.columns

        def build() -> np.ndarray:
            if len(vocabulary) < len(self.terms):
                return self._codes_to([self._all.position.get(t, -1) for t in vocabulary.terms])
            found = [vocabulary.position.get(term, -1) for term in self.terms]
            return np.array([*found, -1], np.int32)[self.tokens.columns]

        return cached(vocabulary, self, build)

    def _codes_to(self, used: list[int]) -> np.ndarray:
        found = np.full(len(self.terms) + 1, -1, np.int32)
        found[used] = np.arange(len(used))
        found[-1] = -1
        return found[self.tokens.columns]

    def of(
        self,
        entities: np.ndarray,
        fields: Collection[str] | None = None,
        vocabulary: Vocabulary | None = None,
        by_place: Callable[[np.ndarray], np.ndarray] = np.ones_like,
    ) -> sparse.csr_array:
        """Entities by terms, summed over `fields`. `by_place` says what an occurrence counts."""
        columns = self.columns(vocabulary)
        width = len(self.terms if vocabulary is None else vocabulary)

        def count(part: np.ndarray) -> sparse.csr_array:
            rows, places, codes = self.occurrences(part, fields)
            found, worth = columns[codes], by_place(np.arange(places.max(initial=0) + 1))
            if not (known := found >= 0).all():
                rows, places, found = rows[known], places[known], found[known]
            return summed(rows, found, worth.astype(np.float32)[places], (len(part), width))

        batch = self.lengths[entities].cumsum() // _WORDS_AT_ONCE
        cuts = np.flatnonzero(batch[1:] > batch[:-1]) + 1
        return stacked([*map(count, np.split(entities, cuts) if len(cuts) else [entities])])


def term_counts(graph: Graph, analyzer: Analyzer | None = None) -> TermCounts:
    """The counts of a whole graph, made once for each analyzer."""
    chosen = analyzer or Analyzer(graph.language)
    return graph.cached(("terms", chosen), lambda: TermCounts(graph, chosen))


def with_terms(graph: Graph) -> Graph:
    """The graph with its terms as further entities, linked by `term` with counts as weights."""

    def build() -> Graph:
        counts = term_counts(graph)
        builder = GraphBuilder(graph.language)
        builder.statements(builder.include(graph)[1])
        terms = np.array([builder.entity(t, "term", scope="term") for t in counts.terms], np.int32)
        for term, word in zip(terms.tolist(), counts.words, strict=True):
            builder.attribute(term, "word", word, "id")
        cells = counts.of(np.arange(len(graph))).tocoo()
        code = builder.predicate("term")
        builder.statements(Statements.of(cells.row, code, terms[cells.col], cells.data))
        built = builder.build()
        if graph.timeline is None:
            return built
        dates = np.r_[graph.timeline.dates, np.full(len(built) - len(graph), -np.inf)]
        return replace(built, timeline=replace(graph.timeline, dates=dates))

    return graph if "term" in graph.relations else graph.cached("with terms", build)
