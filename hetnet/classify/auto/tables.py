"""Held-out scores of entities by classes, kept small when both are many."""

from collections.abc import Callable

import numpy as np

from hetnet.evaluate import abridged
from hetnet.matrices import row_chunks
from hetnet.parallel import in_threads


class Sketch:
    """Each entity's highest scores; any other reads as the mean of its class's other scores."""

    def __init__(self, shape: tuple[int, int], part: Callable[[slice], np.ndarray]) -> None:
        self._columns = np.empty((shape[0], abridged.KEPT), np.int32)
        self._values = np.empty((shape[0], abridged.KEPT), np.float32)

        def keep(rows: slice) -> np.ndarray:
            scores = part(rows)
            best = np.argpartition(-scores, abridged.KEPT, axis=1)[:, : abridged.KEPT]
            self._columns[rows], self._values[rows] = best, np.take_along_axis(scores, best, axis=1)
            return scores.sum(axis=0, dtype=float)

        sums = sum(in_threads(keep, row_chunks(shape)), np.zeros(shape[1]))
        sums -= np.bincount(self._columns.ravel(), self._values.ravel(), shape[1])
        counts = shape[0] - np.bincount(self._columns.ravel(), minlength=shape[1])
        self._rest = (sums / np.maximum(counts, 1)).astype(np.float32)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        scores = np.tile(self._rest, (len(rows), 1))
        np.put_along_axis(scores, self._columns[rows], self._values[rows], axis=1)
        return scores


Table = np.ndarray | Sketch


def table_bytes(shape: tuple[int, int]) -> int:
    return shape[0] * (8 * abridged.KEPT if abridged.is_large(shape) else 4 * shape[1])


def collect(shape: tuple[int, int], part: Callable[[slice], np.ndarray]) -> Table:
    """A table from a function that gives some of its rows."""
    if abridged.is_large(shape):
        return Sketch(shape, part)
    table = np.empty(shape, np.float32)
    for rows in row_chunks(shape):
        table[rows] = part(rows)
    return table
