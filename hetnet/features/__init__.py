"""Views: the ways in which entities become vectors."""

from hetnet.features.base import UnitLength, View
from hetnet.features.class_names import ClassNames
from hetnet.features.embeddings import Embeddings
from hetnet.features.labels import LabelledNeighbours, PathLabels
from hetnet.features.neighbours import LinkedEntities, NeighbourCounts, NeighbourMean
from hetnet.features.numbers import Ranks, Standardised
from hetnet.features.representation import Representation
from hetnet.features.structure import Diffusion, Spectrum
from hetnet.features.topics import Topics

__all__ = [
    "ClassNames",
    "Diffusion",
    "Embeddings",
    "LabelledNeighbours",
    "LinkedEntities",
    "NeighbourCounts",
    "NeighbourMean",
    "PathLabels",
    "Ranks",
    "Representation",
    "Spectrum",
    "Standardised",
    "Topics",
    "UnitLength",
    "View",
]
