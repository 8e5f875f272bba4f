"""Term × score: each term votes for the classes that it occurs in."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from hetnet.augment.held_out import GroupMeans
from hetnet.augment.knowledge import class_terms
from hetnet.augment.mixing import Dependency
from hetnet.core.matrices import normalise_rows
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.representation import plain_space
from hetnet.features.space import TermLookup
from hetnet.graph import Entities, Labels


@register("term-scores")
@estimator
class TermScores(Dependency):
    """(1 − λ)·s(d,c) + λ·Σ P(c|t)·P(t|d).

    P(c|t) is the share of the other training entities with t that are in c, and P(t|d) is t's
    share of the ltc weight of those terms of d that any of them has.

    Else `source` maps classes to terms or phrases, perhaps with weights, or `file` is a table with
    the columns `class`, `term` and perhaps `weight`. Then P(c|t) is c's share of t's weight, and
    P(t|d) is t's share of the occurrences of those terms in d.

    >>> from hetnet.classify import RelationalClassifier
    >>> model = RelationalClassifier(augment=[TermScores(0.5)]).fit(["purr", "bark"], ["a", "b"])
    >>> model.class_scores(["barking"]).tolist()
    [[0.0, 0.5]]
    """

    stores = ("lookup_", "given_", "space_", "shares_")
    objectives = ("score",)

    strength: float | str = "learned"
    _: KW_ONLY
    source: Mapping[str, Any] | None = None
    file: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        if given := class_terms(self.source, self.file):
            given.class_columns(X, y)

    def _learn(self, values: np.ndarray, X: Entities, y: Labels) -> None:
        self.lookup_: TermLookup | None = None
        if given := class_terms(self.source, self.file):
            self.lookup_, same = given.lookup(X)
            self.given_ = normalise_rows(same @ given.by_class(X, y).T)
        else:
            self.space_ = plain_space(X)
            self.shares_ = GroupMeans(X, self.space_.values(X), y.matrix)

    def _related(self, values: np.ndarray, X: Entities) -> np.ndarray:
        if self.lookup_ is not None:
            return normalise_rows(self.lookup_.counts(X) @ self.given_).toarray()
        return self.shares_.of(X, self.space_.values(X))
