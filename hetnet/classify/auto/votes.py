"""Learners that only count, and so suit any number of entities and classes."""

import numpy as np
from scipy import sparse

from hetnet.classify.auto.predictors import Linear, packed, squares
from hetnet.classify.auto.ridge import Fit, without_rounding
from hetnet.classify.auto.tables import collect
from hetnet.matrices import Matrix, dense, divide, row_sums, scale_rows

_SMOOTHING = 0.1


def label_votes(shares: Matrix, labels: sparse.csr_array) -> Fit:
    """The labels of training entities, weighted by `shares`, less what chance would give."""
    sizes = labels.sum(axis=0).astype(np.float32)
    totals = row_sums(shares) / np.float32(max(1, labels.shape[0] - 1))

    def held_out(rows: slice) -> np.ndarray:
        # Chance is the prior among the other entities.
        chance = (sizes - labels[rows].toarray()) * totals[rows, None]
        return without_rounding(dense(shares[rows] @ labels) - chance)

    votes = Linear(labels, np.zeros_like(sizes), -sizes / labels.shape[0])
    return Fit(votes, collect(labels.shape, held_out))


def centroids(vectors: Matrix, labels: sparse.csr_array) -> Fit:
    """The cosine with each class's mean row, which is steady even for two examples."""
    sums = sparse.csr_array(vectors.T @ labels)
    squared = (sums * sums).sum(axis=0)
    weights = sparse.csr_array(sums * divide(1.0, np.sqrt(squared)), dtype=np.float32)
    predictor = Linear(packed(weights), np.zeros(len(squared), np.float32))

    def held_out(rows: slice) -> np.ndarray:
        scores, (members, classes) = predictor.scores(vectors[rows]), labels[rows].nonzero()
        products = scores[members, classes] * np.sqrt(squared[classes])
        own = squares(vectors[rows])[members]
        rest = squared[classes] - 2 * products + own
        scores[members, classes] = (rest > 1e-3) * (products - own) / np.sqrt(abs(rest) + 1e-9)
        return without_rounding(scores)

    return Fit(predictor, collect(labels.shape, held_out))


def complement_bayes(vectors: sparse.csr_array, labels: sparse.csr_array, folds: np.ndarray) -> Fit:
    """Naive Bayes that scores a class by how badly all the others explain a row."""
    others = (folds != fold for fold in range(folds.max() + 1))
    partial = [_bayes(vectors[kept], labels[kept]) for kept in others]

    def held_out(rows: slice) -> np.ndarray:
        part = vectors[rows]
        scores = np.empty((part.shape[0], labels.shape[1]), np.float32)
        for fold, predictor in enumerate(partial):
            scores[folds[rows] == fold] = predictor.scores(part[folds[rows] == fold])
        return scores

    whole = _bayes(vectors, labels)
    whole = Linear(packed(whole.weights), whole.offset, whole.drift)
    return Fit(whole, collect(labels.shape, held_out))


def _bayes(vectors: sparse.csr_array, labels: sparse.csr_array) -> Linear:
    inside, overall = sparse.csr_array(vectors.T @ labels), vectors.sum(axis=0) + _SMOOTHING
    drift = np.log1p(-np.minimum(inside.sum(axis=0) / overall.sum(), 0.9999))
    weights = scale_rows(inside, 1 / overall)
    weights.data = -np.log1p(-np.minimum(weights.data, 0.9999))
    return Linear(weights, np.zeros(len(drift), np.float32), drift.astype(np.float32))
