"""Combining classifiers of content and of links."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from hetnet.classify.base import Classifier
from hetnet.classify.content import ContentClassifier
from hetnet.classify.ensemble import Ensemble, Members, fitted_members
from hetnet.classify.explaining import additive
from hetnet.classify.relational import RelationalClassifier
from hetnet.classify.weights import logistic_weights
from hetnet.components import register
from hetnet.decide import Decider
from hetnet.errors import InputError, unknown_name
from hetnet.evaluate.abridged import Table
from hetnet.graph import Entities, Labels, paths_to_labels
from hetnet.matrices import enough_rows, normalise_rows
from hetnet.reporting import track
from hetnet.results.explanation import Contribution, Explanation, ModelSummary, SourceShare
from hetnet.settings import check_choice, check_number


@register("hybrid")
class HybridClassifier(Ensemble):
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
        members: Members | None = None,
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

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        check_choice("normalisation", self.normalise, ("each", "total"))
        if self.members:
            self._given_weights(list(self._given_members()))

    def _fit(self, X: Entities, labels: Labels) -> None:
        members = self._given_members() or self._found_members(X, labels)
        weights = self._given_weights(list(members))
        self.members_ = fitted_members(members, self._vector_augmenters, X, labels)
        self.__dict__.pop("_held_out_tables", None)
        if weights is None:
            weights = self._learned_weights(np.arange(len(X)))
        self.weights_ = dict(zip(members, (weights / weights.sum()).tolist(), strict=True))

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

    def _held_out(self, X: Entities, labels: Labels) -> Table:
        given = self._given_weights(list(self.members_))

        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            weights = self._learned_weights(train) if given is None else given
            return lambda rows: normalise_rows(self._held_out_parts(rows) @ weights)

        return self._by_rows(scorer)

    @cached_property
    def _held_out_tables(self) -> list[Table]:
        return [member._held_out_table() for member in track(self.members_.values(), "Weighing")]

    def _held_out_parts(self, rows: np.ndarray) -> np.ndarray:
        pairs = zip(self.members_.values(), self._held_out_tables, strict=True)
        return self._stacked([self._part(member, table[rows]) for member, table in pairs])

    def _learned_weights(self, rows: np.ndarray) -> np.ndarray:
        """Those of a logistic model of the weighted sum, which ranks classes as the sum does."""
        labels = self.labels_
        rows = enough_rows(rows, len(labels.classes))
        parts, truth = self._held_out_parts(rows), labels[rows].dense()
        weights, _ = logistic_weights(parts, truth, one_class=not labels.multilabel)
        # A trace of every member decides for entities that the weighty ones know nothing about.
        return weights + 1e-3 * max(weights.max(), 1e-3)

    def _part(self, member: Classifier, scores: np.ndarray) -> np.ndarray:
        scores = scores[:, : len(self.labels_.classes)]
        as_it_is = self.normalise == "total" and isinstance(member, RelationalClassifier)
        return scores if as_it_is else normalise_rows(scores)

    def _found_members(self, X: Entities, labels: Labels) -> dict[str, Classifier]:
        links = {str(path): RelationalClassifier(path) for path in paths_to_labels(X, labels, 4)}
        return {"own content": ContentClassifier(random_state=self.random_state), **links}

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
