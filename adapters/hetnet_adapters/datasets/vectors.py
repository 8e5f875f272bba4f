"""Feature vectors written out as text, which are mostly zeros."""

from array import array

import numpy as np
from scipy import sparse


class SparseRows:
    """Collects rows of numbers, converting only those that are not zero.

    >>> rows = SparseRows()
    >>> rows.add(7, "0.0,-2.5,0,1e2", ",")
    >>> rows.matrix().toarray().tolist()
    [[0.0, -2.5, 0.0, 100.0]]
    """

    def __init__(self) -> None:
        self.entities: list[int] = []
        self.width = 0
        self._columns, self._values, self._ends = array("i"), array("f"), [0]

    def add(self, entity: int, text: str, separator: str) -> None:
        """Raises ValueError for a row of another width, or with something that is no number."""
        characters = np.frombuffer(f"{separator}{text}{separator}".encode("ascii", "replace"), "u1")
        bounds = np.flatnonzero(characters == ord(separator))
        if self.entities and len(bounds) - 1 != self.width:
            raise ValueError(
                f"it has {len(bounds) - 1:,} features, and earlier lines {self.width:,}"
            )
        filled = bounds.searchsorted(np.flatnonzero(characters > ord("0"))) - 1
        columns = filled[np.diff(filled, prepend=-1) > 0]
        spans = zip(bounds[columns].tolist(), (bounds[columns + 1] - 1).tolist(), strict=True)
        values = array("f", [float(text[start:end]) for start, end in spans])
        if not np.isfinite(values).all():
            raise ValueError("a feature is NaN or infinite")
        self.width = len(bounds) - 1
        self.entities.append(entity)
        self._values.extend(values)
        self._columns.frombytes(columns.astype(np.int32).tobytes())
        self._ends.append(len(self._values))

    def matrix(self) -> sparse.csr_array:
        parts = np.array(self._values), np.array(self._columns), np.array(self._ends, np.int32)
        return sparse.csr_array(parts, shape=(len(self.entities), self.width))
