"""Tables of entities by classes that are too large to hold whole.

A `ScoreTable` is an array or, with many entities and classes, `TopScores`. Code that reads a few
rows at a time, or uses the functions here, need not tell the two apart.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.matrices import best_columns, cells_of, chunk_cells, row_chunks
from hetnet.core.registry import register

KEPT = 64


@register("abridged")
@dataclass(frozen=True, eq=False)
class TopScores:
    """Each entity's decisions, or its best scores; any other cell reads as its row's `rest`.

    That is the mean of the scores that were dropped. `table[rows]` is an array.
    """

    cells: sparse.csr_array
    rest: np.ndarray

    @classmethod
    def of(cls, block: np.ndarray) -> TopScores:
        if block.dtype == bool:
            return cls(cells_of(block, block), np.zeros(len(block), bool))
        columns = np.sort(best_columns(block, KEPT)).astype(np.int32)
        values = np.take_along_axis(block, columns, axis=1).astype(np.float32)
        others = block.sum(axis=1, dtype=float) - values.sum(axis=1, dtype=float)
        rest = np.clip(others / (block.shape[1] - KEPT), block.min(axis=1), values.min(axis=1))
        bounds = np.arange(len(block) + 1, dtype=np.int32) * KEPT
        cells = sparse.csr_array((values.ravel(), columns.ravel(), bounds), block.shape)
        return cls(cells, rest.astype(np.float32))

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        cells = self.cells[rows].tocoo()
        block = np.repeat(self.rest[rows, None], self.shape[1], axis=1)
        block[cells.coords] = cells.data
        return block

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


ScoreTable = np.ndarray | TopScores


def is_large(shape: tuple[int, ...]) -> bool:
    return shape[0] * shape[1] > 5 * chunk_cells() and shape[1] > 2 * KEPT


def table_bytes(shape: tuple[int, int]) -> int:
    return shape[0] * (8 * KEPT if is_large(shape) else 4 * shape[1])


def gather(shape: tuple[int, int], parts: Iterable[tuple[Any, np.ndarray]]) -> ScoreTable:
    """A table from blocks of rows, each with its positions. They cover every row once."""
    if not is_large(shape):
        table = None
        for rows, block in parts:
            table = np.empty(shape, block.dtype) if table is None else table
            table[rows] = block
        return np.zeros(shape) if table is None else table
    everything = np.arange(shape[0])
    places, blocks = zip(*((everything[r], TopScores.of(block)) for r, block in parts), strict=True)
    cells = sparse.vstack([block.cells for block in blocks], format="csr")
    order = np.argsort(np.concatenate(places))
    return TopScores(cells[order], np.concatenate([block.rest for block in blocks])[order])


def in_chunks(shape: tuple[int, int], part: Callable[[slice], np.ndarray]) -> ScoreTable:
    """A table from a function that gives some of its rows."""
    return gather(shape, ((rows, part(rows)) for rows in row_chunks(shape)))


def joined(shape: tuple[int, int], parts: Iterable[tuple[np.ndarray, ScoreTable]]) -> ScoreTable:
    """Like `gather`, from tables of any size."""
    blocks = ((rows[s], table[s]) for rows, table in parts for s in row_chunks(table.shape))
    return gather(shape, blocks)


def mapped(function: Callable[[np.ndarray], np.ndarray], table: ScoreTable) -> ScoreTable:
    """Apply a function that treats each row by itself and keeps its width."""
    if not isinstance(table, TopScores):
        return function(table)
    return in_chunks(table.shape, lambda rows: function(table[rows]))


def some_rows(table: ScoreTable, rows: np.ndarray) -> ScoreTable:
    """Like `table[rows]`, but `TopScores` stay what they are."""
    if isinstance(table, TopScores):
        return TopScores(table.cells[rows], table.rest[rows])
    return table[rows]


def stored(table: Any) -> sparse.csr_array:
    """Decisions as a sparse matrix; of `TopScores`, those that were kept."""
    return table.cells if isinstance(table, TopScores) else sparse.csr_array(table)


def columns(table: ScoreTable | sparse.csr_array) -> Iterator[np.ndarray]:
    """Each class's column in turn."""
    if isinstance(table, np.ndarray):
        yield from table.T
        return
    cells = stored(table).tocsc()
    rest = table.rest if isinstance(table, TopScores) else np.zeros(cells.shape[0], cells.dtype)
    for start, end in zip(cells.indptr[:-1], cells.indptr[1:], strict=True):
        column = rest.copy()
        column[cells.indices[start:end]] = cells.data[start:end]
        yield column
