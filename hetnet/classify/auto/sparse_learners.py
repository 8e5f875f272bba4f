"""Learners for many entities with many sparse columns. Their weights stay sparse too."""

import warnings

import numpy as np
from scipy import sparse

from hetnet.classify.auto.predictors import Linear
from hetnet.classify.auto.ridge import Fit
from hetnet.matrices import divide, row_sums, scale_rows

_NEGLIGIBLE_WEIGHT = 0.005
# Entities further beyond the margin than this do not become support vectors in a fold.
_MARGIN = 1.1
_SMOOTHING = 0.1


def label_votes(shares: sparse.csr_array, labels: sparse.csr_array) -> Fit:
    """The labels of training entities, weighted by `shares`, less what chance would give."""
    size = labels.shape[0]
    prior = (labels.sum(axis=0) / size).astype(np.float32)
    votes = Linear(labels, np.zeros_like(prior), -prior)
    # Chance is the prior among the other entities.
    own = (labels.toarray() - prior) * (row_sums(shares)[:, None] / np.float32(size - 1))
    held_out = votes.scores(shares) + own
    held_out[np.abs(held_out) < 2e-5] = 0
    return Fit(votes, held_out)


def complement_bayes(rows: sparse.csr_array, labels: sparse.csr_array, folds: np.ndarray) -> Fit:
    """Naive Bayes that scores a class by how badly all the others explain a row."""

    def fit(rows: sparse.csr_array, labels: sparse.csr_array) -> Linear:
        inside, overall = sparse.csr_array(rows.T @ labels), rows.sum(axis=0) + _SMOOTHING
        drift = np.log1p(-inside.sum(axis=0) / overall.sum())
        weights = scale_rows(inside, 1 / overall)
        weights.data = -np.log1p(-np.minimum(weights.data, 0.9999))
        return Linear(weights, np.zeros(len(drift), np.float32), drift.astype(np.float32))

    held_out = np.zeros(labels.shape, np.float32)
    for fold in np.unique(folds):
        out = folds == fold
        held_out[out] = fit(rows[~out], labels[~out]).scores(rows[out])
    return Fit(fit(rows, labels), held_out)


def support_vectors(
    rows: sparse.csr_array,
    labels: sparse.csr_array,
    folds: np.ndarray,
    negatives: int,
    rng: np.random.Generator,
) -> Fit:
    """A linear SVM for each class, trained against at most `negatives` other entities."""
    members = labels.T.tocsr()
    precise = sparse.csr_array(rows, dtype=float)
    by_column = rows.T.tocsr()
    # One table of weights for each fold, and one for all entities.
    tables: list[list[tuple[np.ndarray, np.ndarray]]] = [[] for _ in range(folds.max() + 2)]
    offsets = np.zeros((len(tables), labels.shape[1]), np.float32)
    for column in range(labels.shape[1]):
        truth = members[[column]].toarray()[0] > 0
        pool = _pool(rows, by_column, truth, negatives, rng)
        candidates, used = _compact(precise, pool)
        weights, offsets[-1, column] = _svm(candidates, truth[pool], rng)
        tables[-1].append(_pruned(used, weights))
        near = truth[pool] | (candidates @ weights + offsets[-1, column] > -_MARGIN)
        candidates, used = _compact(precise, pool := pool[near])
        for fold, table in enumerate(tables[:-1]):
            kept = folds[pool] != fold
            weights, offsets[fold, column] = _svm(candidates[kept], truth[pool][kept], rng)
            table.append(_pruned(used, weights))
    *partial, whole = (
        Linear(_as_matrix(table, rows.shape[1]), offset)
        for table, offset in zip(tables, offsets, strict=True)
    )
    held_out = np.zeros(labels.shape, np.float32)
    for fold, predictor in enumerate(partial):
        held_out[folds == fold] = predictor.scores(rows[folds == fold])
    return Fit(whole, held_out)


def _pool(
    rows: sparse.csr_array,
    by_column: sparse.csr_array,
    truth: np.ndarray,
    negatives: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """The members of a class, the others that look most like them, and a few at random."""
    size = int(truth.sum())
    negatives = max(negatives, 2 * size)
    if size + negatives >= len(truth):
        return np.arange(len(truth))
    centroid = rows[truth].sum(axis=0)
    telling = np.argsort(-centroid * divide(centroid, np.diff(by_column.indptr)))[:200]
    likeness = centroid[telling] @ by_column[telling] + 1e-6 * rng.random(len(truth))
    likeness[rng.integers(len(truth), size=negatives // 4)] = np.inf
    likeness[truth] = np.inf
    return np.sort(np.argpartition(-likeness, size + negatives)[: size + negatives])


def _compact(rows: sparse.csr_array, chosen: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """The chosen rows without the columns that they leave empty, and the columns that stay."""
    part = rows[chosen]
    filled = np.zeros(rows.shape[1], bool)
    filled[part.indices] = True
    used, renumbered = np.flatnonzero(filled), np.cumsum(filled, dtype=np.int32) - 1
    arrays = part.data, renumbered[part.indices], part.indptr.astype(np.int32)
    return sparse.csr_array(arrays, (len(chosen), len(used))), used


def _svm(
    rows: sparse.csr_array, truth: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if truth.all() or not truth.any() or not rows.nnz:
        return np.zeros(rows.shape[1]), 1.0 if truth.any() and truth.all() else -1.0
    # A loose tolerance ranks as well as a tight one, in a third of the time.
    machine = LinearSVC(dual=True, tol=0.3, max_iter=50, random_state=int(rng.integers(2**31)))
    with config_context(assume_finite=True, skip_parameter_validation=True):  # noqa: SIM117
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine.fit(rows, truth)
    return machine.coef_[0], float(machine.intercept_[0])


def _pruned(columns: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = np.abs(weights) > _NEGLIGIBLE_WEIGHT
    return columns[kept].astype(np.int32), weights[kept].astype(np.float32)


def _as_matrix(table: list[tuple[np.ndarray, np.ndarray]], height: int) -> sparse.csr_array:
    columns, weights = zip(*table, strict=True)
    bounds = np.cumsum([0, *map(len, columns)])
    arrays = np.concatenate(weights), np.concatenate(columns), bounds
    return sparse.csc_array(arrays, (height, len(table))).tocsr()
