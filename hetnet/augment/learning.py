"""Learning how much of each thing to mix in, from values that never saw their own labels."""

from collections.abc import Callable, Sequence

import numpy as np

from hetnet.graph import Labels
from hetnet.matrices import Matrix, chunks, dense, normalise_rows, row_sums, unit_rows
from hetnet.represent.context import Objective

_STRENGTHS = (0.0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_STEPS = (0.0, 0.2, 0.5, 0.8)


def learn_strength(
    mix: Callable[[float], Matrix],
    labels: Labels,
    objective: Objective,
    choices: Sequence[float] = _STRENGTHS,
) -> float:
    """The least λ whose mixture ranks the true classes within a standard error of the best's."""
    if labels.matrix.nnz < 2:
        return choices[0]
    ranks = np.array([reciprocal_ranks(mix(value), labels, objective) for value in choices])
    losses = ranks[ranks.mean(axis=1).argmax()] - ranks
    errors = losses.std(axis=1, ddof=1) / np.sqrt(losses.shape[1])
    return choices[int(np.argmax(losses.mean(axis=1) <= errors + 1e-12))]


def learn_priors(parts: Sequence[Matrix], labels: Labels, objective: Objective) -> np.ndarray:
    """Priors that start equal, and move towards each part in turn as far as that clearly helps."""
    priors = np.ones(len(parts)) / max(1, len(parts))
    for _ in range(3):
        before = priors
        for corner in np.eye(len(parts)):
            priors = _step(priors, corner, parts, labels, objective)
        if np.array_equal(priors, before):
            break
    return priors


def weighted_sum(parts: Sequence[Matrix], weights: Sequence[float] | np.ndarray) -> Matrix:
    first, *rest = (weight * part for weight, part in zip(weights, parts, strict=True))
    return sum(rest, first)


def reciprocal_ranks(values: Matrix, labels: Labels, objective: Objective) -> np.ndarray:
    """For each label, 1 over its rank among the wrong classes. Vectors are scored by centroids."""
    scores = normalise_rows(values) if objective == "score" else _centroid_scores(values, labels)
    rows, columns = labels.matrix.nonzero()
    wrong, ranks = np.where(labels.dense(), -np.inf, scores), np.zeros(len(rows))
    for part in chunks(len(rows), 1024):
        true, rivals = scores[rows[part], columns[part]][:, None], wrong[rows[part]]
        ranks[part] = 1 + (rivals > true).sum(axis=1) + (rivals == true).sum(axis=1) / 2
    return 1 / ranks


def _step(
    start: np.ndarray, end: np.ndarray, parts: Sequence[Matrix], labels: Labels, goal: Objective
) -> np.ndarray:
    def between(share: float) -> np.ndarray:
        return (1 - share) * start + share * end

    return between(learn_strength(lambda s: weighted_sum(parts, between(s)), labels, goal, _STEPS))


def _centroid_scores(vectors: Matrix, labels: Labels) -> np.ndarray:
    """The cosine with each class's centroid, from which the entity itself is left out."""
    unit, member = unit_rows(vectors), labels.dense()
    sums = labels.matrix.T @ unit
    dots, own = dense(unit @ sums.T), member * row_sums(unit * unit)[:, None]
    lengths = row_sums(sums * sums) - 2 * dots * member + own
    return ((dots - own) / np.sqrt(np.maximum(lengths, 1e-6))).round(9)
