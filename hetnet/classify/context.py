"""What a classifier shows to its augmenters of scores, and what makes up for them afterwards."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hetnet.core.matrices import normalise_rows, row_chunks
from hetnet.core.registry import register
from hetnet.evaluate.held_out import inner_folds
from hetnet.evaluate.score_tables import ScoreTable, gather, some_rows
from hetnet.features.context import Context, augmented, fit_augmenters
from hetnet.graph import Entities, Labels
from hetnet.graph.joining import text_fields, with_only_text
from hetnet.graph.needs import Need, inner_parts, needs_of
from hetnet.learners.loss import fitting_rows, logistic_weights, probabilities

# Each of these folds may be cross-validated in turn, so they are few.
_FOLDS = 3


@register("score-context")
class ScoreContext(Context):
    """A classifier's scores before any augmenter; out-of-fold for its training entities."""

    objective = "score"
    stores = ("model", "table", "field_tables")
    # While augmenters are fitted, the folds that `apart` has needed so far.
    _folds: list[tuple[np.ndarray, ScoreContext]] | None = None
    _was_read = False

    def __init__(self, model: Any, table: ScoreTable | None = None) -> None:
        self.model, self.table = model, table
        self.field_tables: dict[str, ScoreTable] = {}

    @property
    def columns(self) -> list[str]:
        return self.model.labels_.classes.astype(str).tolist()

    @property
    def held_out(self) -> ScoreTable:
        return self.model._plain_held_out if self.table is None else self.table

    def values(self, X: Entities) -> np.ndarray:
        if self._folds is not None:
            self._was_read = True
        return self._scores(X, lambda: self.held_out)

    def fields(self, X: Entities) -> dict[str, np.ndarray]:
        return {name: self._field(X, name) for name in text_fields(X.graph)}

    def apart(self, X: Entities) -> Iterator[tuple[np.ndarray, Context]]:
        rows = self.model.training_.rows_by_entity(X.graph)[X.index]
        rest = np.ones(len(X), bool)
        for test, context in self._without_each_fold() if self._folds is not None else ():
            inside = np.isin(rows, test)
            rest &= ~inside
            if inside.any():
                yield np.flatnonzero(inside), context
        if rest.any():
            yield np.flatnonzero(rest), self

    def fit(self, augmenters: Sequence[Any], rows: np.ndarray) -> list[Any]:
        """Copies of the augmenters, fitted on the held-out scores of some training entities."""
        X, labels = self.model.training_[rows], self.model.labels_[rows]
        self._folds = self._folds or []
        values = some_rows(self.held_out, rows) if len(rows) else np.zeros(labels.shape)
        return fit_augmenters(augmenters, self, values, X, labels)

    def cross_fitted(self, augmenters: Sequence[Any]) -> ScoreTable:
        """The held-out scores, after augmenters that were fitted on the other folds'.

        No model is trained for that, unless an augmenter reads the scores of other entities.
        """
        model, X = self.model, self.model.training_

        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            fitted = self.fit(augmenters, train)
            return lambda rows: np.maximum(augmented(fitted, self.held_out[rows], X[rows]), 0)

        def refitting(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            inner = model._fitted_on(train)
            fitted = (context := ScoreContext(inner)).fit(augmenters, np.arange(len(train)))
            context.settle()
            return lambda rows: np.maximum(augmented(fitted, inner._scores(X[rows]), X[rows]), 0)

        self._was_read = False
        table = model._by_folds(scorer)
        # Without `apart`, a neighbour's score could hand an entity its own label.
        return model._by_folds(refitting) if self._was_read else table

    def settle(self) -> None:
        """Drop what only the fitting of augmenters needs."""
        self._folds, self._was_read = None, False

    @property
    def _needs(self) -> list[Need]:
        return [*self.model._needs, *needs_of(*inner_parts(self.model, without="augmenters_"))]

    def _scores(self, X: Entities, held_out: Callable[[], ScoreTable]) -> np.ndarray:
        rows = self.model.training_.rows_by_entity(X.graph)[X.index]
        scores = np.zeros((len(X), len(self.model.labels_.classes)))
        if (rows >= 0).any():
            scores[rows >= 0] = held_out()[rows[rows >= 0]]
        if (rows < 0).any():
            scores[rows < 0] = self.model._scores(X[rows < 0])
        return scores

    def _field(self, X: Entities, name: str) -> np.ndarray:
        training, shape = self.model.training_, self.model.labels_.shape

        def blocks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            narrowed, known = with_only_text(training, name, training), training.graph.fields
            for test, context in self._without_each_fold():
                for rows in (test[part] for part in row_chunks((len(test), shape[1]))):
                    yield rows, context.model._scores(narrowed[rows]) * (name in known)

        def held_out() -> ScoreTable:
            if name not in self.field_tables:
                self.field_tables[name] = gather(shape, blocks())
            return self.field_tables[name]

        return self._scores(with_only_text(X, name, training), held_out)

    def _without_each_fold(self) -> list[tuple[np.ndarray, ScoreContext]]:
        model, found = self.model, [] if self._folds is None else self._folds
        for train, test in [] if found else inner_folds(model.labels_, model.random_state, _FOLDS):
            found.append((test, ScoreContext(model._fitted_on(train))))
        return found


@register("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    """Makes augmented scores probabilities again, without changing an entity's order of classes.

    Log-odds are a·log s + c, and for several labels also − b·log(1 − s). A zero stays zero.
    """

    weights: np.ndarray
    multilabel: bool
    floor: float = 1e-7

    @classmethod
    def fit(cls, scores: ScoreTable, labels: Labels) -> Calibration:
        rows, draft = fitting_rows(labels), cls(np.empty(0), labels.multilabel)
        features = draft._features(scores[rows])
        weights = logistic_weights(features, labels[rows], [1.0] * len(features), penalty=1.0)
        weights[0] = max(weights[0], 0.05)
        return cls(weights, labels.multilabel)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        parts = (w * f for w, f in zip(self.weights, self._features(scores), strict=False))
        chances = probabilities(sum(parts, self.weights[-1]), self.multilabel) * (scores > 0)
        return chances if self.multilabel else normalise_rows(chances)

    def _features(self, scores: np.ndarray) -> list[np.ndarray]:
        if not self.multilabel:
            return [np.log(np.maximum(normalise_rows(scores), self.floor**2))]
        return [
            np.log(np.maximum(scores, self.floor**2)),
            -np.log(np.maximum(1 - scores, self.floor)),
        ]
