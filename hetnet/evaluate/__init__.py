"""Measures and splits."""

from hetnet.evaluate.measures import Quality, measure, measures_at_k
from hetnet.evaluate.outcome import Outcome
from hetnet.evaluate.splits import StratifiedFolds, folds, hold_out

__all__ = ["Outcome", "Quality", "StratifiedFolds", "folds", "hold_out", "measure", "measures_at_k"]
