"""Classifiers: the stack, its presets, and others for special kinds of problem."""

from hetnet.classify.auto import AutoClassifier
from hetnet.classify.base import Classifier
from hetnet.classify.combine import Combiner, LogisticCombiner, ReliabilityCombiner, WeightedSum
from hetnet.classify.delta_knn import DeltaKNN
from hetnet.classify.finding import Ranked, more_like, rank_classes, rank_entities, search
from hetnet.classify.hierarchical import HierarchicalClassifier
from hetnet.classify.preferential import PreferentialClassifier
from hetnet.classify.presets import (
    AdaptiveCombination,
    ContentClassifier,
    DynamicSelection,
    HybridClassifier,
    MajorityVote,
    NameMatching,
    RelationalClassifier,
    Stacking,
    WeightedVote,
)
from hetnet.classify.sources import EvidenceSource
from hetnet.classify.stack import Stack
from hetnet.learners import (
    KNN,
    SVM,
    Bagging,
    BernoulliNaiveBayes,
    Boosting,
    Chain,
    KernelSVM,
    LanguageModel,
    Learner,
    LogisticRegression,
    NaiveBayes,
    OneVsRest,
    Perceptron,
    PowerSet,
    Rocchio,
    SizeAdaptiveKNN,
    TfIcf,
)

__all__ = [
    "KNN",
    "SVM",
    "AdaptiveCombination",
    "AutoClassifier",
    "Bagging",
    "BernoulliNaiveBayes",
    "Boosting",
    "Chain",
    "Classifier",
    "Combiner",
    "ContentClassifier",
    "DeltaKNN",
    "DynamicSelection",
    "EvidenceSource",
    "HierarchicalClassifier",
    "HybridClassifier",
    "KernelSVM",
    "LanguageModel",
    "Learner",
    "LogisticCombiner",
    "LogisticRegression",
    "MajorityVote",
    "NaiveBayes",
    "NameMatching",
    "OneVsRest",
    "Perceptron",
    "PowerSet",
    "PreferentialClassifier",
    "Ranked",
    "RelationalClassifier",
    "ReliabilityCombiner",
    "Rocchio",
    "SizeAdaptiveKNN",
    "Stack",
    "Stacking",
    "TfIcf",
    "WeightedSum",
    "WeightedVote",
    "more_like",
    "rank_classes",
    "rank_entities",
    "search",
]
