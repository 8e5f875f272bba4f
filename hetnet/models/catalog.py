"""Models by name."""

from collections.abc import Callable
from pathlib import Path

from hetnet import classify as c
from hetnet.classify import Classifier, ContentClassifier
from hetnet.core.files import PathLike
from hetnet.core.registry import components
from hetnet.features import Representation

MODELS: dict[str, Callable[[], Classifier]] = {
    "auto": c.AutoClassifier,
    "hybrid": c.HybridClassifier,
    "relational": c.RelationalClassifier,
    "naive-bayes": lambda: ContentClassifier(c.NaiveBayes(0.01), Representation("ltc")),
    "bernoulli-naive-bayes": lambda: ContentClassifier(
        c.BernoulliNaiveBayes(0.1), Representation("count", terms=3000, normalise=False)
    ),
    "mixture-naive-bayes": lambda: ContentClassifier(c.NaiveBayes(mixture=0.2)),
    "knn": lambda: ContentClassifier(c.KNN()),
    "adaptive-knn": lambda: ContentClassifier(c.SizeAdaptiveKNN()),
    "delta-knn": lambda: c.DeltaKNN(normalise=True),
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


def make_model(spec: PathLike = "auto", seed: int = 0) -> Classifier:
    """An untrained model: by name, from a TOML file, or from a rule program.

    >>> make_model("rocchio")
    ContentClassifier(learner=Rocchio())
    """
    # Both kinds of file may name models, so their readers import this module.
    suffix = Path(spec).suffix.lower()
    if suffix == ".pd":
        from hetnet.models.programs import load_program

        return load_program(spec, seed)
    from hetnet.models.config import load_config, model_from

    if suffix == ".toml":
        return load_config(spec, seed)
    return model_from({"type": str(spec)}, seed)


def model_names() -> list[str]:
    """The built-in names, and those of all registered classifiers and learners."""
    return sorted({*MODELS, *components(Classifier), *components(c.Learner)})
