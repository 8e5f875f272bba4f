"""Classifiers that use predicted quality to choose a model for each entity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import Ridge

from hetnet.classify import KNN, Classifier, ContentClassifier, NaiveBayes
from hetnet.components import register
from hetnet.decide import Decider, FixedCut
from hetnet.decide.certainty_fitting import RisingCurve
from hetnet.decide.certainty_measures import thresholds_of
from hetnet.errors import InputError
from hetnet.evaluate.error_reduction import Mistakes
from hetnet.graph import Entities, Labels
from hetnet.matrices import divide
from hetnet.reporting import track
from hetnet.results import Explanation
from hetnet.review.quality import TDP
from hetnet.settings import check_number


@dataclass(frozen=True)
class _Answers:
    """One member's scores, and the quality that is predicted for them."""

    scores: np.ndarray
    predicted: np.ndarray


class _Selective(Classifier):
    """Subclasses give `_members`, `_learn_choice` and `_choose`."""

    predictor: str | None

    def _members(self) -> list[Classifier]:
        raise NotImplementedError

    def _learn_choice(self, predicted: np.ndarray, quality: np.ndarray) -> Any:
        """From the predicted and the true F1, both members by held-out entities."""
        raise NotImplementedError

    def _choose(self, choice: Any, predicted: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def chosen(self, X: Any) -> np.ndarray:
        """For each entity, the position in `members_` of the model that answers."""
        answers = self._answers_about(self._aligned(X))
        return self._choose(self.choice_, np.array([found.predicted for found in answers]))

    def _fit(self, X: Entities, labels: Labels) -> None:
        self.members_ = []
        for member in track(self._members(), "Training"):
            augment = [*member.augment, *self._vector_augmenters]
            self.members_.append(clone(member).set_params(augment=augment).fit(X, labels))
        self.predictors_ = [
            TDP(self.predictor).fit(m.held_out_) if self.predictor else None for m in self.members_
        ]
        self.choice_ = self._learn_choice(*self._held_out_evidence()[1:])

    def _scores(self, X: Entities) -> np.ndarray:
        answers = self._answers_about(X)
        chosen = self._choose(self.choice_, np.array([found.predicted for found in answers]))
        return _picked(answers, chosen)

    def _held_out(self, X: Entities, labels: Labels) -> np.ndarray:
        answers, predicted, quality = self._held_out_evidence()
        chosen = np.zeros(len(X), int)
        for train, test in self._folds():
            choice = self._learn_choice(predicted[:, train], quality[:, train])
            chosen[test] = self._choose(choice, predicted[:, test])
        return _picked(answers, chosen)

    def _default_decider(self) -> Decider:
        return FixedCut(min_score=0.5)

    def _explain(self, X: Entities, column: int) -> Explanation:
        member = self.members_[self.chosen(X)[0]]
        return member.explain(X, str(self.labels_.classes[column]))

    def _held_out_evidence(self) -> tuple[list[_Answers], np.ndarray, np.ndarray]:
        outcomes = [member.held_out_ for member in self.members_]
        answers = [self._answers(n, o.scores, o.assigned) for n, o in enumerate(outcomes)]
        quality = np.array([Mistakes.of(outcome).entity_f1 for outcome in outcomes])
        return answers, np.array([found.predicted for found in answers]), quality

    def _answers_about(self, X: Entities) -> list[_Answers]:
        answers = []
        for number, member in enumerate(self.members_):
            raw = member.class_scores(X)
            scores = member.as_probabilities(raw)
            found = self._answers(number, scores, member.decider_.decide(scores))
            evidence = raw.any(axis=1)
            answers.append(_Answers(found.scores * evidence[:, None], found.predicted * evidence))
        return answers

    def _answers(self, number: int, scores: np.ndarray, assigned: np.ndarray) -> _Answers:
        member, predictor = self.members_[number], self.predictors_[number]
        predict = predictor.predict if predictor else member.certainty_.certainty
        predicted = predict(scores, assigned, member.decider_)
        if self.labels_.multilabel:
            # Members have thresholds of their own; this moves them all to one half.
            cut = thresholds_of(scores, member.decider_)[0]
            above = 0.5 + np.clip(divide(scores - cut, 1 - cut), 0, 1) / 2
            scores = np.where(assigned, above, np.minimum(scores / cut, 0.999) / 2)
        return _Answers(scores[:, : len(self.labels_.classes)], predicted)


@register("best-per-entity")
class BestPerEntity(_Selective):
    """Lets the member with the highest predicted F1 label each entity.

    `predictor` is a TDP variant, or None for each member's certainty. Either is mapped to F1 on
    held-out folds, so that members can be compared.

    >>> texts = ["cats purr", "a cat naps", "dogs bark", "a dog digs"]
    >>> BestPerEntity().fit(texts, ["cat", "cat", "dog", "dog"]).predict(["a dog"]).tolist()
    ['dog']
    """

    def __init__(
        self,
        members: Sequence[Classifier] | None = None,
        *,
        predictor: str | None = None,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.members = members
        self.predictor = predictor
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    def _members(self) -> list[Classifier]:
        learners = None, KNN(), NaiveBayes()
        seed = self.random_state
        return list(self.members or [ContentClassifier(x, random_state=seed) for x in learners])

    def _learn_choice(self, predicted: np.ndarray, quality: np.ndarray) -> Any:
        # What is hard for one member tends to be hard for all, however sure another one is. So
        # each member's F1 is estimated from what all of them predict.
        curves = [RisingCurve(*pair) for pair in zip(predicted, quality, strict=True)]
        line = Ridge(0.1).fit(_mapped(curves, predicted), quality.T)
        return curves, np.atleast_2d(line.coef_), np.atleast_1d(line.intercept_)

    def _choose(self, choice: Any, predicted: np.ndarray) -> np.ndarray:
        curves, weights, intercepts = choice
        return (_mapped(curves, predicted) @ weights.T + intercepts).argmax(axis=1)


@register("augment-hard")
class AugmentHard(_Selective):
    """Uses `model` as it is for easy entities, and with `augmenters` for the hard ones.

    The hard ones are the `share` with the lowest predicted F1; by default, the share that does
    best on held-out folds. `predictor` is a TDP variant, or None for the model's certainty.

    >>> from hetnet.augment import ClassDependency
    >>> texts, labels = ["maize", "maize crop", "rice", "oil"], [["corn", "grain"]] * 2
    >>> model = AugmentHard(augmenters=[ClassDependency()], share=0)
    >>> model.fit(texts, [*labels, ["grain"], ["crude"]]).chosen(["maize"]).tolist()
    [0]
    """

    def __init__(
        self,
        model: Classifier | None = None,
        augmenters: Sequence[Any] = (),
        *,
        share: float | None = None,
        predictor: str | None = None,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.augmenters = augmenters
        self.share = share
        self.predictor = predictor
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    def _members(self) -> list[Classifier]:
        if not self.augmenters:
            raise InputError("AugmentHard has no augmenters", cure="Give at least one.")
        plain = self.model or ContentClassifier(random_state=self.random_state)
        return [plain, clone(plain).set_params(augment=[*plain.augment, *self.augmenters])]

    def _learn_choice(self, predicted: np.ndarray, quality: np.ndarray) -> float:
        """The predicted quality below which an entity is hard."""
        order = np.argsort(predicted[0], kind="stable")
        cuts = np.r_[-1, predicted[0, order[1:]], 2]
        if self.share is not None:
            check_number("share", self.share, 0, 1)
            return float(cuts[round(self.share * len(order))])
        return float(cuts[np.r_[0, (quality[1] - quality[0])[order].cumsum()].argmax()])

    def _choose(self, choice: float, predicted: np.ndarray) -> np.ndarray:
        return (predicted[0] < choice).astype(int)


def _picked(answers: list[_Answers], chosen: np.ndarray) -> np.ndarray:
    return np.array([found.scores for found in answers])[chosen, np.arange(len(chosen))]


def _mapped(curves: list[RisingCurve], predicted: np.ndarray) -> np.ndarray:
    return np.column_stack([curve(row) for curve, row in zip(curves, predicted, strict=True)])
