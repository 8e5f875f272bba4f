"""Whether two models really differ on the same entities."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from hetnet.core.matrices import Matrix, chunks, indicator
from hetnet.evaluate.measures import METRICS, f1_of_counts
from hetnet.graph import Labels

_ROUNDS = 9_999


def paired_test(
    truth: Labels, first: Matrix, second: Matrix, seed: int = 0, entities: np.ndarray | None = None
) -> dict[str, float]:
    """Two-sided p-values for the differences in "micro" and "macro" F1.

    A paired randomisation test: if the models are equally good, swapping their decisions on
    any entities changes nothing. It is exact where few entities differ.

    `entities` numbers each row's entity, if some were tested more than once. An entity's rows are
    swapped together, as testing it again is no further evidence.

    >>> truth = Labels.of(["a", "a", "b", "b"])
    >>> paired_test(truth, truth.dense(), ~truth.dense())["micro"]
    0.125
    """
    first, second = (sparse.csr_array(m, dtype=np.float32) for m in (first, second))
    change = second - first
    change.eliminate_zeros()
    rows = np.flatnonzero(np.diff(change.indptr))
    differing, groups = np.unique(rows if entities is None else entities[rows], return_inverse=True)
    by_entity = indicator(groups, rows, (len(differing), len(truth)))
    right, change = by_entity @ (change * truth.matrix), by_entity @ change
    counts = [((m * truth.matrix).sum(axis=0), m.sum(axis=0)) for m in (first, second)]

    def f1s(hits: np.ndarray, given: np.ndarray) -> np.ndarray:
        return np.column_stack([f1_of_counts(hits, given, truth.sizes, m) for m in METRICS])

    def gaps(swaps: np.ndarray) -> np.ndarray:
        hits, given = swaps @ right, swaps @ change
        one = f1s(counts[0][0] + hits, counts[0][1] + given)
        return np.abs(one - f1s(counts[1][0] - hits, counts[1][1] - given))

    size, random = len(differing), np.random.default_rng(seed)
    exact = size < 32 and 2**size <= _ROUNDS
    total = 2**size if exact else _ROUNDS
    observed, extreme = gaps(np.zeros((1, size))) - 1e-12, np.zeros(2)
    for part in chunks(total, 500):
        numbers = np.arange(total)[part, None]
        if exact:
            swaps = numbers >> np.arange(size) & 1
        else:
            swaps = random.integers(2, size=(len(numbers), size), dtype=np.int8)
        extreme += (gaps(swaps.astype(float)) >= observed).sum(axis=0)
    p_values = extreme / total if exact else (extreme + 1) / (total + 1)
    return dict(zip(METRICS, p_values.tolist(), strict=True))


def holm(p_values: Sequence[float]) -> list[float]:
    """p-values corrected for the number of tests, by Holm's method.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(1, raised)[np.argsort(order)].tolist()
