"""Stratified splits, for single and multiple labels and for classes of any size."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from hetnet.core.errors import InputError
from hetnet.core.settings import check_count, check_number
from hetnet.graph import Labels

Split = tuple[np.ndarray, np.ndarray]


def folds(y: Any, count: int = 5, seed: Any = 0) -> list[Split]:
    """Rows to train and test on, each row tested once. Fewer rows give fewer folds.

    >>> [len(test) for _, test in folds(["a"] * 5 + ["b"], 3)]
    [2, 2, 2]
    """
    check_count("the number of folds", count, 2)
    order, _ = _by_stratum(Labels.of(y), seed)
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
    labels = Labels.of(y)
    return sorted(folds(labels, max(2, len(labels))), key=lambda split: split[1][0])


def hold_out(y: Any, test_share: float = 0.2, seed: Any = 0) -> Split:
    """Rows to train and test on. Every class keeps an example in training.

    >>> train, test = hold_out(["a"] * 8 + ["b"], 0.25)
    >>> len(test), 8 in train
    (2, True)
    """
    check_number("the test share", test_share, 0, 1)
    order, strata = _by_stratum(Labels.of(y), seed)
    quota = np.floor(np.arange(len(order) + 1) * test_share + 0.5)
    tested = np.diff(quota) > 0
    for rows in np.split(np.arange(len(order)), np.flatnonzero(np.diff(strata)) + 1):
        if tested[rows].all():
            tested[rows[0]] = False
    return np.sort(order[~tested]), np.sort(order[tested])


def splits_of(wanted: Any, labels: Labels, seed: int) -> tuple[list[Split], str]:
    """The splits for a number of folds, "loo", a splitter or pairs of rows, and their name."""
    if not isinstance(wanted, str | Integral):
        return _given_splits(wanted, labels), "the given splits"
    if wanted in ("loo", "leave-one-out"):
        return leave_one_out(labels), "leave-one-out"
    if isinstance(wanted, str) and not wanted.isdecimal():
        raise InputError(f"folds is {wanted!r}", cure="Use a number from 2, or loo.")
    splits = folds(labels, int(wanted), seed)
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
    return found


@dataclass(frozen=True)
class StratifiedFolds:
    """`folds` as the `cv` of scikit-learn's searches and scorers."""

    n_splits: int = 5
    random_state: int = 0

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        return iter(folds(y, self.n_splits, self.random_state))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits


def _by_stratum(labels: Labels, seed: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows, shuffled within strata. A row's stratum is its rarest class."""
    rank = np.empty(len(labels.classes), int)
    rank[np.argsort(labels.sizes, kind="stable")] = np.arange(len(rank))
    rows, columns = labels.matrix.nonzero()
    strata = np.full(len(labels), len(rank))
    np.minimum.at(strata, rows, rank[columns])
    order = np.lexsort((check_random_state(seed).permutation(len(labels)), strata))
    return order, strata[order]
