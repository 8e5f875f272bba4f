"""Small operations on sparse and dense matrices that many layers share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

# A NumPy array or a SciPy sparse array, with a row per entity.
Matrix = Any

_ROWS_AT_ONCE, _FEWEST_ROWS = 10_000, 500


def indicator(rows: Any, columns: Any, shape: tuple[int, int]) -> sparse.csr_array:
    """Ones at the given cells, however often a cell is listed."""
    cells = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    matrix = sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape=shape)
    matrix.data[:] = 1
    return matrix


def one_hot(columns: np.ndarray, width: int) -> sparse.csr_array:
    """A row for each of some columns, with a 1 there; an empty one for -1."""
    bounds = np.r_[0, (columns >= 0).cumsum()].astype(np.int32)
    cells = np.ones(bounds[-1], np.float32), columns[columns >= 0].astype(np.int32), bounds
    return sparse.csr_array(cells, (len(columns), width))


def divide(numerator: Any, denominator: Any) -> np.ndarray:
    """Division in which a zero denominator gives zero."""
    numerator, denominator = np.broadcast_arrays(numerator, denominator)
    return np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator != 0)


def row_sums(matrix: Matrix) -> np.ndarray:
    return np.asarray(matrix.sum(axis=1)).ravel()


def scale_rows(matrix: Matrix, factors: np.ndarray) -> Matrix:
    if not sparse.issparse(matrix):
        return matrix * factors[:, None]
    scaled = sparse.csr_array(matrix, dtype=np.result_type(matrix.dtype, np.float32), copy=True)
    scaled.data *= np.repeat(factors, np.diff(scaled.indptr))
    return scaled


def normalise_rows(matrix: Matrix) -> Matrix:
    """Divide each row by its sum; a row of zeros stays so."""
    return scale_rows(matrix, divide(1.0, row_sums(matrix)))


def unit_rows(matrix: Matrix) -> Matrix:
    """Divide each row by its Euclidean length; a row of zeros stays so."""
    kind = np.result_type(matrix.dtype, np.float32)
    if not sparse.issparse(matrix):
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
        return (matrix / np.maximum(lengths, 1e-18)).astype(kind, copy=False)
    matrix = matrix.tocsr()
    sizes, squares = np.diff(matrix.indptr), matrix.data**2
    totals = np.add.reduceat(squares, matrix.indptr[:-1][sizes > 0], dtype=float)
    lengths = np.maximum(np.sqrt(totals), 1e-18).astype(kind)
    return with_values(matrix, matrix.data / lengths.repeat(sizes[sizes > 0]))


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same cells in the same order, which most of SciPy's operations would not keep."""
    return sparse.csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def entry_rows(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored value."""
    return np.arange(matrix.shape[0]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def without(matrix: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """The matrix, changed in place, less one column of each row."""
    matrix.data[matrix.indices == np.repeat(columns, np.diff(matrix.indptr))] = 0
    matrix.eliminate_zeros()
    return matrix


def row_counts(matrix: Matrix) -> np.ndarray:
    """The number of values in each row."""
    return np.diff(matrix.indptr) if sparse.issparse(matrix) else np.count_nonzero(matrix, axis=1)


def stacked(parts: list[Matrix]) -> Matrix:
    """The rows of all parts, one below the other."""
    if len(parts) == 1:
        return parts[0]
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def side_by_side(*parts: Matrix) -> np.ndarray:
    """The columns of all parts as one dense table, in single precision."""
    return np.hstack(list(map(dense, parts)), dtype=np.float32)


def with_rows(
    matrix: sparse.csr_array, rows: np.ndarray, new: sparse.csr_array, shape: tuple[int, int]
) -> sparse.csr_array:
    """A matrix grown to `shape`, in which some rising `rows` are those of `new`.

    >>> old, new = sparse.csr_array([[1], [2]]), sparse.csr_array([[0, 3], [4, 0]])
    >>> with_rows(old, np.array([0, 2]), new, (3, 2)).toarray().tolist()
    [[0, 3], [2, 0], [4, 0]]
    """
    bounds = np.pad(matrix.indptr, (0, shape[0] - matrix.shape[0]), "edge")
    lengths = np.diff(bounds)
    lengths[rows] = np.diff(new.indptr)
    kept = list(map(slice, np.r_[0, bounds[rows + 1]], np.r_[bounds[rows], matrix.nnz]))

    def spliced(old: np.ndarray, fresh: np.ndarray) -> np.ndarray:
        pairs = zip(np.split(fresh.astype(old.dtype), new.indptr[:-1]), kept, strict=True)
        return np.concatenate([part for row, span in pairs for part in (row, old[span])])

    data, indices = spliced(matrix.data, new.data), spliced(matrix.indices, new.indices)
    return sparse.csr_array(
        (data, indices, np.r_[0, lengths.cumsum()].astype(indices.dtype)), shape
    )


def dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def cells_of(table: np.ndarray, mask: np.ndarray) -> sparse.csr_array:
    """The marked cells that are not zero; far quicker than converting a product with the mask."""
    rows, columns = np.divmod(np.flatnonzero(mask), table.shape[1])
    cells = rows.astype(np.int32), columns.astype(np.int32)
    matrix = sparse.csr_array((table[cells], cells), table.shape)
    matrix.eliminate_zeros()
    return matrix


def top_mask(scores: np.ndarray, k: int) -> np.ndarray:
    """True at the k largest values of each row; ties go to the earlier column."""
    mask = np.zeros(scores.shape, bool)
    np.put_along_axis(mask, best_columns(scores, k), True, axis=1)
    return mask


def best_columns(scores: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's k largest values, best first; ties go to the earlier column.

    >>> best_columns(np.array([[0.2, 0.5, 0.2, 0.1] + [0] * 200]), 2).tolist()
    [[1, 0]]
    """
    count, width = scores.shape
    if k == 1:
        return scores.argmax(axis=1)[:, None]
    if scores.size < 200 or not 0 < k < width / 8:
        return np.argsort(-scores, axis=1, kind="stable")[:, :k]
    last = np.partition(scores, -k, axis=1)[:, -k, None]
    mask = scores >= last
    if len(tied := np.flatnonzero(np.count_nonzero(mask, axis=1) > k)):
        above, level = scores[tied] > last[tied], scores[tied] == last[tied]
        room = k - np.count_nonzero(above, axis=1)[:, None]
        mask[tied] = above | level & (level.cumsum(axis=1, dtype=np.int32) <= room)
    best = (np.flatnonzero(mask) % width).reshape(count, k)
    order = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1, kind="stable")
    return np.take_along_axis(best, order, axis=1)


