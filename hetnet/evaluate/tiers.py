"""The quality of primary and secondary labels."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from hetnet.core.matrices import Matrix
from hetnet.evaluate.measures import f1

NONE, SECONDARY, PRIMARY = range(3)
_PAIRS = {
    "primary_secondary_f1": (PRIMARY, SECONDARY),
    "primary_none_f1": (PRIMARY, NONE),
    "secondary_none_f1": (SECONDARY, NONE),
}


def preferential_f1(
    truth: Matrix, given: Matrix, weights: Sequence[float] = (0.25, 0.5, 0.25)
) -> dict[str, float]:
    """An F1 for each pair of tiers, and their weighted mean. Cells hold 2, 1 or 0 for none.

    A pair's F1 is that of its higher tier, over the cells where truth and decision are both
    in the pair. The weights are for primary-secondary, primary-none and secondary-none.

    >>> preferential_f1(np.array([[2, 1, 0]]), np.array([[2, 0, 0]]))["preferential_f1"]
    0.75
    """
    cells = sparse.csr_array(3 * truth + given, dtype=int)
    table = np.bincount(cells.data, minlength=9).reshape(3, 3)
    parts = {}
    for name, (high, low) in _PAIRS.items():
        hits = table[high, high]
        parts[name] = float(f1(hits, hits + table[low, high], hits + table[high, low]))
    return {"preferential_f1": float(np.average(list(parts.values()), weights=weights))} | parts
