"""Choosing the terms that tell classes apart."""

import numpy as np
from scipy import sparse

from hetnet.graph import Labels
from hetnet.matrices import chunks, divide


def chi2(both: np.ndarray, term: np.ndarray, label: np.ndarray) -> np.ndarray:
    """χ² over N, from P(t,c), P(t) and P(c)."""
    return divide((both - term * label) ** 2, term * (1 - term) * label * (1 - label))


def term_scores(vectors: sparse.csr_array, labels: Labels) -> np.ndarray:
    """Each term's greatest χ² over the classes.

    >>> vectors = sparse.csr_array([[1.0, 1], [0, 1]])
    >>> term_scores(vectors, Labels.of(["a", "b"])).tolist()
    [2.0, 0.0]
    """
    present = (vectors != 0).astype(float)
    term, best = present.mean(axis=0), np.zeros(vectors.shape[1])
    together = (labels.matrix.T @ present).tocsr() / len(labels)
    for rows in chunks(len(labels.classes), 32):
        scores = chi2(together[rows].toarray(), term, labels.prior[rows, None])
        best = np.maximum(best, scores.max(axis=0))
    return len(labels) * best


def best_terms(vectors: sparse.csr_array, labels: Labels, count: int) -> np.ndarray:
    """The rising columns of the `count` best terms."""
    return np.sort(np.argsort(-term_scores(vectors, labels), kind="stable")[:count])
