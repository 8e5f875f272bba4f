"""From scores to decisions."""

from hetnet.decide.base import Decider
from hetnet.decide.fixed import FixedCut
from hetnet.decide.rcut import RCut
from hetnet.decide.scut import SCut, SCutFBR
from hetnet.decide.shared import SharedCut

__all__ = ["Decider", "FixedCut", "RCut", "SCut", "SCutFBR", "SharedCut"]
