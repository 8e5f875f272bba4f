"""How well a term tells of a class. Each score comes from the 2×2 table of the two."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import entr, rel_entr

from hetnet.core.matrices import divide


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
