"""Classifiers that use predicted quality to choose a model for each entity."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from sklearn.linear_model import Ridge

from hetnet.augment.base import with_augmenters
from hetnet.classify import KNN, Classifier, Combiner, ContentClassifier, NaiveBayes, Stack
from hetnet.classify.combine.base import SourceValues
from hetnet.classify.presets import Committee
from hetnet.classify.sources import ClassifierSource, Source
from hetnet.core.errors import InputError
from hetnet.core.matrices import divide, row_chunks
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.decide import Decider, FixedCut
from hetnet.decide.certainty_fitting import RisingCurve
from hetnet.decide.certainty_measures import thresholds_of
from hetnet.evaluate.error_reduction import Mistakes
from hetnet.graph import Entities, Labels
from hetnet.results import Explanation
from hetnet.review.quality import TDP


@register("choice")
@estimator
class Choice(Combiner):
    """Lets one of several classifiers answer for each entity, by their predicted F1.

    By the `rule` "best" that is the one with the highest. By "hard" it is the second, for the
    `share` of entities with which the first does worst.
    """

    stores = ("predictors_", "choice_")

    rule: str = "best"
    predictor: str | None = None
    share: float | None = None

    def fit(self, values: SourceValues, labels: Labels) -> Self:
        outcomes = [member.held_out_ for member in values.classifiers]
        self.predictors_ = [
            self.predictor and TDP(self.predictor).fit(member.held_out_, member.decider_)
            for member in values.classifiers
        ]
        predicted = np.hstack([self._answers(values[rows])[0] for rows in row_chunks(labels.shape)])
        quality = np.array([Mistakes.of(outcome).entity_f1[values.rows] for outcome in outcomes])
        is_best = self.rule == "best"
        self.choice_: Any = _line(predicted, quality) if is_best else self._cut(predicted, quality)
        self.shares_ = np.bincount(self._choose(predicted), minlength=len(outcomes)) / len(labels)
        return self

    def chosen(self, values: SourceValues) -> np.ndarray:
        return self._choose(self._answers(values)[0])

    def combine(self, values: SourceValues) -> np.ndarray:
        predicted, scores = self._answers(values)
        return scores[np.arange(len(values)), :, self._choose(predicted)]

    def decider(self) -> Decider:
        return FixedCut(min_score=0.5)

    def _answers(self, values: SourceValues) -> tuple[np.ndarray, np.ndarray]:
        """Predicted F1 as members by entities, and scores as entities by classes by members."""
        predicted, answers = [], []
        for member, predictor in zip(values.classifiers, self.predictors_, strict=True):
            if values.tables is None:
                raw = member.class_scores(values.X)
                scores, evidence = member.as_probabilities(raw), raw.any(axis=1)
                assigned = member.decider_.decide(scores)
            else:
                outcome, evidence = member.held_out_[values.rows], values.known
                scores, assigned = outcome.scores, outcome.assigned
            rating = predictor.predict if predictor else member.certainty_.certainty
            predicted.append(rating(scores, assigned, member.decider_) * evidence)
            answers.append(_comparable(member, scores, assigned) * evidence[:, None])
        return np.array(predicted), values.stacked(answers)

    def _cut(self, predicted: np.ndarray, quality: np.ndarray) -> float:
        """The predicted quality below which an entity is hard."""
        order = np.argsort(predicted[0], kind="stable")
        cuts = np.r_[-1, predicted[0, order[1:]], 2]
        if self.share is not None:
            check_number("share", self.share, 0, 1)
            return float(cuts[round(self.share * len(order))])
        return float(cuts[np.r_[0, (quality[1] - quality[0])[order].cumsum()].argmax()])

    def _choose(self, predicted: np.ndarray) -> np.ndarray:
        if self.rule == "hard":
            return (predicted[0] < self.choice_).astype(int)
        curves, weights, intercepts = self.choice_
        return (_mapped(curves, predicted) @ weights.T + intercepts).argmax(axis=1)


class _Selective(Stack):
    combiner_: Choice
    members_: Any = Committee.members_

    def chosen(self, X: Any) -> np.ndarray:
        """For each entity, the position in `members_` of the model that answers."""
        X = self._aligned(X)
        values = SourceValues(self.sources_, X, "scores")
        parts = (values[rows] for rows in row_chunks((len(X), len(self.labels_.classes))))
        return np.concatenate([np.empty(0, int), *map(self.combiner_.chosen, parts)])

    def _explain(self, X: Entities, column: int) -> Explanation:
        member = list(self.members_.values())[self.chosen(X)[0]]
        return member.explain(X, str(self.labels_.classes[column]))


@register("best-per-entity")
@estimator(kw_only=True)
class BestPerEntity(_Selective, Committee):
    """Lets the member with the highest predicted F1 label each entity.

    `predictor` is a TDP variant, or None for each member's certainty. Either is mapped to F1 on
    held-out folds, so that members can be compared.

    >>> texts = ["cats purr", "a cat naps", "dogs bark", "a dog digs"]
    >>> BestPerEntity().fit(texts, ["cat", "cat", "dog", "dog"]).predict(["a dog"]).tolist()
    ['dog']
    """

    predictor: str | None = None

    def _usual_members(self, X: Entities, labels: Labels) -> dict[str, Classifier]:
        return {
            name: ContentClassifier(learner, random_state=self.random_state)
            for name, learner in (("svm", None), ("knn", KNN()), ("naive-bayes", NaiveBayes()))
        }

    def _combiner(self) -> Combiner:
        return Choice("best", self.predictor)


@register("augment-hard")
@estimator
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

    n_jobs = None

    model: Classifier | None = None
    augmenters: Sequence[Any] = ()
    _: KW_ONLY
    share: float | None = None
    predictor: str | None = None

    def _sources(self, X: Entities, labels: Labels) -> list[Source]:
        if not self.augmenters:
            raise InputError("AugmentHard has no augmenters", cure="Give at least one.")
        plain = self.model or ContentClassifier(random_state=self.random_state)
        augmented = with_augmenters(plain, self.augmenters)
        return [ClassifierSource(plain, "plain"), ClassifierSource(augmented, "augmented")]

    def _combiner(self) -> Combiner:
        return Choice("hard", self.predictor, self.share)


def _comparable(member: Classifier, scores: np.ndarray, assigned: np.ndarray) -> np.ndarray:
    """Members have thresholds of their own; this moves them all to one half."""
    if not member.labels_.multilabel:
        return scores
    cut = thresholds_of(scores, member.decider_)[0]
    above = 0.5 + np.clip(divide(scores - cut, 1 - cut), 0, 1) / 2
    return np.where(assigned, above, np.minimum(scores / cut, 0.999) / 2)


def _line(predicted: np.ndarray, quality: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
    """Each member's F1 from what all of them predict: what is hard for one tends to be for all."""
    curves = [RisingCurve(*pair) for pair in zip(predicted, quality, strict=True)]
    line = Ridge(0.1).fit(_mapped(curves, predicted), quality.T)
    return curves, np.atleast_2d(line.coef_), np.atleast_1d(line.intercept_)


def _mapped(curves: list[RisingCurve], predicted: np.ndarray) -> np.ndarray:
    return np.column_stack([curve(row) for curve, row in zip(curves, predicted, strict=True)])
