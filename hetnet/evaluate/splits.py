"""Splits: stratified for any labels and sizes of class, or from earlier entities to later ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from hetnet.core.errors import InputError
from hetnet.core.settings import check_count, check_number
from hetnet.graph import Labels

Split = tuple[np.ndarray, np.ndarray]

# With more labels, a fifth of them is test enough.
_MANY = 15_000


def folds(y: Any, count: int = 5, seed: Any = 0) -> list[Split]:
    """Rows to train and test on, each row tested once. Fewer rows give fewer folds.

    If the labels have dates, each split tests a period of the later half, and trains on all before.

    >>> [len(test) for _, test in folds(["a"] * 5 + ["b"], 3)]
    [2, 2, 2]
    """
    check_count("the number of folds", count, 2)
    if (labels := Labels.of(y)).is_timed:
        return forward(labels, count, 0.5)
    order, _ = _by_stratum(labels, seed)
    if len(order) < 2:
        raise InputError("one labelled entity is too few", cure="Label at least two.")
    fold = np.empty(len(order), int)
    fold[order] = np.arange(len(order)) % count
    return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in range(fold.max() + 1)]


def leave_one_out(y: Any) -> list[Split]:
    """Each row tested alone, after training on all the others.

    >>> [train.tolist() for train, _ in leave_one_out(["a", "a", "b"])]
    [[1, 2], [0, 2], [0, 1]]
    """
    if (labels := Labels.of(y)).is_timed:
        raise InputError(
            "leave-one-out would train on later entities", cure="Give a number of folds."
        )
    return sorted(folds(labels, max(2, len(labels))), key=lambda split: split[1][0])


def hold_out(y: Any, test_share: float = 0.2, seed: Any = 0) -> Split:
    """Rows to train and test on. Every class keeps an example in training, or with dates, the
    latest are tested.

    >>> train, test = hold_out(["a"] * 8 + ["b"], 0.25)
    >>> len(test), 8 in train
    (2, True)
    """
    check_number("the test share", test_share, 0, 1)
    if (labels := Labels.of(y)).is_timed:
        return forward(labels, 1, test_share)[0]
    order, strata = _by_stratum(labels, seed)
    quota = np.floor(np.arange(len(order) + 1) * test_share + 0.5)
    tested = np.diff(quota) > 0
    for rows in np.split(np.arange(len(order)), np.flatnonzero(np.diff(strata)) + 1):
        if tested[rows].all():
            tested[rows[0]] = False
    return np.sort(order[~tested]), np.sort(order[tested])


def forward(labels: Labels, count: int, share: float) -> list[Split]:
    """The latest `share` of dated entities in up to `count` periods, each after all before it.

    >>> labels = replace(Labels.of(list("ababab")), times=np.array([1, 1, 2, 3, 3, 4]))
    >>> [(train.tolist(), test.tolist()) for train, test in forward(labels, 2, 0.5)]
    [([0, 1, 2], [3, 4]), ([0, 1, 2, 3, 4], [5])]
    """
    period = _period(labels, 1 - share * np.arange(1, count + 1) / count)
    later = range(1, period.max() + 1)
    return [(np.flatnonzero(period < p), np.flatnonzero(period == p)) for p in later]


def estimate_splits(labels: Labels) -> list[Split]:
    """Those on which a model of dated entities estimates its own quality."""
    return forward(labels, *((3, 0.45) if len(labels) < _MANY else (1, 0.2)))


def periods(labels: Labels, count: int) -> list[Split]:
    """Each of up to `count` periods against all others: for tuning, and never for an estimate."""
    period = _period(labels, np.arange(1, count) / count)
    every = range(period.max() + 1)
    return [(np.flatnonzero(period != p), np.flatnonzero(period == p)) for p in every]


def _period(labels: Labels, shares: np.ndarray) -> np.ndarray:
    """Each row's period. One starts at the change of date that is nearest to each of the shares."""
    assert labels.times is not None
    dates, counts = np.unique(labels.times, return_counts=True)
    before = counts.cumsum()[:-1] / len(labels)
    starts = np.unique([dates[1 + np.abs(before - share).argmin()] for share in shares])
    return starts.searchsorted(labels.times, "right")


def splits_of(wanted: Any, labels: Labels, seed: int) -> tuple[list[Split], str]:
    """The splits for a number of folds, "loo", a splitter or pairs of rows, and their name."""
    if not isinstance(wanted, str | Integral):
        return _given_splits(wanted, labels), "the given splits"
    if wanted in ("loo", "leave-one-out"):
        return leave_one_out(labels), "leave-one-out"
    if isinstance(wanted, str) and not wanted.isdecimal():
        raise InputError(f"folds is {wanted!r}", cure="Use a number from 2, or loo.")
    splits = folds(labels, int(wanted), seed)
    if labels.is_timed:
        return splits, f"{len(splits)} time-ordered split" + "s" * (len(splits) > 1)
    return splits, f"{len(splits)}-fold cross-validation"


def _given_splits(splits: Any, labels: Labels) -> list[Split]:
    """The splits of a scikit-learn splitter, or pairs of training and test rows, checked."""
    try:
        if hasattr(splits, "split"):
            splits = splits.split(np.zeros((len(labels), 1)), labels.for_sklearn())
        rows = np.arange(len(labels))
        found = [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in splits]
    except (IndexError, TypeError, ValueError) as error:
        cure = "Give a number, loo, a splitter that needs no groups, or pairs of rows."
        raise InputError(f"folds gives no splits of the entities: {error}", cure=cure) from error
    if not found or not all(part.ndim == 1 and len(part) for split in found for part in split):
        raise InputError("folds needs rows to train on and rows to test, in at least one split")
    if any(np.isin(test, train).any() for train, test in found):
        raise InputError("a split tests rows that it trains on", cure="Keep the two parts apart.")
    times = labels.times if labels.is_timed else None
    if times is not None and any(times[a].max() >= times[b].min() for a, b in found):
        problem = "a split trains on entities that are no earlier than those it tests"
        raise InputError(problem, cure="Give a number of folds, which then follow the dates.")
    return found


@dataclass(frozen=True)
class StratifiedFolds:
    """`folds` as the `cv` of scikit-learn's searches and scorers."""

    n_splits: int = 5
    random_state: int = 0

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        labels = replace(Labels.of(y), times=getattr(X, "times", None))
        return iter(folds(labels, self.n_splits, self.random_state))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        is_dated = y is not None and getattr(X, "times", None) is not None
        return len(list(self.split(X, y))) if is_dated else self.n_splits


def _by_stratum(labels: Labels, seed: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows, shuffled within strata. A row's stratum is its rarest class."""
    rank = np.empty(len(labels.classes), int)
    rank[np.argsort(labels.sizes, kind="stable")] = np.arange(len(rank))
    rows, columns = labels.matrix.nonzero()
    strata = np.full(len(labels), len(rank))
    np.minimum.at(strata, rows, rank[columns])
    order = np.lexsort((check_random_state(seed).permutation(len(labels)), strata))
    return order, strata[order]
