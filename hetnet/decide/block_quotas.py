"""`PCut` on entities that lie in blocks: each block gets its part of each class's quota."""

from copy import copy
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Blocks, each, total
from hetnet.core.blocks.tables import as_a_whole
from hetnet.decide.base import Decider
from hetnet.decide.hierarchy import FallBack
from hetnet.decide.pcut import PCut
from hetnet.evaluate.score_tables import ScoreTable, stored


class BlockCut(PCut):
    """A fitted `PCut` that is given its `quotas`, and notes the scores that it has `seen`."""

    quotas: np.ndarray
    seen: sparse.csr_array

    def _assign(self, scores: np.ndarray) -> np.ndarray:
        return self._sharing(scores)(self.x_).toarray()

    def _sharing(self, scores: ScoreTable) -> Any:
        self.seen = stored(scores)
        return super()._sharing(scores)

    def _quotas(self, x: float, batch: int) -> np.ndarray:
        return self.quotas


def innermost(decider: Decider) -> Any:
    return innermost(decider.inner) if isinstance(decider, FallBack) else decider


def with_quotas(decider: Decider, quotas: np.ndarray) -> Decider:
    """A copy for one block, of a `PCut` or of what rests on one."""
    if isinstance(decider, FallBack):
        (twin := copy(decider)).inner = with_quotas(decider.inner, quotas)
        return twin
    nothing = sparse.csr_array((0, len(quotas)))
    cut: Any = BlockCut()
    cut.__dict__.update(vars(decider), quotas=quotas, seen=nothing)
    return cut


def shared_out(cut: PCut, seen: Blocks) -> Blocks:
    """How many of each class's best entities lie in each block. Ties go to the earlier."""
    left = cut._quotas(cut.x_, total(lambda scores: scores.shape[0], seen))
    quotas, last = left, np.zeros(len(left), np.uint64)
    # The last score that each class takes is found byte by byte, so no score need travel.
    for shift in range(56, -1, -8):
        above = total(_next_bytes, seen, last, shift)[:, ::-1].cumsum(axis=1)
        passed = (above[:, :-1] < left[:, None]).sum(axis=1)
        left = left - np.where(passed, above[np.arange(len(left)), passed - 1], 0)
        last = last << np.uint64(8) | (255 - passed).astype(np.uint64)
    better, tied = np.stack([*each(_around, seen, last).blocks()], axis=1)
    taken = np.clip(quotas - better.sum(axis=0) - (tied.cumsum(axis=0) - tied), 0, tied)
    return Blocks(seen.layout, seen.layout.backend.scatter(better + taken), as_a_whole)


def _bits(scores: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Of the scores above zero: their classes, and whole numbers that have their order."""
    has = scores.data > 0
    return scores.indices[has], scores.data[has].astype(float).view(np.uint64)


def _next_bytes(scores: sparse.csr_array, start: np.ndarray, shift: int) -> np.ndarray:
    """Classes by bytes: how many scores have that byte after their class's `start`."""
    classes, bits = _bits(scores)
    bits = bits >> np.uint64(shift)
    cells = (256 * classes + bits.astype(np.uint8))[bits >> np.uint64(8) == start[classes]]
    return np.bincount(cells, minlength=256 * len(start)).reshape(-1, 256)


def _around(scores: sparse.csr_array, last: np.ndarray) -> list[np.ndarray]:
    classes, bits = _bits(scores)
    tests = bits > last[classes], bits == last[classes]
    return [np.bincount(classes[own], minlength=len(last)) for own in tests]
