"""Classifiers of content, of links, and of both."""

from hetnet.classify.base import Classifier
from hetnet.classify.committees import (
    AdaptiveCombination,
    Committee,
    DynamicSelection,
    MajorityVote,
    Stacking,
    WeightedVote,
)
from hetnet.classify.content import ContentClassifier
from hetnet.classify.delta_knn import DeltaKNN
from hetnet.classify.finding import more_like, rank_classes, rank_entities, search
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
    ScikitLearner,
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
    "Committee",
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
    "RelationalClassifier",
    "Rocchio",
    "ScikitLearner",
    "SizeAdaptiveKNN",
    "Stacking",
    "TfIcf",
    "WeightedVote",
    "more_like",
    "rank_classes",
    "rank_entities",
    "search",
]
