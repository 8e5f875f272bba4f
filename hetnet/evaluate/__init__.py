"""Measures and splits."""

from ..core.exports import export_imports
from .measures import (
    Quality as Quality,
    break_even as break_even,
    measure as measure,
    preferential_f1 as preferential_f1,
)
from .outcome import Outcome as Outcome
from .significance import paired_test as paired_test
from .splits import (
    StratifiedFolds as StratifiedFolds,
    folds as folds,
    hold_out as hold_out,
    leave_one_out as leave_one_out,
)

export_imports(globals())
