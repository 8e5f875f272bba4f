"""Combiners: how a stack makes one table of scores from those of its sources."""

from hetnet.classify.combine.base import Combiner
from hetnet.classify.combine.logistic import LogisticCombiner
from hetnet.classify.combine.reliability import ReliabilityCombiner
from hetnet.classify.combine.weighted_sum import WeightedSum

__all__ = ["Combiner", "LogisticCombiner", "ReliabilityCombiner", "WeightedSum"]
