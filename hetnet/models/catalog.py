"""Models by name."""

import inspect
from collections.abc import Callable

from hetnet import classify as c
from hetnet.classify import Classifier, ContentClassifier
from hetnet.core.registry import components
from hetnet.features import Representation, View
from hetnet.learners import GivenScores, LabelVotes


def _supervised_ltc() -> Representation:
    """For learners that weigh no terms themselves, and so are misled by stock phrases."""
    return Representation(supervised="chi2", supervised_power=0.2)


MODELS: dict[str, Callable[[], Classifier]] = {
    "auto": c.AutoClassifier,
    "hybrid": c.HybridClassifier,
    "relational": c.RelationalClassifier,
    "naive-bayes": lambda: ContentClassifier(c.NaiveBayes(0.01), _supervised_ltc()),
    "bernoulli-naive-bayes": lambda: ContentClassifier(
        c.BernoulliNaiveBayes(0.1), Representation("count", terms=3000, normalise=False)
    ),
    "mixture-naive-bayes": lambda: ContentClassifier(c.NaiveBayes(mixture=0.2)),
    "knn": lambda: ContentClassifier(c.KNN(power=2), _supervised_ltc()),
    "adaptive-knn": lambda: ContentClassifier(c.SizeAdaptiveKNN(), _supervised_ltc()),
    "delta-knn": lambda: c.DeltaKNN(representation=_supervised_ltc(), normalise=True, power=2),
    "rocchio": lambda: ContentClassifier(c.Rocchio()),
    "perceptron": lambda: ContentClassifier(c.Perceptron()),
    "svm": lambda: ContentClassifier(c.SVM()),
    "kernel-svm": lambda: ContentClassifier(c.KernelSVM()),
    "logistic-regression": lambda: ContentClassifier(c.LogisticRegression()),
    "tf-icf": lambda: ContentClassifier(c.TfIcf()),
    "language-model": lambda: ContentClassifier(c.LanguageModel()),
    "name-matching": c.NameMatching,
    "one-vs-rest": lambda: ContentClassifier(c.OneVsRest()),
    "power-set": lambda: ContentClassifier(c.PowerSet()),
    "chain": lambda: ContentClassifier(c.Chain()),
    "majority-vote": c.MajorityVote,
    "weighted-vote": c.WeightedVote,
    "dynamic-selection": c.DynamicSelection,
    "adaptive-combination": c.AdaptiveCombination,
    "bagging": lambda: ContentClassifier(c.Bagging()),
    "boosting": lambda: ContentClassifier(c.Boosting()),
    "stacking": c.Stacking,
}
# These learners cannot read the vectors of a text.
NEED_THEIR_VIEW = (GivenScores, LabelVotes)


def model_names() -> list[str]:
    """The built-in names, and those of the registered parts that make a model by themselves."""
    parts = components(Classifier) | components(c.Learner) | components(View)
    return sorted({*MODELS, *(name for name, cls in parts.items() if _stands_alone(cls))})


def _stands_alone(cls: type) -> bool:
    needs_settings = any(p.default is p.empty for p in settings_of(cls).values())
    return not (needs_settings or inspect.isabstract(cls) or cls in NEED_THEIR_VIEW)


def settings_of(cls: type) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(cls).parameters.values()
    return {p.name: p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
