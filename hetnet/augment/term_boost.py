"""Term × representation: special terms weigh more."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Self

import numpy as np
from scipy import sparse

from hetnet.augment.base import RepresentationAugmenter
from hetnet.augment.knowledge import WeightedNames, class_names, entries
from hetnet.augment.learning import FACTORS, check_strength, strength_of
from hetnet.augment.mixing import scale_columns
from hetnet.augment.term_columns import columns_of
from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.space import terms_of
from hetnet.graph import Entities, Labels


@register("term-boost")
@estimator
class TermBoost(RepresentationAugmenter):
    """s(t)·w(t,d). By default s is `factor` for the terms in the names of classes.

    `source` lists other terms, or maps them to their own factors; `file` is a table with the
    columns `term` and perhaps `weight`. A term that is listed twice takes its greater factor.

    >>> from hetnet.features import Representation
    >>> plain = Representation("count", augment=[TermBoost(factor=3)], normalise=False)
    >>> plain.fit_transform(["cats purr"], ["cat"]).toarray().tolist()
    [[3.0, 1.0]]
    """

    stores = ("factors_", "factor_")

    source: Sequence[str] | Mapping[str, float] | None = None
    factor: float | str = "learned"
    _: KW_ONLY
    file: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        check_strength("factor", self.factor)
        self._entries(X, y)

    def fit(self, values: sparse.csr_array, X: Entities, y: Labels) -> Self:
        found = self._entries(X, y)
        rows, columns = columns_of([entry.names[-1] for entry in found], self.context_).nonzero()
        self._mention_absent(found, rows, X)
        weights = np.array([entry.weight for entry in found])[rows]

        def boosted(factor: float) -> sparse.csr_array:
            self.factors_ = np.ones(values.shape[1])
            self.factors_[columns] = 0
            np.maximum.at(self.factors_, columns, np.nan_to_num(weights, nan=factor))
            return self.transform(values, X)

        self.factor_ = strength_of(self.factor, boosted, y, "representation", FACTORS)
        boosted(self.factor_)
        return self

    def transform(self, values: sparse.csr_array, X: Entities) -> sparse.csr_array:
        return scale_columns(values, self.factors_)

    def _mention_absent(self, found: list[WeightedNames], matched: np.ndarray, X: Entities) -> None:
        if terms_of(self.context_) is not None and (self.source or self.file):
            absent = (found[i].names[0] for i in np.setdiff1d(np.arange(len(found)), matched))
            # In a hybrid, an entity's id is meant for a relational member.
            if terms := [term for term in absent if not X.graph.naming.candidates(term)]:
                notice(f"TermBoost: no entity has the terms {listed(terms)}.")

    def _entries(self, X: Entities, y: Labels) -> list[WeightedNames]:
        """A weight of NaN stands for `factor`."""
        if self.source is None and self.file is None:
            return class_names(X, y, np.nan)
        return entries(self.source, self.file, ("term",), np.nan)
