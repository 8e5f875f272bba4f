"""Committees of classifiers."""

from hetnet.classify.committees.local import AdaptiveCombination, DynamicSelection
from hetnet.classify.committees.majority import MajorityVote
from hetnet.classify.committees.weighted import WeightedVote

__all__ = [
    "AdaptiveCombination",
    "DynamicSelection",
    "MajorityVote",
    "WeightedVote",
]
