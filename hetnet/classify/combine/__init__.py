"""Combiners: how a stack makes one table of scores from those of its sources."""

from .base import Combiner as Combiner
from .logistic import LogisticCombiner as LogisticCombiner
from .reliability import ReliabilityCombiner as ReliabilityCombiner
from .weighted_sum import WeightedSum as WeightedSum
