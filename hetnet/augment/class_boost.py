"""Class × score: special classes score higher."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from typing import Self

import numpy as np

from hetnet.augment.base import ScoreAugmenter
from hetnet.augment.knowledge import entries
from hetnet.augment.learning import POWERS, check_strength, judged_rows, raised, strength_of
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.graph import Entities, Labels


@register("class-boost")
@estimator
class ClassBoost(ScoreAugmenter):
    """s(c)·s(d,c). By default s(c) favours rare classes: (largest size / size of c) ** `power`.

    `source` maps classes to other factors; `file` is a table with the columns `class` and `weight`.
    Such factors are raised to `power` only if that is a number.

    >>> from hetnet.classify import ContentClassifier, NaiveBayes
    >>> model = ContentClassifier(NaiveBayes(), augment=[ClassBoost(power=0.5)])
    >>> model.fit(["pet"] * 5, ["cat"] * 4 + ["dog"]).class_scores(["pet"]).round(2).tolist()
    [[0.8, 0.4]]
    """

    stores = ("factors_", "power_")
    fits_in_parts = True

    source: Mapping[str, float] | None = None
    _: KW_ONLY
    file: str | None = None
    power: float | str = "learned"

    def check(self, X: Entities, y: Labels) -> None:
        check_strength("power", self.power, -10, 10)
        self._factors(X, y)

    def fit(self, values: np.ndarray, X: Entities, y: Labels) -> Self:
        factors, given = self._factors(X, y), self.source is not None or self.file is not None
        judged = values[rows := judged_rows(y, "score")]
        power = 1.0 if given and self.power == "learned" else self.power
        self.power_ = strength_of(power, lambda p: judged * factors**p, y[rows], "score", POWERS)
        self.factors_ = raised(factors, self.power_)
        return self

    def transform(self, values: np.ndarray, X: Entities) -> np.ndarray:
        return values * self.factors_

    def _factors(self, X: Entities, y: Labels) -> np.ndarray:
        if self.source is None and self.file is None:
            sizes = np.maximum(y.sizes, 1)
            return sizes.max() / sizes
        found, factors = entries(self.source, self.file, "class"), np.ones(len(y.classes))
        columns = found.class_columns(X, y)
        factors[columns[columns >= 0]] = found.weights[columns >= 0]
        return factors
