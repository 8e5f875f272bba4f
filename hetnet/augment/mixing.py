"""Mixing values with those of related elements."""

from collections.abc import Callable

import numpy as np

from hetnet.graph import Labels
from hetnet.matrices import Matrix, dense, normalise_rows, row_sums, unit_rows
from hetnet.represent.context import Objective
from hetnet.settings import check_number

_STRENGTHS = (0.0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


def choose_strength(
    strength: float | str, mix: Callable[[float], Matrix], labels: Labels, objective: Objective
) -> float:
    """The given λ or, for "learned", the one whose mixture ranks the true classes best."""
    if not isinstance(strength, str) or strength != "learned":
        check_number("strength", strength, 0, 1)
        return float(strength)
    return max(_STRENGTHS, key=lambda value: ranking_quality(mix(value), labels, objective))


def ranking_quality(values: Matrix, labels: Labels, objective: Objective) -> float:
    """The mean reciprocal rank of the true classes; vectors are scored by class centroids."""
    scores = normalise_rows(values) if objective == "score" else _centroid_scores(values, labels)
    rows, columns = labels.matrix.nonzero()
    true = scores[rows, columns][:, None]
    rivals = np.where(labels.dense(), -np.inf, scores)[rows]
    return float(np.mean(1 / (1 + (rivals > true).sum(axis=1) + (rivals == true).sum(axis=1) / 2)))


def _centroid_scores(vectors: Matrix, labels: Labels) -> np.ndarray:
    """The cosine with each class's centroid, from which the entity itself is left out."""
    unit, member = unit_rows(vectors), labels.dense()
    sums = labels.matrix.T @ unit
    dots, own = dense(unit @ sums.T), member * row_sums(unit * unit)[:, None]
    lengths = row_sums(sums * sums) - 2 * dots * member + own
    return (dots - own) / np.sqrt(np.maximum(lengths, 1e-9))
