"""The terms of a graph's text: as counts, and as entities behind the relation `term`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from hetnet.components import register
from hetnet.graph.builder import GraphBuilder
from hetnet.graph.columns import Statements
from hetnet.graph.graph import Graph
from hetnet.matrices import indicator
from hetnet.text import Analyzer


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
    """How often each term occurs in each text field of each entity."""

    def __init__(self, graph: Graph, analyzer: Analyzer) -> None:
        fields = graph.fields_of("text")
        codes = np.unique(np.concatenate([np.empty(0, np.int32), *(f.codes for f in fields)]))
        counted = analyzer.count(graph.literals.values[code] for code in codes.tolist())
        self.terms, self.words = counted.terms, counted.words
        self._counts = counted.matrix
        self._shape = len(graph), len(codes)
        self._texts = {
            field.name: indicator(field.entities, codes.searchsorted(field.codes), self._shape)
            for field in fields
        }
        self._columns: WeakKeyDictionary[Vocabulary, np.ndarray] = WeakKeyDictionary()

    @property
    def fields(self) -> list[str]:
        return list(self._texts)

    def of(
        self,
        entities: np.ndarray,
        fields: Iterable[str] | None = None,
        vocabulary: Vocabulary | None = None,
    ) -> sparse.csr_array:
        """Entities by terms, summed over `fields`; in a vocabulary's columns if one is given."""
        texts = sparse.csr_array((len(entities), self._shape[1]), dtype=np.float32)
        for field in self._texts if fields is None else fields:
            if field in self._texts:
                texts = texts + self._texts[field][entities]
        counts = texts @ self._counts
        if vocabulary is not None:
            if vocabulary not in self._columns:
                found = [vocabulary.position.get(term, -1) for term in self.terms]
                self._columns[vocabulary] = np.array(found, np.int32)
            columns = self._columns[vocabulary][counts.indices]
            parts = counts.data * (columns >= 0), np.maximum(columns, 0), counts.indptr
            counts = sparse.csr_array(parts, shape=(len(entities), len(vocabulary)))
            counts.eliminate_zeros()
        counts.sort_indices()
        return counts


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
        return builder.build()

    return graph if "term" in graph.relations else graph.cached("with terms", build)
