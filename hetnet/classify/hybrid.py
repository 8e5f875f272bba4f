"""Combining classifiers of content and of links."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from hetnet.classify.base import Classifier
from hetnet.classify.content import ContentClassifier
from hetnet.classify.explaining import additive
from hetnet.classify.relational import RelationalClassifier
from hetnet.components import register
from hetnet.decide import Decider
from hetnet.errors import InputError, unknown_name
from hetnet.evaluate import folds
from hetnet.graph import Entities, Labels, paths_to_labels
from hetnet.matrices import normalise_rows
from hetnet.reporting import track
from hetnet.results.explanation import Contribution, Explanation, ModelSummary, SourceShare
from hetnet.settings import check_choice, check_number


@register("hybrid")
class HybridClassifier(Classifier):
    """The weighted sum of its members' scores, each divided by its sum for the entity.

    `members` are pairs of a name and a classifier: by default, the content and every path of up
    to four steps that reaches labels. `weights` is "equal", "learned", a list, or a mapping by
    name. With `normalise="total"`, relational scores enter the sum as they are.

    >>> from hetnet.classify import KNN, NaiveBayes
    >>> members = [("knn", ContentClassifier(KNN())), ("bayes", ContentClassifier(NaiveBayes()))]
    >>> HybridClassifier(members, weights=[3, 1]).fit(["a cat", "a dog"], [0, 1]).weights_
    {'knn': 0.75, 'bayes': 0.25}
    """

    def __init__(
        self,
        members: Sequence[tuple[str, Classifier]] | None = None,
        weights: str | Sequence[float] | Mapping[str, float] = "learned",
        *,
        normalise: str = "each",
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.members = members
        self.weights = weights
        self.normalise = normalise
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
        check_choice("normalisation", self.normalise, ("each", "total"))
        members = self.members or self._found_members(X, labels)
        names = [name for name, _ in members]
        if len(set(names)) < len(names):
            raise InputError("two members of the hybrid share a name", cure="Rename one.")
        weights = self._given_weights(names)
        self.members_ = {}
        for name, member in track(members, "Training"):
            augment = [*member.augment, *self._vector_augmenters]
            self.members_[name] = clone(member).set_params(augment=augment).fit(X, labels)
        self.held_out_parts_ = None
        if weights is None:
            self.held_out_parts_ = self._held_out_parts()
            weights = learn_weights(self.held_out_parts_, labels)
        self.weights_ = dict(zip(names, (weights / weights.sum()).tolist(), strict=True))

    def _scores(self, X: Entities) -> np.ndarray:
        scores = np.zeros((len(X), len(self.labels_.classes)))
        for name, member in self.members_.items():
            if self.weights_[name]:
                scores += self.weights_[name] * self._part(member, member.class_scores(X))
        return normalise_rows(scores)

    def summary(self) -> ModelSummary:
        """The members by weight."""
        check_is_fitted(self)
        shares = (SourceShare(name, weight) for name, weight in self.weights_.items())
        return ModelSummary(sorted(shares, key=lambda member: -member.share))

    def _explain(self, X: Entities, column: int) -> Explanation:
        members = {name: m for name, m in self.members_.items() if self.weights_[name]}
        amounts = {
            name: self.weights_[name] * self._part(member, member.class_scores(X))[0]
            for name, member in members.items()
        }
        total, parts, baseline = sum(map(np.sum, amounts.values())), [], 0.0
        for name, member in members.items():
            if not amounts[name][column]:
                continue
            amount = float(amounts[name][column] / total)
            explains = type(member)._explain is not Classifier._explain
            inner = member._explain(X, column) if explains else None
            # Log-odds do not split a probability into parts.
            if inner is None or inner.link != "identity":
                parts.append(Contribution(name, amount))
                continue
            baseline += inner.baseline * amount / inner.score
            for part in inner.sources:
                parts.append(
                    replace(part, source=f"{name}: {part.source}").scaled(amount / inner.score)
                )
        return additive(parts, self, X, column, baseline)

    def _held_out(self, X: Entities, labels: Labels) -> np.ndarray:
        parts = self.held_out_parts_
        if parts is None:
            return normalise_rows(self._held_out_parts() @ np.array(list(self.weights_.values())))
        scores = np.zeros(labels.shape)
        for train, test in folds(labels, seed=self.random_state):
            scores[test] = parts[test] @ learn_weights(parts[train], labels[train])
        return normalise_rows(scores)

    def _held_out_parts(self) -> np.ndarray:
        members = track(self.members_.values(), "Weighing")
        return np.stack([self._part(m, m.held_out_scores()) for m in members], axis=2)

    def _part(self, member: Classifier, scores: np.ndarray) -> np.ndarray:
        as_it_is = self.normalise == "total" and isinstance(member, RelationalClassifier)
        return scores if as_it_is else normalise_rows(scores)

    def _found_members(self, X: Entities, labels: Labels) -> list[tuple[str, Classifier]]:
        content: Classifier = ContentClassifier(random_state=self.random_state)
        paths = paths_to_labels(X, labels, 4)
        return [("own content", content), *((str(p), RelationalClassifier(p)) for p in paths)]

    def _given_weights(self, names: list[str]) -> np.ndarray | None:
        if isinstance(self.weights, str):
            check_choice("kind of weights", self.weights, ("equal", "learned"))
            return np.ones(len(names)) if self.weights == "equal" else None
        if isinstance(self.weights, Mapping):
            for name in self.weights.keys() - names:
                raise unknown_name("member", name, names)
            weights = [self.weights.get(name, 0) for name in names]
        else:
            weights = list(self.weights)
        for weight in weights:
            check_number("a weight", weight)
        if len(weights) != len(names) or not sum(weights):
            raise InputError(f"the hybrid needs {len(names)} weights that are not all 0")
        return np.array(weights, float)


def learn_weights(parts: np.ndarray, labels: Labels) -> np.ndarray:
    """The weights, none negative, under which entities × classes × members best fits the labels.

    They are those of a logistic model of the weighted sum, which ranks classes as the sum does.
    """
    truth, count = labels.dense(), parts.shape[2]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights = parameters[:-1]
        logits = parts @ weights + parameters[-1]
        if labels.multilabel:
            value, error = (np.logaddexp(0, logits) - truth * logits).sum(), expit(logits) - truth
        else:
            log_p = log_softmax(logits, axis=1)
            value, error = -log_p[truth].sum(), np.exp(log_p) - truth
        slope = np.r_[np.tensordot(error, parts, 2) + 0.1 * weights, error.sum()]
        return value + 0.05 * weights @ weights, slope

    bounds = [(0, None)] * count + [(None, None)]
    weights = minimize(loss, np.ones(count + 1), jac=True, bounds=bounds).x[:-1]
    # A trace of every member decides for entities that the weighty ones know nothing about.
    return weights + 1e-3 * max(weights.max(), 1e-3)
