"""The certainty in a model's outputs: the best measure on held-out folds, as a chance."""

from dataclasses import dataclass

import numpy as np

from hetnet.components import register
from hetnet.decide.base import Decider
from hetnet.decide.certainty_fitting import RisingCurve
from hetnet.decide.certainty_measures import (
    DDF,
    DDF_VARIANTS,
    ExpectedErrors,
    Measure,
    UtilityRanking,
)
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import ErrorReduction, Mistakes

DEFAULT = "expected errors"
# With fewer wrong or right entities than this, the best measure would be a matter of luck.
_ENOUGH_TO_CHOOSE = 30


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
    curve: RisingCurve
    calibration: ExpectedErrors
    ener: dict[str, float]

    def certainty(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        if decider is not self.calibration.decider_:
            # The folds say nothing of decisions under other limits.
            return self.calibration.certainty(scores, assigned, decider)
        return self.curve(self.measure.certainty(scores, assigned, decider))


def fit_certainty(held_out: Outcome, decider: Decider) -> Certainty:
    """Try every measure on held-out folds, and keep the one that finds errors soonest."""
    sample = held_out.sample()
    mistakes, candidates = Mistakes.of(sample), measures()
    calibration, right = candidates[DEFAULT], ~mistakes.wrong
    assert isinstance(calibration, ExpectedErrors)
    values = {
        name: measure.fit(sample, decider).certainty(sample.scores, sample.assigned, decider)
        for name, measure in candidates.items()
    }
    ener = {name: ErrorReduction.of(mistakes, found).ener() for name, found in values.items()}
    can_choose = min(right.sum(), (~right).sum()) >= _ENOUGH_TO_CHOOSE
    best = max(ener, key=ener.__getitem__) if can_choose else DEFAULT
    return Certainty(best, candidates[best], RisingCurve(values[best], right), calibration, ener)
