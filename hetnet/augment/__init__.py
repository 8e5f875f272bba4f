"""Augmenters, which bring knowledge into vectors and scores."""

from hetnet.augment.base import Augmenter, RepresentationAugmenter, ScoreAugmenter
from hetnet.augment.boosts import ClassBoost, DocumentBoost
from hetnet.augment.class_dependency import ClassDependency
from hetnet.augment.class_terms import ClassProfiles, TermScores
from hetnet.augment.collection import CollectionScores, CollectionTerms
from hetnet.augment.document_dependency import DocumentDependency
from hetnet.augment.mixture import FieldWeights, Mixture, Unchanged
from hetnet.augment.term_boost import ClassTermBoost, TermBoost
from hetnet.augment.term_dependency import TermDependency

__all__ = [
    "Augmenter",
    "ClassBoost",
    "ClassDependency",
    "ClassProfiles",
    "ClassTermBoost",
    "CollectionScores",
    "CollectionTerms",
    "DocumentBoost",
    "DocumentDependency",
    "FieldWeights",
    "Mixture",
    "RepresentationAugmenter",
    "ScoreAugmenter",
    "TermBoost",
    "TermDependency",
    "TermScores",
    "Unchanged",
]
