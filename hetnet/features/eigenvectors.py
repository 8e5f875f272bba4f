"""The top eigenvectors of a normalised adjacency matrix, by Chebyshev-filtered subspace iteration.

SciPy's solvers take twice as long or more to get as close: see benchmarks/eigensolver.py.
"""

from math import ceil
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack
from sklearn.utils import check_random_state

from hetnet.core.matrices import chunks
from hetnet.core.multiplying import PANEL, new_table, product, product_in_parts

# A higher degree would part the vectors' lengths further than single precision can hold.
_ROUNDS, _DEGREE, _POWERS = 4, 4, 6
# With more nodes than this, a random start lies so far off that it takes more spare vectors
# and another round.
_LARGE = 200_000
_ROWS_AT_ONCE = 16_384


def top_eigenvectors(
    matrix: sparse.csr_array, rank: int, seed: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The greatest eigenvalues and their vectors. The cells must not be negative."""
    size, rng = matrix.shape[0], np.random.default_rng(check_random_state(seed).randint(2**31))
    width = min(rank + 8, size) if size <= _LARGE else PANEL * (ceil(rank / PANEL) + 1)
    vectors = new_table((size, width * bool(matrix.nnz)), np.float32)
    rng.standard_normal(dtype=np.float32, out=vectors)
    vectors[np.diff(matrix.indptr) == 0] = 0
    bound, rounds = _bound(matrix), _ROUNDS + (size > _LARGE)
    for _ in range(rounds if matrix.nnz else 0):
        vectors = _orthonormal(vectors)
        vectors = _filtered(matrix, vectors, bound)
    vectors = _orthonormal(vectors) if matrix.nnz else vectors
    values, rotation = np.linalg.eigh(vectors.T @ product(matrix, vectors))
    best = np.flatnonzero(values > max(0.05 * values.max(initial=0), 1e-5))[::-1][:rank]
    return values[best], vectors @ rotation[:, best]


def _bound(matrix: sparse.csr_array) -> float:
    """No eigenvalue lies further from 0 than this, by Collatz and Wielandt."""
    vector = np.ones(matrix.shape[0], np.float32)
    for _ in range(_POWERS):
        vector = matrix @ vector + vector / 4
    return float((matrix @ vector / vector).max(initial=0))


def _filtered(matrix: sparse.csr_array, basis: np.ndarray, bound: float) -> np.ndarray:
    """Damps the eigenvalues up to the least that the basis holds, and raises the others."""
    found = product(matrix, basis)
    edge = max(float(np.linalg.eigvalsh(basis.T @ found)[0]), 0.0)
    centre, radius = (edge - bound) / 2, (edge + bound) / 2
    before, now = basis, _plus(found, -centre, basis)
    for weight in [radius**2 / 2, *[radius**2 / 4] * (_DEGREE - 2)]:
        before, now = now, _next(matrix, centre, now, weight, before)
    return now


def _next(
    matrix: sparse.csr_array, centre: float, now: np.ndarray, weight: float, before: np.ndarray
) -> np.ndarray:
    """Chebyshev's recurrence. The result takes the place of `before`, to hold two tables only."""

    def store(rows: slice, part: np.ndarray) -> None:
        part -= np.float32(centre) * now[rows]
        before[rows] = part - np.float32(weight) * before[rows]

    product_in_parts(matrix, now, store)
    return before


def _plus(total: np.ndarray, weight: float, values: np.ndarray) -> np.ndarray:
    """Adds in place, as a copy would be as large as the graph."""
    return blas.saxpy(values.ravel(), total.ravel(), a=weight).reshape(total.shape)


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """In place: a basis of the columns, by Cholesky's method, less those that add nothing."""
    products = (vectors.T @ vectors).astype(float)
    least = max(products.diagonal().max(initial=0) * 1e-6, 1e-20)
    factor, pivots, rank, _ = lapack.dpstrf(products, tol=least)
    axes = np.zeros((len(products), rank), np.float32)
    axes[pivots[:rank] - 1] = np.triu(lapack.dtrtri(factor[:rank, :rank])[0])
    for rows in chunks(len(vectors), _ROWS_AT_ONCE):
        vectors[rows, :rank] = vectors[rows] @ axes
    return np.ascontiguousarray(vectors[:, :rank])
