"""Classifiers that use predicted quality to choose a model for each entity."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

from hetnet.augment.base import with_augmenters
from hetnet.classify import KNN, Classifier, ContentClassifier, NaiveBayes
from hetnet.classify.ensemble import Ensemble, Members
from hetnet.core.errors import InputError
from hetnet.core.matrices import divide, row_chunks
from hetnet.core.notices import track
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.decide import Decider, FixedCut
from hetnet.decide.certainty_fitting import RisingCurve
from hetnet.decide.certainty_measures import thresholds_of
from hetnet.evaluate.error_reduction import Mistakes
from hetnet.evaluate.score_tables import ScoreTable, in_chunks
from hetnet.graph import Entities, Labels
from hetnet.results import Explanation
from hetnet.review.outcomes import Rating, rated
from hetnet.review.quality import TDP


class _Selective(Classifier):
    """Subclasses give `_members`, `_learn_choice` and `_choose`."""

    stores = ("members_", "predictors_", "choice_")
    _takes_weights = True
    predictor: str | None

    def _members(self) -> dict[str, Classifier]:
        raise NotImplementedError

    def _learn_choice(self, predicted: np.ndarray, quality: np.ndarray) -> Any:
        """From the predicted and the true F1, both members by held-out entities."""
        raise NotImplementedError

    def _choose(self, choice: Any, predicted: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def chosen(self, X: Any) -> np.ndarray:
        """For each entity, the position in `members_` of the model that answers."""
        X = self._aligned(X)
        parts = row_chunks((len(X), len(self.labels_.classes)))
        return np.concatenate([np.empty(0, int), *(self._answers(X[rows])[0] for rows in parts)])

    def _fit(self, X: Entities, labels: Labels) -> None:
        self.members_ = {
            name: with_augmenters(member, self._vector_augmenters).fit(X, labels)
            for name, member in track(list(self._members().items()), "Training")
        }
        self.predictors_ = [
            TDP(self.predictor).fit(member.held_out_) if self.predictor else None
            for member in self.members_.values()
        ]
        self.choice_ = self._learn_choice(*self._held_out_f1())

    def _scores(self, X: Entities) -> np.ndarray:
        return _picked(*self._answers(X))

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        predicted, quality = self._held_out_f1()
        chosen = np.zeros(len(X), int)
        for train, test in self._folds():
            choice = self._learn_choice(predicted[:, train], quality[:, train])
            chosen[test] = self._choose(choice, predicted[:, test])

        def picked(rows: slice) -> np.ndarray:
            scores = [
                self._comparable(m, m.held_out_.scores[rows], m.held_out_.assigned[rows])
                for m in self.members_.values()
            ]
            return _picked(chosen[rows], scores)

        return in_chunks(labels.shape, picked)

    def _default_decider(self) -> Decider:
        return FixedCut(min_score=0.5)

    def _explain(self, X: Entities, column: int) -> Explanation:
        member = list(self.members_.values())[self.chosen(X)[0]]
        return member.explain(X, str(self.labels_.classes[column]))

    def _ratings(self) -> Iterator[tuple[Classifier, Rating]]:
        for member, predictor in zip(self.members_.values(), self.predictors_, strict=True):
            yield member, predictor.predict if predictor else member.certainty_.certainty

    def _held_out_f1(self) -> tuple[np.ndarray, np.ndarray]:
        predicted = [rated(member, member.held_out_, rating) for member, rating in self._ratings()]
        quality = [Mistakes.of(member.held_out_).entity_f1 for member in self.members_.values()]
        return np.array(predicted), np.array(quality)

    def _answers(self, X: Entities) -> tuple[np.ndarray, list[np.ndarray]]:
        """Which member answers for each entity, and every member's scores."""
        predicted, answers = [], []
        for member, rating in self._ratings():
            raw = member.class_scores(X)
            scores, evidence = member.as_probabilities(raw), np.asarray(raw.any(axis=1))
            assigned = member.decider_.decide(scores)
            predicted.append(rating(scores, assigned, member.decider_) * evidence)
            answers.append(self._comparable(member, scores, assigned) * evidence[:, None])
        return self._choose(self.choice_, np.array(predicted)), answers

    def _comparable(
        self, member: Classifier, scores: np.ndarray, assigned: np.ndarray
    ) -> np.ndarray:
        """Members have thresholds of their own; this moves them all to one half."""
        if self.labels_.multilabel:
            cut = thresholds_of(scores, member.decider_)[0]
            above = 0.5 + np.clip(divide(scores - cut, 1 - cut), 0, 1) / 2
            scores = np.where(assigned, above, np.minimum(scores / cut, 0.999) / 2)
        return scores[:, : len(self.labels_.classes)]


@register("best-per-entity")
@estimator
class BestPerEntity(_Selective, Ensemble):
    """Lets the member with the highest predicted F1 label each entity.

    `predictor` is a TDP variant, or None for each member's certainty. Either is mapped to F1 on
    held-out folds, so that members can be compared.

    >>> texts = ["cats purr", "a cat naps", "dogs bark", "a dog digs"]
    >>> BestPerEntity().fit(texts, ["cat", "cat", "dog", "dog"]).predict(["a dog"]).tolist()
    ['dog']
    """

    members: Members | None = None
    _: KW_ONLY
    predictor: str | None = None

    def _members(self) -> dict[str, Classifier]:
        return self._given_members() or {
            name: ContentClassifier(learner, random_state=self.random_state)
            for name, learner in (("svm", None), ("knn", KNN()), ("naive-bayes", NaiveBayes()))
        }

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

    model: Classifier | None = None
    augmenters: Sequence[Any] = ()
    _: KW_ONLY
    share: float | None = None
    predictor: str | None = None

    def _members(self) -> dict[str, Classifier]:
        if not self.augmenters:
            raise InputError("AugmentHard has no augmenters", cure="Give at least one.")
        plain = self.model or ContentClassifier(random_state=self.random_state)
        return {"plain": plain, "augmented": with_augmenters(plain, self.augmenters)}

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


def _picked(chosen: np.ndarray, scores: list[np.ndarray]) -> np.ndarray:
    return np.array(scores)[chosen, np.arange(len(chosen))]


def _mapped(curves: list[RisingCurve], predicted: np.ndarray) -> np.ndarray:
    return np.column_stack([curve(row) for curve, row in zip(curves, predicted, strict=True)])
