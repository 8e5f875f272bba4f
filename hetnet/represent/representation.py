"""Entities as sparse vectors: count, weight, augment, select, normalise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hetnet.components import register
from hetnet.errors import InputError
from hetnet.graph import Entities, Labels
from hetnet.matrices import unit_rows
from hetnet.represent.content import Content
from hetnet.represent.context import Objective, augmented, fit_augmenters
from hetnet.represent.selection import best_terms
from hetnet.represent.weighting import Weighting
from hetnet.settings import check_count
from hetnet.text import Analyzer


@register("representation")
class Representation(TransformerMixin, BaseEstimator):
    """The content of entities as weighted vectors.

    `terms` keeps that many columns, by χ². `fields` limits the content to some text fields,
    attributes or feature blocks. The language defaults to the graph's.

    >>> representation = Representation("ltc").fit(["graph theory", "graph mining"])
    >>> representation.get_feature_names_out().tolist()
    ['graph', 'mine', 'theori']
    >>> representation.transform(["mining graphs"]).toarray().tolist()
    [[0.0, 1.0, 0.0]]
    """

    def __init__(
        self,
        weighting: str = "ltc",
        *,
        augment: Sequence[Any] = (),
        terms: int | None = None,
        fields: Sequence[str] | None = None,
        language: str | None = None,
        stop: bool = True,
        stem: bool = True,
        ngrams: int = 1,
        normalise: bool = True,
    ) -> None:
        self.weighting = weighting
        self.augment = augment
        self.terms = terms
        self.fields = fields
        self.language = language
        self.stop = stop
        self.stem = stem
        self.ngrams = ngrams
        self.normalise = normalise

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_array:
        X = Entities.of(X, self.language)
        check_count("ngrams", self.ngrams)
        if y is None and (self.terms is not None or self.augment):
            raise InputError("selecting terms and augmenting need labels", cure="Pass y.")
        labels = Labels.of([[]] * len(X) if y is None else y, X.classes.ids)

        analyzer = Analyzer(self.language or X.graph.language, self.stop, self.stem, self.ngrams)
        # An augmenter may bring in the terms of any other entity.
        everyone = X.select(X.graph.entities().index) if self.augment else None
        content = Content(X if everyone is None else everyone, analyzer, self.fields)
        counts = content.counts(X)
        background = None if everyone is None else content.counts(everyone)
        self.space_ = TermSpace(content, Weighting(self.weighting, counts, background))
        weights = self.space_.weighting.apply(counts)
        self.augmenters_, weights = fit_augmenters(self.augment, self.space_, weights, X, labels)

        weights = sparse.csr_array(weights)
        self.columns_ = np.union1d(counts.indices, weights.indices)
        if self.terms is not None:
            check_count("terms", self.terms)
            present = (counts + abs(weights))[:, self.columns_]
            self.columns_ = self.columns_[best_terms(present, labels, self.terms)]
        return self._finished(weights)

    def transform(self, X: Any) -> sparse.csr_array:
        check_is_fitted(self)
        X = Entities.of(X, self.space_.content.analyzer.language)
        return self._finished(augmented(self.augmenters_, self.space_.values(X), X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(self.space_.columns, object)[self.columns_]

    def _finished(self, weights: Any) -> sparse.csr_array:
        selected = sparse.csr_array(weights)[:, self.columns_]
        vectors = unit_rows(selected) if self.normalise else selected
        # scikit-learn's solvers take 32-bit indices only.
        vectors.indices, vectors.indptr = sparse.safely_cast_index_arrays(vectors)
        return vectors


@register("term-space")
@dataclass(frozen=True, eq=False)
class TermSpace:
    """Weighted content: the `Context` of a representation's augmenters."""

    content: Content
    weighting: Weighting
    objective: Objective = "representation"

    @property
    def columns(self) -> list[str]:
        return self.content.columns

    def values(self, X: Entities) -> sparse.csr_array:
        return self.weighting.apply(self.content.counts(X))

    def fields(self, X: Entities) -> dict[str, sparse.csr_array]:
        names = dict.fromkeys([*self.content.fields, *(f.name for f in X.graph.fields_of("text"))])
        allowed = (n for n in names if self.content.only is None or n in self.content.only)
        return {name: self.weighting.apply(self.content.counts(X, [name])) for name in allowed}
