"""The greatest products of sparse vectors, found without computing all of them at once."""

from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from hetnet.core.matrices import Matrix
from hetnet.core.parallel import thread_count


def narrow(vectors: Matrix) -> sparse.csr_array:
    """With 32-bit indices, the only kind that scikit-learn's solvers take."""
    vectors = sparse.csr_array(vectors)
    vectors.indices, vectors.indptr = sparse.safely_cast_index_arrays(vectors)
    return vectors


def top_products(left: Matrix, right: Matrix, count: int) -> sparse.csr_array:
    """The `count` greatest positive values in each row of `left @ right`, the greatest first."""
    factors = (sparse.csr_matrix(narrow(matrix), dtype=float) for matrix in (left, right))
    threads = thread_count() if left.shape[0] > 100 else None
    found = sp_matmul_topn(*factors, top_n=count, threshold=0, sort=True, n_threads=threads)
    return sparse.csr_array(found)
