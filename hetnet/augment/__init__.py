"""Augmenters, which bring knowledge into vectors and scores."""

from hetnet.augment.base import Augmenter, RepresentationAugmenter, ScoreAugmenter
from hetnet.augment.class_boost import ClassBoost
from hetnet.augment.class_dependency import ClassDependency
from hetnet.augment.class_profiles import ClassProfiles
from hetnet.augment.collection import CollectionScores, CollectionTerms
from hetnet.augment.document_boost import DocumentBoost
from hetnet.augment.document_dependency import DocumentDependency
from hetnet.augment.field_weights import FieldWeights
from hetnet.augment.mixture import Mixture, Unchanged
from hetnet.augment.term_boost import ClassTermBoost, TermBoost
from hetnet.augment.term_dependency import TermDependency
from hetnet.augment.term_scores import TermScores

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
