"""Similarities of all pairs of rows, and what leave-one-out needs of their inverse."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from hetnet.core.matrices import Matrix, dense, row_sums


def squared_lengths(rows: Matrix) -> np.ndarray:
    return row_sums(rows * rows)


def gaussian(products: np.ndarray, left: np.ndarray, right: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma * squared distance), from inner products and squared lengths."""
    kernel = products * np.float32(2)
    kernel -= left[:, None]
    kernel -= right
    kernel = kernel.astype(np.float32, copy=False)
    kernel *= np.float32(gamma)
    return np.exp(kernel, out=kernel)


def inner_products(left: Matrix, right: Matrix) -> np.ndarray:
    """`left @ right.T`. Well-filled sparse columns go through the much faster dense product."""
    if not sparse.issparse(left) or left.shape[0] < 20:
        return dense(left @ left.T) if left is right else dense(right @ left.T).T.copy()
    filled = np.bincount(right.indices, minlength=right.shape[1]) / right.shape[0]
    common, rare = np.flatnonzero(filled > 0.04), np.flatnonzero((filled > 0) & (filled <= 0.04))
    block = left[:, common].toarray()
    products = block @ (block if left is right else right[:, common].toarray()).T
    products += (left[:, rare] @ right[:, rare].T).toarray()
    return products


def inverse_root(kernel: np.ndarray) -> np.ndarray:
    """R, the inverse of the lower Cholesky factor: the kernel's inverse is RᵀR.

    >>> inverse_root(np.diag([4.0, 16.0])).diagonal().tolist()
    [0.5, 0.25]
    """
    factor, failed = lapack.spotrf(kernel.T, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the kernel is not positive definite")
    return lapack.strtri(factor, lower=True, overwrite_c=True)[0]
