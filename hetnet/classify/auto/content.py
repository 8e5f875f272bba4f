"""What entities carry by themselves, as vectors whose columns are fixed in training."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hetnet.classify.auto.compressed import rows_of_cells
from hetnet.classify.auto.memo import remembered
from hetnet.graph import Graph
from hetnet.matrices import Matrix, chunks, dense
from hetnet.results.explanation import REST, Evidence

_BATCH = 20_000
_NAMED_TERMS = 150


class Content(ABC):
    """One kind of content. An entity that lacks it has a row of zeros."""

    # How a summary calls it: "the {noun} of the paper".
    noun: str

    @abstractmethod
    def rows(self, graph: Graph, entities: np.ndarray) -> Matrix: ...

    @abstractmethod
    def spell(self, column: int) -> tuple[str, str]:
        """A column's name for people, and its identifier."""

    def matrix(self, graph: Graph) -> Matrix:
        """The rows of all entities."""

        def build() -> Matrix:
            everyone = np.arange(len(graph))
            return stacked([self.rows(graph, everyone[s]) for s in chunks(len(graph), _BATCH)])

        return remembered(graph, self, build)

    def split(
        self, graph: Graph, entities: np.ndarray, shares: np.ndarray, weights: np.ndarray
    ) -> list[Evidence]:
        """`shares @ rows(entities) @ weights`, term by term."""
        return list(self.terms((shares @ self.rows(graph, entities)) * weights))

    def terms(self, amounts: np.ndarray) -> Iterator[Evidence]:
        order = np.flatnonzero(amounts)
        order = order[np.argsort(-np.abs(amounts[order]), kind="stable")]
        for column in order[:_NAMED_TERMS].tolist():
            name, identifier = self.spell(column)
            yield Evidence(name, amounts[column], identifier)
        yield Evidence(REST, amounts[order[_NAMED_TERMS:]].sum())


def stacked(parts: list[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def widths(matrix: Matrix) -> np.ndarray:
    """The number of values in each row."""
    return np.diff(matrix.indptr) if sparse.issparse(matrix) else np.count_nonzero(matrix, axis=1)


def rarity(matrix: sparse.csr_array) -> np.ndarray:
    """Inverse document frequencies, raised a little so that the commonest columns still count."""
    frequencies = np.bincount(matrix.indices, minlength=matrix.shape[1])
    documents = np.count_nonzero(widths(matrix))
    return (np.log((documents + 1) / (frequencies + 1)) + 0.3).astype(np.float32)


def weighted(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Rows of length 1 from dampened counts times the columns' weights."""
    size = np.abs(counts.data)
    damped = np.where(size > 1, np.sign(counts.data) * (1 + np.log(size + 1e-30)), counts.data)
    values = (damped * weights[counts.indices]).astype(np.float32)
    return _unit_with(values, counts)


def _unit_with(values: np.ndarray, pattern: sparse.csr_array) -> sparse.csr_array:
    rows = rows_of_cells(pattern)
    lengths = np.maximum(np.sqrt(np.bincount(rows, values**2)), 1e-18).astype(np.float32)
    return sparse.csr_array(
        (values / lengths[rows], pattern.indices, pattern.indptr), pattern.shape
    )


def unit(matrix: Matrix) -> Matrix:
    """Rows of length 1 in single precision."""
    if sparse.issparse(matrix):
        rows = sparse.csr_array(matrix, dtype=np.float32)
        return _unit_with(rows.data, rows)
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
    return (matrix / np.maximum(lengths, 1e-18)).astype(np.float32, copy=False)


def first_row(matrix: Matrix) -> np.ndarray:
    return dense(matrix[:1])[0].astype(float)
