"""Measures and splits."""

from hetnet.evaluate.measures import Quality, break_even, measure, preferential_f1
from hetnet.evaluate.outcome import Outcome
from hetnet.evaluate.significance import paired_test
from hetnet.evaluate.splits import StratifiedFolds, folds, hold_out, leave_one_out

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
