"""Views: the ways in which entities become vectors."""

from ..core.exports import export_imports
from .base import UnitLength as UnitLength, View as View
from .class_names import ClassNames as ClassNames
from .embeddings import Embeddings as Embeddings
from .labels import LabelledNeighbours as LabelledNeighbours, PathLabels as PathLabels
from .neighbours import (
    LinkedEntities as LinkedEntities,
    NeighbourCounts as NeighbourCounts,
    NeighbourMean as NeighbourMean,
)
from .numbers import Ranks as Ranks, Standardised as Standardised
from .representation import Representation as Representation
from .structure import Diffusion as Diffusion, Spectrum as Spectrum
from .topics import Topics as Topics

export_imports(globals())
