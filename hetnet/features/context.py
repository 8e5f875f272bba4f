"""What an augmenter may ask of the pipeline that it works in, and how a pipeline runs them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse
from sklearn.base import clone

from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix
from hetnet.core.settings import check_choice
from hetnet.evaluate.score_tables import TopScores, in_chunks
from hetnet.graph import Entities, Labels
from hetnet.graph.snapshots import by_snapshots, has_dated_links, heeds_time

Objective = Literal["representation", "score"]


class Context:
    """The values of any entities, as they are before the first augmenter."""

    objective: ClassVar[Objective] = "representation"

    @property
    def columns(self) -> Sequence[str]:
        """What each column stands for: a term, a linked entity or a class."""
        raise NotImplementedError

    def values(self, X: Entities) -> Matrix:
        """A row per entity. The scores of training entities are out-of-fold."""
        raise NotImplementedError

    def fields(self, X: Entities) -> dict[str, Matrix]:
        """The values that each field gives alone, out-of-fold like `values`."""
        raise NotImplementedError

    def apart(self, X: Entities) -> Iterator[tuple[np.ndarray, Context]]:
        """Groups of the rows of `X`, each with a context that owes nothing to their labels.

        A neighbour's out-of-fold score has still been learned from the entity's own label. So an
        augmenter that hands an entity the values of others takes them from here.
        """
        yield np.arange(len(X)), self


def check_augmenters(augmenters: Iterable[Any], X: Entities, labels: Labels) -> None:
    """Refuse what is no augmenter, and settings that make no sense for this task."""
    if not isinstance(augmenters, list | tuple):
        raise InputError(f"augment is {augmenters!r}", cure="Give a list of augmenters.")
    for augmenter in augmenters:
        name = type(augmenter).__name__
        if isinstance(augmenter, type) or not hasattr(augmenter, "transform"):
            cure = "Give an instance of a class that has fit and transform."
            raise InputError(f"{augmenter!r} is not an augmenter", cure=cure)
        try:
            if (on := getattr(augmenter, "on", None)) is not None:
                check_choice("objective", on, getattr(augmenter, "objectives", ("score",)))
            if hasattr(augmenter, "check"):
                augmenter.check(X, labels)
        except InputError as error:
            error.problem = f"{name}: {error.problem}"
            raise


def fit_augmenters(
    augmenters: Sequence[Any], context: Context, values: Matrix, X: Entities, labels: Labels
) -> list[Any]:
    """A copy of each augmenter, fitted on the output of the one before."""
    check_augmenters(augmenters, X, labels)
    fitted: list[Any] = []
    for augmenter in augmenters:
        values = all_augmented(fitted[-1:], values, X)
        fitted.append(fitted_copy(augmenter, context, values, X, labels))
        if len(fitted) > 1 and getattr(fitted[-1], "replaces_values", False):
            problem = f"{type(augmenter).__name__} would undo the augmenters before it"
            raise InputError(problem, cure="Put it first, or into a Mixture with them.")
    return fitted


def all_augmented(augmenters: Sequence[Any], values: Matrix, X: Entities) -> Matrix:
    """`augmented`, for scores that may be too many to hold whole."""
    if not augmenters or not isinstance(values, TopScores):
        return augmented(augmenters, values, X)
    return in_chunks(values.shape, lambda rows: augmented(augmenters, values[rows], X[rows]))


def fitted_copy(augmenter: Any, context: Context, values: Matrix, X: Entities, y: Labels) -> Any:
    objectives = getattr(augmenter, "objectives", (context.objective,))
    on = getattr(augmenter, "on", None)
    if context.objective not in objectives or on not in (None, context.objective):
        raise InputError(
            f"{type(augmenter).__name__} cannot augment a {context.objective} here",
            cure="Give it to the classifier's own `augment`, which takes both kinds.",
        )
    copy = clone(augmenter, safe=False)
    copy.context_ = context
    if not isinstance(values, TopScores):
        values = values.copy()
    elif not getattr(copy, "fits_in_parts", False):
        values = np.asarray(values)
    copy.fit(values, X, y)
    return copy


def _transformed(augmenter: Any, values: Matrix, X: Entities) -> Matrix:
    if heeds_time(augmenter, "transform") or not has_dated_links(X):
        return augmenter.transform(values.copy(), X)
    return by_snapshots(X, augmenter, lambda part, rows: augmenter.transform(values[rows], part))


def augmented(augmenters: Iterable[Any], values: Matrix, X: Entities) -> Matrix:
    for augmenter in augmenters:
        given, values = values, _transformed(augmenter, values, X)
        name = f"{type(augmenter).__name__}.transform"
        if getattr(values, "shape", None) != given.shape:
            cure = "It must keep the rows and columns that it is given."
            raise InputError(f"{name} did not return the shape {given.shape}", cure=cure)
        if sparse.issparse(given):
            values = sparse.csr_array(values)
        else:
            values = values.toarray() if sparse.issparse(values) else np.asarray(values)
        if not np.isfinite(values.data if sparse.issparse(values) else values).all():
            cure = "Look for a division by zero, as for an entity with no terms."
            raise InputError(f"{name} returned NaN or infinity", cure=cure)
    return values
