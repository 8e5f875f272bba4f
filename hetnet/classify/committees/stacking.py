"""Stacking."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from hetnet.classify.committees.base import Committee
from hetnet.classify.ensemble import Members
from hetnet.classify.weights import logistic_weights
from hetnet.components import register
from hetnet.decide import Decider, SharedCut
from hetnet.evaluate.abridged import Table
from hetnet.graph import Entities, Labels
from hetnet.matrices import divide, enough_rows


@register("stacking")
class Stacking(Committee):
    """A logistic model of the members' out-of-fold scores, with weights shared by all classes.

    With `indicators`, a member's score also counts in proportion to signs of its reliability:
    its lead over the runner-up, how far the members agree, and the length of the text.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> Stacking(indicators=True).fit(texts, labels).predict(["a dog"]).tolist()
    ['dog']
    """

    def __init__(
        self,
        members: Members | None = None,
        *,
        indicators: bool = False,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        super().__init__(members, augment=augment, decide=decide, random_state=random_state)
        self.indicators = indicators

    def _fit(self, X: Entities, labels: Labels) -> None:
        super()._fit(X, labels)
        self.weights_ = self._learn(np.arange(len(X)))

    def _parts(self, X: Entities) -> np.ndarray:
        """The score is shared among the members as their own scores are."""
        opinions = self._opinions(X)
        scores = self._combined(opinions, X, self.weights_)
        padded = opinions + 1e-12
        return scores[:, :, None] * divide(padded, padded.sum(axis=2, keepdims=True))

    def _held_out(self, X: Entities, labels: Labels) -> Table:
        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            weights = self._learn(train)
            return lambda rows: self._combined(self._validation(rows)[0], X[rows], weights)

        return self._by_rows(scorer)

    def _learn(self, rows: np.ndarray) -> np.ndarray | None:
        """The weights and then the bias; none if the members' scores leave nothing to learn.

        No weight is negative: out-of-fold scores of noise lean away from the truth, and a negative
        weight would turn that into a promise of quality.
        """
        rows = enough_rows(rows, len(self.labels_.classes))
        features = self._features(self._validation(rows)[0], self.training_[rows])
        truth = self.labels_[rows].dense()
        if truth.all() or not features[truth].any():
            return None
        return np.append(*logistic_weights(features, truth, least=1e-3))

    def _default_decider(self) -> Decider:
        return SharedCut()

    def _combined(
        self, opinions: np.ndarray, X: Entities, weights: np.ndarray | None
    ) -> np.ndarray:
        if weights is None:
            return opinions.mean(axis=2)
        known = (opinions.sum(axis=(1, 2)) > 0)[:, None] & (self.labels_.sizes > 0)
        return expit(self._features(opinions, X) @ weights[:-1] + weights[-1]) * known

    def _features(self, opinions: np.ndarray, X: Entities) -> np.ndarray:
        """Entities by classes by features."""
        opinions = opinions.astype(np.float32)
        features = [opinions, np.log1p(100 * opinions) / 4]
        if self.indicators:
            ordered = np.sort(opinions, axis=1)
            lead = ordered[:, -1:] - ordered[:, -2:][:, :1]
            best = opinions.argmax(axis=1)
            agreement = (best[:, :, None] == best[:, None, :]).mean(axis=2)[:, None, :]
            length = np.log1p([len(text) for text in X.texts()])[:, None, None] / 8
            features += [opinions * sign for sign in (lead, agreement, length, 1 / (1 + length))]
        return np.concatenate(features, axis=2, dtype=np.float32)
