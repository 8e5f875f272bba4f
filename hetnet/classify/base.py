"""The contract of every classifier."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, starmap
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from hetnet.augment.base import augments_vectors
from hetnet.classify.context import ScoreContext
from hetnet.classify.labelling import predictions_of
from hetnet.decide import Decider, FixedCut, RCut, SCutFBR
from hetnet.decide.certainty import fit_certainty
from hetnet.errors import InputError, unknown_name
from hetnet.evaluate import Outcome, folds
from hetnet.evaluate.abridged import Table, gather, in_chunks, joined, mapped, some_rows
from hetnet.evaluate.splits import Split
from hetnet.graph import Class, Entities, Labels, align
from hetnet.graph.labels import check_row_each
from hetnet.matrices import normalise_rows, row_chunks
from hetnet.parallel import in_threads
from hetnet.reporting import track
from hetnet.represent.context import augmented, check_augmenters, fit_augmenters
from hetnet.results import Explanation, Predictions

T = TypeVar("T")


class Classifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn estimator over `Entities` or a list of strings.

    A subclass stores `augment`, `decide` and `random_state` with its own settings, and gives
    `_fit` and `_scores`. Whatever needs cross-validation (`held_out_`, thresholds, certainty)
    is computed when it is first used.
    """

    augment: Sequence[Any]
    decide: Decider | None
    random_state: Any

    # Whether the model also scores the vocabulary's classes that have no example.
    _scores_unseen_classes = False

    def _fit(self, X: Entities, labels: Labels) -> None:
        """Learn. A class may have no member."""
        raise NotImplementedError

    def _scores(self, X: Entities) -> np.ndarray:
        """Entities by classes, none negative. A row of zeros means that there is no evidence."""
        raise NotImplementedError

    def _held_out(self, X: Entities, labels: Labels) -> Table:
        """`_scores` of the training entities, each as if its own label were unknown."""

        def scorer(train: np.ndarray) -> Callable[[Entities], np.ndarray]:
            model = clone(self)
            model.training_, model.labels_ = X[train], labels[train]
            model._fit(X[train], labels[train])
            return model._scores

        return self._by_folds(scorer)

    def _check(self, X: Entities, labels: Labels) -> None:
        """Refuse settings that do not fit the data, before any time is spent."""
        if self.decide is not None:
            clone(self.decide).prepare(X, labels)
        check_augmenters(self.augment, X, labels)

    def _default_decider(self) -> Decider:
        """The thresholds of a multi-label task, unless `decide` is given."""
        return SCutFBR()

    def _explain(self, X: Entities, column: int) -> Explanation:
        """The `Explanation` of one entity's score for a class."""
        raise InputError(f"{type(self).__name__} cannot explain its scores", cure="Use auto.")

    def fit(self, X: Any, y: Any) -> Self:
        """`y` has a class per entity, a set of classes per entity, or is an indicator matrix."""
        X = Entities.of(X)
        labels = Labels.of(y, X.classes.ids)
        check_row_each(X, labels)
        if not labels.matrix.nnz:
            raise InputError("there are no labels", cure="Label some entities first.")
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.classes_ = labels.classes
        if self._scores_unseen_classes and all(label in X.classes for label in labels.classes):
            unseen = np.setdiff1d(X.classes.ids, labels.classes.astype(str))
            labels = labels.over([*labels.classes, *unseen])
        self.training_, self.labels_ = X, labels
        self._check(X, labels)
        self._fit(X, labels)
        self.augmenters_: list[Any] = []
        if on_scores := [a for a in self.augment if not augments_vectors(a)]:
            context = ScoreContext(self, self._held_out(X, labels))
            self.augmenters_, _ = fit_augmenters(on_scores, context, context.held_out, X, labels)
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """The method's own scores, after augmenters, with a column per `labels_.classes`."""
        X, width = self._aligned(X), len(self.labels_.classes)

        def scores(rows: slice) -> np.ndarray:
            part = X[rows]
            return np.maximum(augmented(self.augmenters_, self._scores(part), part), 0)

        found = list(self._each(scores, list(row_chunks((len(X), width))), "Scoring"))
        return found[0] if len(found) == 1 else np.vstack(found or [np.zeros((0, width))])

    def as_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """`class_scores` brought between 0 and 1; a row without evidence gets the prior."""
        scores = np.where(scores.any(axis=1, keepdims=True), scores, self.labels_.prior)
        if not self.labels_.multilabel:
            return normalise_rows(scores)
        return scores / np.maximum(1, scores.max(axis=1, keepdims=True))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Scores from 0 to 1, a column per `classes_`. For a single label each row sums to 1."""
        scores = self.class_scores(X)
        probabilities = self.as_probabilities(scores)[:, : len(self.classes_)]
        return probabilities if self.labels_.multilabel else normalise_rows(probabilities)

    def predict(self, X: Any) -> np.ndarray:
        """A class per entity or, on a multi-label task, an indicator matrix."""
        probabilities = self.as_probabilities(self.class_scores(X))
        probabilities[:, len(self.classes_) :] = 0
        assigned = self.decider_.decide(probabilities)[:, : len(self.classes_)]
        if self.labels_.multilabel:
            return assigned.astype(np.int8)
        return self.classes_[(probabilities[:, : len(self.classes_)] + assigned).argmax(axis=1)]

    def classify(
        self, X: Any, *, top: int | None = None, min_score: float | None = None, keep: int = 10
    ) -> Predictions:
        """Label entities. `top` and `min_score` replace the learned thresholds.

        The result keeps the scores of each entity's assigned classes and `keep` best ones.
        """
        return predictions_of(self, self._aligned(X), self._decider(top, min_score), keep)

    def explain(self, entity: str | Entities, label: str | None = None) -> Explanation:
        """Why an entity, by id or as one row of `Entities`, has its score for a class."""
        check_is_fitted(self)
        if isinstance(entity, str):
            graph, hiding = self.training_.graph, self.training_.hiding
            entity = self.training_.select(
                np.array([graph.naming.find(entity, hiding.members(graph))])
            )
        X = self._aligned(entity)
        if label is None:
            label = self.labels_.classes[self.as_probabilities(self.class_scores(X))[0].argmax()]
        column, member = self._column_of(label, X)
        found = replace(self._explain(X, column), entity=X.ids[0], name=X.names[0])
        return replace(found, label=member.id, label_name=member.name)

    def outcome(
        self,
        X: Any = None,
        y: Any = None,
        *,
        top: int | None = None,
        min_score: float | None = None,
    ) -> Outcome:
        """Scores and decisions beside the truth: on a test set, or else cross-validated."""
        check_is_fitted(self)
        if X is None and top is None and min_score is None:
            return self.held_out_
        decider, width = self._decider(top, min_score), len(self.labels_.classes)
        if X is None:
            truth, scores = self.labels_, self.held_out_.scores
        else:
            truth = Labels.of(y, self.classes_.tolist()).over(self.labels_.classes)
            X = self._aligned(X)
            check_row_each(X, truth)
            parts = track(list(row_chunks(shape := (len(X), width))), "Testing")
            scores = gather(
                shape, ((rows, self.as_probabilities(self.class_scores(X[rows]))) for rows in parts)
            )
        scores, assigned = (_widened(t, truth) for t in (scores, decider.decide_all(scores)))
        return Outcome(truth, scores, assigned, decider.measures(truth, assigned))

    def held_out_scores(self) -> np.ndarray:
        """`class_scores` of the training entities, each from a model that never saw its label."""
        check_is_fitted(self)
        return np.asarray(self._held_out_table())

    @cached_property
    def held_out_(self) -> Outcome:
        """The cross-validated outcome. Even its thresholds come from the other folds."""
        labels, scores = self.labels_, mapped(self.as_probabilities, self._held_out_table())
        decider = self._unfitted_decider()

        def decided(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, Table]:
            decider.fit(some_rows(scores, train), labels[train])
            return test, decider.decide_all(some_rows(scores, test))

        if labels.multilabel and len(labels) > 1 and not decider.needs_batch:
            assigned = joined(labels.shape, starmap(decided, folds(labels, seed=self.random_state)))
        else:
            assigned = decider.fit(scores, labels).decide_all(scores)
        return Outcome(labels, scores, assigned, decider.measures(labels, assigned))

    @cached_property
    def decider_(self) -> Decider:
        learns = self.labels_.multilabel or self.decide is not None
        scores = self.held_out_.scores if learns else np.empty(0)
        return self._unfitted_decider().fit(scores, self.labels_)

    @cached_property
    def certainty_(self) -> Any:
        return fit_certainty(self.held_out_, self.decider_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    @property
    def _vector_augmenters(self) -> list[Any]:
        return [augmenter for augmenter in self.augment if augments_vectors(augmenter)]

    def _aligned(self, X: Any) -> Entities:
        check_is_fitted(self)
        return align(Entities.of(X), self.training_)

    def _column_of(self, label: Any, X: Entities) -> tuple[int, Class]:
        """The class with this id or name, after its column."""
        ids = self.labels_.classes.astype(str).tolist()
        member = X.classes.find(str(label)) or X.classes[label]
        if member.id not in ids:
            raise unknown_name("class", member.id, ids)
        return ids.index(member.id), member

    @property
    def _is_thread_safe(self) -> bool:
        """Whether several threads may score at once, after one has filled the caches."""
        return False

    def _each(self, work: Callable[[slice], T], parts: list[slice], title: str) -> Iterable[T]:
        first = list(map(work, parts[:1]))
        if len(parts) < 2:
            return first
        run: Any = in_threads if self._is_thread_safe else map
        return track(chain(first, run(work, parts[1:])), title, len(parts))

    def _folds(self) -> Iterable[Split]:
        """No folds for a single entity, which then has no evidence."""
        splits = folds(self.labels_, seed=self.random_state) if len(self.labels_) > 1 else []
        return track(splits, "Cross-validating")

    def _held_out_table(self) -> Table:
        X, labels = self.training_, self.labels_
        if len(X) < 2:
            return np.zeros(labels.shape)
        if not self.augmenters_:
            return self._held_out(X, labels)
        # Augmenters spread scores, which could hand an entity its own label: refit everything.
        return self._by_folds(lambda train: clone(self).fit(X[train], labels[train]).class_scores)

    def _by_folds(self, scorer: Callable[[np.ndarray], Callable[[Entities], np.ndarray]]) -> Table:
        """Each fold's scores, by what `scorer` makes of the positions of the other entities."""

        def by_position(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            scores = scorer(train)
            return lambda rows: np.asarray(scores(self.training_[rows]), float)

        return self._by_rows(by_position)

    def _by_rows(self, scorer: Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]) -> Table:
        """Like `_by_folds`, for what scores training entities by their positions."""

        def parts() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for train, test in self._folds():
                scores = scorer(train)
                for rows in row_chunks((len(test), self.labels_.shape[1])):
                    yield test[rows], scores(test[rows])

        return gather(self.labels_.shape, parts())

    def _unfitted_decider(self) -> Decider:
        if self.decide is not None:
            return clone(self.decide).prepare(self.training_, self.labels_)
        return self._default_decider() if self.labels_.multilabel else RCut(1)

    def _decider(self, top: int | None, min_score: float | None) -> Decider:
        return self.decider_ if top is None and min_score is None else FixedCut(top, min_score)


def as_classifier(model: Any) -> Classifier:
    if not isinstance(model, Classifier):
        cure = "Put it inside a ContentClassifier."
        raise InputError(f"a {type(model).__name__} takes no entities", cure=cure)
    return model


def _widened(table: Table, truth: Labels) -> Table:
    """The truth may have classes that the model has never heard of."""
    more = truth.shape[1] - table.shape[1]
    if not more:
        return table
    return in_chunks(truth.shape, lambda rows: np.pad(table[rows], ((0, 0), (0, more))))
