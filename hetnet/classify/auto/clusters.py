"""Soft clusters of entities, each a direction among their vectors."""

import numpy as np

from hetnet.core.matrices import unit_rows
from hetnet.learners.linear import single

# The log-odds of a cosine of 1.
STEEPNESS = 25.0
_ROUNDS, _LEAST_MEMBERS = 6, 15


def soft_clusters(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Entities by up to `count` clusters, by spherical k-means. Each row adds up to 1."""
    count = max(1, min(count, len(rows) // _LEAST_MEMBERS))
    axes = unit_rows(rows[rng.choice(len(rows), count, replace=False)]).T
    for _ in range(_ROUNDS):
        members = chances(STEEPNESS * (rows @ axes))
        axes = directions(rows, members)
    return members


def directions(rows: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each column of `members`, the unit vector towards their mean, as a column."""
    return unit_rows(single(members).T @ rows).T


def chances(logits: np.ndarray) -> np.ndarray:
    """A softmax without the subnormal numbers that make products a hundred times slower."""
    odds = np.exp(np.maximum(single(logits - logits.max(axis=1, keepdims=True)), -30))
    return odds / odds.sum(axis=1, keepdims=True)
