"""Augmenters, which bring knowledge into vectors and scores."""

from ..core.exports import export_imports
from .base import (
    Augmenter as Augmenter,
    RepresentationAugmenter as RepresentationAugmenter,
    ScoreAugmenter as ScoreAugmenter,
)
from .boosts import ClassBoost as ClassBoost, DocumentBoost as DocumentBoost
from .class_dependency import ClassDependency as ClassDependency
from .class_terms import ClassProfiles as ClassProfiles, TermScores as TermScores
from .collection import CollectionScores as CollectionScores, CollectionTerms as CollectionTerms
from .document_dependency import DocumentDependency as DocumentDependency
from .mixture import FieldWeights as FieldWeights, Mixture as Mixture, Unchanged as Unchanged
from .term_boost import ClassTermBoost as ClassTermBoost, TermBoost as TermBoost
from .term_dependency import TermDependency as TermDependency

export_imports(globals())
