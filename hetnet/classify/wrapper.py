"""Classifiers that put another one to work on a special kind of problem."""

from typing import Any

from sklearn.base import clone

from hetnet.classify.base import Classifier
from hetnet.components import component
from hetnet.decide import Decider
from hetnet.errors import InputError
from hetnet.graph import Entities, Labels
from hetnet.results.explanation import ModelSummary


class Wrapper(Classifier):
    """`classifier` is any classifier, by default `AutoClassifier`; `model_` is its fitted copy."""

    classifier: Classifier | None
    model_: Classifier

    def summary(self) -> ModelSummary | None:
        """Which sources count in the inner model, if it can tell."""
        return getattr(self.model_, "summary", lambda: None)()

    def _new_model(self) -> Any:
        if self.classifier is None:
            model = component("auto")(random_state=self.random_state)
        elif isinstance(self.classifier, Classifier):
            model = clone(self.classifier)
        else:
            cure = "Put it inside a ContentClassifier."
            raise InputError(f"a {type(self.classifier).__name__} takes no entities", cure=cure)
        return model.set_params(augment=[*model.augment, *self._vector_augmenters])

    def _inner_decider(self, X: Entities, labels: Labels) -> Decider | None:
        """The decider that the user gave here or to the inner classifier."""
        given = self.decide or getattr(self.classifier, "decide", None)
        return None if given is None else clone(given).prepare(X, labels)
