"""Learners that only count, and so suit any number of entities and classes."""

import numpy as np
from scipy import sparse

from hetnet.classify.auto.predictors import Linear, packed, squares
from hetnet.classify.auto.ridge import Fit
from hetnet.matrices import dense, divide, row_sums, scale_rows

_SMOOTHING = 0.1


def label_votes(shares: sparse.csr_array, labels: sparse.csr_array) -> Fit:
    """The labels of training entities, weighted by `shares`, less what chance would give."""
    size = labels.shape[0]
    prior = (labels.sum(axis=0) / size).astype(np.float32)
    votes = Linear(labels, np.zeros_like(prior), -prior)
    # Chance is the prior among the other entities.
    totals, (members, classes) = row_sums(shares) / np.float32(size - 1), labels.nonzero()
    held_out = dense(shares @ labels).astype(np.float32, copy=False)
    held_out -= np.outer(totals, prior * size)
    held_out[members, classes] += totals[members]
    held_out[np.abs(held_out) < 2e-5] = 0
    return Fit(votes, held_out)


def centroids(rows: sparse.csr_array, labels: sparse.csr_array) -> Fit:
    """The cosine with each class's mean row, which is steady even for two examples."""
    sums = sparse.csr_array(rows.T @ labels)
    squared = (sums * sums).sum(axis=0)
    weights = sparse.csr_array(sums * divide(1.0, np.sqrt(squared)), dtype=np.float32)
    predictor = Linear(packed(weights), np.zeros(len(squared), np.float32))
    held_out, (members, classes) = predictor.scores(rows), labels.nonzero()
    products, own = held_out[members, classes] * np.sqrt(squared[classes]), squares(rows)[members]
    rest = squared[classes] - 2 * products + own
    held_out[members, classes] = (rest > 1e-3) * (products - own) / np.sqrt(np.maximum(rest, 1e-3))
    held_out[np.abs(held_out) < 2e-5] = 0
    return Fit(predictor, held_out)


def complement_bayes(rows: sparse.csr_array, labels: sparse.csr_array, folds: np.ndarray) -> Fit:
    """Naive Bayes that scores a class by how badly all the others explain a row."""

    def fit(rows: sparse.csr_array, labels: sparse.csr_array) -> Linear:
        inside, overall = sparse.csr_array(rows.T @ labels), rows.sum(axis=0) + _SMOOTHING
        drift = np.log1p(-inside.sum(axis=0) / overall.sum())
        weights = scale_rows(inside, 1 / overall)
        weights.data = -np.log1p(-np.minimum(weights.data, 0.9999))
        return Linear(packed(weights), np.zeros(len(drift), np.float32), drift.astype(np.float32))

    held_out = np.zeros(labels.shape, np.float32)
    for fold in np.unique(folds):
        out = folds == fold
        held_out[out] = fit(rows[~out], labels[~out]).scores(rows[out])
    return Fit(fit(rows, labels), held_out)
