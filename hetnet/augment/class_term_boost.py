"""Term × score: a class gains when the text holds a term that is special to it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np

from hetnet.augment.base import ScoreAugmenter
from hetnet.augment.knowledge import WeightedNames, class_columns, class_names, entries
from hetnet.augment.learning import FACTORS, check_strength, judged_rows, strength_of
from hetnet.core.errors import InputError
from hetnet.core.matrices import indicator
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.space import TermLookup
from hetnet.graph import Entities, Labels
from hetnet.text import Analyzer


@register("class-term-boost")
@estimator
class ClassTermBoost(ScoreAugmenter):
    """s(d,c) times `factor` if d holds a term or phrase of c: by default, one of c's names.

    `source` maps classes to other terms, or to terms with their own factors; `file` is a table
    with the columns `class`, `term` and perhaps `weight`. Of several factors the greatest counts.

    >>> from hetnet.classify import ContentClassifier, NaiveBayes
    >>> model = ContentClassifier(NaiveBayes(), augment=[ClassTermBoost({"dog": ["lead"]})])
    >>> model.fit(["pet", "pet"], ["cat", "dog"]).class_scores(["pet on a lead"]).tolist()
    [[0.5, 1.0]]
    """

    stores = ("lookup_", "entries_", "columns_", "factors_", "factor_")
    fits_in_parts = True

    source: Mapping[str, Any] | None = None
    factor: float | str = "learned"
    _: KW_ONLY
    file: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        check_strength("factor", self.factor)
        if not X.graph.fields_of("text"):
            raise InputError("there is no text to find terms in", cure="Remove this augmenter.")
        class_columns(self._entries(X, y), 0, X, y)

    def fit(self, values: np.ndarray, X: Entities, y: Labels) -> Self:
        found, analyzer = self._entries(X, y), Analyzer(X.graph.language)
        phrases = [analyzer.phrase(entry.names[1]) for entry in found]
        self.lookup_ = TermLookup(sorted(set(phrases)), analyzer)
        terms = [self.lookup_.vocabulary.position[phrase] for phrase in phrases]
        shape = len(self.lookup_.vocabulary), len(found)
        self.entries_ = indicator(terms, np.arange(len(found)), shape)
        self.columns_ = class_columns(found, 0, X, y)
        weights, rows = np.array([entry.weight for entry in found]), judged_rows(y, "score")

        def boosted(factor: float) -> np.ndarray:
            self.factors_ = np.nan_to_num(weights, nan=factor)
            return self.transform(values[rows], X[rows])

        self.factor_ = strength_of(self.factor, boosted, y[rows], "score", FACTORS)
        self.factors_ = np.nan_to_num(weights, nan=self.factor_)
        return self

    def transform(self, values: np.ndarray, X: Entities) -> np.ndarray:
        rows, held = (self.lookup_.counts(X) @ self.entries_).nonzero()
        scored = self.columns_[held] >= 0
        cells = rows[scored], self.columns_[held[scored]]
        factors = np.ones(values.shape)
        factors[cells] = 0
        np.maximum.at(factors, cells, self.factors_[held[scored]])
        return values * factors

    def _entries(self, X: Entities, y: Labels) -> list[WeightedNames]:
        """A weight of NaN stands for `factor`."""
        if self.source is None and self.file is None:
            return class_names(X, y, np.nan)
        return entries(self.source, self.file, ("class", "term"), np.nan)
