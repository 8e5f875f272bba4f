"""The two augmenter protocols."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, clone

from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix
from hetnet.features.context import Context, Objective
from hetnet.graph import Entities, Labels


class Augmenter(BaseEstimator):
    """Brings knowledge into vectors or scores, which have a row per entity.

    Before `fit`, the pipeline sets `context_`, which names the columns and gives the values of
    other entities. An augmenter with both objectives works on vectors in a `Representation` and
    on scores in a classifier, unless its `on` says "representation".
    """

    objectives: tuple[Objective, ...] = ("representation", "score")
    # Whether `fit` takes `TopScores` scores as they are; if not, they are made an array.
    fits_in_parts = False
    context_: Context
    stores: ClassVar[Any] = ("context_",)

    def check(self, X: Entities, y: Labels) -> None:
        """Raise an `InputError` for settings that make no sense. This runs before any training."""

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        """Learn from the training entities. Scores given here are out-of-fold."""
        return self

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        """New values of the same shape. A training entity's must not depend on its own label."""
        raise NotImplementedError


class RepresentationAugmenter(Augmenter):
    """Works on sparse weighted vectors, before terms are selected and vectors normalised."""

    objectives = ("representation",)


class ScoreAugmenter(Augmenter):
    """Works on a dense array of scores, which are not negative, before decisions are made."""

    objectives = ("score",)


def objectives_of(augmenter: object) -> tuple[Objective, ...]:
    """What an augmenter may work on, as it is set."""
    on = getattr(augmenter, "on", None)
    return (on,) if on else getattr(augmenter, "objectives", ("score",))


def augments_vectors(augmenter: object) -> bool:
    """Whether an augmenter that was given to a classifier is meant for its vectors."""
    return "score" not in objectives_of(augmenter)


def with_augmenters(part: Any, more: Sequence[Any]) -> Any:
    """An unfitted copy of a classifier or a representation, with more augmenters after its own."""
    if not more:
        return clone(part)
    if not hasattr(part, "augment"):
        problem = f"{type(part).__name__} has no terms to augment"
        raise InputError(problem, cure="Augment the scores.")
    return clone(part).set_params(augment=[*part.augment, *more])
