"""Self-training from the mentions of class names, and from any labels, to one linear model."""

from typing import NamedTuple

import numpy as np

from hetnet.classify.auto.background import Background
from hetnet.classify.auto.clusters import chances, soft_clusters
from hetnet.classify.auto.mentions import Mentions, shared
from hetnet.core.matrices import divide, unit_rows
from hetnet.learners.linear import single

_ROUNDS = 3
# The ridge penalty of the whitening, in units of the mean variance of a column.
_WHITENING = 20.0
# The log-odds of a cosine of 1: in the first round, and later.
_FIRST_STEEPNESS, _STEEPNESS = 8.0, 18.0
# How many labels of a class its first guesses are worth, and its later ones.
_FIRST_WORTH, _LATER_WORTH = 1.5, 6.0
# How many mentions a label is worth, and how many sure guesses in the last fit.
_LABEL = 3.0
# How far the centre moves from the mean of all entities to that of the classes.
_CENTRE = 0.5
# The numbers of clusters over which mentions are averaged.
_CLUSTERS = (10, 20, 40, 80)
# In an entity's log-odds: its own mention, the log of its clusters', and the log of the size.
_OWN, _AROUND, _SIZE = 2.0, 2.0, 0.7
# The ridge penalty of the last fit, for each entity.
_PENALTY = 0.005
# The log-odds of no class against the best class: 0 at this chance, with this slope, up to a
# limit, as names cannot prove that no class fits.
_EVEN, _SLOPE, _SUREST_NONE = 0.42, 13.0, 3.0
# The share of a class of which nothing is known.
_NEVER = 1e-9


class Linear(NamedTuple):
    """Log-odds of the classes, and the share of the entities that each has."""

    weights: np.ndarray
    bias: np.ndarray
    sizes: np.ndarray


class Spreading:
    """For the vectors of some entities and their mentions. The column `none` is for no class."""

    def __init__(self, rows: np.ndarray, mentions: Mentions, none: int, seed: int) -> None:
        self.mean, self.none, self.mentions = rows.mean(axis=0), none, mentions.strengths
        rows = rows - self.mean
        variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
        variances = np.maximum(variances, 0)
        scales = divide(1, np.sqrt(variances + _WHITENING * variances.sum() / max(1, len(axes))))
        self.basis = single(axes * divide(scales, np.sqrt(variances @ scales**2)))
        self.rows = rows @ self.basis
        # Where the main topics lead, a name points to its subject, and not to its own word.
        self.coarse = unit_rows(rows @ single(axes * np.sqrt(variances)))
        self.start = shared(self.mentions)
        rng = np.random.default_rng(seed)
        self.clusters = np.hstack([soft_clusters(self.rows, n, rng) for n in _CLUSTERS])
        guessed = self._members(np.zeros((0, self.start.shape[1])))
        self.background = Background(self.rows, self.coarse, mentions, guessed, rng)

    def fit(self, truth: np.ndarray) -> Linear:
        """`truth` has the weighted labels of the first entities; a row of zeros is no label."""
        members, none = self._members(truth), self.none
        is_live, labels = members.sum(axis=0) > 0, truth.sum(axis=1)
        used, best = np.flatnonzero(labels), members.argmax(axis=1)
        sureness = members.max(axis=1) ** 2
        sureness[used] = _LABEL * labels[used]
        # Unlike a class's mean, a regression learns where a large class ends and a small begins.
        counts = sureness / np.sqrt(members.sum(axis=0) + 1)[best]
        found = self._ridge(best[:, None] == np.arange(len(is_live)), counts)
        # So flat that guesses are about as often right as they claim, over many collections.
        found *= 2 + 1.5 * np.log(max(2, len(is_live) - 1))
        # Flatter still, if there are only a few mentions and labels for each class.
        support = (self.start.any(axis=1).sum() + len(used)) / is_live.sum()
        found *= support / (support + 1)

        other = self.background.chances(labels - truth[:, none], truth[:, none])
        if is_live.sum() == 1:
            # A class without a rival would get everything.
            other = np.maximum(other, 0.5 * ~self.start.any(axis=1))
        other[used] = truth[used, none] > 0
        margins = self.rows @ found[:-1] + found[-1]
        lead = np.minimum(_SLOPE * (other - _EVEN), _SUREST_NONE)
        wanted = np.delete(margins, none, axis=1).max(axis=1) + lead
        if is_live[none]:
            wanted = np.maximum(wanted, margins[:, none])
        found[:, [none]] += self._ridge((wanted - margins[:, none])[:, None], np.ones(len(other)))

        sizes = members.T @ (1 - other) + is_live + _NEVER
        sizes[none] += other.sum()
        weights = self.basis @ found[:-1]
        return Linear(weights, found[-1] - self.mean @ weights, sizes / sizes.sum())

    def _members(self, truth: np.ndarray) -> np.ndarray:
        """Each entity's chance of each class. A class is a direction, and a share of them."""
        used = np.flatnonzero(truth.any(axis=1))
        is_live = self.start.sum(axis=0) + truth.sum(axis=0) > 0
        if not is_live.any():
            return self.start

        def margins(rows: np.ndarray, members: np.ndarray, worth: float) -> np.ndarray:
            members[used] = 0
            sums = members.T @ rows
            scales = divide(worth, np.linalg.norm(sums, axis=1))
            totals = scales * members.sum(axis=0) + truth.sum(axis=0)
            means = divide(scales[:, None] * sums + truth.T @ rows[: len(truth)], totals[:, None])
            # Seen from the mean of all entities, a class that has most of them would not stand out.
            centre = single(_CENTRE * means[is_live].mean(axis=0))
            axes = single(unit_rows(means - centre)).T
            return rows @ axes - centre @ axes

        logits = _FIRST_STEEPNESS * margins(self.coarse, self.start.copy(), _FIRST_WORTH)
        # Without this anchor, a small class drifts off to any dense cluster nearby.
        anchor = np.sqrt(np.maximum(0, logits))
        named = _OWN * self.mentions + _AROUND * np.log(self._around(truth) + 0.2)
        named[:, ~is_live], sizes = -np.inf, np.ones(len(is_live), np.float32)
        for remaining in range(_ROUNDS, -1, -1):
            members = chances(logits + named + _SIZE * np.log(sizes)) * is_live
            members[used] = truth[used] > 0
            if remaining:
                sizes = members.sum(axis=0) + 1
                logits = _STEEPNESS * margins(self.rows, members * anchor, _LATER_WORTH)
        return members

    def _around(self, truth: np.ndarray) -> np.ndarray:
        """How often each entity's clusters name each class; about 1 for the class they name most.

        This keeps a small class from taking a part of a large one that never mentions it.
        """
        sums = self.clusters.T @ self.start + _LABEL * self.clusters[: len(truth)].T @ truth
        rates = self.clusters @ single(sums / self.clusters.sum(axis=0)[:, None])
        # Some names are much rarer than others, even in their own class.
        rates *= single(divide(rates.sum(axis=0), (rates**2).sum(axis=0)) ** 0.25)
        return rates / rates.max(axis=1).mean()

    def _ridge(self, targets: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """The weights, and below them the biases."""
        rows = np.c_[self.rows, np.ones(len(self.rows), np.float32)]
        weighted = rows.T * single(counts / counts.sum())
        penalty = _PENALTY * np.diag(np.r_[np.ones(self.rows.shape[1]), 0])
        return single(np.linalg.solve(weighted @ rows + penalty, weighted @ single(targets)))
