"""A linear SVM for each class, with held-out scores for little more than the cost of one fit."""

import warnings

import numpy as np
from scipy import sparse

from hetnet.classify.auto.inverse import inverse_of
from hetnet.classify.auto.predictors import Linear, inner_products, packed
from hetnet.classify.auto.ridge import Fit
from hetnet.classify.auto.tables import collect
from hetnet.reporting import track

_NEGLIGIBLE_WEIGHT = 0.005
# Entities further beyond the margin than this do not become support vectors in a fold.
_MARGIN = 1.1
# With more support vectors than this, folds are cheaper than leave-one-out.
_MAX_SUPPORT = 1000
_C = 1.0


def support_vectors(
    rows: sparse.csr_array,
    labels: sparse.csr_array,
    folds: np.ndarray,
    negatives: int,
    rng: np.random.Generator,
) -> Fit:
    """Each class is trained against at most `negatives` other entities."""
    members, by_column = labels.T.tocsr(), rows.T.tocsr()
    precise = sparse.csr_array(rows, dtype=float)
    everything = _compact(precise, np.arange(len(folds)))
    table, offsets, left_out = [], np.zeros(labels.shape[1], np.float32), []
    for column in track(range(labels.shape[1]), "Fitting classes"):
        truth = np.zeros(len(folds), bool)
        truth[members.indices[members.indptr[column] : members.indptr[column + 1]]] = True
        pool = _pool(rows, by_column, truth, negatives, rng)
        part, used = everything if len(pool) == len(truth) else _compact(precise, pool)
        weights, offsets[column] = _svm(part, truth[pool], rng)
        table.append(_pruned(used, weights))
        # Leaving out an entity that is no support vector changes nothing.
        margins = np.where(truth[pool], 1, -1) * (part @ weights + offsets[column])
        if len(support := pool[margins < 1]) <= _MAX_SUPPORT:
            left_out.append((support, _leave_one_out(precise, support, truth[support])))
        else:
            near = pool[truth[pool] | (margins < _MARGIN)]
            left_out.append((near, _fold_scores(precise, near, truth[near], folds[near], rng)))
    predictor = Linear(packed(_as_matrix(table, rows.shape[1])), offsets)
    entities, scores = map(np.concatenate, zip(*left_out, strict=True))
    classes = np.repeat(np.arange(len(left_out)), [len(part) for part, _ in left_out])

    def held_out(part: slice) -> np.ndarray:
        table, inside = (
            predictor.scores(rows[part]),
            (part.start <= entities) & (entities < part.stop),
        )
        table[entities[inside] - part.start, classes[inside]] = scores[inside]
        return table

    return Fit(predictor, collect(labels.shape, held_out))


def _leave_one_out(rows: sparse.csr_array, support: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """On its support vectors, an SVM with a squared hinge is a ridge regression."""
    if truth.all() or not truth.any():
        return np.where(truth, 1.0, -1.0)
    part = _compact(rows, support)[0].astype(np.float32)
    kernel = inner_products(part, part) + 1
    kernel[np.diag_indices(len(support))] += 1 / (2 * _C)
    signs = np.where(truth, 1, -1).astype(np.float32)
    inverse = inverse_of(kernel)
    weights = inverse @ signs
    residuals = weights / inverse.diagonal()
    for member in np.flatnonzero(truth).tolist():
        residuals[member] = _residual_without(member, inverse, weights, signs)
    return signs - residuals


def _residual_without(
    member: int, inverse: np.ndarray, weights: np.ndarray, signs: np.ndarray
) -> float:
    """Leave out a member, and with it those that only it made support vectors.

    Held on the margin, they would give the member's score away.
    """
    column = inverse[:, member]
    needless = signs * (weights - column * (weights[member] / column[member])) < 0
    needless[member] = False
    out = np.r_[member, np.flatnonzero(needless)]
    return np.linalg.solve(inverse[np.ix_(out, out)], weights[out])[0]


def _fold_scores(
    rows: sparse.csr_array,
    near: np.ndarray,
    truth: np.ndarray,
    folds: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    part, scores = _compact(rows, near)[0], np.zeros(len(near))
    for fold in np.unique(folds):
        out = folds == fold
        weights, offset = _svm(part[~out], truth[~out], rng)
        scores[out] = part[out] @ weights + offset
    return scores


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
    used = np.flatnonzero(centroid)
    frequencies = by_column.indptr[used + 1] - by_column.indptr[used]
    telling = used[np.argsort(-(centroid[used] ** 2) / frequencies, kind="stable")[:200]]
    likeness = centroid[telling] @ by_column[telling] + 1e-6 * rng.random(len(truth))
    likeness[rng.integers(len(truth), size=negatives // 4)] = np.inf
    likeness[truth] = np.inf
    return np.sort(np.argpartition(-likeness, size + negatives)[: size + negatives])


def _compact(rows: sparse.csr_array, chosen: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """The chosen rows without the columns that they leave empty, and the columns that stay."""
    part = rows[chosen]
    filled = np.zeros(rows.shape[1], bool)
    filled[part.indices] = True
    used, renumbered = np.flatnonzero(filled), np.empty(len(filled), np.int32)
    renumbered[used] = np.arange(len(used))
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
    machine = LinearSVC(
        C=_C, dual=True, tol=0.3, max_iter=50, random_state=int(rng.integers(2**31))
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):  # noqa: SIM117
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine.fit(rows, truth)
    return machine.coef_[0], float(machine.intercept_[0])


def _pruned(columns: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = np.abs(weights) > _NEGLIGIBLE_WEIGHT
    return columns[kept].astype(np.int32), weights[kept].astype(np.float32)


def _as_matrix(table: list[tuple[np.ndarray, np.ndarray]], height: int) -> sparse.csr_array:
    columns, weights = zip(*table, strict=True)
    bounds = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    arrays = np.concatenate(weights), np.concatenate(columns), bounds
    return sparse.csc_array(arrays, (height, len(table))).tocsr()
