"""Screening a search result for a systematic review."""

from ...core.exports import export_imports
from .screening import Screening as Screening
from .simulation import Simulation as Simulation, simulate as simulate
from .status import Agreement as Agreement, Flow as Flow, Status as Status

export_imports(globals())
