"""What all committees share."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from hetnet.classify.base import Classifier
from hetnet.classify.content import ContentClassifier
from hetnet.classify.explaining import additive
from hetnet.classify.learners import KNN, NaiveBayes
from hetnet.decide import Decider
from hetnet.errors import InputError
from hetnet.graph import Entities, Labels
from hetnet.reporting import track
from hetnet.represent import Representation
from hetnet.results.explanation import Contribution, Explanation

Members = Sequence[tuple[str, Classifier]]


class Committee(Classifier):
    """Combines `members`, pairs of a name and a classifier: by default SVM, k-NN and Naive Bayes.

    A subclass gives `_parts`: entities by classes by members, which add up to the scores.
    """

    def __init__(
        self,
        members: Members | None = None,
        *,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.members = members
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, a member's settings too, as `name__setting`."""
        params = super().get_params(deep)
        for name, member in (self.members or ()) if deep else ():
            params |= {f"{name}__{key}": value for key, value in member.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        self.members = params.pop("members", self.members)
        for name, member in self.members or ():
            keys = [key for key in params if key.startswith(f"{name}__")]
            member.set_params(**{key.removeprefix(f"{name}__"): params.pop(key) for key in keys})
        return super().set_params(**params)

    def _fit(self, X: Entities, labels: Labels) -> None:
        members = self.members or [
            (name, ContentClassifier(learner, Representation(), random_state=self.random_state))
            for name, learner in (("svm", None), ("knn", KNN()), ("naive-bayes", NaiveBayes(0.01)))
        ]
        if len(dict(members)) < len(members):
            raise InputError("two members of the committee share a name", cure="Rename one.")
        self.members_ = {}
        for name, member in track(members, "Training"):
            augment = [*member.augment, *self._vector_augmenters]
            self.members_[name] = clone(member).set_params(augment=augment).fit(X, labels)
        self.__dict__.pop("_validation", None)

    def _parts(self, X: Entities) -> np.ndarray:
        raise NotImplementedError

    def _scores(self, X: Entities) -> np.ndarray:
        return self._parts(X).sum(axis=2)

    def _explain(self, X: Entities, column: int) -> Explanation:
        amounts = self._parts(X)[0, column].tolist()
        return additive(map(Contribution, self.members_, amounts), self, X, column)

    def _opinions(self, X: Entities) -> np.ndarray:
        """Entities by classes by members, from 0 to 1. A member without evidence has zeros."""
        members = self.members_.values()
        return self._stacked([self._opinion(m, m.class_scores(X)) for m in members])

    def _opinion(self, member: Classifier, scores: np.ndarray) -> np.ndarray:
        return member.as_probabilities(scores) * scores.any(axis=1, keepdims=True)

    @cached_property
    def _validation(self) -> tuple[np.ndarray, np.ndarray]:
        """The members' out-of-fold scores and decisions on the training entities."""
        outcomes = [member.held_out_ for member in self.members_.values()]
        scores = self._stacked([outcome.scores for outcome in outcomes])
        # Without evidence, an outcome holds the prior.
        prior = self.labels_.prior[:, None]
        informed = ~np.isclose(scores, prior, rtol=1e-9, atol=0).all(axis=1, keepdims=True)
        return scores * informed, self._stacked([o.assigned for o in outcomes]) & informed

    def _stacked(self, arrays: list[np.ndarray]) -> np.ndarray:
        """A member may also score classes without examples, which the others know nothing of."""
        return np.stack([array[:, : len(self.labels_.classes)] for array in arrays], axis=2)
