"""Classifying entities by what they say about themselves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.svm import LinearSVC

from hetnet.classify.base import Classifier
from hetnet.classify.learner import Learner, ScikitLearner
from hetnet.components import register
from hetnet.decide import Decider
from hetnet.graph import Entities, Labels
from hetnet.represent import Representation


@register("content-classifier")
class ContentClassifier(Classifier):
    """A learner on a representation of each entity's text, attributes and features.

    `learner` is one of hetnet's or any scikit-learn classifier; by default a linear SVM.

    >>> model = ContentClassifier().fit(["cats purr", "dogs bark"], ["cat", "dog"])
    >>> model.predict(["a barking dog"]).tolist()
    ['dog']
    """

    def __init__(
        self,
        learner: Any = None,
        representation: Representation | None = None,
        *,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.learner = learner
        self.representation = representation
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    def _fit(self, X: Entities, labels: Labels) -> None:
        learner = LinearSVC() if self.learner is None else clone(self.learner)
        if not isinstance(learner, Learner):
            learner = ScikitLearner(learner, self.random_state)
        given = self.representation
        self.representation_ = learner.representation() if given is None else clone(given)
        if extra := self._vector_augmenters:
            self.representation_.set_params(augment=[*self.representation_.augment, *extra])
        vectors = self.representation_.fit_transform(X, labels)
        self.learner_ = learner.fit(vectors, labels) if vectors.nnz else None

    def _scores(self, X: Entities) -> np.ndarray:
        if self.learner_ is None:
            return np.zeros((len(X), len(self.labels_.classes)))
        vectors = self.representation_.transform(X)
        return self.learner_.scores(vectors) * (np.diff(vectors.indptr) > 0)[:, None]
