"""Classifiers: the stack, its presets, and others for special kinds of problem."""

from ..core.exports import export_imports
from ..learners import (
    KNN as KNN,
    SVM as SVM,
    Bagging as Bagging,
    BernoulliNaiveBayes as BernoulliNaiveBayes,
    Boosting as Boosting,
    Chain as Chain,
    KernelSVM as KernelSVM,
    LanguageModel as LanguageModel,
    Learner as Learner,
    LogisticRegression as LogisticRegression,
    NaiveBayes as NaiveBayes,
    OneVsRest as OneVsRest,
    Perceptron as Perceptron,
    PowerSet as PowerSet,
    Rocchio as Rocchio,
    SizeAdaptiveKNN as SizeAdaptiveKNN,
    TfIcf as TfIcf,
)
from .auto import AutoClassifier as AutoClassifier
from .base import Classifier as Classifier
from .combine import (
    Combiner as Combiner,
    LogisticCombiner as LogisticCombiner,
    ReliabilityCombiner as ReliabilityCombiner,
    WeightedSum as WeightedSum,
)
from .delta_knn import DeltaKNN as DeltaKNN
from .finding import (
    Ranked as Ranked,
    more_like as more_like,
    rank_classes as rank_classes,
    rank_entities as rank_entities,
    search as search,
)
from .hierarchical import HierarchicalClassifier as HierarchicalClassifier
from .preferential import PreferentialClassifier as PreferentialClassifier
from .presets import (
    AdaptiveCombination as AdaptiveCombination,
    ContentClassifier as ContentClassifier,
    DynamicSelection as DynamicSelection,
    HybridClassifier as HybridClassifier,
    MajorityVote as MajorityVote,
    NameMatching as NameMatching,
    RelationalClassifier as RelationalClassifier,
    Stacking as Stacking,
    WeightedVote as WeightedVote,
)
from .sources import EvidenceSource as EvidenceSource
from .stack import Stack as Stack

export_imports(globals())
