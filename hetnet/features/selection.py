"""Choosing the terms that tell classes apart, by scores from the 2×2 table of term and class."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import entr, rel_entr

from hetnet.core.matrices import chunks, divide, with_values
from hetnet.features.weighting import document_frequency
from hetnet.graph import Labels


class Contingency(NamedTuple):
    """Numbers of entities: with both the term and the class, with each, and in all."""

    both: np.ndarray
    term: np.ndarray
    label: np.ndarray
    total: int

    @property
    def outside(self) -> "Contingency":
        """The table of the term and the class's complement."""
        return Contingency(self.term - self.both, self.term, self.total - self.label, self.total)


def chi2(table: Contingency) -> np.ndarray:
    """N·(P(t,c)P(t̄,c̄) − P(t̄,c)P(t,c̄))² / (P(t)P(t̄)P(c)P(c̄))."""
    both, term, label, total = table
    spreads = divide(total, term * (total - term)) * divide(1, label * (total - label))
    return (both * total - term * label) ** 2 * spreads


def class_gain(table: Contingency) -> np.ndarray:
    """Σ P(x,c)·log(P(x,c)/(P(x)P(c))) over t and t̄: one class's part of the multi-class gain."""
    both, term, label, total = table
    expected = term * label / total
    return (rel_entr(both, expected) + rel_entr(label - both, label - expected)) / total


def information_gain(table: Contingency) -> np.ndarray:
    """The mutual information of the term's presence and membership of the class."""
    return class_gain(table) + class_gain(table.outside)


def gain_ratio(table: Contingency) -> np.ndarray:
    """Information gain over the entropy of the class."""
    share = table.label / table.total
    return divide(information_gain(table), entr(share) + entr(1 - share))


def pointwise_mutual_information(table: Contingency) -> np.ndarray:
    """log(P(t,c)/(P(t)P(c))); 0 for a term and a class that never meet."""
    both, term, label, total = table
    return np.log(np.where(both > 0, divide(both * total, term * label), 1))


def odds_ratio(table: Contingency) -> np.ndarray:
    """P(t,c)P(t̄,c̄)/(P(t,c̄)P(t̄,c)), with half an entity added to each cell; 0 if they never meet."""
    both, term, label, total = table
    agreeing = (both + 0.5) * (total - term - label + both + 0.5)
    return (both > 0) * agreeing / ((term - both + 0.5) * (label - both + 0.5))


PER_CLASS: dict[str, Callable[[Contingency], np.ndarray]] = {
    "chi2": chi2,
    "ig": information_gain,
    "global-ig": class_gain,
    "gain-ratio": gain_ratio,
    "pmi": pointwise_mutual_information,
    "odds-ratio": odds_ratio,
}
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
    together = labels.matrix.T.tocsr() @ with_values(vectors, np.ones(vectors.nnz))
    term, sizes = document_frequency(vectors).astype(float), labels.sizes.astype(float)
    used = np.flatnonzero(sizes)
    for rows in chunks(len(used), 1 + _CELLS_AT_ONCE // max(1, len(term))):
        table = Contingency(
            together[used[rows]].toarray(), term, sizes[used[rows], None], len(labels)
        )
        yield sizes[used[rows]] / len(labels), PER_CLASS[score](table)
