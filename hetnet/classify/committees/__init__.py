"""Committees of classifiers."""

from hetnet.classify.committees.local import AdaptiveCombination, DynamicSelection
from hetnet.classify.committees.majority import MajorityVote
from hetnet.classify.committees.stacking import Stacking
from hetnet.classify.committees.weighted import WeightedVote

__all__ = [
    "AdaptiveCombination",
    "DynamicSelection",
    "MajorityVote",
    "Stacking",
    "WeightedVote",
]
