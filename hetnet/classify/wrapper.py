"""Classifiers that put another one to work on a special kind of problem."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from hetnet.augment.base import with_augmenters
from hetnet.classify.auto import AutoClassifier
from hetnet.classify.base import Classifier, as_classifier
from hetnet.classify.known_words import KnownWords
from hetnet.decide import Decider
from hetnet.evaluate.score_tables import ScoreTable, in_chunks
from hetnet.graph import Entities, Labels
from hetnet.results.explanation import ModelSummary


class Wrapper(Classifier):
    """`classifier` is any classifier, by default `AutoClassifier`; `model_` is its fitted copy."""

    stores: ClassVar[Any] = ("model_",)
    _takes_weights = True
    classifier: Classifier | None
    model_: Classifier

    def summary(self) -> ModelSummary | None:
        """Which sources count in the inner model, if it can tell."""
        return getattr(self.model_, "summary", lambda: None)()

    def _known_words(self, X: Entities) -> KnownWords | None:
        return self.model_._known_words(X)

    def _scores(self, X: Entities) -> np.ndarray:
        return self._own(self.model_.class_scores(X))

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        table = self.model_._held_out_table()
        return in_chunks(labels.shape, lambda rows: self._own(table[rows]))

    def _own(self, scores: np.ndarray) -> np.ndarray:
        """The inner model may also score classes that have no example."""
        return scores[:, : len(self.labels_.classes)] * (self.labels_.sizes > 0)

    def _default_parts(self) -> dict[str, Any]:
        return {"classifier": AutoClassifier(random_state=self.random_state)}

    def _new_model(self) -> Any:
        model = as_classifier(self.classifier or self._default_parts()["classifier"])
        return with_augmenters(model, self._vector_augmenters)

    def _inner_decider(self, X: Entities, labels: Labels) -> Decider | None:
        """The decider that the user gave here or to the inner classifier."""
        given = self.decide or getattr(self.classifier, "decide", None)
        return None if given is None else clone(given).prepare(X, labels)
