"""What an augmenter may ask of the pipeline that it works in."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Protocol

from sklearn.base import clone

from hetnet.errors import InputError
from hetnet.graph import Entities, Labels
from hetnet.matrices import Matrix

Objective = Literal["representation", "score"]


class Context(Protocol):
    """The values of any entities, as they are before the first augmenter."""

    @property
    def objective(self) -> Objective: ...

    @property
    def columns(self) -> Sequence[str]:
        """What each column stands for: a term, a linked entity or a class."""

    def values(self, X: Entities) -> Matrix:
        """A row per entity. The scores of training entities are out-of-fold."""

    def fields(self, X: Entities) -> dict[str, Matrix]:
        """The values that each field gives alone."""


def fit_augmenters(
    augmenters: Iterable[Any], context: Context, values: Matrix, X: Entities, labels: Labels
) -> tuple[list[Any], Matrix]:
    """Fit a copy of each augmenter on the output of the one before; return them and the last's."""
    fitted = []
    for augmenter in augmenters:
        if context.objective not in getattr(augmenter, "objectives", (context.objective,)):
            name = type(augmenter).__name__
            raise InputError(f"{name} cannot augment a {context.objective}", cure="Move it.")
        fitted.append(clone(augmenter, safe=False))
        fitted[-1].context_ = context
        fitted[-1].fit(values, X, labels)
        values = augmented(fitted[-1:], values, X)
    return fitted, values


def augmented(augmenters: Iterable[Any], values: Matrix, X: Entities) -> Matrix:
    for augmenter in augmenters:
        shape, values = values.shape, augmenter.transform(values.copy(), X)
        if getattr(values, "shape", None) != shape:
            raise InputError(
                f"{type(augmenter).__name__}.transform did not return the shape {shape}",
                cure="It must keep the rows and columns that it is given.",
            )
    return values
