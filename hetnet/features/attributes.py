"""Counting what an entity has beside its text: types, categories, numbers and given features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Literal

import numpy as np
from scipy import sparse

from hetnet.core.cache import cached
from hetnet.core.matrices import indicator, some_of
from hetnet.core.registry import register
from hetnet.graph import Entities, Graph, Vocabulary
from hetnet.graph.columns import Features
from hetnet.graph.views import Field

_MAX_CATEGORIES = 20_000
# More filled columns than this are taken for an embedding, whose axes mean nothing one by one.
MAX_MEASUREMENTS = 32


@register("attributes")
@dataclass(frozen=True, eq=False)
class Attributes:
    """A column for each type, each category and each range of a number.

    Each of `values` is a field's IRI, its name, and its categories or the edges of its ranges.
    """

    types: list[str]
    values: list[tuple[str, str, Vocabulary | np.ndarray]]
    spellings: list[str]

    @classmethod
    def of(
        cls, X: Entities, only: list[str] | None, ranges: Sequence[int], types: bool
    ) -> Attributes:
        graph, values = X.graph, list[tuple[str, str, Vocabulary | np.ndarray]]()
        named = graph.type_catalog.names if types else {}
        spellings = [f"type = {name}" for name in named.values()]
        is_given = np.zeros(len(graph), bool)
        is_given[X.index] = True
        for field in (*graph.fields_of("category"), *graph.fields_of("number")):
            name, has = field.name, is_given[field.entities]
            if only is not None and name not in only:
                continue
            if field.kind == "category" and has.any():
                counted = Counter(compress(field.values, has)).most_common(_MAX_CATEGORIES)
                categories = sorted(value for value, _ in counted)
                values.append((field.iri, name, Vocabulary(categories)))
                spellings += [f"{name} = {value}" for value in categories]
            elif has.any() and len(numbers := field.numbers[has & np.isfinite(field.numbers)]):
                for parts in ranges:
                    shares = np.arange(1, parts) / parts
                    edges = np.unique(np.quantile(numbers, shares, method="nearest"))
                    values.append((field.iri, name, edges))
                    between = (f"{low:g} < {name} ≤ {high:g}" for low, high in pairwise(edges))
                    spellings += [f"{name} ≤ {edges[0]:g}", *between, f"{name} > {edges[-1]:g}"]
        return cls(list(named), values, spellings)

    def __len__(self) -> int:
        return len(self.spellings)

    @property
    def fields(self) -> list[str]:
        return [name for _, name, _ in self.values]

    def name(self, column: int) -> tuple[str, str]:
        return self.spellings[column], ""

    def counts(self, X: Entities, fields: Collection[str] | None = None) -> sparse.csr_array:
        return cached(self, X.graph, lambda: self._flags(X.graph, fields), str(fields))[X.index]

    def _flags(self, graph: Graph, fields: Collection[str] | None) -> sparse.csr_array:
        types = self.types if fields is None else []
        rows, start = [np.empty(0, int), *map(graph.members_of, types)], len(self.types)
        columns = [np.full(len(members), column - 1) for column, members in enumerate(rows)]
        for iri, name, choices in self.values:
            field: Field = graph.values_of(iri) or graph.fields.get(name) or graph.values_of("")
            if isinstance(choices, Vocabulary):
                found = np.array([choices.position.get(value, -1) for value in field.values], int)
            else:
                found = np.where(
                    np.isfinite(field.numbers), choices.searchsorted(field.numbers), -1
                )
            known = (found >= 0) & (fields is None or name in fields)
            rows.append(field.entities[known])
            columns.append(start + found[known])
            start += len(choices) + isinstance(choices, np.ndarray)
        return indicator(np.concatenate(rows), np.concatenate(columns), (len(graph), start))


@register("feature-counts")
@dataclass(frozen=True, eq=False)
class FeatureCounts:
    """Some columns of the given features with a name, each like a term.

    Values below zero are kept, dropped, or "split" off into a second set of columns.
    """

    block: str
    width: int
    columns: np.ndarray
    negatives: Literal["keep", "drop", "split"]

    @classmethod
    def of(cls, name: str, given: Features, counts_only: bool) -> FeatureCounts:
        width = given.matrix.shape[1]
        columns = np.flatnonzero(~measured_columns(given)) if counts_only else np.arange(width)
        signed = (given.matrix.data < 0).any()
        return cls(name, width, columns, "keep" if counts_only else "split" if signed else "drop")

    def __len__(self) -> int:
        return len(self.columns) * (2 if self.negatives == "split" else 1)

    @property
    def fields(self) -> list[str]:
        return [self.block]

    def name(self, column: int) -> tuple[str, str]:
        negative, column = divmod(column, len(self.columns))
        return f"{'negative ' * negative}{self.block} feature {self.columns[column]}", ""

    def counts(self, X: Entities, fields: Collection[str] | None = None) -> sparse.csr_array:
        rows = X.features(self.block if fields is None or self.block in fields else "", self.width)
        rows = rows if len(self.columns) == self.width else rows[:, self.columns]
        if self.negatives == "split":
            rows = sparse.hstack([rows, -rows], format="csr")
        rows = rows if self.negatives == "keep" else rows.maximum(0)
        # Stored zeros would count as occurrences.
        rows.eliminate_zeros()
        return rows


def measured_columns(given: Features) -> np.ndarray:
    """Which columns hold measurements or an embedding, and not counts: by their values."""
    width = given.matrix.shape[1]
    sample = given.matrix[some_of(np.arange(len(given.entities)), 20_000)]
    filled = np.bincount(sample.indices, minlength=width) / max(1, sample.shape[0])
    if width <= MAX_MEASUREMENTS and filled.mean() > 0.5:
        return np.ones(width, bool)
    uncounted = (sample.data < 0) | (sample.data % 1 != 0) | (sample.data > 30)
    return (filled > 0.5) & (np.bincount(sample.indices[uncounted], minlength=width) > 0)
