"""Quick tests of whether a view says anything about the labels, without fitting a learner."""

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from hetnet.core.matrices import Matrix, dense, divide, entry_rows, indicator
from hetnet.graph import Labels
from hetnet.learners.votes import vote_shares

# Thresholds cut a column into so many parts, and leave at least so many rows on each side.
_BINS, _SIDE = 8, 20
# The most directions in which the targets are tested, and columns that are paired.
_AXES, _PAIRED = 6, 200
# Groups are tested on so many classes.
_CLASSES = 32


def vote_signal(reach: Matrix, labels: Labels, targets: np.ndarray) -> float:
    """How well the labels of linked training entities foretell the targets."""
    shares = vote_shares(reach)
    votes = dense(shares @ labels.matrix) - np.outer(shares.sum(axis=1), labels.prior)
    return _signal(votes, targets)


def centroid_signal(rows: Matrix, targets: np.ndarray) -> float:
    """How well the class centroids of each half of the rows foretell the other half's targets."""
    scores = np.zeros_like(targets)
    first = (np.random.default_rng(0).permutation(len(targets)) % 2 == 0)[:, None]
    sides = [(targets - targets[half[:, 0]].mean(axis=0)) * half for half in (first, ~first)]
    foretold = np.hsplit(rows @ (rows.T @ np.hstack(sides)), 2)
    for half, part in zip((~first, first), foretold, strict=True):
        scores += (part - part[half[:, 0]].mean(axis=0)) * half
    return _signal(scores, targets) / np.sqrt(2)


def group_signals(
    rows: np.ndarray, groups: np.ndarray, codes: np.ndarray, count: int, labels: Labels
) -> np.ndarray:
    """For each group of codes: how well the other rows with a row's codes foretell its labels."""
    width = int(codes.max(initial=0)) + 1
    keys, columns = np.unique(groups.astype(np.int64) * width + codes, return_inverse=True)
    has = indicator(rows, columns, (len(labels), len(keys)))
    rows, columns = entry_rows(has), has.indices
    commonest = np.argsort(-labels.sizes, kind="stable")[:_CLASSES]
    products = np.zeros(len(rows), np.float32)
    for truth in labels.matrix[:, commonest].T.toarray():
        target = truth - truth.mean()
        products += ((target @ has)[columns] - target[rows]) * target[rows]
    by_row = sparse.csr_array((products, (rows, (keys // width)[columns])), (len(labels), count))
    # Each pair of rows has been counted from both sides.
    return divide(by_row.sum(axis=0), np.sqrt(2 * by_row.power(2).sum(axis=0)) + 1e-3)


def split_chance(rows: np.ndarray, targets: np.ndarray) -> float:
    """How likely it is by chance that some split of the rows parts the targets as well as the best.

    A split is a threshold on one column, or whether two columns lie on the same side of their
    medians. These are score tests, with Bonferroni's correction for their number.
    """
    axes, lengths, _ = np.linalg.svd(targets - targets.mean(axis=0), full_matrices=False)
    axes = axes[:, lengths > max(0.05 * lengths[0], 1e-3)][:, :_AXES].astype(np.float32)
    edges = np.quantile(rows, np.arange(1, _BINS) / _BINS, axis=0, method="nearest")
    fresh = np.diff(edges, axis=0, prepend=-np.inf) > 0
    splits = _centred(
        np.hstack([(rows > edge)[:, new] for edge, new in zip(edges, fresh, strict=True)])
    )
    halves = _centred(rows > edges[_BINS // 2 - 1])[:, :_PAIRED]
    if not axes.shape[1] or not splits.shape[1]:
        return 1.0
    single, pairs, squares = 0.0, 0.0, halves**2
    for axis in axes.T:
        # The few rows of one side may understate their variance, so it is at least that of all.
        own, even = axis**2, np.float32(1 / len(axis))
        spread = np.maximum(splits.T**2 @ own, (splits**2).sum(axis=0) * even)
        single += (splits.T @ axis) ** 2 / spread
        spread = np.maximum(squares.T * own @ squares, squares.T @ squares * even)
        pairs += (halves.T * axis @ halves) ** 2 / spread
    tests = (np.asarray(single), np.asarray(pairs)[np.triu_indices(halves.shape[1], 1)])
    return min(chdtrc(axes.shape[1], test.max(initial=0)) * max(1, len(test)) for test in tests)


def _centred(splits: np.ndarray) -> np.ndarray:
    """Without those that leave too few rows on one side."""
    counts = splits.sum(axis=0)
    kept = splits[:, np.minimum(counts, len(splits) - counts) >= _SIDE].astype(np.float32)
    return kept - kept.mean(axis=0)


def _signal(scores: np.ndarray, targets: np.ndarray) -> float:
    """The covariance of scores and targets, in standard errors."""
    products = (scores * targets).sum(axis=1, dtype=float)
    noise = np.sqrt(products @ products)
    return float(products.sum() / noise) if noise > 1e-5 else 0.0
