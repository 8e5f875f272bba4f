"""From scores to decisions."""

from hetnet.decide.base import Decider
from hetnet.decide.cost import MinimumCost
from hetnet.decide.pcut import PCut, ProportionalCut
from hetnet.decide.rcut import FixedCut, RCut
from hetnet.decide.scut import SCut, SCutFBR
from hetnet.decide.shared import CalibratedCut, SharedCut

__all__ = [
    "CalibratedCut",
    "Decider",
    "FixedCut",
    "MinimumCost",
    "PCut",
    "ProportionalCut",
    "RCut",
    "SCut",
    "SCutFBR",
    "SharedCut",
]
