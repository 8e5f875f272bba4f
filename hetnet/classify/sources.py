"""Sources of evidence: a view with a learner, or any classifier."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline

from hetnet.augment.base import with_augmenters
from hetnet.classify.base import Classifier, as_shares
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, dense, row_counts, some_of
from hetnet.core.registry import name_of, register
from hetnet.core.settings import DefaultParts, estimator
from hetnet.evaluate.held_out import by_folds, inner_folds
from hetnet.evaluate.score_tables import ScoreTable, in_chunks, mapped
from hetnet.features import View
from hetnet.features.base import Augmented, as_view, named_neighbours, takes_texts, timed
from hetnet.graph import Entities, Labels
from hetnet.graph.entities import population
from hetnet.graph.stored import part_of
from hetnet.learners import SVM, Learner, Ridge
from hetnet.learners.base import Scale, log_odds
from hetnet.learners.ridge import MAX_DUAL
from hetnet.learners.scikit import as_learner
from hetnet.results.explanation import Contribution

# The vectors that a fitted view gives some entities.
Vectors = Callable[[View], Matrix]
_MOST_UNLABELLED = 5000


class Source(BaseEstimator):
    """Gives each entity a value for each class. A stack weighs those of its sources."""

    name: str | None
    # How many of the classes that it scores are the stack's; others may have no example.
    width_: int
    # Whether the user asked for it, and no search.
    given = True
    # Whether it is a safe guess when there are too few labels to judge it.
    basic = True
    # How many values an entity has although nothing is known of it, as by its type alone.
    blank = 0
    needs_links, path_text = False, ""
    stores: ClassVar[Any] = ("given", "basic", "blank")

    @property
    def description(self) -> str:
        raise NotImplementedError

    def check(self, X: Entities, labels: Labels) -> None:
        raise NotImplementedError

    def fit(self, X: Entities, labels: Labels, seed: Any = 0) -> Self:
        raise NotImplementedError

    def fit_held_out(self, X: Entities, labels: Labels, scale: Scale, seed: Any = 0) -> ScoreTable:
        """Fit, and give each entity's values as if its labels were unknown."""
        return self.fit(X, labels, seed).held_out(X, labels, scale, seed)

    def held_out(self, X: Entities, labels: Labels, scale: Scale, seed: Any = 0) -> ScoreTable:
        """The same for a source that is fitted, and stays as it is."""
        return clone(self).fit_held_out(X, labels, scale, seed)

    def read(
        self, X: Entities, scale: Scale, vectors: Vectors | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Entities by classes, and whether the source knows anything of each entity."""
        raise NotImplementedError

    def explain(self, X: Entities, column: int, scale: Scale) -> tuple[list[Contribution], float]:
        """One entity's value for a class, as parts and a baseline."""
        raise NotImplementedError

    def probabilities(self, scores: np.ndarray, multilabel: bool) -> np.ndarray:
        return as_shares(scores, multilabel)

    def with_augmenters(self, more: Sequence[Any]) -> Source:
        raise NotImplementedError


@register("evidence-source")
@estimator
class EvidenceSource(DefaultParts, Source):
    """A view of entities, augmenters of its vectors, and a learner.

    `view` may be a scikit-learn transformer, and `learner` a scikit-learn classifier. By default
    the learner is ridge regression or, for many labels and wide vectors, an SVM.

    >>> from hetnet import Representation, Stack
    >>> letters = EvidenceSource(Representation(content=["letters"]), name="its spelling")
    >>> model = Stack([letters]).fit(["purring", "purrs", "barking", "barks"], list("ccdd"))
    >>> model.predict(["barked"]).tolist(), model.summary()[0].source
    (['d'], 'its spelling')
    """

    stores = ("view_", "learner_", "training_", "prior_")

    view: Any
    learner: Any = None
    _: KW_ONLY
    augment: Sequence[Any] = ()
    name: str | None = None

    @property
    def description(self) -> str:
        return self.name or as_view(self.view).description

    @property
    def needs_links(self) -> bool:  # type: ignore[override]
        return as_view(self.view).needs_links

    @property
    def path_text(self) -> str:  # type: ignore[override]
        return self.view_.path_text

    @property
    def width_(self) -> int:  # type: ignore[override]
        return len(self.prior_)

    def check(self, X: Entities, labels: Labels) -> None:
        self._new_view().check(X, labels)
        as_learner(Ridge() if self.learner is None else self.learner)

    def fit(self, X: Entities, labels: Labels, seed: Any = 0) -> Self:
        self.learn(*self._start(X, labels, seed), X, labels)
        return self

    def fit_held_out(self, X: Entities, labels: Labels, scale: Scale, seed: Any = 0) -> ScoreTable:
        table = self.learn(*self._start(X, labels, seed), X, labels, scale, seed)
        assert table is not None
        return table

    def learn(
        self,
        view: View,
        learner: Learner,
        vectors: Matrix,
        X: Entities,
        labels: Labels,
        scale: Scale | None = None,
        seed: Any = 0,
        **shared: Any,
    ) -> ScoreTable | None:
        """Fit a learner on the vectors of a fitted view. With `scale`, give held-out values."""
        self.view_, self.training_, self.prior_ = view, X, labels.prior
        self.learner_: Learner | None = learner
        learner.boosted = getattr(view, "boosted_", False)
        more = {"unlabelled": _unlabelled(view, X)} if learner.takes_unlabelled else {}
        if not learner.learns:
            learner.fit(vectors, labels)

            def given(rows: slice) -> tuple[np.ndarray, np.ndarray]:
                assert scale is not None
                return self.read(
                    X[rows], scale, None if vectors is None else lambda _: vectors[rows]
                )

            if scale and (view.leaves_own_label_out or not view.uses_labels):
                return in_chunks(labels.shape, lambda rows: given(rows)[0])
        elif not (known := row_counts(vectors := _prepared(learner, vectors)) > 0).any():
            self.learner_ = None
        elif labels.weights is not None and not learner.takes_weights:
            repeated = labels.repeated_rows()
            learner.fit(vectors[repeated], replace(labels[repeated], weights=None))
        elif not scale or view.uses_labels or labels.is_timed:
            # Leaving one out would flatter what holds only for a while, such as a race's identity.
            learner.fit(vectors, labels, **more)
        elif (margins := learner.fit_held_out(vectors, labels, **shared, **more)) is not None:
            if scale == "margins":
                return margins
            scores: Any = getattr(learner, "from_margins", None)
            if scores is not None:
                return in_chunks(labels.shape, lambda r: scores(margins[r]) * known[r, None])
        learner = learner.settled() if scale and self.learner_ else learner
        return scale and self._by_folds(learner, vectors, X, labels, scale, seed)

    def read(
        self, X: Entities, scale: Scale, vectors: Vectors | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.learner_ is None:
            return np.zeros((len(X), len(self.prior_))), np.zeros(len(X), bool)
        rows = _prepared(self.learner_, vectors(self.view_) if vectors else self.view_.rows_of(X))
        values, known = getattr(self.learner_, scale)(rows), row_counts(rows) > self.blank
        return values * known[:, None] if scale == "scores" else values, known

    def explain(self, X: Entities, column: int, scale: Scale) -> tuple[list[Contribution], float]:
        if self.learner_ is None:
            return [], 0.0
        vector, name = _prepared(self.learner_, self.view_.rows_of(X)), self.description
        columns, examples, offset = self.learner_.attribute(
            vector, column, scale, self.prior_[column]
        )
        parts = [Contribution(name, 0, self.path_text)]
        if columns is not None:
            X = part.whole if self.needs_links and (part := part_of(X.graph)) else X
            parts = self.view_.explain(X, dense(vector)[0].astype(float), columns) or parts
        # Weights may have repeated the examples, which then stand for no entities.
        if examples is not None and len(examples) == len(self.training_):
            similar = named_neighbours(self.training_.graph, self.training_.index, examples)
            parts = [Contribution.of("", self.path_text, parts[0].terms, similar)]
            name = f"labelled examples that are similar in {name}"
        if scale == "margins":
            total = parts[0].contribution + offset
            parts[0], offset = replace(parts[0], contribution=total, offset=offset), 0.0
        return [replace(part, source=name) for part in parts], offset

    def with_augmenters(self, more: Sequence[Any]) -> Source:
        return with_augmenters(self, more)

    def _default_parts(self) -> dict[str, Any]:
        return {"learner": Ridge()}

    def _new_view(self) -> View:
        view = as_view(self.view)
        if self.augment and not hasattr(view, "augment"):
            return Augmented(clone(view), self.augment)
        return with_augmenters(view, self.augment)

    def _start(self, X: Entities, labels: Labels, seed: Any) -> tuple[View, Learner, Matrix]:
        view, learner = timed(self._new_view(), X), self.learner
        view.fit(X, labels)
        vectors = view.transform(X) if getattr(learner, "learns", True) else None
        if vectors is not None and (np.ndim(vectors) != 2 or vectors.shape[0] != len(X)):
            problem = f"{type(view).__name__}.transform did not return a row for each entity"
            raise InputError(problem, cure="Return an array or a sparse matrix.")
        return view, self.new_learner(vectors, seed), vectors

    def new_learner(self, vectors: Matrix, seed: Any) -> Learner:
        if self.learner is not None:
            return as_learner(self.learner, seed)
        wide = sparse.issparse(vectors) and vectors.shape[0] > MAX_DUAL
        return as_learner(SVM(rough=True) if wide else Ridge(), seed)

    def _by_folds(
        self,
        learner: Learner,
        vectors: Matrix,
        X: Entities,
        labels: Labels,
        scale: Scale,
        seed: Any,
    ) -> ScoreTable:
        """A view that uses labels is fitted again in each fold; any other keeps its vectors."""

        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            if self.view_.uses_labels:
                source = EvidenceSource(self.view_, learner).fit(X[train], labels[train], seed)
                return lambda rows: source.read(X[rows], scale)[0]
            kept = vectors[:, train] if self.view_.pairwise else vectors
            source = EvidenceSource(self.view)
            source.learn(self.view_, clone(learner), kept[train], X[train], labels[train])
            return lambda rows: source.read(X[rows], scale, lambda _: kept[rows])[0]

        return by_folds(labels.shape, inner_folds(labels, seed, None), scorer)


@register("classifier-source")
@estimator
class ClassifierSource(Source):
    """Any classifier as a source. Its margins are the log-odds of its scores."""

    stores = ("model_", "width_", "floor", "step")
    floor, step = Learner.floor, Learner.step

    classifier: Classifier
    name: str | None = None

    @property
    def description(self) -> str:
        learner = getattr(self.classifier, "learner", None)
        kind = type(self.classifier if learner is None else learner)
        return self.name or name_of(kind) or kind.__name__

    def check(self, X: Entities, labels: Labels) -> None:
        self.classifier._check(X, labels)

    def fit(self, X: Entities, labels: Labels, seed: Any = 0) -> Self:
        self.model_, self.width_ = clone(self.classifier).fit(X, labels), labels.shape[1]
        return self

    def held_out(self, X: Entities, labels: Labels, scale: Scale, seed: Any = 0) -> ScoreTable:
        table = self.model_._held_out_table()
        return mapped(partial(self._on, scale), table)

    def read(
        self, X: Entities, scale: Scale, vectors: Vectors | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        scores = self.model_.class_scores(X)
        return self._on(scale, scores), row_counts(scores) > self.blank

    def explain(self, X: Entities, column: int, scale: Scale) -> tuple[list[Contribution], float]:
        name, value = self.description, float(self.read(X, scale)[0][0, column])
        if type(self.model_)._explain is Classifier._explain:
            return [Contribution(name, value)], 0.0
        inner = self.model_._explain(X, column)
        if scale == "scores":
            # Log-odds do not split a probability into parts.
            factor = value / inner.score if inner.link == "identity" and inner.score else 0.0
        elif inner.link == "identity":
            ends = np.array([[inner.score], [inner.baseline]]).clip(0, 1)
            rise = np.subtract(*log_odds(ends, self.floor, self.step)).item()
            factor = rise / gain if abs(gain := inner.score - inner.baseline) > 1e-6 else 0.0
        else:
            factor = self.step
        parts = [replace(p, source=f"{name}: {p.source}").scaled(factor) for p in inner.sources]
        rest = value - sum(part.contribution for part in parts)
        return (
            (parts, rest)
            if scale == "scores" and factor
            else ([*parts, Contribution(name, rest)], 0.0)
        )

    def probabilities(self, scores: np.ndarray, multilabel: bool) -> np.ndarray:
        return self.model_.as_probabilities(scores) * scores.any(axis=1, keepdims=True)

    def with_augmenters(self, more: Sequence[Any]) -> Source:
        return ClassifierSource(with_augmenters(self.classifier, more), self.name)

    def _on(self, scale: Scale, scores: np.ndarray) -> np.ndarray:
        if scale == "scores":
            return scores
        known = self.model_.as_probabilities(scores) if self.blank >= 0 else scores
        return log_odds(known, self.floor, self.step)


def as_source(given: Any, name: str | None = None) -> Source:
    """An unfitted source: a copy of one, or one made of a classifier, a view or a learner."""
    source: Source
    if isinstance(given, Source):
        source = clone(given)
    elif isinstance(given, Classifier):
        source = ClassifierSource(given)
    elif isinstance(given, Pipeline) and takes_texts(given) and is_classifier(given):
        source = EvidenceSource(given[:-1], given[-1], name=type(given[-1]).__name__)
    elif isinstance(given, Learner) or (isinstance(given, BaseEstimator) and is_classifier(given)):
        called = name_of(type(given)) or type(given).__name__
        source = EvidenceSource(as_learner(given).representation(), given, name=called)
    elif isinstance(given, BaseEstimator) and hasattr(given, "transform"):
        source = EvidenceSource(given)
    else:
        cure = "Give an EvidenceSource, a classifier, a view or a learner."
        raise InputError(f"{given!r} is no source of evidence", cure=cure)
    return source.set_params(name=name) if name else source


def _unlabelled(view: View, X: Entities) -> Matrix:
    others = some_of(np.setdiff1d(population(X).index, X.index), _MOST_UNLABELLED)
    vectors = view.rows_of(X.select(others))
    return vectors[row_counts(vectors) > 0]


def _prepared(learner: Learner, vectors: Matrix) -> Matrix:
    if learner.takes_any_matrix:
        return sparse.csr_array(vectors) if sparse.isspmatrix(vectors) else vectors
    return sparse.csr_array(vectors, dtype=float)
