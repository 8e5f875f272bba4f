"""Sparse products by SuiteSparse:GraphBLAS, whose vector instructions SciPy's lack.

It reads the arrays where they lie, and works on the caller's thread alone.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import suitesparse_graphblas as graphblas
from scipy import sparse
from suitesparse_graphblas import ffi, lib

if not graphblas.is_initialized():
    graphblas.initialize()

_TYPES = {
    np.dtype(np.float32): "FP32",
    np.dtype(np.float64): "FP64",
    np.dtype(np.int32): "UINT32",
    np.dtype(np.int64): "UINT64",
}


def multiplied(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """`matrix @ values`. Both are contiguous, and of one floating-point type."""
    out = np.empty((matrix.shape[0], values.shape[1]), values.dtype)
    name, (height, width) = _TYPES[out.dtype], out.shape
    kind, plus, semiring, assign, extract = (
        getattr(lib, f"GrB_{call}{name}")
        for call in ("", "PLUS_", "PLUS_TIMES_SEMIRING_", "Matrix_assign_", "Matrix_extractTuples_")
    )
    with ExitStack() as stack:
        stack.enter_context(_one_thread())
        left, right = (stack.enter_context(_borrowed(own)) for own in (matrix, values))
        result = stack.enter_context(_new("GrB_Matrix", kind, height, width))
        _check(lib.GrB_Matrix_set_INT32(result, lib.GrB_ROWMAJOR, lib.GrB_STORAGE_ORIENTATION_HINT))
        # Only a product that is added to a full matrix gets the fast kernel.
        everywhere = lib.GrB_ALL, height, lib.GrB_ALL, width
        _check(assign(result, ffi.NULL, ffi.NULL, 0, *everywhere, ffi.NULL))
        _check(lib.GrB_mxm(result, ffi.NULL, plus, semiring, left, right, ffi.NULL))
        _check(extract(ffi.NULL, ffi.NULL, _address(out), ffi.new("uint64_t*", out.size), result))
    return out


@contextmanager
def _borrowed(matrix: Any) -> Iterator[Any]:
    with _new("GxB_Container") as parts, _new("GrB_Matrix", lib.GrB_FP32, 0, 0) as made:
        parts.nrows, parts.ncols = matrix.shape
        parts.nrows_nonempty = parts.ncols_nonempty = -1
        parts.orientation, parts.iso, parts.jumbled = lib.GrB_ROWMAJOR, False, False
        if sparse.issparse(matrix):
            parts.format, parts.nvals = lib.GxB_SPARSE, matrix.nnz
            arrays = [(parts.p, matrix.indptr), (parts.i, matrix.indices), (parts.x, matrix.data)]
        else:
            parts.format, parts.nvals, arrays = lib.GxB_FULL, matrix.size, [(parts.x, matrix)]
        for vector, array in arrays:
            kind, place = getattr(lib, f"GrB_{_TYPES[array.dtype]}"), _address(array)
            sizes = array.size, array.nbytes, lib.GxB_IS_READONLY
            _check(lib.GxB_Vector_load(vector, ffi.new("void**", place), kind, *sizes, ffi.NULL))
        _check(lib.GxB_load_Matrix_from_Container(made, parts, ffi.NULL))
        yield made


@contextmanager
def _one_thread() -> Iterator[None]:
    with _new("GxB_Context") as context:
        _check(lib.GxB_Context_set_INT(context, 1, lib.GxB_NTHREADS))
        _check(lib.GxB_Context_engage(context))
        try:
            yield
        finally:
            lib.GxB_Context_disengage(context)


@contextmanager
def _new(kind: str, *arguments: Any) -> Iterator[Any]:
    handle = ffi.new(f"{kind}*")
    _check(getattr(lib, f"{kind}_new")(handle, *arguments))
    try:
        yield handle[0]
    finally:
        getattr(lib, f"{kind}_free")(handle)


def _address(array: np.ndarray) -> Any:
    assert array.flags.c_contiguous
    return ffi.cast("void*", array.ctypes.data)


def _check(status: int) -> None:
    if status == lib.GrB_OUT_OF_MEMORY:
        raise MemoryError
    if status != lib.GrB_SUCCESS:
        raise RuntimeError(f"GraphBLAS failed with status {status}")
