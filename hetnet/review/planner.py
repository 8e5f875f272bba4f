"""From a number of checks to the quality that they buy, and back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit, logit, ndtri
from sklearn.linear_model import Ridge

from hetnet.core.cache import once_each
from hetnet.core.errors import listed
from hetnet.core.matrices import divide, row_sums
from hetnet.core.settings import check_count, check_number
from hetnet.decide.certainty_fitting import fit_logistic
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import Mistakes
from hetnet.evaluate.sufficiency import why_no_figure
from hetnet.results import Predictions
from hetnet.review.recall import ClassRecall, MissingLabels, remaining

_Z = ndtri(0.95)
# How far the log-odds of an error may be from what the folds say, without and with a shift.
_DOUBT, _DOUBT_AFTER_SHIFT = 0.15, 0.5
# How far certainty may be from the folds' errors, in the level and the slope of its log-odds.
_MISCALIBRATION = np.array([1.5, 0.2])
_FAR_OFF = np.array([1, 0.5])
# Without any label, certainty only orders the entities, and its level may be anywhere.
_UNCALIBRATED = np.array([3, 0.6])
# Where the labels give no figure, this many checks do.
_LEAST_CHECKED = 30
_SURELY_WRONG = 12
# Differences that are both too large to be chance and large enough to matter.
_SIGNIFICANT_Z, _SIGNIFICANT_P, _CERTAINTY_DROP, _CLASS_SHIFT = 3, 1e-3, 0.02, 0.15
_ADVICE = (
    "Cross-validation may promise too much; checks from the queue 'random' correct the forecast."
)


@dataclass(frozen=True)
class Forecast:
    """The micro F1 expected after `checks` more checks, with a 90% interval."""

    checks: int
    micro_f1: float
    low: float
    high: float

    @property
    def is_known(self) -> bool:
        """False if the labels are too few or too alike to tell; the interval is then 0 to 1."""
        return (self.low, self.high) != (0, 1)


class ChecksNeeded(NamedTuple):
    """The checks that reach a target: expected, and the ends of a 90% interval."""

    expected: int
    fewest: int
    most: int


@dataclass(frozen=True, eq=False)
class Plan:
    """The forecast for every number of further checks, from none to all.

    >>> curve = np.array([0.8, 0.9, 0.95, 1])
    >>> plan = Plan(curve, curve**2, curve**0.5)
    >>> plan.after(1).micro_f1, plan.checks_for(0.94)
    (0.9, ChecksNeeded(expected=2, fewest=1, most=3))
    """

    micro_f1: np.ndarray
    low: np.ndarray
    high: np.ndarray
    warnings: tuple[str, ...] = ()
    # The classes that are rare, or mostly missed, and which micro F1 therefore hides.
    recalls: tuple[ClassRecall, ...] = ()

    def after(self, checks: int) -> Forecast:
        check_count("the number of checks", checks, 0)
        n = min(checks, len(self.micro_f1) - 1)
        return Forecast(n, float(self.micro_f1[n]), float(self.low[n]), float(self.high[n]))

    def checks_for(self, target: float) -> ChecksNeeded:
        """The checks that reach a micro F1, and find enough of each class in `recalls`."""
        needs = [self.checks_for_f1(target), *self._needs(target).values()]
        return ChecksNeeded(*map(max, zip(*needs, strict=True)))

    def hardest(self, target: float) -> ClassRecall | None:
        """The class that takes more checks than the micro F1 does, if there is one."""
        needs = self._needs(target)
        hardest = max(needs, key=needs.__getitem__, default=None)
        is_harder = hardest and needs[hardest][0] > self.checks_for_f1(target).expected
        return hardest if is_harder else None

    @once_each
    def _needs(self, target: float) -> dict[ClassRecall, tuple[int, int, int]]:
        return {recall: recall.checks_for(target) for recall in self.recalls}

    def checks_for_f1(self, target: float) -> ChecksNeeded:
        """The checks that reach a micro F1, whatever becomes of rare classes."""
        check_number("the target", target, 0, 1)
        checks = (
            int(np.r_[curve[:-1] >= target, True].argmax())
            for curve in (self.micro_f1, self.high, self.low)
        )
        return ChecksNeeded(*checks)


class Planner:
    """Forecasts from each entity's chance of being wrong, and corrects that chance by checks.

    `held_out` are the model's cross-validated predictions, and `outcome` is theirs if they were
    made under limits. The rows in `trained_on` have since become training entities, so what the
    model says of them proves nothing.
    """

    def __init__(
        self,
        predictions: Predictions,
        held_out: Predictions,
        trained_on: Collection[int] = (),
        outcome: Outcome | None = None,
    ) -> None:
        outcome = outcome or held_out.model.outcome()
        mistakes = Mistakes.of(outcome)
        (_, extra, missed), wrong = mistakes.by_entity(), mistakes.wrong
        self._examples, self._no_figure = len(wrong), why_no_figure(outcome.truth)
        fresh = ~np.isin(np.arange(len(predictions)), list(trained_on))
        self._order = np.argsort(predictions.certainty, kind="stable")
        self._assigned = row_sums(predictions.assigned)
        # An entity without evidence has a certainty of 0, though the prior is sometimes right.
        certainty = np.where(
            predictions.evidence, predictions.certainty, held_out.certainty.min(initial=1)
        )
        # A check of these rows says how good the model is.
        self._informative = fresh & predictions.evidence
        self.shifts = _shifts(predictions, held_out, self._informative)
        self._odds, held_out_odds = _odds_of_error(certainty, held_out.certainty, wrong)
        if self.shifts:
            # The model may have been too modest in the folds, but need not be so here.
            self._odds = np.maximum(self._odds, _claimed_odds(certainty))
        # The wrong and the missing labels to expect of an entity that has any.
        self._errors = np.ones((2, len(predictions)))
        if wrong.any() and len(predictions):
            known = np.c_[held_out.certainty, row_sums(held_out.assigned)]
            line = Ridge().fit(known[wrong], np.c_[extra, missed][wrong])
            self._errors = np.maximum(line.predict(np.c_[certainty, self._assigned]).T, 0.05)
        self._errors[0] = np.minimum(self._errors[0], self._assigned)
        if outcome.truth.all_labelled:
            # Where every entity has a label, to get none is an error for sure.
            blank = ~predictions.evidence & (self._assigned == 0)
            self._odds[blank] = _SURELY_WRONG
            if not outcome.truth.multilabel:
                self._assigned[blank], self._errors[:, blank] = 1, 1
        expected = expit(held_out_odds) * divide(missed.sum(), wrong.sum())
        self._missing = MissingLabels(predictions, held_out, mistakes.by_class()[2], expected)
        sizes = (extra + missed)[wrong]
        self._size_dispersion = (sizes**2).mean() / sizes.mean() ** 2 if len(sizes) else 1.0

        doubt = _DOUBT_AFTER_SHIFT if self.shifts else _DOUBT
        sampling = 1 / (wrong.sum() + 1) + 1 / ((~wrong).sum() + 1)
        spread = np.sqrt(doubt**2 + sampling) * np.array([1, 0.4])
        self._spread = spread if self._examples else _UNCALIBRATED
        # The correction moves all odds, and tilts them about those of a typical error.
        odds = self._odds[predictions.evidence]
        pivot = divide(odds @ expit(odds), expit(odds).sum())
        self._features = np.c_[np.ones(len(predictions)), self._odds - pivot]
        self._features[~predictions.evidence] = 0

    def plan(
        self,
        checked: Mapping[int, tuple[int, bool]] | None = None,
        confirmed: Mapping[str, int] | None = None,
    ) -> Plan:
        """For each row that is checked: its number of true labels, and whether it was wrong.

        `confirmed` counts the checked members of each class.
        """
        checked = checked or {}
        rows = np.array([row for row in checked if self._informative[row]], int)
        wrong = np.array([checked[row][1] for row in rows], float)
        shift, covariance = self._correction(rows, wrong)
        is_left = np.ones(len(self._order), bool)
        is_left[list(checked)] = False
        rest = self._order[is_left[self._order]]
        settled = sum(size for size, _ in checked.values())

        odds, features = self._odds[rest], self._features.take(rest, axis=0)
        errors = self._errors.take(rest, axis=1)
        known, chance = settled + self._assigned[rest].sum(), expit(odds + features @ shift)
        error, labels = _error(chance, errors, known)
        # The variance by chance alone.
        spread = chance * (self._size_dispersion - chance) * errors.sum(axis=0) ** 2
        variance = divide(remaining(spread), labels**2)
        if self._no_figure and len(rows) < _LEAST_CHECKED:
            is_done = np.arange(len(error)) == len(rest)
            unknown = f"The quality is unknown: {self._no_figure}."
            return Plan(1 - error, is_done * 1.0, np.ones(len(error)), (unknown,))
        for step in np.linalg.cholesky(covariance).T:
            moved = (expit(odds + features @ (shift + sign * step)) for sign in (1, -1))
            up, down = (_error(other, errors, known)[0] for other in moved)
            variance += ((up - down) / 2) ** 2
        # The quantiles of a gamma distribution, after Wilson and Hilferty.
        ninth = np.minimum(divide(variance, 9 * error**2), 0.5)
        roots = (np.maximum(0, 1 - ninth + z * ninth**0.5) for z in (_Z, -_Z))
        most, least = (error * root * root**2 for root in roots)
        # However sure the model is, n examples cannot rule out one error in n / 3.
        counted = len(rest) + sum(size > 0 for size, _ in checked.values())
        unseen = divide(remaining(np.ones(len(rest))), counted) / (self._examples + len(rows) + 3)
        error, most = np.maximum(error, unseen / 2), np.maximum(most, 3 * unseen)
        low = np.minimum.accumulate(1 - np.clip(most, error, 1)[::-1])[::-1]
        high = np.maximum.accumulate(1 - least)
        extra, missing = chance * errors
        recalls = self._missing.recalls(rest, extra, missing, confirmed or {}, _Z)
        surprise = _surprise(wrong, expit(self._odds[rows])) if self._examples else ()
        warnings = self.shifts + surprise + _unfound(recalls)
        return Plan(1 - error, low, high, warnings, recalls)

    def _correction(self, rows: np.ndarray, wrong: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A small one, unless the checks speak clearly for a large one."""
        features, offset, fits = self._features[rows], self._odds[rows], []
        # A few answers that were accepted against the odds must not end a review.
        may_be_far = len(rows) >= _LEAST_CHECKED or wrong.sum() > expit(offset).sum()
        choices = [(self._spread, 1.0), (np.maximum(self._spread, _FAR_OFF), 0.2)]
        for spread, prior in choices[: 1 + may_be_far]:
            shift, covariance = fit_logistic(features, wrong, offset, spread)
            odds = offset + features @ shift
            fit = odds @ wrong - np.logaddexp(0, odds).sum() - ((shift / spread) ** 2).sum() / 2
            width = np.sqrt(np.linalg.det(covariance)) / spread.prod()
            fits.append((fit + np.log(prior * width), shift, covariance))
        return max(fits, key=lambda found: found[0])[1:]


