"""What a classifier shows to its augmenters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import clone

from hetnet.components import register
from hetnet.evaluate import folds
from hetnet.evaluate.abridged import Table, gather
from hetnet.graph import Entities
from hetnet.graph.joining import with_only_text
from hetnet.matrices import row_chunks
from hetnet.represent.context import Context

if TYPE_CHECKING:
    from hetnet.classify.base import Classifier

# Each of these folds may be cross-validated in turn, so they are few.
_FOLDS = 3


@register("score-context")
class ScoreContext(Context):
    """A classifier's scores before any augmenter; out-of-fold for its training entities."""

    objective = "score"

    def __init__(self, model: Classifier, held_out: Table | None = None) -> None:
        self.model = model
        self._held_out = held_out
        self._held_out_fields: dict[str, Table] = {}
        self._folds: list[tuple[np.ndarray, ScoreContext]] = []
        self._fitting = True

    @property
    def columns(self) -> list[str]:
        return self.model.labels_.classes.astype(str).tolist()

    @property
    def held_out(self) -> Table:
        X, labels = self.model.training_, self.model.labels_
        if self._held_out is None:
            self._held_out = (
                self.model._held_out(X, labels) if len(X) > 1 else np.zeros(labels.shape)
            )
        return self._held_out

    def values(self, X: Entities) -> np.ndarray:
        return self._scores(X, lambda: self.held_out)

    def fields(self, X: Entities) -> dict[str, np.ndarray]:
        return {field.name: self._field(X, field.name) for field in X.graph.fields_of("text")}

    def apart(self, X: Entities) -> Iterator[tuple[np.ndarray, Context]]:
        rows = self.model.training_.rows_by_entity(X.graph)[X.index]
        rest = np.ones(len(X), bool)
        for test, context in self._without_each_fold() if self._fitting else ():
            inside = np.isin(rows, test)
            rest &= ~inside
            if inside.any():
                yield np.flatnonzero(inside), context
        if rest.any():
            yield np.flatnonzero(rest), self

    def settle(self) -> None:
        self._folds, self._fitting = [], False

    def _scores(self, X: Entities, held_out: Callable[[], Table]) -> np.ndarray:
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

        def held_out() -> Table:
            if name not in self._held_out_fields:
                self._held_out_fields[name] = gather(shape, blocks())
            return self._held_out_fields[name]

        return self._scores(with_only_text(X, name, training), held_out)

    def _without_each_fold(self) -> list[tuple[np.ndarray, ScoreContext]]:
        X, labels = self.model.training_, self.model.labels_
        if not self._folds and len(X) > 1:
            for train, test in folds(labels, _FOLDS, self.model.random_state):
                model = clone(self.model)
                model.training_, model.labels_ = X[train], labels[train]
                model._fit(X[train], labels[train])
                self._folds.append((test, ScoreContext(model)))
        return self._folds
