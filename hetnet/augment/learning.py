"""Learning how much of each thing to mix in, from values that never saw their own labels."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from hetnet.augment.held_out import centroid_scorer
from hetnet.core.errors import InputError
from hetnet.core.matrices import (
    Matrix,
    enough_rows,
    normalise_rows,
    row_chunks,
    unit_rows,
)
from hetnet.core.settings import check_number
from hetnet.features.context import Objective
from hetnet.graph import Labels

# "lengths" is for vectors whose lengths carry a boost.
Judged = Objective | Literal["lengths"]

STRENGTHS = (0.0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
# What a user knows may be for entities unlike the labelled ones, so it counts unless it does harm.
TRUSTING = (0.3, 0.2, 0.1, 0.0, 0.5, 0.7, 0.9)
POWERS = (0.0, 0.1, 0.25, 0.5, 1.0)
FACTORS = (2.0, 1.5, 1.0, 3.0, 5.0)
_STEPS = (0.0, 0.2, 0.5, 0.8)


def check_strength(name: str, value: float | str, low: float = 0, high: float = np.inf) -> None:
    try:
        if value != "learned":
            check_number(name, value, low, high)
    except InputError as error:
        error.cure = error.cure.removesuffix(".") + ', or "learned".'
        raise


def judged_rows(labels: Labels, objective: Objective) -> np.ndarray:
    """The training rows to learn a mixture on. Vectors need all of them, for their centroids."""
    rows = np.arange(len(labels))
    return enough_rows(rows, len(labels.classes)) if objective == "score" else rows


def strength_of(
    given: float | str,
    mix: Callable[[float], Matrix],
    labels: Labels,
    objective: Judged,
    choices: Sequence[float],
) -> float:
    """A given number, or else the first of the best choices."""
    if not isinstance(given, str):
        return float(given)
    return choices[_first_of_the_best(map(mix, choices), labels, objective)]


def learn_priors(parts: Sequence[Matrix], labels: Labels, objective: Objective) -> np.ndarray:
    """Priors that start equal, and move towards each part in turn as far as that clearly helps."""
    priors = np.ones(len(parts)) / max(1, len(parts))
    for _ in range(3):
        before = priors
        for corner in np.eye(len(parts)):
            steps = [(1 - share) * priors + share * corner for share in _STEPS]
            mixtures = (weighted_sum(parts, step) for step in steps)
            priors = steps[_first_of_the_best(mixtures, labels, objective)]
        if np.array_equal(priors, before):
            break
    return priors


def weighted_sum(parts: Sequence[Matrix], weights: Sequence[float] | np.ndarray) -> Matrix:
    first, *rest = (weight * part for weight, part in zip(weights, parts, strict=True))
    return sum(rest, first)


def reciprocal_ranks(values: Matrix, labels: Labels, objective: Judged) -> np.ndarray:
    """For each label, 1 over its rank among the wrong classes. Vectors are scored by centroids."""
    vectors = unit_rows(values) if objective == "representation" else values
    scorer = None if objective == "score" else centroid_scorer(vectors, labels)
    owners, columns = labels.matrix.nonzero()
    ranks = np.zeros(len(owners))
    for part in row_chunks((len(owners), len(labels.classes))):
        rows = owners[part]
        scores = scorer(rows).round(6) if scorer else normalise_rows(values[rows])
        true = np.take_along_axis(scores, columns[part, None], axis=1)
        rivals = np.where(labels[rows].dense(), -np.inf, scores)
        ranks[part] = 1 + (rivals > true).sum(axis=1) + (rivals == true).sum(axis=1) / 2
    return 1 / ranks


def _first_of_the_best(trials: Iterable[Matrix], labels: Labels, objective: Judged) -> int:
    """The first trial that ranks true classes within a standard error of the best.

    One whose gain over all labels is less than its loss in the mean over classes does not count:
    it only favours the large classes.
    """
    if labels.matrix.nnz < 2:
        return 0
    ranks = np.array([reciprocal_ranks(trial, labels, objective) for trial in trials])
    shares = 1 / labels.sizes[labels.matrix.nonzero()[1]]
    balanced = ranks.mean(axis=1) + np.average(ranks, axis=1, weights=shares)
    fair = np.flatnonzero(balanced >= balanced[0])
    losses = ranks[fair[ranks[fair].mean(axis=1).argmax()]] - ranks[fair]
    errors = losses.std(axis=1, ddof=1) / np.sqrt(losses.shape[1])
    return int(fair[np.argmax(losses.mean(axis=1) <= errors + 1e-12)])
