"""From scores to decisions."""

from hetnet.decide.base import Decider
from hetnet.decide.calibrated import CalibratedCut
from hetnet.decide.cost import MinimumCost
from hetnet.decide.fixed import FixedCut
from hetnet.decide.pcut import PCut
from hetnet.decide.proportional import ProportionalCut
from hetnet.decide.rcut import RCut
from hetnet.decide.scut import SCut, SCutFBR
from hetnet.decide.shared import SharedCut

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