def chunks(length: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` that cover `length` rows."""
    return (slice(start, start + size) for start in range(0, length, size))


def chunk_cells() -> int:
    """The cells of a table that are worked on at once. Other limits on cells are multiples of it.

    It follows scikit-learn's `working_memory`, whose default of 1024 MiB gives four million.
    """
    from sklearn import get_config

    return max(1, int(get_config()["working_memory"] / 1024 * 4_000_000))


def row_chunks(shape: tuple[int, ...]) -> Iterator[slice]:
    """Slices that cover the rows of a table, each of about `chunk_cells`."""
    return chunks(shape[0], min(chunk_cells() // max(1, shape[1]) + 1, _ROWS_AT_ONCE))


def distinct(*parts: np.ndarray) -> np.ndarray:
    """As `np.unique` of all parts. On many different integers its hash table is far slower."""
    values = np.sort(np.concatenate(parts))
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def apart_from(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As `np.setdiff1d`, and as much faster."""
    return distinct(values[~np.isin(values, others)])


def repeating(values: np.ndarray) -> np.ndarray:
    """Where values occur twice or more. A plain sort finds that far sooner than lexsort."""
    ordered = np.sort(values)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    if not len(twice):
        return np.empty(0, np.intp)
    return np.flatnonzero(twice.take(twice.searchsorted(values), mode="clip") == values)


def firsts_of(codes: np.ndarray, known: int = 0) -> np.ndarray:
    """Where things that are numbered as they come, from `known` on, first occur."""
    highest = np.maximum(np.maximum.accumulate(codes), known - 1)
    return np.flatnonzero(np.diff(highest, prepend=highest.dtype.type(known - 1)))


def some_of(entities: np.ndarray, limit: int) -> np.ndarray:
    """A fixed sample of at most `limit`, in their order."""
    if len(entities) <= limit:
        return entities
    return entities[np.sort(np.random.default_rng(0).choice(len(entities), limit, replace=False))]


def enough_rows(rows: np.ndarray, classes: int) -> np.ndarray:
    """A fixed sample of the rows, large enough to fit a few parameters."""
    return some_of(rows, min(max(_FEWEST_ROWS, chunk_cells() // 2 // classes), _ROWS_AT_ONCE))
