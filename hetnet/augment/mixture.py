"""Several augmenters side by side."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np

from hetnet.augment.base import Augmenter, objectives_of
from hetnet.augment.learning import judged_rows, learn_priors, weighted_sum
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_number, estimator
from hetnet.features.context import Objective, augmented, check_augmenters, fitted_copy
from hetnet.graph import Entities, Labels


@register("unchanged")
class Unchanged(Augmenter):
    """The values as they are: a member for a `Mixture`."""

    fits_in_parts = True

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        return values


@register("mixture")
@estimator
class Mixture(Augmenter):
    """Σ P(m)·x_m over augmenters m that all start from the same values.

    `priors` is "learned", "equal" or a list, which is divided by its sum.

    >>> from hetnet.augment import TermBoost
    >>> from hetnet.features import Representation
    >>> mixture = Mixture([TermBoost(["cat"], 5), Unchanged()], priors=[1, 3])
    >>> plain = Representation("count", augment=[mixture], normalise=False)
    >>> plain.fit_transform(["cats purr"], ["a"]).toarray().tolist()
    [[2.0, 1.0]]
    """

    stores = ("augmenters_", "priors_")
    fits_in_parts = True

    augmenters: Sequence[Any] = ()
    priors: str | Sequence[float] = "learned"
    _: KW_ONLY
    on: str | None = None

    @property
    def objectives(self) -> tuple[Objective, ...]:  # type: ignore[override]
        members = self.augmenters if isinstance(self.augmenters, list | tuple) else ()
        return tuple(o for o in Augmenter.objectives if all(o in objectives_of(m) for m in members))

    def check(self, X: Entities, y: Labels) -> None:
        check_augmenters(self.augmenters, X, y)
        if not self.augmenters:
            raise InputError("it has no augmenters", cure="List some.")
        if not self.objectives:
            problem = "some of its augmenters work on vectors and others on scores"
            raise InputError(problem, cure="Make one mixture of each kind.")
        if not isinstance(self.priors, list | tuple | np.ndarray):
            check_choice("kind of priors", self.priors, ("equal", "learned"))
            return
        for prior in self.priors:
            check_number("a prior", prior)
        if len(self.priors) != len(self.augmenters) or not any(self.priors):
            cure = f"Give {len(self.augmenters)} that are not all 0."
            raise InputError(f"the priors are {self.priors!r}", cure=cure)

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        context = self.context_
        for member in self.augmenters if context.objective == "representation" else ():
            if getattr(member, "after_normalising", False):
                problem = f"{type(member).__name__} works after normalising, and a Mixture before"
                raise InputError(problem, cure="List it after the mixture.")
        self.augmenters_ = [fitted_copy(a, context, values, X, y) for a in self.augmenters]
        if not isinstance(self.priors, str):
            priors = np.array(self.priors, float)
        elif self.priors == "equal":
            priors = np.ones(len(self.augmenters))
        else:
            rows = judged_rows(y, context.objective)
            priors = learn_priors(self._parts(values[rows], X[rows]), y[rows], context.objective)
        self.priors_ = priors / priors.sum()
        return self

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        return weighted_sum(self._parts(values, X), self.priors_)

    def _parts(self, values: Matrix, X: Entities) -> list[Matrix]:
        return [augmented([member], values, X) for member in self.augmenters_]
