"""Quick tests of whether a view says anything about the labels, without fitting a learner."""

import numpy as np

from hetnet.core.matrices import Matrix, dense
from hetnet.graph import Labels
from hetnet.learners.votes import vote_shares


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


def _signal(scores: np.ndarray, targets: np.ndarray) -> float:
    """The covariance of scores and targets, in standard errors."""
    products = (scores * targets).sum(axis=1, dtype=float)
    noise = np.sqrt(products @ products)
    return float(products.sum() / noise) if noise > 1e-5 else 0.0
