"""A table's cells by column, each distinct text once.

Rules about texts then run once for each text, and all that is done for each row is done in NumPy.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, overload

import numpy as np

from hetnet.core.matrices import repeating

_AT_ONCE = 4096


class Cells(Sequence[str]):
    """A column. Row i holds `values[codes[i]]`; the values are distinct, as they first occur.

    >>> cells = Cells.of(["b", "", "a", "b"])
    >>> cells.values, cells.codes.tolist(), cells.filled()[:], cells.mapped("xxy").values
    (['b', '', 'a'], [0, 1, 2, 0], ['b', 'a', 'b'], ['x', 'y'])
    """

    def __init__(self, values: list[str], codes: np.ndarray) -> None:
        self.values, self.codes = values, codes

    @classmethod
    def of(cls, cells: Iterable[str]) -> Cells:
        if isinstance(cells, Cells):
            return cells
        known: dict[str, int] = {}
        codes = np.fromiter(map(known.setdefault, cells, iter(known.__len__, -1)), np.int32)
        return cls(list(known), codes)

    @classmethod
    def all(cls, cell: str, rows: int) -> Cells:
        """The same in each row."""
        return cls([cell][:rows], np.zeros(rows, np.int32))

    @classmethod
    def stacked(cls, parts: Sequence[Cells]) -> Cells:
        """One below the other."""
        if len(parts) == 1:
            return parts[0]
        both = cls.of(chain.from_iterable(part.values for part in parts))
        places = np.split(both.codes, np.cumsum([len(part.values) for part in parts], dtype=int))
        codes = (own[part.codes] for own, part in zip(places, parts, strict=False))
        return cls(both.values, np.concatenate([both.codes[:0], *codes]))

    def __len__(self) -> int:
        return len(self.codes)

    @overload
    def __getitem__(self, rows: int) -> str: ...

    @overload
    def __getitem__(self, rows: slice | np.ndarray) -> list[str]: ...

    def __getitem__(self, rows: Any) -> Any:
        codes = self.codes[rows].tolist()
        if isinstance(codes, int):
            return self.values[codes]
        return list(map(self.values.__getitem__, codes))

    def __iter__(self) -> Iterator[str]:
        if self.are_distinct:
            return iter(self.values)
        return chain.from_iterable(self[n : n + _AT_ONCE] for n in range(0, len(self), _AT_ONCE))

    def __contains__(self, cell: object) -> bool:
        return cell in self.values

    @property
    def are_distinct(self) -> bool:
        return len(self.values) == len(self.codes)

    @cached_property
    def is_filled(self) -> np.ndarray:
        return ~self.holds("")

    def holds(self, cell: str) -> np.ndarray:
        """For each row, whether it has this text."""
        return self.codes == (self.values.index(cell) if cell in self.values else -1)

    def filled(self) -> Cells:
        """Without the empty cells."""
        return self.where(self.is_filled)

    def where(self, is_kept: np.ndarray) -> Cells:
        """The rows that are marked."""
        if is_kept.all():
            return self
        used, codes = renumbered(self.codes[is_kept], len(self.values))
        return Cells(list(map(self.values.__getitem__, used.tolist())), codes)

    def mapped(self, values: Iterable[str]) -> Cells:
        """With these texts in place of `values`."""
        if (values := list(values)) == self.values:
            return self
        new = Cells.of(values)
        return Cells(new.values, new.codes[self.codes])


class Grid(Sequence[list[str]]):
    """Equally long columns, which read as a list of rows. Changing such a row changes nothing."""

    def __init__(self, columns: Iterable[Cells], size: int) -> None:
        self.columns, self._size = list(columns), size

    @classmethod
    def of(cls, rows: Sequence[list[str]], width: int) -> Grid:
        if isinstance(rows, Grid):
            return rows
        return cls((Cells.of([row[i] for row in rows]) for i in range(width)), len(rows))

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, rows: int) -> list[str]: ...

    @overload
    def __getitem__(self, rows: slice | np.ndarray) -> list[list[str]]: ...

    def __getitem__(self, rows: Any) -> Any:
        cells = [column[rows] for column in self.columns]
        is_several = isinstance(rows, slice | np.ndarray)
        return list(map(list, zip(*cells, strict=True))) if is_several else cells

    def __iter__(self) -> Iterator[list[str]]:
        return map(list, zip(*self.columns, strict=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Grid) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) < 100 else f"<Grid: {len(self):,} rows>"

    def where(self, is_kept: np.ndarray) -> Grid:
        """The rows that are marked."""
        return Grid((c.where(is_kept) for c in self.columns), int(np.count_nonzero(is_kept)))

    def are_first(self) -> np.ndarray:
        """For each row, whether no earlier one is the same."""
        is_first = np.ones(len(self), bool)
        if not any(column.are_distinct for column in self.columns):
            keys = row_keys(self.columns)
            suspects = repeating(keys)
            is_first[suspects] = False
            is_first[suspects[np.unique(keys[suspects], return_index=True)[1]]] = True
        return is_first


def row_keys(columns: Sequence[Cells]) -> np.ndarray:
    """A number for each row, which only equal rows share."""
    keys, span = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        if span * len(column.values) >= 2**63:
            keys, span = np.unique(keys, return_inverse=True)[1], len(keys)
        keys *= len(column.values)
        keys += column.codes
        span *= len(column.values)
    return keys


def renumbered(codes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Of numbers below `count`: those in use as they first occur, and each one's place there."""
    firsts = np.full(count, len(codes), np.int32)
    np.minimum.at(firsts, codes, np.arange(len(codes), dtype=np.int32))
    used = codes[np.sort(firsts[firsts < len(codes)])]
    places = np.empty(count, np.int32)
    places[used] = np.arange(len(used))
    return used, places[codes]
