"""From a number of checks to the quality that they buy, and back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special
from sklearn.isotonic import IsotonicRegression

from hetnet.evaluate import Outcome
from hetnet.matrices import divide
from hetnet.settings import check_number

# An entity's hits, false positives and false negatives.
Counts = tuple[int, int, int]

_COVERAGE = 0.9
_DRAWS = 200
# How far the log-odds of an error may be off, without and with signs of a shift.
_DOUBT, _DOUBT_AFTER_SHIFT = 0.2, 0.8


@dataclass(frozen=True)
class Forecast:
    """The micro F1 expected after `checks` more checks, with a 90% interval."""

    checks: int
    micro_f1: float
    low: float
    high: float


@dataclass(frozen=True)
class Plan:
    """The forecast for every number of further checks, from none to all."""

    micro_f1: np.ndarray
    low: np.ndarray
    high: np.ndarray
    warnings: tuple[str, ...] = ()

    def after(self, checks: int) -> Forecast:
        check_number("the number of checks", checks, 0, np.inf)
        n = min(checks, len(self.micro_f1) - 1)
        return Forecast(n, float(self.micro_f1[n]), float(self.low[n]), float(self.high[n]))

    def checks_for(self, target: float) -> tuple[int, int, int]:
        """The checks that reach a micro F1: expected, with luck, and to be safe."""
        check_number("the target", target, 0, 1)
        expected, fewest, most = (
            int(np.r_[curve[:-1] >= target, True].argmax())
            for curve in (self.micro_f1, self.high, self.low)
        )
        return expected, fewest, most


class Planner:
    """Learns from held-out folds how errors depend on certainty, and corrects that by checks.

    `certainty` and `assigned`, the number of labels, describe the entities to check.
    """

    def __init__(
        self,
        held_out: Outcome,
        held_out_certainty: np.ndarray,
        certainty: np.ndarray,
        assigned: np.ndarray,
    ) -> None:
        truth = held_out.truth.dense()
        extra = (held_out.assigned & ~truth).sum(axis=1)
        missed = (truth & ~held_out.assigned).sum(axis=1)
        wrong = extra + missed > 0
        floor = 0.5 / (len(wrong) + 1)
        curve = IsotonicRegression(
            y_min=floor, y_max=1 - floor, increasing=False, out_of_bounds="clip"
        ).fit(held_out_certainty, wrong)
        self._order = np.argsort(certainty, kind="stable")
        self._odds = special.logit(curve.predict(certainty)) if len(certainty) else certainty
        self._assigned = np.asarray(assigned, float)
        self._extra = np.full(len(certainty), (extra.sum() + 1) / (wrong.sum() + 1))
        self._missed = np.full(len(certainty), (missed.sum() + 1) / (wrong.sum() + 1))

    def plan(self, checked: Mapping[int, Counts] | None = None) -> Plan:
        """`checked` has the counts that people found, by the entity's position."""
        checked = checked or {}
        rest = self._order[~np.isin(self._order, list(checked))]
        done = sum(hits + missed for hits, _, missed in checked.values())
        chance = special.expit(self._odds[rest])
        extra, missed = chance * self._extra[rest], chance * self._missed[rest]
        true = done + (self._assigned[rest] - extra + missed).sum()
        extra, missed = (np.r_[v[::-1].cumsum()[::-1], 0] for v in (extra, missed))
        f1 = 1 - divide(extra + missed, 2 * true + extra - missed)
        spread = 1.645 * divide(np.sqrt(2 * (extra + missed)), 2 * true)
        return Plan(f1, np.maximum(0, f1 - spread), np.minimum(1, f1 + spread))
