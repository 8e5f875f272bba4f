"""Choosing the terms that tell classes apart."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hetnet.core.matrices import chunks
from hetnet.features.term_scores import PER_CLASS, Contingency
from hetnet.features.weighting import document_frequency
from hetnet.graph import Labels

SCORES = ("df", *PER_CLASS)
COMBINATIONS = ("max", "sum", "weighted-sum", "round-robin")
_CELLS_AT_ONCE = 500_000


def term_scores(
    vectors: sparse.csr_array, labels: Labels, score: str = "chi2", combine: str = "max"
) -> np.ndarray:
    """One score for each term. Round robin, which only ranks, counts as max here.

    >>> vectors = sparse.csr_array([[1.0, 1], [0, 1]])
    >>> term_scores(vectors, Labels.of(["a", "b"])).tolist()
    [2.0, 0.0]
    """
    if score == "df":
        return document_frequency(vectors).astype(float)
    combine = "sum" if score == "global-ig" else combine
    adds = combine in ("sum", "weighted-sum")
    combined = np.full(vectors.shape[1], 0.0 if adds else -np.inf)
    for prior, scores in _by_class(vectors, labels, score):
        if adds:
            combined += scores.sum(axis=0) if combine == "sum" else prior @ scores
        else:
            np.maximum(combined, scores.max(axis=0), out=combined)
    return np.nan_to_num(combined, neginf=0)


def best_terms(
    vectors: sparse.csr_array, labels: Labels, count: int, score: str = "chi2", combine: str = "max"
) -> np.ndarray:
    """The rising columns of the `count` best terms. Ties go to the more frequent term.

    In a round robin, every class's best term comes first, then every class's second, and so on.
    """
    frequency = document_frequency(vectors)
    # Rounding keeps the last bits of a sum from deciding between equal terms.
    keys = [-frequency, -term_scores(vectors, labels, score, combine).round(12)]
    if combine == "round-robin" and score not in ("df", "global-ig"):
        rounds, by_frequency = np.full(len(frequency), count), np.argsort(keys[0], kind="stable")
        for _, scores in _by_class(vectors, labels, score):
            for order in np.argsort(-scores[:, by_frequency].round(12), axis=1, kind="stable"):
                best = by_frequency[order[:count]]
                rounds[best] = np.minimum(rounds[best], np.arange(len(best)))
        keys.append(rounds)
    return np.sort(np.lexsort(keys)[:count])


def _by_class(
    vectors: sparse.csr_array, labels: Labels, score: str
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The priors of a few classes that have members, with their scores for every term."""
    parts = np.ones(vectors.nnz), vectors.indices, vectors.indptr
    together = labels.matrix.T.tocsr() @ sparse.csr_array(parts, shape=vectors.shape)
    term, sizes = document_frequency(vectors).astype(float), labels.sizes.astype(float)
    used = np.flatnonzero(sizes)
    for rows in chunks(len(used), 1 + _CELLS_AT_ONCE // max(1, len(term))):
        table = Contingency(
            together[used[rows]].toarray(), term, sizes[used[rows], None], len(labels)
        )
        yield sizes[used[rows]] / len(labels), PER_CLASS[score](table)
