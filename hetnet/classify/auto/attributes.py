"""Types, categories and numbers that the graph states of its entities."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from hetnet.classify.auto.content import Content, rarity, weighted
from hetnet.classify.auto.features import QUANTILES, ranks
from hetnet.classify.auto.memo import remembered
from hetnet.components import register
from hetnet.graph import Graph, Vocabulary
from hetnet.matrices import indicator

# Coarse ranges generalise; fine ones keep the detail.
_RANGES = (4, 16)
_MAX_VALUES = 20_000


@register("auto.attributes")
@dataclass(frozen=True, eq=False)
class Attributes(Content):
    """A column for each type, each category and each range of a number. Keys are IRIs."""

    types: list[str]
    categories: dict[str, Vocabulary]
    ranges: list[tuple[str, np.ndarray]]
    spellings: list[str]
    weights: np.ndarray
    noun = "types and attributes"

    @classmethod
    def of(cls, graph: Graph) -> Attributes | None:
        types = list(graph.type_catalog.names)
        spellings = [f"a {name}" for name in graph.type_catalog.names.values()]
        categories, ranges = {}, []
        for field in graph.fields_of("category"):
            values = [value for value, _ in Counter(field.values).most_common(_MAX_VALUES)]
            categories[field.iri] = Vocabulary(values)
            spellings += [f"{field.name} = {value}" for value in values]
        for name, iri, numbers in _numbers(graph):
            for parts in _RANGES:
                shares = np.arange(1, parts) / parts
                edges = np.unique(np.quantile(numbers, shares, method="nearest"))
                ranges.append((iri, edges))
                spellings += [f"{name} ≤ {edges[0]:g}"]
                spellings += [f"{a:g} < {name} ≤ {b:g}" for a, b in zip(edges, edges[1:])]  # noqa: B905, RUF007
                spellings += [f"{name} > {edges[-1]:g}"]
        if len(spellings) < 2:
            return None
        draft = cls(types, categories, ranges, spellings, np.empty(0))
        return replace(draft, weights=rarity(draft._flags(graph)))

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        return self.matrix(graph)[entities]

    def matrix(self, graph: Graph) -> sparse.csr_array:
        return remembered(graph, self, lambda: weighted(self._flags(graph), self.weights))

    def spell(self, column: int) -> tuple[str, str]:
        return self.spellings[column], ""

    def _flags(self, graph: Graph) -> sparse.csr_array:
        rows = [graph.members_of(iri) for iri in self.types]
        columns = [np.full(len(members), column) for column, members in enumerate(rows)]
        start = len(self.types)
        for iri, vocabulary in self.categories.items():
            field = graph.values_of(iri)
            found = np.array([vocabulary.position.get(value, -1) for value in field.values], int)
            rows.append(field.entities[found >= 0])
            columns.append(start + found[found >= 0])
            start += len(vocabulary)
        for iri, edges in self.ranges:
            field = graph.values_of(iri)
            valid = np.isfinite(field.numbers)
            rows.append(field.entities[valid])
            columns.append(start + edges.searchsorted(field.numbers[valid]))
            start += len(edges) + 1
        return indicator(np.concatenate(rows), np.concatenate(columns), (len(graph), start))


@register("auto.numbers")
@dataclass(frozen=True, eq=False)
class Numbers(Content):
    """Numeric attributes, each replaced by its rank. A missing one counts as the median."""

    iris: list[str]
    names: list[str]
    quantiles: np.ndarray
    noun = "numbers"

    @classmethod
    def of(cls, graph: Graph) -> Numbers | None:
        found = list(_numbers(graph))
        if not found:
            return None
        names, iris, numbers = zip(*found, strict=True)
        quantiles = [np.quantile(values, QUANTILES, method="nearest") for values in numbers]
        return cls(list(iris), list(names), np.array(quantiles))

    def rows(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        return self.matrix(graph)[entities]

    def matrix(self, graph: Graph) -> np.ndarray:
        def build() -> np.ndarray:
            ranked = np.zeros((len(graph), len(self.iris)), np.float32)
            for column, field in enumerate(map(graph.values_of, self.iris)):
                valid = np.isfinite(field.numbers)
                values = ranks(field.numbers[valid], self.quantiles[column])
                ranked[field.entities[valid], column] = values
            return ranked

        return remembered(graph, self, build)

    def spell(self, column: int) -> tuple[str, str]:
        return self.names[column], ""


def _numbers(graph: Graph) -> Iterator[tuple[str, str, np.ndarray]]:
    for field in graph.fields_of("number"):
        numbers = field.numbers[np.isfinite(field.numbers)]
        if len(numbers):
            yield field.name, field.iri, numbers
