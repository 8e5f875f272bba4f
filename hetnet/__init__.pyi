from .augment import (
    Augmenter as Augmenter,
    ClassBoost as ClassBoost,
    ClassDependency as ClassDependency,
    ClassProfiles as ClassProfiles,
    ClassTermBoost as ClassTermBoost,
    CollectionScores as CollectionScores,
    CollectionTerms as CollectionTerms,
    DocumentBoost as DocumentBoost,
    DocumentDependency as DocumentDependency,
    FieldWeights as FieldWeights,
    Mixture as Mixture,
    RepresentationAugmenter as RepresentationAugmenter,
    ScoreAugmenter as ScoreAugmenter,
    TermBoost as TermBoost,
    TermDependency as TermDependency,
    TermScores as TermScores,
    Unchanged as Unchanged,
)
from .classify import (
    KNN as KNN,
    SVM as SVM,
    AdaptiveCombination as AdaptiveCombination,
    AutoClassifier as AutoClassifier,
    Bagging as Bagging,
    BernoulliNaiveBayes as BernoulliNaiveBayes,
    Boosting as Boosting,
    Chain as Chain,
    Classifier as Classifier,
    ContentClassifier as ContentClassifier,
    DeltaKNN as DeltaKNN,
    DynamicSelection as DynamicSelection,
    EvidenceSource as EvidenceSource,
    HierarchicalClassifier as HierarchicalClassifier,
    HybridClassifier as HybridClassifier,
    KernelSVM as KernelSVM,
    LanguageModel as LanguageModel,
    Learner as Learner,
    LogisticCombiner as LogisticCombiner,
    LogisticRegression as LogisticRegression,
    MajorityVote as MajorityVote,
    NaiveBayes as NaiveBayes,
    NameMatching as NameMatching,
    OneVsRest as OneVsRest,
    Perceptron as Perceptron,
    PowerSet as PowerSet,
    PreferentialClassifier as PreferentialClassifier,
    RelationalClassifier as RelationalClassifier,
    Rocchio as Rocchio,
    SizeAdaptiveKNN as SizeAdaptiveKNN,
    Stack as Stack,
    Stacking as Stacking,
    TfIcf as TfIcf,
    WeightedSum as WeightedSum,
    WeightedVote as WeightedVote,
    more_like as more_like,
    rank_classes as rank_classes,
    rank_entities as rank_entities,
    search as search,
)
from .core.errors import (
    HetnetError as HetnetError,
    InputError as InputError,
    MissingExtraError as MissingExtraError,
)
from .core.registry import register as register
from .decide import (
    CalibratedCut as CalibratedCut,
    FixedCut as FixedCut,
    MinimumCost as MinimumCost,
    PCut as PCut,
    ProportionalCut as ProportionalCut,
    RCut as RCut,
    SCut as SCut,
    SCutFBR as SCutFBR,
    SharedCut as SharedCut,
)
from .evaluate import (
    StratifiedFolds as StratifiedFolds,
    folds as folds,
    hold_out as hold_out,
    leave_one_out as leave_one_out,
)
from .features import Embeddings as Embeddings, Representation as Representation, View as View
from .formats import (
    load as load,
    save as save,
    to_networkx as to_networkx,
    to_pyg as to_pyg,
    to_rdflib as to_rdflib,
)
from .graph import (
    Entities as Entities,
    Graph as Graph,
    GraphBuilder as GraphBuilder,
    Labels as Labels,
    Task as Task,
)
from .learners import (
    ComplementNaiveBayes as ComplementNaiveBayes,
    KernelRidge as KernelRidge,
    Ridge as Ridge,
)
from .models import (
    RecordFilter as RecordFilter,
    compare as compare,
    cross_validate as cross_validate,
    entities_for as entities_for,
    load_for as load_for,
    load_model as load_model,
    make_model as make_model,
    model_from as model_from,
    save_model as save_model,
    share_model as share_model,
)
from .results import Explanation as Explanation, Predictions as Predictions, query as query
from .review import DecisionLog as DecisionLog, Review as Review
from .rules import RuleClassifier as RuleClassifier
