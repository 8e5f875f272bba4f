"""Given feature vectors. Their columns may be counts, measurements or an embedding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.classify.auto.content import Content, rarity, unit, weighted
from hetnet.components import register
from hetnet.errors import InputError
from hetnet.graph import Entities, Graph
from hetnet.matrices import indicator, some_of

# More dense columns than this are taken for an embedding, whose axes mean nothing one by one.
_MEASUREMENTS = 32
QUANTILES = np.linspace(0, 1, 65)


@dataclass(frozen=True, eq=False)
class _Columns(Content):
    """Some columns of the features with a name."""

    name: str
    width: int
    columns: np.ndarray

    def spell(self, column: int) -> tuple[str, str]:
        return f"feature {self.columns[column]}", f"{self.name}:{self.columns[column]}"

    def _given(self, graph: Graph, entities: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """The values, and whether each entity has any."""
        block = graph.features.get(self.name)
        if block is None or not len(block.entities):
            nothing = sparse.csr_array((len(entities), len(self.columns)), dtype=np.float32)
            return nothing, np.zeros(len(entities), bool)
        if block.matrix.shape[1] != self.width:
            raise InputError(
                f"the features {self.name!r} have {block.matrix.shape[1]} columns",
                cure=f"The model was trained on {self.width}.",
            )
        rows = np.minimum(block.entities.searchsorted(entities), len(block.entities) - 1)
        has = block.entities[rows] == entities
        pick = indicator(np.flatnonzero(has), rows[has], (len(entities), len(block.entities)))
        values = pick @ block.matrix
        return values if len(self.columns) == self.width else values[:, self.columns], has


@register("auto.counts")
@dataclass(frozen=True, eq=False)
class Counts(_Columns):
    """Mostly empty columns, weighted like words."""

    weights: np.ndarray
    noun = "features"

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        return weighted(self._given(graph, entities)[0], self.weights)

    def unweighted(self) -> Counts:
        """For tasks that turn on common features, such as the genre of a page."""
        return replace(self, weights=np.ones_like(self.weights))


@register("auto.measurements")
@dataclass(frozen=True, eq=False)
class Measurements(_Columns):
    """A few numbers of any scale, each replaced by its rank."""

    quantiles: np.ndarray
    noun = "numeric features"

    def rows(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        values, has = self._given(graph, entities)
        ranked = np.zeros(values.shape, np.float32)
        for column, numbers in enumerate(values[has].toarray().T):
            ranked[has, column] = ranks(numbers, self.quantiles[column])
        return ranked


@register("auto.vectors")
@dataclass(frozen=True, eq=False)
class Vectors(_Columns):
    """Many dense columns, standardised."""

    mean: np.ndarray
    scale: np.ndarray
    noun = "features"

    def rows(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        values, has = self._given(graph, entities)
        return unit((values.toarray() - self.mean) * self.scale * has[:, None])


@register("auto.embedded")
@dataclass(frozen=True, eq=False)
class Embedded(Content):
    """The output of a fitted transformer from entities to dense vectors."""

    transformer: Any
    noun = "embedding"

    def rows(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        return unit(np.asarray(self.transformer.transform(Entities(graph, entities))))

    def spell(self, column: int) -> tuple[str, str]:
        return "the meaning of the text", ""


def ranks(numbers: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """From -0.5 to 0.5; a value that many share gets the middle of their ranks."""
    below, not_above = quantiles.searchsorted(numbers), quantiles.searchsorted(numbers, "right")
    return (below + not_above) / (2 * len(quantiles)) - 0.5


def feature_contents(graph: Graph) -> Iterator[Content]:
    for name, block in graph.features.items():
        if not block.matrix.nnz:
            continue
        width = block.matrix.shape[1]
        sample = block.matrix[some_of(np.arange(len(block.entities)), 20_000)]
        filled = np.bincount(sample.indices, minlength=width) / sample.shape[0]
        uncounted = (sample.data < 0) | (sample.data % 1 != 0) | (sample.data > 30)
        measured = (filled > 0.5) & (np.bincount(sample.indices[uncounted], minlength=width) > 0)
        if width <= _MEASUREMENTS and filled.mean() > 0.5:
            measured[:] = True
        numeric, counted = np.flatnonzero(measured), np.flatnonzero(~measured)
        if len(counted):
            yield Counts(name, width, counted, rarity(block.matrix)[counted])
        values = sample[:, numeric].toarray().astype(float)
        if len(numeric) > _MEASUREMENTS:
            yield Vectors(name, width, numeric, values.mean(0), 1 / (values.std(0) + 1e-9))
        elif len(numeric):
            quantiles = np.quantile(values, QUANTILES, axis=0, method="nearest").T
            yield Measurements(name, width, numeric, np.ascontiguousarray(quantiles))
