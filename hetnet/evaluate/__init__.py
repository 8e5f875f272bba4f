"""Measures and splits."""

from hetnet.evaluate.measures import Quality, break_even, measure
from hetnet.evaluate.outcome import Outcome
from hetnet.evaluate.significance import paired_test
from hetnet.evaluate.splits import StratifiedFolds, folds, hold_out, leave_one_out
from hetnet.evaluate.tiers import preferential_f1

__all__ = [
    "Outcome",
    "Quality",
    "StratifiedFolds",
    "break_even",
    "folds",
    "hold_out",
    "leave_one_out",
    "measure",
    "paired_test",
    "preferential_f1",
]
