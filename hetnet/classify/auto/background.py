"""Finding the entities that no named class fits, without a label that says so.

Unnamed clusters compete with the classes for the entities. One that wins some may be another
subject, or a part of a class that seldom uses its name; how it mentions the names tells which.
"""

import numpy as np
from scipy.special import expit

from hetnet.classify.auto.clusters import STEEPNESS, chances, directions, soft_clusters
from hetnet.classify.auto.mentions import Mentions, shared, typical

# Nobody knows how many other subjects there are, so these numbers of clusters each have a vote.
_COUNTS, _ROUNDS = (5, 10, 15, 20), 5
# What a typical mention adds to the log-odds of its class.
_MENTION = 3.0
# A cluster's log-odds of being another subject, fitted on eleven collections with some or all of
# their classes named. They fall with the log of its rate of prominent mentions, and with the log of
# the number of classes.
_BASE, _PROMINENT, _CLASSES = -3.3, -0.8, -0.4
# Mentions in passing raise them, unless on the main topics its members are close to a class.
_PASSING, _CLOSE, _MOST_PASSING = 4.1, -6.6, 1.5
# With embeddings, they also fall with its rate of entities that are close to a name.
_MEANING_BASE, _MEANING = -2.9, -0.8
# Added to a cluster's mentions, so that a small one is not judged by having none.
_UNSEEN = 0.3
# That judgement counts as this many labels in the cluster.
_WORTH = 1.0


class Background:
    """From the entities' vectors and main topics, their mentions and their likely classes."""

    def __init__(
        self,
        rows: np.ndarray,
        coarse: np.ndarray,
        mentions: Mentions,
        members: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        start, words = shared(mentions.strengths), shared(mentions.words)
        cores = directions(rows, start * members)
        found = [_rivals(rows, start, cores, soft_clusters(rows, n, rng)) for n in _COUNTS]
        self.members = np.hstack(found)
        sizes = self.members.sum(axis=0) + _UNSEEN

        def log_rate(table: np.ndarray) -> np.ndarray:
            return np.log((typical(table).sum(axis=1) @ self.members + _UNSEEN) / sizes)

        cosines = (self.members.T @ coarse @ directions(coarse, members)).max(axis=1) / sizes
        prominent, count = log_rate(words**2), max(2, start.any(axis=0).sum())
        passing = log_rate(words * mentions.is_whole) - prominent
        odds = _BASE + _PROMINENT * prominent + _CLASSES * np.log(count)
        odds += _PASSING * passing + _CLOSE * cosines * passing.clip(0, _MOST_PASSING)
        if mentions.meaning is not None:
            odds += _MEANING_BASE + _MEANING * log_rate(mentions.meaning)
        # That a cluster lacks a name says nothing if all texts do.
        self.is_other = expit(odds) * (members @ words.any(axis=0) @ self.members) / sizes

    def chances(self, fitting: np.ndarray, unfitting: np.ndarray) -> np.ndarray:
        """Each entity's chance of no class, given the weights of labels with one and without."""
        some, none = (weights @ self.members[: len(weights)] for weights in (fitting, unfitting))
        is_other = (_WORTH * self.is_other + none) / (_WORTH + none + some)
        return self.members @ is_other / len(_COUNTS)


def _rivals(
    rows: np.ndarray, mentions: np.ndarray, cores: np.ndarray, clusters: np.ndarray
) -> np.ndarray:
    """Entities by clusters: what the clusters keep when they and the classes compete."""
    axes, width = np.c_[cores, directions(rows, clusters)], cores.shape[1]
    anchors = np.c_[np.sqrt(np.maximum(0, rows @ cores)), np.ones_like(clusters)]
    pull = np.c_[np.where(cores.any(axis=0), _MENTION * mentions, -np.inf), np.zeros_like(clusters)]
    for _ in range(_ROUNDS):
        axes = directions(rows, chances(STEEPNESS * (rows @ axes) + pull) * anchors)
    return chances(STEEPNESS * (rows @ axes) + np.minimum(0, pull))[:, width:]
