"""Label the entities of a typed graph from their text and links together.

Names are imported on first use, so that the command line starts without NumPy.
"""

import importlib
from typing import Any

_MODULES = {
    "components": "register",
    "errors": "HetnetError InputError MissingExtraError",
    "graph": "Entities Graph GraphBuilder Labels Task",
    "formats": "load save to_networkx to_pyg to_rdflib",
    "evaluate": "StratifiedFolds folds hold_out leave_one_out",
    "represent": "Embeddings Representation",
    "decide": "FixedCut MinimumCost PCut ProportionalCut RCut SCut SCutFBR SharedCut",
    "augment": """
        Augmenter ClassBoost ClassDependency ClassProfiles ClassTermBoost CollectionScores
        CollectionTerms DocumentBoost DocumentDependency FieldWeights Mixture
        RepresentationAugmenter ScoreAugmenter TermBoost TermDependency TermScores Unchanged""",
    "results": "Explanation Predictions query",
    "classify": """
        KNN SVM AdaptiveCombination Bagging BernoulliNaiveBayes Boosting Chain Classifier
        ContentClassifier DeltaKNN DynamicSelection HierarchicalClassifier HybridClassifier
        KernelSVM LanguageModel Learner LogisticRegression MajorityVote NaiveBayes NameMatching
        OneVsRest Perceptron PowerSet PreferentialClassifier RelationalClassifier Rocchio
        SizeAdaptiveKNN Stacking TfIcf WeightedVote more_like rank_classes rank_entities search""",
    "classify.auto": "AutoClassifier",
    "rules": "RuleClassifier",
    "review": "DecisionLog Review",
    "models": """
        RecordFilter compare cross_validate entities_for load_for load_model make_model model_from
        save_model""",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hetnet' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hetnet.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
