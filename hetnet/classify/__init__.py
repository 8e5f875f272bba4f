"""Classifiers of content, of links, and of both."""

from hetnet.classify.base import Classifier
from hetnet.classify.committees import (
    AdaptiveCombination,
    DynamicSelection,
    MajorityVote,
    Stacking,
    WeightedVote,
)
from hetnet.classify.content import ContentClassifier
from hetnet.classify.delta_knn import DeltaKNN
from hetnet.classify.finding import Ranked, more_like, rank_classes, rank_entities, search
from hetnet.classify.hierarchical import HierarchicalClassifier
from hetnet.classify.hybrid import HybridClassifier
from hetnet.classify.learners import (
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
from hetnet.classify.name_matching import NameMatching
from hetnet.classify.preferential import PreferentialClassifier
from hetnet.classify.relational import RelationalClassifier

__all__ = [
    "KNN",
    "SVM",
    "AdaptiveCombination",
    "Bagging",
    "BernoulliNaiveBayes",
    "Boosting",
    "Chain",
    "Classifier",
    "ContentClassifier",
    "DeltaKNN",
    "DynamicSelection",
    "HierarchicalClassifier",
    "HybridClassifier",
    "KernelSVM",
    "LanguageModel",
    "Learner",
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
    "Rocchio",
    "SizeAdaptiveKNN",
    "Stacking",
    "TfIcf",
    "WeightedVote",
    "more_like",
    "rank_classes",
    "rank_entities",
    "search",
]
