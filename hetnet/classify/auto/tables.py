"""Held-out scores of entities by classes, kept small when both are many."""

from collections.abc import Callable

import numpy as np

from hetnet.evaluate import abridged
from hetnet.matrices import row_chunks


class Sketch:
    """Each entity's highest scores; any other reads as the mean of its class's other scores."""

    def __init__(self, shape: tuple[int, int], part: Callable[[slice], np.ndarray]) -> None:
        self._columns = np.empty((shape[0], abridged.KEPT), np.int32)
        self._values = np.empty((shape[0], abridged.KEPT), np.float32)
        sums, self._rest = np.zeros(shape[1]), np.zeros(shape[1], np.float32)
        for rows in row_chunks(shape):
            scores = part(rows)
            self._columns[rows] = np.argpartition(-scores, abridged.KEPT, axis=1)[
                :, : abridged.KEPT
            ]
            self._values[rows] = np.take_along_axis(scores, self._columns[rows], axis=1)
            sums += scores.sum(axis=0, dtype=float)
        sums -= np.bincount(self._columns.ravel(), self._values.ravel(), shape[1])
        counts = shape[0] - np.bincount(self._columns.ravel(), minlength=shape[1])
        self._rest[:] = sums / np.maximum(counts, 1)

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
