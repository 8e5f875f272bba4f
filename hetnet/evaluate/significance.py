"""Whether two models really differ on the same entities and splits."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, stats

from hetnet.core.matrices import Matrix, chunks, indicator
from hetnet.evaluate.measures import METRICS, f1_of_counts
from hetnet.evaluate.splits import Split
from hetnet.graph import Labels

_ROUNDS = 9_999
_BLOCKS = 10
# How much of a period's gain is taken to last into the next. It is set high, as a few periods
# that depend on each other give the statistic heavier tails than the t distribution has.
_PERSISTENCE = 0.6


def split_test(
    truth: Labels, first: Matrix, second: Matrix, splits: Sequence[Split], seed: int = 0
) -> tuple[dict[str, float], str]:
    """Two-sided p-values for the differences in "micro" and "macro" F1, and the test's name.

    The rows are the tested entities, split after split. A split that comes again is a run with
    another seed, and no new sample of entities.
    """
    first, second = (sparse.csr_array(m, dtype=np.float32) for m in (first, second))
    entities = np.concatenate([test for _, test in splits])
    sizes = [len(test) for _, test in splits]
    observed, swapped = _swapped_gains(truth, first, second, seed, entities)
    p_values = _share_beyond(observed, swapped)

    def gains(groups: np.ndarray) -> np.ndarray:
        member = indicator(groups, np.arange(len(truth)), (groups.max() + 1, len(truth)))
        true = (member @ truth.matrix).toarray()
        one, other = (
            _f1s((member @ (m * truth.matrix)).toarray(), (member @ m).toarray(), true)
            for m in (first, second)
        )
        return other - one

    numbers: dict[tuple[bytes, ...], int] = {}
    distinct = [
        numbers.setdefault(tuple(np.sort(rows).tobytes() for rows in split), len(numbers))
        for split in splits
    ]
    if len(numbers) == 1:
        if len(splits) == 1:
            return _by_metric(p_values), "a paired randomisation test"
        runs = gains(np.repeat(np.arange(len(splits)), sizes))
        # The luck of the seeds adds to that of the entities, as in the Behrens-Fisher test.
        error = np.maximum(stats.sem(runs), 1e-9)
        tails = (
            stats.t.sf((np.abs(observed) + s) / error, len(runs) - 1) for s in (swapped, -swapped)
        )
        p_values = np.maximum(p_values, sum(tail.mean(axis=0) for tail in tails))
        return _by_metric(p_values), "a paired randomisation test over entities and seeds"
    groups = np.repeat(distinct, sizes)
    ratio = len(entities) / sum(len(train) for train, _ in splits)
    name = "a corrected resampled t-test"
    if _go_forward(splits[: len(numbers)]):
        name, ratio = "a t-test over periods", max(ratio, _ratio_in_time(len(numbers)))
    elif max(sizes) == 1:
        # One entity has no F1, so leave-one-out is judged as folds.
        groups = np.random.default_rng(seed).permutation(len(numbers))[groups] % _BLOCKS
        ratio = 1 / groups.max()
    by_split = gains(groups)
    # A few splits may agree by chance, so the entities must show the difference too.
    p_values = np.maximum(p_values, corrected_t_test(by_split, ratio))
    p_values[by_split.mean(axis=0) * observed <= 0] = 1
    return _by_metric(p_values), f"the stricter of {name} and a paired randomisation test"


def corrected_t_test(gains: np.ndarray, ratio: float) -> np.ndarray:
    """Nadeau and Bengio's two-sided test that gains, a row for each split, have the mean 0.

    Splits share entities, so their mean is less certain than a plain t-test takes it to be.
    `ratio` is the number of tested entities over the number of training ones.

    >>> corrected_t_test(np.array([0.02, 0.01, 0.03, 0.0, 0.04]), 1 / 4).round(3).item()
    0.132
    """
    error = np.sqrt((1 / len(gains) + ratio) * gains.var(axis=0, ddof=1))
    return 2 * stats.t.sf(np.abs(gains.mean(axis=0)) / np.maximum(error, 1e-9), len(gains) - 1)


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
    return _by_metric(_share_beyond(*_swapped_gains(truth, first, second, seed, entities)))


def holm(p_values: Sequence[float]) -> list[float]:
    """p-values corrected for the number of tests, by Holm's method.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(1, raised)[np.argsort(order)].tolist()


def _go_forward(splits: Sequence[Split]) -> bool:
    """Whether each split tests only entities that no split before it has seen."""
    seen = np.zeros(1 + max(rows.max() for split in splits for rows in split), bool)
    for train, test in splits:
        if seen[test].any():
            return False
        seen[train] = seen[test] = True
    return True


def _ratio_in_time(periods: int) -> float:
    """The correction under which the variance is unbiased for autoregressive gains."""
    lags = np.arange(1, periods)
    inflation = 1 + 2 * (1 - lags / periods) @ _PERSISTENCE**lags
    return (inflation * (periods - 1) / (periods - inflation) - 1) / periods


def _swapped_gains(
    truth: Labels, first: Matrix, second: Matrix, seed: int, entities: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The second model's gain in each metric; and a row of those for each way to swap."""
    change = second - first
    change.eliminate_zeros()
    rows = np.flatnonzero(np.diff(change.indptr))
    differing, groups = np.unique(rows if entities is None else entities[rows], return_inverse=True)
    by_entity = indicator(groups, rows, (len(differing), len(truth)))
    right, change = by_entity @ (change * truth.matrix), by_entity @ change
    counts = [((m * truth.matrix).sum(axis=0), m.sum(axis=0)) for m in (first, second)]

    def gains(swaps: np.ndarray) -> np.ndarray:
        hits, given = swaps @ right, swaps @ change
        one = _f1s(counts[0][0] + hits, counts[0][1] + given, truth.sizes)
        return _f1s(counts[1][0] - hits, counts[1][1] - given, truth.sizes) - one

    size, random = len(differing), np.random.default_rng(seed)
    exact = size < 32 and 2**size <= _ROUNDS
    total = 2**size if exact else _ROUNDS + 1
    # No swap at all is one of the ways, so no p-value is 0.
    found = [gains(np.zeros((1, size)))]
    for part in chunks(total - 1, 500):
        numbers = np.arange(1, total)[part, None]
        if exact:
            swaps = numbers >> np.arange(size) & 1
        else:
            swaps = random.integers(2, size=(len(numbers), size), dtype=np.int8)
        found.append(gains(swaps.astype(float)))
    return found[0][0], np.vstack(found)


def _f1s(hits: np.ndarray, given: np.ndarray, true: np.ndarray) -> np.ndarray:
    return np.column_stack([f1_of_counts(hits, given, true, metric) for metric in METRICS])


def _share_beyond(observed: np.ndarray, swapped: np.ndarray) -> np.ndarray:
    return (np.abs(swapped) >= np.abs(observed) - 1e-12).mean(axis=0)


def _by_metric(p_values: np.ndarray) -> dict[str, float]:
    return dict(zip(METRICS, p_values.tolist(), strict=True))
