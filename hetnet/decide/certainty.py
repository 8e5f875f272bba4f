"""The certainty in a model's outputs: the best measure on held-out folds, as a chance."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from hetnet.core.matrices import row_counts
from hetnet.core.registry import register
from hetnet.decide.base import Decider
from hetnet.decide.certainty_fitting import RisingCurve, fit_logistic
from hetnet.decide.certainty_measures import (
    DDF,
    DDF_VARIANTS,
    AssignedScore,
    ExpectedErrors,
    Measure,
    UtilityRanking,
    log_odds,
)
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import ErrorReduction, Mistakes
from hetnet.graph import Labels

DEFAULT, SCORE = "expected errors", "score"
# With fewer wrong or right entities than this, the best measure would be a matter of luck.
_ENOUGH_TO_CHOOSE = 30
# Scores are no probabilities if the folds put them this far off on average, and not by chance
# (χ² with two degrees of freedom, p = 0.01).
_FAR_OFF, _SIGNIFICANT = 0.05, 9.2
_CATCH_ALL = 0.8


def measures() -> dict[str, Measure]:
    """Every measure of certainty, unfitted, by name."""
    return {
        DEFAULT: ExpectedErrors(),
        "utility, macro": UtilityRanking("macro"),
        "utility, micro": UtilityRanking("micro"),
        **{f"DDF {variant}": DDF(variant) for variant in DDF_VARIANTS},
    }


@register("certainty")
@dataclass(frozen=True, eq=False)
class Certainty:
    """The estimated chance that all of an entity's labels are right, in the order of a measure.

    `ener` has each measure's held-out ENER on micro F1, for an expected share of 0.1.
    """

    name: str
    measure: Measure
    # None if the measure is a chance already.
    curve: RisingCurve | None
    calibration: ExpectedErrors
    ener: dict[str, float]
    # Whether an entity without evidence gets no class. Files of release 0.1.0 give the commonest.
    abstains: bool = False
    # Whether `classify` lowers it for entities that are unlike the training ones.
    heeds_novelty: bool = False

    def certainty(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        if self.curve is None:
            return self.measure.certainty(scores, assigned, decider)
        if decider is not self.calibration.decider_:
            # The curve was fitted to the model's own decisions, not to a given top or min_score.
            return self.calibration.certainty(scores, assigned, decider)
        return self.curve(self.measure.certainty(scores, assigned, decider))


def fit_certainty(held_out: Outcome, decider: Decider) -> Certainty:
    """Try every measure on held-out folds, and keep the one that finds errors soonest.

    On a single-label task whose scores are probabilities, the score itself is the certainty.
    """
    sample = held_out.sample()
    made = partial(Certainty, abstains=True, heeds_novelty=not _has_catch_all(held_out.truth))
    calibration = ExpectedErrors()
    if not sample.truth.multilabel and _are_probabilities(sample):
        calibration.fit(sample, decider)
        return made(SCORE, AssignedScore(), None, calibration, {})
    mistakes, candidates = Mistakes.of(sample), measures() | {DEFAULT: calibration}
    right = ~mistakes.wrong
    values = {
        name: measure.fit(sample, decider).certainty(sample.scores, sample.assigned, decider)
        for name, measure in candidates.items()
    }
    ener = {name: ErrorReduction.of(mistakes, found).ener() for name, found in values.items()}
    can_choose = min(right.sum(), (~right).sum()) >= _ENOUGH_TO_CHOOSE
    best = max(ener, key=ener.__getitem__) if can_choose else DEFAULT
    curve = RisingCurve(values[best], right)
    return made(best, candidates[best], curve, calibration, ener)


def _has_catch_all(labels: Labels) -> bool:
    """Whether one answer, such as "irrelevant" or no label, is right for nearly anything."""
    if labels.multilabel:
        return bool((row_counts(labels.matrix) == 0).mean() >= _CATCH_ALL)
    return bool(labels.prior.max() >= _CATCH_ALL)


def _are_probabilities(held_out: Outcome) -> bool:
    """Whether each entity's best class is right about as often as its score says."""
    if not len(held_out.truth):
        return True
    scores = held_out.scores * (held_out.truth.sizes > 0)
    right = held_out.truth.dense()[np.arange(len(scores)), scores.argmax(axis=1)].astype(float)
    claimed = log_odds(scores.max(axis=1))
    features = np.c_[np.ones(len(claimed)), claimed]
    fitted = claimed + features @ fit_logistic(features, right, claimed, 1.0)[0]
    before, after = (odds @ right - np.logaddexp(0, odds).sum() for odds in (claimed, fitted))
    gap = np.abs(expit(fitted) - expit(claimed)).mean()
    return bool(gap <= _FAR_OFF or 2 * (after - before) <= _SIGNIFICANT)
