"""The default's eigensolver and kernel inverse beside SciPy's, on one core."""

import time
import warnings
from collections.abc import Callable

import numpy as np
from command import data_folder
from scipy.linalg import lapack
from scipy.sparse.linalg import eigsh, lobpcg

from hetnet.features.structure import Spectrum, top_eigenvectors
from hetnet.learners.kernels import inverse_root
from hetnet_adapters.datasets import load_benchmark


def seconds(run: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        run()
        return time.process_time() - start

    return min(once() for _ in range(3))


def eigenvectors(name: str, rank: int) -> None:
    X = load_benchmark(name, data).X
    matrix = Spectrum(1).fit(X)._matrix(X.graph)
    start = np.random.default_rng(0).standard_normal((len(X.graph), rank), np.float32)
    ours = seconds(lambda: top_eigenvectors(matrix, rank, 0))
    lanczos = seconds(lambda: eigsh(matrix, rank, which="LA", tol=0.01, v0=start[:, 0]))
    block = seconds(lambda: lobpcg(matrix, start.copy(), maxiter=15))
    print(f"{name}, {rank}: eigsh {lanczos / ours:.1f} and lobpcg {block / ours:.1f} times as long")


def inverse(size: int) -> None:
    rows = np.random.default_rng(0).random((size, 200), np.float32)
    kernel = rows @ rows.T + np.eye(size, dtype=np.float32)
    theirs = seconds(lambda: lapack.strtri(lapack.spotrf(kernel.T, lower=True)[0], lower=True))
    print(
        f"{size} labels: LAPACK {theirs / seconds(lambda: inverse_root(kernel)):.1f} times as long"
    )


if __name__ == "__main__":
    data = data_folder(__doc__)
    warnings.simplefilter("ignore")
    for name, rank in [("cora", 128), ("aifb", 128), ("hgb-dblp", 32), ("mutag", 32)]:
        eigenvectors(name, rank)
    for size in (500, 1200, 2500):
        inverse(size)
