"""Ways to say how safe the decisions about an entity are. All give 0 or more; higher is safer."""

from itertools import product
from typing import Protocol, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from hetnet.core.matrices import divide, row_sums
from hetnet.core.registry import register
from hetnet.core.settings import check_choice
from hetnet.decide.base import Decider
from hetnet.decide.certainty_fitting import fit_logistic
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import Mistakes
from hetnet.evaluate.measures import METRICS, f1

DDF_VARIANTS = tuple(map("".join, product("SAR", "AP", "MAW")))
_TINY = 1e-6


class Measure(Protocol):
    def fit(self, held_out: Outcome, decider: Decider) -> Self: ...

    def certainty(
        self, scores: np.ndarray, assigned: np.ndarray, decider: Decider
    ) -> np.ndarray: ...


def thresholds_of(scores: np.ndarray, decider: Decider) -> tuple[np.ndarray, np.ndarray]:
    """Thresholds above 0, and where they count: a class that is never assigned is left out."""
    thresholds = np.asarray(decider.thresholds(scores), float)
    counted = np.isfinite(thresholds)
    return np.where(counted, np.maximum(thresholds, _TINY), 1), counted


@register("assigned-score")
class AssignedScore:
    """The score of the best assigned class, and 0 without one."""

    stores = ()

    def fit(self, held_out: Outcome, decider: Decider) -> Self:
        return self

    def certainty(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        return scores.max(axis=1, where=assigned, initial=0).astype(float)


@register("ddf")
class DDF:
    """Document difficulty, in a variant of three letters.

    Evidence: S the score, A its absolute and R its relative distance from the threshold.
    Classes: A all, P those at or above the threshold. Aggregation: M the maximum, A the mean,
    W a sum weighted by each class's F1.

    >>> from hetnet.decide import FixedCut
    >>> scores = np.array([[0.9, 0.7, 0.1], [0.4, 0.3, 0.2]])
    >>> DDF("SPA").certainty(scores, scores >= 0.5, FixedCut(min_score=0.5)).tolist()
    [0.8, 0.0]
    """

    stores = ("variant", "class_f1_")

    def __init__(self, variant: str = "RPA") -> None:
        check_choice("DDF variant", variant, DDF_VARIANTS)
        self.variant = variant

    def fit(self, held_out: Outcome, decider: Decider) -> Self:
        if self.variant[2] == "W":
            self.class_f1_ = Mistakes.of(held_out).class_f1
        return self

    def certainty(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        evidence, classes, aggregation = tuple(self.variant)
        thresholds, counted = thresholds_of(scores, decider)
        values = scores
        if evidence != "S":
            values = np.log1p(np.abs(scores - thresholds) / (thresholds if evidence == "R" else 1))
        counted = counted & (scores >= (thresholds if classes == "P" else 0))
        values = values * counted
        if aggregation == "M":
            return values.max(axis=1)
        if aggregation == "A":
            return divide(values.sum(axis=1), counted.sum(axis=1))
        return values @ self.class_f1_


@register("utility-ranking")
class UtilityRanking:
    """By the F1 that checking an entity is expected to gain (Berardi, Esuli and Sebastiani, 2012).

    Gains come from each class's own table ("macro") or from that of all classes ("micro").
    """

    stores = ("metric", "gain_of_removing_", "gain_of_adding_", "sigma_", "scale_")

    def __init__(self, metric: str = "macro") -> None:
        check_choice("metric", metric, METRICS)
        self.metric = metric

    def fit(self, held_out: Outcome, decider: Decider) -> Self:
        table = Mistakes.of(held_out).by_class()
        hits, extra, missed = (1 + (n if self.metric == "macro" else n.sum()) for n in table)
        true, now = hits + missed, f1(hits, hits + extra, hits + missed)
        self.gain_of_removing_ = (f1(hits, hits, true) - now) / extra
        self.gain_of_adding_ = (f1(true, true + extra, true) - now) / missed

        thresholds, counted = thresholds_of(held_out.scores, decider)
        counted = np.broadcast_to(counted, held_out.scores.shape)
        distances = np.abs(held_out.scores - thresholds)[counted]
        wrong = (held_out.truth.dense() != held_out.assigned)[counted]
        counts, edges = np.histogram(distances, 1000, (0, 1))
        middles, of_errors = edges[1:] - 0.0005, distances[wrong].sum()

        def loss(log_sigma: float) -> float:
            sigma = np.exp(log_sigma)
            return counts @ np.logaddexp(0, -middles / sigma) + of_errors / sigma

        self.sigma_ = float(np.exp(minimize_scalar(loss, bounds=(-7, 2)).x))
        self.scale_ = float(self.utility(held_out.scores, held_out.assigned, decider).mean()) or 1.0
        return self

    def utility(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        thresholds, counted = thresholds_of(scores, decider)
        error = expit(-np.abs(scores - thresholds) / self.sigma_) * counted
        return (error * np.where(assigned, self.gain_of_removing_, self.gain_of_adding_)).sum(1)

    def certainty(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        return self.scale_ / (self.scale_ + self.utility(scores, assigned, decider))


@register("expected-errors")
class ExpectedErrors:
    """By the wrong and missing labels to expect, under calibrated probabilities.

    A logistic model calibrates each entity's best scores. With few examples it leaves them be.
    """

    stores = ("decider_", "sizes_", "multilabel_", "weights_", "candidates")
    candidates = 10

    def fit(self, held_out: Outcome, decider: Decider) -> Self:
        self.decider_, self.sizes_ = decider, np.log1p(held_out.truth.sizes)
        self.multilabel_ = held_out.truth.multilabel
        rows, columns, features = self._cells(held_out.scores, held_out.assigned)
        events = held_out.truth.dense()[rows, columns].astype(float)
        self.weights_, _ = fit_logistic(features, events, features[:, 0], 0.3)
        return self

    def probabilities(self, scores: np.ndarray, assigned: np.ndarray) -> sparse.csr_array:
        """Calibrated, for each entity's assigned classes and ten best ones."""
        rows, columns, features = self._cells(scores, assigned)
        chances = expit(features[:, 0] + features @ self.weights_)
        return sparse.csr_array((chances, (rows, columns)), shape=scores.shape)

    def certainty(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        chances = self.probabilities(scores, assigned)
        errors = assigned.sum(axis=1) + row_sums(chances) - 2 * row_sums(chances * assigned)
        # A wrong single label is two errors at once.
        return np.exp(-errors) if self.multilabel_ else np.clip(1 - errors / 2, 0, 1)

    def _cells(self, scores: np.ndarray, assigned: np.ndarray) -> tuple[np.ndarray, ...]:
        count = min(self.candidates, scores.shape[1])
        best = np.argpartition(-scores, count - 1, axis=1)[:, :count]
        kept = np.array(assigned, bool)
        np.put_along_axis(kept, best, True, axis=1)
        rows, columns = kept.nonzero()
        own = scores[rows, columns].astype(float)
        leaders = np.sort(np.pad(np.take_along_axis(scores, best, 1), ((0, 0), (1, 0))))[rows]
        best_other = np.where(own < leaders[:, -1], leaders[:, -1], leaders[:, -2])
        thresholds = np.broadcast_to(thresholds_of(scores, self.decider_)[0], scores.shape)
        odds, margin = log_odds(own), log_odds(own) - log_odds(thresholds[rows, columns])
        features = [
            odds,
            np.abs(odds),
            margin,
            4 * np.tanh(margin),
            log_odds(best_other),
            4 * np.tanh(odds - log_odds(best_other)),
            self.sizes_[columns] - self.sizes_.mean(),
            np.full(len(own), 4),
        ]
        return rows, columns, np.column_stack(features)


def log_odds(scores: np.ndarray) -> np.ndarray:
    return logit(np.clip(scores.astype(float), _TINY, 1 - _TINY))
