"""Term × representation or score: special terms weigh more, or raise their classes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from hetnet.augment.base import Augmenter, RepresentationAugmenter, ScoreAugmenter
from hetnet.augment.knowledge import Entries, Entry, columns_of, entries
from hetnet.augment.learning import FACTORS, check_strength, judged_rows, strength_of
from hetnet.augment.mixing import scale_columns
from hetnet.core.cache import cached
from hetnet.core.errors import InputError, listed
from hetnet.core.matrices import Matrix
from hetnet.core.notices import notice
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.space import terms_of
from hetnet.graph import Entities, Labels


@estimator
class _SpecialTerms(Augmenter):
    """Terms with factors. `factor` is for those that have none of their own."""

    stores: ClassVar[Any] = ("factors_", "factor_")
    _columns: ClassVar[tuple[str, ...]]

    source: Sequence[str] | Mapping[str, Any] | None = None
    factor: float | str = "learned"
    _: KW_ONLY
    file: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        check_strength("factor", self.factor)
        self._entries(X, y)

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        found = self._entries(X, y)
        place = self._locate(found, X, y)
        rows = judged_rows(y, objective := self.objectives[0])

        def boosted(factor: float) -> Matrix:
            self.factors_ = place(np.nan_to_num(found.weights, nan=factor))
            return self.transform(values[rows], X[rows])

        self.factor_ = strength_of(self.factor, boosted, y[rows], objective, FACTORS)
        self.factors_ = place(np.nan_to_num(found.weights, nan=self.factor_))
        return self

    def _locate(self, found: Entries, X: Entities, y: Labels) -> Callable[[np.ndarray], np.ndarray]:
        """Find the terms. The result makes `factors_` from each entry's factor."""
        raise NotImplementedError

    def _entries(self, X: Entities, y: Labels) -> Entries:
        """A weight of NaN stands for `factor`."""
        if self.source is not None or self.file is not None:
            return entries(self.source, self.file, *self._columns, weight=np.nan)
        classes = (X.classes[label] for label in y.classes.tolist())
        return Entries([Entry((c.id, n), np.nan) for c in classes for n in c.names or [c.name]])


@register("term-boost")
class TermBoost(_SpecialTerms, RepresentationAugmenter):
    """s(t)·w(t,d). By default s is `factor` for the terms in the names of classes.

    `source` lists other terms, or maps them to their own factors; `file` is a table with the
    columns `term` and perhaps `weight`. A term that is listed twice takes its greater factor.

    >>> from hetnet.features import Representation
    >>> plain = Representation("count", augment=[TermBoost(factor=3)], normalise=False)
    >>> plain.fit_transform(["cats purr"], ["cat"]).toarray().tolist()
    [[3.0, 1.0]]
    """

    _columns = ("term",)

    def transform(self, values: sparse.csr_array, X: Entities) -> sparse.csr_array:
        return scale_columns(values, self.factors_)

    def _locate(self, found: Entries, X: Entities, y: Labels) -> Callable[[np.ndarray], np.ndarray]:
        terms = found.names(-1)
        cells = columns_of(terms, self.context_)
        rows, columns = cells.nonzero()
        if terms_of(self.context_) is not None and (self.source or self.file):
            unmatched = (terms[i] for i in np.setdiff1d(np.arange(len(terms)), rows))
            # In a hybrid, an entity's id is meant for a relational member.
            if absent := [term for term in unmatched if not X.graph.naming.candidates(term)]:
                message = f"TermBoost: no entity has the terms {listed(absent)}."
                # Once for a graph, and not again for each fold.
                cached(TermBoost, X.graph, lambda: notice(message), message)
        return lambda factors: _greatest(cells.shape[1], columns, factors[rows])


@register("class-term-boost")
class ClassTermBoost(_SpecialTerms, ScoreAugmenter):
    """s(d,c) times `factor` if d holds a term or phrase of c: by default, one of c's names.

    `source` maps classes to other terms, or to terms with their own factors; `file` is a table
    with the columns `class`, `term` and perhaps `weight`. Of several factors the greatest counts.

    >>> from hetnet.classify import ContentClassifier, NaiveBayes
    >>> model = ContentClassifier(NaiveBayes(), augment=[ClassTermBoost({"dog": ["lead"]})])
    >>> model.fit(["pet", "pet"], ["cat", "dog"]).class_scores(["pet on a lead"]).tolist()
    [[0.5, 1.0]]
    """

    stores = ("lookup_", "entries_", "columns_")
    fits_in_parts = True
    _columns = ("class", "term")

    def check(self, X: Entities, y: Labels) -> None:
        check_strength("factor", self.factor)
        if not X.graph.fields_of("text"):
            raise InputError("there is no text to find terms in", cure="Remove this augmenter.")
        self._entries(X, y).class_columns(X, y)

    def transform(self, values: np.ndarray, X: Entities) -> np.ndarray:
        rows, held = (self.lookup_.counts(X) @ self.entries_).nonzero()
        scored = self.columns_[held] >= 0
        cells = rows[scored], self.columns_[held[scored]]
        return values * _greatest(values.shape, cells, self.factors_[held[scored]])

    def _locate(self, found: Entries, X: Entities, y: Labels) -> Callable[[np.ndarray], np.ndarray]:
        self.lookup_, self.entries_ = found.lookup(X)
        self.columns_ = found.class_columns(X, y)
        return lambda factors: factors


def _greatest(shape: Any, cells: Any, factors: np.ndarray) -> np.ndarray:
    """The greatest factor given to each cell, and 1 where none is."""
    table = np.ones(shape)
    table[cells] = 0
    np.maximum.at(table, cells, factors)
    return table
