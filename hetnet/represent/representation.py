"""Entities as sparse vectors: count, weight, augment, select, normalise, boost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hetnet.components import register
from hetnet.errors import InputError
from hetnet.graph import Entities, Labels
from hetnet.graph.labels import check_row_each
from hetnet.matrices import unit_rows
from hetnet.represent.content import Content, short_names
from hetnet.represent.context import augmented, check_augmenters, fit_augmenters
from hetnet.represent.products import narrow
from hetnet.represent.selection import COMBINATIONS, SCORES, best_terms, term_scores
from hetnet.represent.space import TermSpace
from hetnet.represent.style import Style
from hetnet.represent.weighting import WEIGHTINGS, Weighting, document_frequency
from hetnet.settings import check_choice, check_count, check_number
from hetnet.text import Analyzer


@register("representation")
class Representation(TransformerMixin, BaseEstimator):
    """The content of entities as weighted vectors.

    `weighting` is "count", "tfc", "ltc" or "bm25"; `binary` makes a text a set of words, and
    `supervised` names a selection score to multiply the weights by. `terms` keeps that many
    columns, by the score `select`, whose values for the classes are joined as `combine` says.
    `phrases` is True to find phrases, or a list of them. `style` is the weight of style features
    beside the terms. `fields` limits the content to some text fields, attributes or feature
    blocks. The language defaults to the graph's.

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
        select: str = "chi2",
        combine: str = "max",
        min_df: int = 1,
        supervised: str | None = None,
        binary: bool = False,
        k1: float = 1.2,
        b: float = 0.75,
        fields: Sequence[str] | None = None,
        language: str | None = None,
        stop: bool = True,
        stem: bool = True,
        ngrams: int = 1,
        phrases: bool | Sequence[str] = False,
        style: float = 0.0,
        normalise: bool = True,
    ) -> None:
        self.weighting = weighting
        self.augment = augment
        self.terms = terms
        self.select = select
        self.combine = combine
        self.min_df = min_df
        self.supervised = supervised
        self.binary = binary
        self.k1 = k1
        self.b = b
        self.fields = fields
        self.language = language
        self.stop = stop
        self.stem = stem
        self.ngrams = ngrams
        self.phrases = phrases
        self.style = style
        self.normalise = normalise

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_array:
        X = Entities.of(X, self.language)
        labels = self._checked_labels(X, y)
        analyzer = self._analyzer(X)
        # An augmenter may bring in the terms of any other entity.
        everyone = X.select(np.union1d(X.graph.entities().index, X.index)) if self.augment else None
        content = Content(X if everyone is None else everyone, analyzer, self.fields, self.min_df)
        counts = content.counts(X)
        background = None if everyone is None else content.counts(everyone)
        weighting = Weighting(
            self.weighting,
            counts,
            background,
            binary=self.binary,
            k1=self.k1,
            b=self.b,
            measured=content.feature_columns,
        )
        if self.supervised:
            scores = term_scores(counts, labels, self.supervised, self.combine)
            weighting.idf = weighting.idf * np.maximum(scores, 0)
        self.space_ = TermSpace(content, weighting)

        late = [a for a in self.augment if getattr(a, "after_normalising", False)]
        early = [a for a in self.augment if a not in late]
        self.augmenters_, weights = fit_augmenters(
            early, self.space_, weighting.apply(counts), X, labels
        )
        self.columns_ = self._selected(counts + abs(weights) if early else counts, labels)
        self.style_ = Style(X, analyzer.language, content.read_texts) if self.style else None
        self.boosts_, vectors = fit_augmenters(
            late, self.space_, self._normalised(weights, X), X, labels
        )
        return _for_solvers(vectors)

    def transform(self, X: Any) -> sparse.csr_array:
        check_is_fitted(self)
        X = Entities.of(X, self.space_.content.analyzer.language)
        weights = augmented(self.augmenters_, self.space_.values(X), X)
        return _for_solvers(augmented(self.boosts_, self._normalised(weights, X), X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(self._of_output(self.space_.columns), object)

    @property
    def words_(self) -> list[str]:
        """What each column is, spelt for people."""
        return self._of_output(self.space_.content.words)

    @property
    def boosted_(self) -> bool:
        """Whether the lengths of the vectors carry a boost, which a learner must not undo."""
        return bool(self.boosts_)

    def _check(self, X: Entities, labels: Labels) -> None:
        check_choice("weighting", self.weighting, WEIGHTINGS)
        check_choice("selection score", self.select, SCORES)
        check_choice("way to combine scores", self.combine, COMBINATIONS)
        check_count("ngrams", self.ngrams)
        check_count("min_df", self.min_df)
        check_number("style", self.style)
        if self.supervised is not None:
            check_choice("supervised weighting", self.supervised, SCORES)
        if self.terms is not None:
            check_count("terms", self.terms, 0 if self.style else 1)
        elif self.select != "chi2":
            raise InputError(f"select is {self.select!r}, but terms is not set", cure="Set it.")
        if self.fields is not None:
            short_names(X.graph, self.fields)
        check_augmenters(self.augment, X, labels)

    def _checked_labels(self, X: Entities, y: Any) -> Labels:
        if y is None and (self.supervised or self.augment or (self.terms and self.select != "df")):
            problem = "selecting terms, supervised weighting and augmenting need labels"
            raise InputError(problem, cure="Pass y.")
        labels = Labels.of([[]] * len(X) if y is None else y, X.classes.ids)
        check_row_each(X, labels)
        self._check(X, labels)
        return labels

    def _analyzer(self, X: Entities) -> Analyzer:
        analyzer = Analyzer(self.language or X.graph.language, self.stop, self.stem, self.ngrams)
        if isinstance(self.phrases, bool):
            return replace(analyzer, phrases=self.phrases)
        if not isinstance(self.phrases, list | tuple | set):
            raise InputError(f"phrases is {self.phrases!r}", cure="Give true, or a list of them.")
        given = {analyzer.phrase(str(phrase)) for phrase in self.phrases}
        return replace(analyzer, phrases=tuple(sorted(p for p in given if " " in p)) or False)

    def _selected(self, present: sparse.csr_array, labels: Labels) -> np.ndarray:
        columns = np.flatnonzero(document_frequency(present) >= self.min_df)
        if self.terms is None or self.terms >= len(columns):
            return columns
        present = _columns(present, columns)
        return columns[best_terms(present, labels, self.terms, self.select, self.combine)]

    def _normalised(self, weights: sparse.csr_array, X: Entities) -> sparse.csr_array:
        scaled = unit_rows if self.normalise else lambda vectors: vectors
        vectors = scaled(_columns(weights, self.columns_))
        if self.style_ is None:
            return vectors
        return scaled(sparse.hstack([vectors, self.style * self.style_.vectors(X)], format="csr"))

    def _of_output(self, names: list[str]) -> list[str]:
        style = self.style_.names if self.style_ else []
        return [names[column] for column in self.columns_.tolist()] + style


def _columns(matrix: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    return matrix if len(columns) == matrix.shape[1] else matrix[:, columns]


def _for_solvers(vectors: sparse.csr_array) -> sparse.csr_array:
    """scikit-learn's solvers take sorted indices only."""
    vectors.eliminate_zeros()
    vectors.sort_indices()
    return narrow(vectors)
