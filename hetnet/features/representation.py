"""Entities as sparse vectors: count, weight, augment, select, normalise, boost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hetnet.core.cache import cache_of, cached
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, chunks, stacked, unit_rows, with_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, check_number, checked_list, estimator
from hetnet.features.attributes import Attributes, FeatureCounts
from hetnet.features.base import View
from hetnet.features.context import augmented, check_augmenters, fit_augmenters
from hetnet.features.newcomers import by_content, interleaved
from hetnet.features.products import narrow
from hetnet.features.selection import COMBINATIONS, SCORES, best_terms, term_scores
from hetnet.features.space import Counter, TermSpace, counts_of
from hetnet.features.style import Style
from hetnet.features.weighting import WEIGHTINGS, Weighting, document_frequency
from hetnet.features.words import LetterRuns, Terms, WordPairs
from hetnet.formats.loading import as_entities
from hetnet.graph import Entities, Graph, Labels
from hetnet.graph.growth import growth_of
from hetnet.graph.labels import check_row_each
from hetnet.text import Analyzer

CONTENT = ("words", "word pairs", "letters", "types", "attributes", "features", "feature counts")
# A whole graph's rarer words would only cost memory.
_MAX_GRAPH_TERMS = 200_000
_CELLS_AT_ONCE = 2_000_000


@register("representation")
@estimator
class Representation(View, TransformerMixin, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """The content of entities as weighted vectors.

    `weighting` names a `Weighting`; `binary` makes a text a set of words, and
    `supervised` names a selection score to multiply the weights by; with `supervised_power` p, by
    max(score, 1)^p. `terms` keeps that many columns, by the score `select`, whose values for the
    classes are joined as `combine` says.
    `phrases` is True to find phrases, or a list of them. `style` is the weight of style features
    beside the terms. `fields` limits the content to some text fields, attributes or feature
    blocks. The language defaults to the graph's. `content` lists what is counted, and `ranges` into
    how many parts each number is cut. Opening words count up to 1 + `lead` times. With
    `statistics="graph"`, columns and weights come from all entities, labelled or not.

    >>> representation = Representation("ltc").fit(["graph theory", "graph mining"])
    >>> representation.get_feature_names_out().tolist()
    ['graph', 'mine', 'theori']
    >>> representation.transform(["mining graphs"]).toarray().tolist()
    [[0.0, 1.0, 0.0]]
    """

    description = "its own content"
    stores = ("space_", "augmenters_", "columns_", "style_", "boosts_")

    weighting: str = "ltc"
    _: KW_ONLY
    augment: Sequence[Any] = ()
    terms: int | None = None
    select: str = "chi2"
    combine: str = "max"
    min_df: int = 1
    supervised: str | None = None
    supervised_power: float | None = None
    binary: bool = False
    k1: float = 1.2
    b: float = 0.75
    fields: Sequence[str] | None = None
    language: str | None = None
    stop: bool = True
    stem: bool = True
    ngrams: int = 1
    phrases: bool | Sequence[str] = False
    style: float = 0.0
    normalise: bool = True
    content: Sequence[str] = ("words", "attributes", "features")
    lead: float = 0.0
    ranges: Sequence[int] = (8,)
    statistics: str = "training"

    @property
    def _may_use_labels(self) -> bool:
        return bool(self.supervised or self.augment or (self.terms and self.select != "df"))

    @property
    def _is_augmented(self) -> bool:
        return bool(self.augment)

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._to_learn(X, y)
        labels = self._checked_labels(X, y)
        cache_of(self).clear()
        whole = self.statistics == "graph"
        # An augmenter may bring in the terms of any other entity.
        everyone = X.select(np.arange(len(X.graph))) if whole or self.augment else X
        counters = list(self._counters(everyone, X))
        counts = counts_of(counters, everyone if whole else X)
        background = None if whole or everyone is X else counts_of(counters, everyone)
        given = sum(len(c) for c in counters if isinstance(c, FeatureCounts))
        measured = slice(counts.shape[1] - given * ("features" in self.content), None)
        settings: dict[str, Any] = {"binary": self.binary, "k1": self.k1, "b": self.b}
        weighting = Weighting(self.weighting, counts, background, measured=measured, **settings)
        present = document_frequency(counts) >= self.min_df if whole else None
        every, counts = counts, counts[X.index] if whole else counts
        if self.supervised:
            scores = term_scores(counts, labels, self.supervised, self.combine)
            if self.supervised_power is not None:
                scores = np.maximum(scores, 1) ** self.supervised_power
            weighting.idf = weighting.idf * np.maximum(scores, 0)
        self.space_ = space = TermSpace(counters, weighting)

        late = [a for a in self.augment if getattr(a, "after_normalising", False)]
        early = [a for a in self.augment if a not in late]
        weights = weighting.apply(counts if self.augment else counts[:0])
        self.augmenters_ = fit_augmenters(early, space, weights, X, labels)
        weights = augmented(self.augmenters_, weights, X)
        self.columns_ = self._selected(counts + abs(weights) if early else counts, present, labels)
        self.style_ = None
        if self.style:
            only = space.terms.only if space.terms else None
            self.style_ = Style(X, self._analyzer(X).language, only)
        done, kind = X if self.augment else everyone, np.float32 if whole else float
        if self.augment:
            vectors = self._normalised(weights, X)
            self.boosts_ = fit_augmenters(late, space, vectors, X, labels)
            vectors = self._boosted(vectors, X).astype(kind, copy=False)
        else:
            # Each step makes a copy, so many long texts go a part at a time.
            self.boosts_, size = [], 1 + _CELLS_AT_ONCE * len(done) // max(1, every.nnz)
            parts = ((weighting.apply(every[r]), done[r]) for r in chunks(max(1, len(done)), size))
            finished = (self._boosted(self._normalised(*part), part[1]) for part in parts)
            vectors = narrow(stacked([part.astype(kind, copy=False) for part in finished]))
        # Keep the vectors, as `transform` is next called on these same entities.
        cached(self, X.graph, lambda: (done.rows_by_entity(X.graph), vectors), "fitted")
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_array:
        X = self._to_learn(X, y)
        return self.fit(X, y).transform(X)

    def _to_learn(self, X: Any, y: Any) -> Entities:
        """In a pipeline, later tables must be read as this one is."""
        found = as_entities(X, y=y, language=self.language)
        if found is not X:
            self._table = found[:0] if found.graph.report.frame_columns else None
        return found

    def transform(self, X: Any) -> sparse.csr_array:
        if not hasattr(self, "space_"):
            check_is_fitted(self)
        analyzer = getattr(self.space_.counters[0], "analyzer", None)
        language = analyzer.language if analyzer else None
        X = as_entities(X, getattr(self, "_table", None), language=language)
        rows, vectors = cache_of(self).get("fitted", {}).get(X.graph, (None, None))
        if rows is not None and (rows := rows[X.index]).min(initial=0) >= 0:
            return vectors[rows]
        if (
            self.statistics == "graph"
            and X.graph in cache_of(self).get("all", ())
            and not self.augment
        ):
            return narrow(self.transform_all(X)[X.index])
        if not self.augment and growth_of(X.graph):
            return narrow(by_content(self.transform, X))
        weights = augmented(self.augmenters_, self.space_.values(X), X)
        return self._boosted(self._normalised(weights, X), X)

    def transform_all(self, X: Entities) -> sparse.csr_array:
        rows, vectors = cache_of(self).get("fitted", {}).get(X.graph, (None, None))
        whole = rows is not None and self.statistics == "graph" and not self.augment
        if whole or not (parts := self._old_and_new(X)):
            return vectors if whole else super().transform_all(X)
        shape = len(X.graph), parts[0].shape[1]
        return cached(self, X.graph, lambda: with_rows(*parts, shape), "all")

    def rows_of_any(self, X: Entities) -> sparse.csr_array:
        if not (parts := self._old_and_new(X)):
            return super().rows_of_any(X)
        old, changed, new = parts
        is_new = np.isin(X.index, changed)
        rows = [old[X.index[~is_new]], new[changed.searchsorted(X.index[is_new])]]
        return interleaved(rows, is_new)

    def weighed_tables(self, X: Entities, weights: np.ndarray) -> list[tuple[np.ndarray, Matrix]]:
        if not (parts := self._old_and_new(X)):
            return super().weighed_tables(X, weights)
        (old, changed, new), others = parts, weights.copy()
        others[changed] = 0
        return [(others[: old.shape[0]], old), (weights[changed], new)]

    def _old_and_new(self, X: Entities) -> tuple[Matrix, np.ndarray, Matrix] | None:
        """In a grown graph: all rows of its base, the entities that differ, and their rows."""
        if self.augment or (growth := growth_of(X.graph)) is None:
            return None
        changed = X.select(growth.described)
        new = cached(self, X.graph, lambda: self.transform(changed).astype(np.float32), "new")
        return self.transform_all(replace(X, graph=growth.base)), growth.described, new

    def column_name(self, column: int) -> tuple[str, str]:
        if column >= (width := len(self._columns)):
            return self.style_.names[column - width] if self.style_ else "", ""
        return self.space_.name(int(self._columns[column]))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([id or name for name, id in self._column_names()], object)

    @property
    def words_(self) -> list[str]:
        """What each column is, spelt for people."""
        return [name for name, _ in self._column_names()]

    @property
    def boosted_(self) -> bool:
        """Whether the lengths of the vectors carry a boost, which a learner must not undo."""
        return bool(self.boosts_)

    def check(self, X: Entities, y: Labels) -> None:
        check_choice("weighting", self.weighting, WEIGHTINGS)
        check_choice("selection score", self.select, SCORES)
        check_choice("way to combine scores", self.combine, COMBINATIONS)
        check_count("ngrams", self.ngrams)
        check_count("min_df", self.min_df)
        check_number("style", self.style)
        if self.supervised_power is not None:
            check_number("supervised_power", self.supervised_power)
        if self.supervised is not None:
            check_choice("supervised weighting", self.supervised, SCORES)
        if self.terms is not None:
            check_count("terms", self.terms, 0 if self.style else 1)
        elif self.select != "chi2":
            raise InputError(f"select is {self.select!r}, but terms is not set", cure="Set it.")
        check_number("lead", self.lead)
        check_choice("source of statistics", self.statistics, ("training", "graph"))
        for kind in checked_list("content", self.content):
            check_choice("content", kind, CONTENT)
        for parts in self.ranges:
            check_count("each of ranges", parts, 2)
        self._only(X.graph)
        check_augmenters(self.augment, X, y)

    def _checked_labels(self, X: Entities, y: Any) -> Labels:
        if y is None and self.uses_labels:
            problem = "selecting terms, supervised weighting and augmenting need labels"
            raise InputError(problem, cure="Pass y.")
        labels = Labels.none(len(X)) if y is None else Labels.of(y, X.classes.ids)
        check_row_each(X, labels)
        self.check(X, labels)
        return labels

    def _analyzer(self, X: Entities) -> Analyzer:
        analyzer = Analyzer(self.language or X.graph.language, self.stop, self.stem, self.ngrams)
        if isinstance(self.phrases, bool):
            return replace(analyzer, phrases=self.phrases)
        if not isinstance(self.phrases, list | tuple | set):
            raise InputError(f"phrases is {self.phrases!r}", cure="Give true, or a list of them.")
        given = {analyzer.phrase(str(phrase)) for phrase in self.phrases}
        return replace(analyzer, phrases=tuple(sorted(p for p in given if " " in p)) or False)

    def _only(self, graph: Graph) -> list[str] | None:
        if self.fields is None:
            return None
        catalog = graph.predicate_catalog
        names = [self.fields] if isinstance(self.fields, str) else self.fields
        return [n if n in graph.features else catalog.names[catalog.iri(n)] for n in names]

    def _counters(self, X: Entities, training: Entities) -> Iterator[Counter]:
        content, only, analyzer = set(self.content), self._only(X.graph), self._analyzer(X)
        if content & {"words", "word pairs"}:
            most = _MAX_GRAPH_TERMS if self.statistics == "graph" else None
            yield (terms := Terms.of(X, analyzer, only, self.min_df, self.lead, most))
        if "word pairs" in content:
            yield WordPairs.of(training, terms)
        if "letters" in content:
            yield LetterRuns.of(X, analyzer, only)
        yield Attributes.of(
            X, only if "attributes" in content else [], self.ranges, "types" in content
        )
        for name, given in (
            X.graph.features.items() if content & {"features", "feature counts"} else ()
        ):
            if (only is None or name in only) and np.isin(given.entities, X.index).any():
                yield FeatureCounts.of(name, given, "features" not in content)

    def _selected(
        self, counts: sparse.csr_array, present: np.ndarray | None, labels: Labels
    ) -> np.ndarray | None:
        """The columns to keep; None for all."""
        present = document_frequency(counts) >= self.min_df if present is None else present
        columns = np.flatnonzero(present)
        if self.terms is not None and self.terms < len(columns):
            best = best_terms(counts[:, columns], labels, self.terms, self.select, self.combine)
            columns = columns[best]
        return None if len(columns) == len(present) else columns

    def _normalised(self, weights: sparse.csr_array, X: Entities) -> sparse.csr_array:
        scaled = unit_rows if self.normalise else lambda vectors: vectors
        vectors = scaled(weights if self.columns_ is None else weights[:, self.columns_])
        if self.style_ is None:
            return vectors
        return scaled(sparse.hstack([vectors, self.style * self.style_.vectors(X)], format="csr"))

    def _boosted(self, vectors: sparse.csr_array, X: Entities) -> sparse.csr_array:
        vectors = augmented(self.boosts_, vectors, X)
        # scikit-learn's solvers take sorted indices only.
        vectors.eliminate_zeros()
        vectors.sort_indices()
        return narrow(vectors)

    def _of_any_type(self, X: Entities) -> sparse.csr_array:
        """Augmenters are written for the task's entities, and see no others."""
        if not self.augment:
            return self.transform(X)
        is_own = np.isin(X.index, members := X.hiding.members(X.graph)) | (not len(members))
        parts = [self._normalised(self.space_.values(X[~is_own]), X[~is_own])]
        parts += [self.transform(X[is_own])] if is_own.any() else []
        return interleaved(parts, is_own)

    @property
    def _columns(self) -> Sequence[int] | np.ndarray:
        return range(len(self.space_.weighting.idf)) if self.columns_ is None else self.columns_

    def _column_names(self) -> Iterator[tuple[str, str]]:
        style = len(self.style_.names) if self.style_ else 0
        return map(self.column_name, range(len(self._columns) + style))


def plain_space(X: Entities) -> TermSpace:
    """The ltc weights of all content of `X`, for an augmenter that needs vectors of its own."""
    return Representation().fit(X).space_
