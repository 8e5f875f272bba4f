"""The contract of every classifier."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, starmap
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from hetnet.augment.base import Augmenter, augments_vectors
from hetnet.classify.context import Calibration, ScoreContext
from hetnet.classify.display import model_html
from hetnet.classify.forward import later_rows, tested_forward
from hetnet.classify.known_words import KnownWords
from hetnet.classify.labelling import predictions_of, revision_of
from hetnet.classify.news import News, without_unlabelled
from hetnet.core.cache import cache_of, derived
from hetnet.core.errors import InputError, unknown_name
from hetnet.core.frames import is_frame
from hetnet.core.matrices import normalise_rows, row_chunks
from hetnet.core.notices import track
from hetnet.core.parallel import in_threads
from hetnet.core.settings import DefaultParts, estimator
from hetnet.decide import Decider, FixedCut, RCut, SCutFBR
from hetnet.decide.certainty import fit_certainty
from hetnet.evaluate import Outcome
from hetnet.evaluate.held_out import Scorer, by_folds, inner_folds
from hetnet.evaluate.score_tables import ScoreTable, gather, in_chunks, joined, mapped, some_rows
from hetnet.evaluate.splits import Split
from hetnet.features.context import augmented, check_augmenters
from hetnet.formats.loading import as_entities
from hetnet.graph import Class, Entities, Labels, align
from hetnet.graph.classes import NO_CLASS
from hetnet.graph.exploring import HasLinks
from hetnet.graph.labels import check_row_each, checked_weights
from hetnet.graph.needs import Need
from hetnet.graph.snapshots import (
    at_its_date,
    by_snapshots,
    for_training,
    has_dated_links,
    heeds_time,
)
from hetnet.graph.timed_tasks import Time, with_time
from hetnet.graph.timeline import uncut
from hetnet.results import Explanation, Predictions
from hetnet.results.explanation import Contribution, merge_sources

T = TypeVar("T")

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


@estimator(kw_only=True)
class _Settings:
    augment: Sequence[Any] = ()
    decide: Decider | None = None
    random_state: Any = 0


class Classifier(_Settings, DefaultParts, ClassifierMixin, BaseEstimator):
    """A scikit-learn estimator over `Entities`, a data frame, a matrix or a list of strings.

    A subclass gives `_fit` and `_scores`, and keeps `augment`, `decide` and `random_state` among
    its settings. Whatever needs cross-validation (`held_out_`, thresholds, certainty) is computed
    when it is first used, and kept beside the model, which stays as it was.
    """

    # Whether the model also scores the vocabulary's classes that have no example.
    _scores_unseen_classes = False
    # Whether `_fit` heeds `labels.weights`.
    _takes_weights = False
    stores: ClassVar[Any] = (
        *("classes_", "training_", "labels_", "augmenters_", "calibration_"),
        *("held_out_", "decider_", "certainty_", "labels_before_log_", "known_words_"),
        "later_",
    )
    calibration_: Calibration | None = None
    known_words_: KnownWords | None = None

    def _fit(self, X: Entities, labels: Labels) -> None:
        """Learn. A class may have no member."""
        raise NotImplementedError

    def _scores(self, X: Entities) -> np.ndarray:
        """Entities by classes, none negative. A row of zeros means that there is no evidence."""
        raise NotImplementedError

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        """`_scores` of the training entities, each as if its own label were unknown."""

        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            model = self._fitted_on(train)
            return lambda rows: np.asarray(model._dated_scores(X[rows]), float)

        return self._by_folds(scorer)

    def _check(self, X: Entities, labels: Labels) -> None:
        """Refuse settings that do not fit the data, before any time is spent."""
        if self.decide is not None:
            clone(self.decide).prepare(X, labels)
        check_augmenters(self.augment, X, labels)

    def _starts_from_names(self, X: Entities, labels: Labels) -> bool:
        """Whether it finds the task's listed classes by their names, and so needs no label."""
        return False

    def _known_words(self, X: Entities) -> KnownWords | None:
        """The words of the training entities, if the fitted model reads words."""
        return None

    def _default_decider(self) -> Decider:
        """The thresholds of a multi-label task, unless `decide` is given."""
        return SCutFBR()

    def _explain(self, X: Entities, column: int) -> Explanation:
        """The `Explanation` of one entity's score for a class."""
        raise InputError(f"{type(self).__name__} cannot explain its scores", cure="Use auto.")

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, time: Time | None = None) -> Self:
        """`y` has a class per entity, a set of classes per entity, or is an indicator matrix.

        `time` is as for `graph.task`, for entities that come from no task, such as a frame's rows.
        """
        X = as_entities(X, y=y)
        labels = Labels.of(y, X.classes.ids)
        check_row_each(X, labels)
        if sample_weight is not None:
            X, labels = _weighted(X, labels, sample_weight)
        if time:
            X, labels = with_time(X, labels, time)
        if labels.weights is not None and not self._takes_weights:
            problem = f"{type(self).__name__} takes no sample weights but 0 and 1"
            raise InputError(problem, cure="Leave them out, or use another model.")
        if self._starts_from_names(X, labels):
            labels = labels.over([*labels.classes, *X.classes.listed, NO_CLASS])
        elif not labels.matrix.nnz:
            more = ", or use the model auto, which starts from names" * bool(X.classes.listed)
            raise InputError("there are no labels", cure=f"Label some entities first{more}.")
        return self._learn(X, labels, self._fit)

    def update(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Take in more labels, corrected ones, or new entities, of the same graph or another.

        `y` is as for `fit`; None, for all or for one entity, leaves its labels as they are. If the
        update fails, the model stays as it was.
        """
        if not hasattr(self, "training_"):
            return self.fit(X, y, sample_weight)
        state, cache = dict(vars(self)), dict(cache_of(self))
        try:
            news = News.of(self._to_learn(X), y, self, sample_weight)
            if news.changed or news.X.graph is not self.training_.graph:
                self._update(news)
            if before := state.get("labels_before_log_"):
                self.labels_before_log_ = news.added_to(*before)
        except BaseException:
            for now, then in ((self.__dict__, state), (cache_of(self), cache)):
                now.clear()
                now.update(then)
            raise
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = (), sample_weight: Any = None) -> Self:
        """`update` under scikit-learn's name. `classes` may list some that have no example yet."""
        if y is None:
            return self.update(X, y, sample_weight)
        X, y, sample_weight = without_unlabelled(self._to_learn(X, y), y, sample_weight)
        classes = [] if classes is None else list(classes)
        known = getattr(self, "classes_", np.array(classes)).tolist()
        return self.update(X, Labels.of(y, X.classes.ids or known).over(classes), sample_weight)

    def _update(self, news: News) -> None:
        self.fit(news.X, news.labels)

    def _learn(self, X: Entities, labels: Labels, fit: Callable[[Entities, Labels], Any]) -> Self:
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        cache_of(self).clear()
        self.classes_ = labels.classes
        if NO_CLASS in (found := labels.classes.tolist()) and len(found) > 1:
            # Past the columns of `classes_`, it is out of the reach of `predict`.
            labels = labels.over(label for label in found if label != NO_CLASS)
            self.classes_ = labels.classes[:-1]
        if self._scores_unseen_classes and all(label in X.classes for label in self.classes_):
            unseen = np.setdiff1d(X.classes.ids, labels.classes.astype(str)).tolist()
            if labels.classes.dtype.kind not in "UO":
                # Labels that came as numbers stay numbers.
                are_whole = labels.classes.dtype.kind in "iu"
                unseen = [int(id) for id in unseen if are_whole and _INTEGER.fullmatch(id)]
            labels = labels.over([*labels.classes, *unseen])
        X = X if uncut(X.graph) is X.graph else replace(X, graph=uncut(X.graph))
        labels = replace(labels, times=X.times)
        self.training_, self.labels_ = X, labels
        self._check(X, labels)
        fit(X := for_training(X), labels)
        self.known_words_ = self._known_words(X)
        self.augmenters_: list[Any] = []
        if self._score_augmenters:
            self._fit_score_augmenters()
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """The method's own scores, after augmenters, with a column per `labels_.classes`."""
        X, width = self._aligned(X), len(self.labels_.classes)

        def scores(rows: slice) -> np.ndarray:
            found = np.maximum(self._dated_scores(X[rows], self.augmenters_), 0)
            return self.calibration_(found) if self.calibration_ else found

        found = list(self._each(scores, list(row_chunks((len(X), width))), "Scoring"))
        return found[0] if len(found) == 1 else np.vstack(found or [np.zeros((0, width))])

    def as_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """`class_scores` brought between 0 and 1; a row without evidence gets the prior."""
        scores = np.where(scores.any(axis=1, keepdims=True), scores, self._prior)
        return as_shares(scores, self.labels_.multilabel)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Scores from 0 to 1, a column per `classes_`. For a single label each row sums to 1."""
        scores = self.class_scores(X)
        probabilities = self.as_probabilities(scores)[:, : len(self.classes_)]
        return probabilities if self.labels_.multilabel else normalise_rows(probabilities)

    @available_if(lambda self: self.labels_.multilabel)
    def decision_function(self, X: Any) -> np.ndarray:
        """`predict_proba`, which scikit-learn's scorers misread for two classes of several."""
        return self.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        """A class per entity or, on a multi-label task, an indicator matrix."""
        probabilities, assigned = self._decided(X)
        if self.labels_.multilabel:
            return assigned.astype(np.int8)
        return self.classes_[(probabilities + 2 * assigned).argmax(axis=1)]

    def classify(
        self,
        X: Any,
        *,
        top: int | None = None,
        min_score: float | None = None,
        keep: int = 10,
        together: bool = True,
    ) -> Predictions:
        """Label entities. `top` and `min_score` replace the learned thresholds.

        The result keeps the scores of each entity's assigned classes and `keep` best ones.
        Unless `together` is false, certainty falls for entities that seem to form an unknown class.
        """
        found = predictions_of(
            self, self._aligned(X), self._decider(top, min_score), keep, together
        )
        return replace(found, frame_index=getattr(X, "index", None)) if is_frame(X) else found

    def explain(self, entity: Any, label: str | None = None) -> Explanation:
        """Why an entity, by id or as one row of `X`, has its score for a class."""
        check_is_fitted(self)
        if isinstance(entity, str):
            graph, hiding = self.training_.graph, self.training_.hiding
            if graph.report.sampled_from:
                cure = "Name the data again: with --in FILE, or in Python with a LargeGraph."
                raise InputError("the model holds only a sample of its graph", cure=cure)
            entity = self.training_.select(
                np.array(
                    [
                        graph.naming.find(
                            entity, np.union1d(hiding.members(graph), self.training_.index)
                        )
                    ]
                )
            )
        X = self._aligned(entity)
        if label is None:
            label = self.labels_.classes[self.as_probabilities(self.class_scores(X))[0].argmax()]
        column, member = self._column_of(label, X)
        found = replace(self._explain(self._as_scored(X), column), entity=X.ids[0], name=X.names[0])
        return replace(found, label=member.id, label_name=member.name)

    def outcome(
        self,
        X: Any = None,
        y: Any = None,
        *,
        top: int | None = None,
        min_score: float | None = None,
    ) -> Outcome:
        """Scores and decisions beside the truth: on a test set, or else on `estimated_on_`."""
        check_is_fitted(self)
        if X is None and top is None and min_score is None:
            return self._estimate
        decider, width = self._decider(top, min_score), len(self.labels_.classes)
        if X is None:
            truth, scores = self._estimate.truth, self._estimate.scores
        else:
            truth = Labels.of(y, self.classes_.tolist()).over(self.labels_.classes)
            X = self._aligned(X)
            check_row_each(X, truth)
            parts = track(list(row_chunks(shape := (len(X), width))), "Testing")
            scores = gather(
                shape, ((rows, self.as_probabilities(self.class_scores(X[rows]))) for rows in parts)
            )
        competes = (self.labels_.classes.astype(str) != NO_CLASS) | (decider is self.decider_)
        assigned = decider.decide_all(
            scores if competes.all() else mapped(competes.__mul__, scores)
        )
        scores, assigned = (_widened(table, truth) for table in (scores, assigned))
        return Outcome(truth, scores, assigned, decider.measures(truth, assigned))

    def held_out_scores(self) -> np.ndarray:
        """`class_scores` of the training entities, each from a model that never saw its label."""
        check_is_fitted(self)
        return np.asarray(self._held_out_table())

    @derived
    def held_out_(self) -> Outcome:
        """The cross-validated outcome. Even its thresholds come from the other folds."""
        labels, scores = self.labels_, mapped(self.as_probabilities, self._held_out_table())
        decider = self._unfitted_decider()

        def decided(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, ScoreTable]:
            decider.fit(some_rows(scores, train), labels[train])
            return test, decider.decide_all(some_rows(scores, test))

        if labels.multilabel and len(labels) > 1 and not decider.needs_batch:
            assigned = joined(
                labels.shape, starmap(decided, inner_folds(labels, self.random_state))
            )
        else:
            assigned = decider.fit(scores, labels).decide_all(scores)
        return Outcome(labels, scores, assigned, decider.measures(labels, assigned))

    @derived
    def later_(self) -> Outcome:
        """The outcome on the later training entities, from models that knew only earlier ones."""
        return tested_forward(self)

    @property
    def estimated_on_(self) -> Entities:
        """The entities of `outcome()`: all that trained or, if they have dates, the later ones."""
        return self.training_[later_rows(self.labels_)]

    @property
    def _estimate(self) -> Outcome:
        return self.later_ if self.labels_.is_timed else self.held_out_

    @derived
    def decider_(self) -> Decider:
        learns = self.labels_.multilabel or self.decide is not None
        scores = self.held_out_.scores if learns else np.empty(0)
        return self._unfitted_decider().fit(scores, self.labels_)

    @derived
    def certainty_(self) -> Any:
        return fit_certainty(self._estimate, self.decider_)

    @property
    def n_features_in_(self) -> int:
        """The number of columns, if `X` was a table."""
        if not (columns := self.training_.graph.report.frame_columns):
            raise AttributeError("n_features_in_")
        return len(columns)

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The names of the columns, if `X` was a data frame."""
        if not any(columns := self.training_.graph.report.frame_columns):
            raise AttributeError("feature_names_in_")
        return np.array(columns, object)

    def _html_repr(self) -> str:
        """scikit-learn shows this in a notebook."""
        return model_html(self) if hasattr(self, "labels_") else super()._html_repr()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    @property
    def _needs(self) -> list[Need]:
        return [HasLinks()]

    @property
    def _reads_graph(self) -> bool:
        """Whether it reads more of the graph than its `_needs`, and its entities' own content."""
        return False

    @property
    def _prior(self) -> np.ndarray:
        return self.labels_.prior

    @property
    def _vector_augmenters(self) -> list[Any]:
        return [augmenter for augmenter in self.augment if augments_vectors(augmenter)]

    @property
    def _score_augmenters(self) -> list[Any]:
        return [augmenter for augmenter in self.augment if not augments_vectors(augmenter)]

    @property
    def _is_calibrated(self) -> bool:
        """Whether `_scores` are probabilities, which must be so again after augmenters."""
        return False

    def _fit_score_augmenters(self) -> None:
        given = self._score_augmenters
        learn = self._is_calibrated or any(type(a).fit is not Augmenter.fit for a in given)
        context = ScoreContext(self, self._plain_held_out if learn else None)
        self.augmenters_ = context.fit(given, np.arange(len(self.labels_) * learn))
        if self._is_calibrated and len(self.labels_) > 1:
            plain = context.held_out
            table = cache_of(self)["augmented"] = context.cross_fitted(given)
            if not all(np.allclose(table[rows], plain[rows]) for rows in row_chunks(table.shape)):
                self.calibration_ = Calibration.fit(table, self.labels_)
        context.settle()

    def _decided(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Scores and decisions for `classes_`, of which deprecated ones get none."""
        X, width = self._aligned(X), len(self.classes_)
        revision = revision_of(self, X).within([X.classes[c] for c in self.labels_.classes])
        scores = revision.moved(self.as_probabilities(self.class_scores(X)))
        scores[:, width:] = 0
        assigned = self.decider_.decide(scores) & revision.in_use
        return np.where(revision.in_use, scores, -1)[:, :width], assigned[:, :width]

    def _aligned(self, X: Any) -> Entities:
        check_is_fitted(self)
        return align(as_entities(X, self.training_), self.training_)

    def _to_learn(self, X: Any, y: Any = None) -> Entities:
        return as_entities(X, getattr(self, "training_", None), y=y, learning=True)

    def _needs_snapshots(self, X: Entities) -> bool:
        """A model that was trained as of one date may hold parts that know nothing of dates."""
        is_safe = heeds_time(self, "_scores") and self.training_.times is not None
        return has_dated_links(X) and not is_safe

    def _as_scored(self, X: Entities) -> Entities:
        """One entity in the graph in which it gets its scores."""
        return at_its_date(X) if self._needs_snapshots(X) else X

    def _dated_scores(self, X: Entities, augmenters: Sequence[Any] = ()) -> np.ndarray:
        """`_scores` after some augmenters, from no row that is later than an entity."""

        def scores(part: Entities, _: Any = None) -> np.ndarray:
            return augmented(augmenters, self._scores(part), part)

        return by_snapshots(X, self, scores) if self._needs_snapshots(X) else scores(X)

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
        threads = getattr(self, "n_jobs", -1) if self._is_thread_safe else 1
        return track(chain(first, in_threads(work, parts[1:], threads)), title, len(parts))

    def _folds(self) -> list[Split]:
        return inner_folds(self.labels_, self.random_state)

    def _held_out_table(self) -> ScoreTable:
        if not self.augmenters_ or len(self.labels_) < 2:
            return self._plain_held_out
        if (table := cache_of(self).get("augmented")) is None:
            context = ScoreContext(self, self.augmenters_[0].context_.table)
            table = cache_of(self)["augmented"] = context.cross_fitted(self._score_augmenters)
        return mapped(self.calibration_, table) if self.calibration_ else table

    @derived
    def _plain_held_out(self) -> ScoreTable:
        X, labels = self.training_, self.labels_
        return self._held_out(X, labels) if len(X) > 1 else np.zeros(labels.shape)

    def _fitted_on(self, rows: np.ndarray) -> Self:
        """A copy that has learned from some training entities, without augmenters of scores."""
        model = clone(self)
        model.training_, model.labels_ = self.training_[rows], self.labels_[rows]
        model._fit(model.training_, model.labels_)
        return model

    def _by_folds(self, scorer: Scorer) -> ScoreTable:
        return by_folds(self.labels_.shape, self._folds(), scorer)

    def _unfitted_decider(self) -> Decider:
        if self.decide is not None:
            return clone(self.decide).prepare(self.training_, self.labels_)
        return self._default_decider() if self.labels_.multilabel else RCut(1)

    def _decider(self, top: int | None, min_score: float | None) -> Decider:
        return self.decider_ if top is None and min_score is None else FixedCut(top, min_score)


def as_shares(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    """Scores from 0 to 1, which for a single label sum to 1."""
    if multilabel:
        return scores / np.maximum(1, scores.max(axis=1, keepdims=True))
    return normalise_rows(scores)


def additive(
    parts: Iterable[Contribution], model: Classifier, X: Entities, column: int, baseline: float = 0
) -> Explanation:
    """From parts that add up, with `baseline`, to a classifier's own score before augmenters."""
    parts, scores = list(parts), model.class_scores(X)
    score = float(model.as_probabilities(scores)[0, column])
    if not scores.any():
        return Explanation("", "", "", "", score, baseline=score)
    if model.augmenters_:
        change = scores[0, column] - model._scores(X)[0, column]
        parts.append(Contribution("the augmenters", float(change)))
    # Scores become probabilities by one factor for all of an entity's classes.
    factor = float(model.as_probabilities(scores).max() / scores.max())
    sources = merge_sources(part.scaled(factor) for part in parts)
    return Explanation("", "", "", "", score, baseline * factor, sources)


def as_classifier(model: Any) -> Classifier:
    if not isinstance(model, Classifier):
        cure = "Put it inside a ContentClassifier."
        raise InputError(f"a {type(model).__name__} takes no entities", cure=cure)
    return model


def _widened(table: ScoreTable, truth: Labels) -> ScoreTable:
    """The truth may have classes that the model has never heard of."""
    more = truth.shape[1] - table.shape[1]
    if not more:
        return table
    return in_chunks(truth.shape, lambda rows: np.pad(table[rows], ((0, 0), (0, more))))


def _weighted(X: Entities, labels: Labels, given: Any) -> tuple[Entities, Labels]:
    """Without the entities whose weight is zero."""
    weights = checked_weights(given, len(X))
    kept = weights > 0
    return X[kept], replace(labels, weights=None if (weights[kept] == 1).all() else weights)[kept]
