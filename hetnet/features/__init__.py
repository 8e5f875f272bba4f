"""Views: the ways in which entities become vectors."""

from ..core.exports import export_imports
from .base import Columns as Columns, UnitLength as UnitLength, View as View
from .class_names import ClassNames as ClassNames
from .dates import Dates as Dates
from .embeddings import Embeddings as Embeddings
from .history import History as History
from .iterative import IterativeLabels as IterativeLabels
from .joined import Joined as Joined
from .labels import LabelledNeighbours as LabelledNeighbours, PathLabels as PathLabels
from .neighbours import (
    LinkCount as LinkCount,
    LinkedEntities as LinkedEntities,
    NeighbourCounts as NeighbourCounts,
    NeighbourMean as NeighbourMean,
    NeighbourSummary as NeighbourSummary,
)
from .numbers import Length as Length, Ranks as Ranks, Standardised as Standardised
from .propagation import LabelPropagation as LabelPropagation
from .representation import Representation as Representation
from .structure import Degrees as Degrees, Diffusion as Diffusion, Spectrum as Spectrum
from .topics import Topics as Topics
from .totals import NeighbourTotals as NeighbourTotals

export_imports(globals())