def _error(chance: np.ndarray, errors: np.ndarray, known: float) -> tuple[np.ndarray, np.ndarray]:
    """1 − F1 after each number of checks, and its denominator. `known` labels are assigned now."""
    extra, missed = (remaining(chance * part) for part in errors)
    labels = 2 * (known - extra[0] + missed[0]) + extra - missed
    return divide(extra + missed, labels), labels


def _claimed_odds(certainty: np.ndarray) -> np.ndarray:
    return -logit(np.clip(certainty, 1e-4, 1 - 1e-3))


def _odds_of_error(
    certainty: np.ndarray, held_out: np.ndarray, wrong: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log-odds for both sets of certainties, fitted to the errors of the held-out one."""
    new, old = _claimed_odds(certainty), _claimed_odds(held_out)
    if not len(old):
        return new, old
    features = np.c_[np.ones(len(old)), old - old.mean()]
    (level, slope), _ = fit_logistic(features, wrong.astype(float), old, _MISCALIBRATION)
    return new + level + slope * (new - old.mean()), old + features @ [level, slope]


def _unfound(recalls: tuple[ClassRecall, ...]) -> tuple[str, ...]:
    classes = [
        f"about {r.unfound[0]:,.0f} of {r.members:,.0f} in {r.label.name}"
        for r in recalls
        if r.is_mostly_unfound
    ]
    return (f"Most members of a class are still unfound: {listed(classes, 3)}.",) if classes else ()


def _shifts(predictions: Predictions, held_out: Predictions, fresh: np.ndarray) -> tuple[str, ...]:
    """Signs that the entities to label are not like the labelled ones."""
    new, old = predictions.certainty[fresh], held_out.certainty
    if len(new) < 2 or not len(old):
        return ()
    signs = []
    noise = np.sqrt(new.var() / len(new) + old.var() / len(old))
    if old.mean() - new.mean() > max(_CERTAINTY_DROP, _SIGNIFICANT_Z * noise):
        signs.append(f"their mean certainty is {new.mean():.2f}, against {old.mean():.2f}")

    table = np.array([row_sums(predictions.assigned[fresh].T), row_sums(held_out.assigned.T)])
    table = np.c_[table[:, (common := table.sum(axis=0) >= 20)], table[:, ~common].sum(axis=1)]
    moved = np.abs(np.diff(divide(table, table.sum(axis=1, keepdims=True)), axis=0)).sum() / 2
    even = divide(np.outer(table.sum(axis=1), table.sum(axis=0)), table.sum())
    chi2 = divide((table - even) ** 2, even).sum()
    if moved > _CLASS_SHIFT and chdtrc(max(1, common.sum()), chi2) < _SIGNIFICANT_P:
        signs.append(f"{moved:.0%} of their labels fall in other classes")
    lead = "The entities to label differ from the labelled ones"
    return (f"{lead}: {', and '.join(signs)}. {_ADVICE}",) if signs else ()


def _surprise(wrong: np.ndarray, chance: np.ndarray) -> tuple[str, ...]:
    if wrong.sum() - chance.sum() <= _SIGNIFICANT_Z * np.sqrt(chance @ (1 - chance)) + 0.5:
        return ()
    return (
        f"Of {len(wrong):,} checked entities {wrong.sum():,.0f} were wrong, where "
        f"{chance.sum():,.0f} were expected. The forecast now allows for that.",
    )
