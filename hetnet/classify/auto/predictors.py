"""Fitted maps from a view's rows to a score for each class. They hold plain arrays only."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hetnet.classify.auto.compressed import row_times
from hetnet.components import register
from hetnet.matrices import Matrix, dense, row_sums


@register("auto.linear")
@dataclass(frozen=True, eq=False)
class Linear:
    """`rows @ (weights + drift) + offset`. Kept apart, the drift leaves the weights sparse."""

    weights: Matrix
    offset: np.ndarray
    drift: np.ndarray | None = None

    def scores(self, rows: Matrix) -> np.ndarray:
        if rows.shape[0] == 1 and type(rows) is type(self.weights) is sparse.csr_array:
            scores = row_times(rows.indices, rows.data, self.weights)[None]
        else:
            scores = dense(rows @ self.weights)
        scores += self.offset
        if self.drift is not None:
            scores += np.outer(row_sums(rows), self.drift)
        return scores

    def weights_of(self, column: int) -> np.ndarray:
        weights = dense(self.weights[:, [column]])[:, 0].astype(float)
        return weights if self.drift is None else weights + self.drift[column]


@register("auto.likeness")
@dataclass(frozen=True, eq=False)
class Likeness:
    """A weighted sum of Gaussian similarities to the training entities' rows."""

    examples: Matrix
    sharpness: float
    weights: np.ndarray
    offset: np.ndarray

    def scores(self, rows: Matrix) -> np.ndarray:
        return self.similarities(rows) @ self.weights + self.offset

    def similarities(self, rows: Matrix) -> np.ndarray:
        products = inner_products(rows, self.examples)
        return gaussian(products, squares(rows), squares(self.examples), self.sharpness)


def packed(weights: sparse.csr_array) -> Matrix:
    """Dense if that takes little more room, since dense weights are several times faster."""
    return weights.toarray() if weights.nnz > 0.2 * np.prod(weights.shape) else weights


def squares(rows: Matrix) -> np.ndarray:
    return row_sums(rows * rows)


def gaussian(
    products: np.ndarray, left: np.ndarray, right: np.ndarray, sharpness: float
) -> np.ndarray:
    """exp(-sharpness * squared distance), from inner products and squared lengths."""
    kernel = products * np.float32(2)
    kernel -= left[:, None]
    kernel -= right
    kernel *= np.float32(sharpness)
    return np.exp(kernel, out=kernel)


def inner_products(left: Matrix, right: Matrix) -> np.ndarray:
    """`left @ right.T`. Well-filled sparse columns go through the much faster dense product."""
    if not sparse.issparse(left) or left.shape[0] < 20:
        return (
            np.ascontiguousarray(dense(right @ left.T).T)
            if left is not right
            else dense(left @ left.T)
        )
    filled = np.bincount(right.indices, minlength=right.shape[1]) / right.shape[0]
    common, rare = np.flatnonzero(filled > 0.04), np.flatnonzero((filled > 0) & (filled <= 0.04))
    block = left[:, common].toarray()
    products = block @ (block if left is right else right[:, common].toarray()).T
    products += (left[:, rare] @ right[:, rare].T).toarray()
    return products
