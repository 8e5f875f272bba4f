"""From scores to decisions."""

from ..core.exports import export_imports
from .base import Decider as Decider
from .cost import MinimumCost as MinimumCost
from .pcut import PCut as PCut, ProportionalCut as ProportionalCut
from .rcut import FixedCut as FixedCut, RCut as RCut
from .scut import SCut as SCut, SCutFBR as SCutFBR
from .shared import CalibratedCut as CalibratedCut, SharedCut as SharedCut

export_imports(globals())
