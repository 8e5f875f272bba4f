"""Held-out margins of a linear SVM, for little more than the cost of its one fit."""

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from hetnet.learners.kernels import inner_products, inverse_root


def leave_one_out(support: sparse.csr_array, truth: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """On its support vectors, an SVM with a squared hinge is a ridge regression."""
    signs = np.where(truth, 1, -1).astype(np.float32)
    if truth.all() or not truth.any():
        return signs
    support = support.astype(np.float32)
    kernel = inner_products(support, support) + 1
    kernel[np.diag_indices(len(truth))] += 1 / (2 * costs)
    root = inverse_root(kernel)
    inverse = blas.strmm(1, root, root, lower=True, trans_a=True)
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
