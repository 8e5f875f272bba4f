"""The default's eigensolver beside SciPy's: CPU time, and the sum of the eigenvalues found."""

import time
import warnings
from pathlib import Path

import numpy as np
from command import data_folder
from scipy.sparse.linalg import eigsh, lobpcg

from hetnet.features.eigenvectors import top_eigenvectors
from hetnet.features.structure import Spectrum
from hetnet_adapters.datasets import load_benchmark


def compare(name: str, rank: int, data: Path) -> None:
    X = load_benchmark(name, data).X
    matrix = Spectrum(1).fit(X)._matrix(X.graph)
    start = np.random.default_rng(0).standard_normal((len(X.graph), rank), np.float32)
    solvers = {
        "hetnet": lambda: top_eigenvectors(matrix, rank, 0),
        "eigsh": lambda: eigsh(matrix, rank, which="LA", tol=0.01, v0=start[:, 0]),
        "lobpcg": lambda: lobpcg(matrix, start.copy(), maxiter=10, tol=1e-4),
    }
    for solver, solve in solvers.items():
        began = time.process_time()
        total = np.mean([solve()[0].sum() for _ in range(3)])
        seconds = (time.process_time() - began) / 3
        print(f"{name}, {rank} vectors, {solver}: {seconds:.2f} s, sum {total:.2f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, rank in [("cora", 128), ("hgb-dblp", 32), ("mutag", 32)]:
        compare(name, rank, data_folder(__doc__))
