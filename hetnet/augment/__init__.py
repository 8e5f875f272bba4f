"""Augmenters, which bring knowledge into vectors and scores."""

from hetnet.augment.base import Augmenter, RepresentationAugmenter, ScoreAugmenter
from hetnet.augment.classes import ClassDependency
from hetnet.augment.document import DocumentDependency
from hetnet.augment.field import FieldWeights

__all__ = [
    "Augmenter",
    "ClassDependency",
    "DocumentDependency",
    "FieldWeights",
    "RepresentationAugmenter",
    "ScoreAugmenter",
]
