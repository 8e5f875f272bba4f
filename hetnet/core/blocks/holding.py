"""On one machine: a few columns of a table in memory, so that blocks send each other no row."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from hetnet.core.blocks.tables import Blocks, each, kept
from hetnet.core.multiplying import PANEL, new_table

Held = Callable[[Blocks], np.ndarray]


def by_held_columns(
    work: Callable[[Held, Blocks], Iterable[Blocks]], table: Blocks, kind: Any = None
) -> list[Blocks]:
    """What `work(held, table)` yields, a few columns at a time; nothing if not even one fits.

    `held` brings such a table into memory, where it lasts until the next but one.
    """
    layout, empty = table.layout, table.empty
    kind = np.dtype(kind or empty.dtype)
    if not (most := layout.backend.room // (layout.size * kind.itemsize)):
        return []

    def run(columns: Blocks, shape: tuple[int, ...]) -> list[Blocks]:
        return list(map(kept, work(_holder((layout.size, *shape), kind), columns)))

    if empty.ndim == 1 or (width := empty.shape[1]) <= most:
        return run(table, empty.shape[1:])
    most -= most % PANEL if most > PANEL else 0
    groups = np.split(np.arange(width), range(most, width, most))
    # Each group is stored apart, so reading one after the other reads the table once.
    apart = kept(each(lambda block: [block.take(own, axis=1) for own in groups], table))
    parts = [run(each(operator.itemgetter(n), apart), own.shape) for n, own in enumerate(groups)]
    return [each(lambda *columns: np.hstack(columns), *own) for own in zip(*parts, strict=True)]


def _holder(shape: tuple[int, ...], kind: np.dtype) -> Held:
    """Two arrays take turns, as fresh memory is slow."""
    arrays: list[np.ndarray] = []

    def held(table: Blocks) -> np.ndarray:
        arrays.append(values := arrays.pop(0) if arrays[1:] else new_table(shape, kind))

        def put(block: np.ndarray, nodes: np.ndarray) -> None:
            values[nodes[0] : nodes[0] + len(block)] = block

        kept(each(put, table, table.layout.nodes))
        return values

    return held
