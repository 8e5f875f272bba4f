"""Models by name."""

from collections.abc import Callable
from pathlib import Path

from hetnet.classify import (
    KNN,
    Classifier,
    ContentClassifier,
    HybridClassifier,
    NaiveBayes,
    RelationalClassifier,
)
from hetnet.components import component
from hetnet.errors import unknown_name

MODELS: dict[str, Callable[[], Classifier]] = {
    "auto": lambda: component("auto")(),
    "hybrid": HybridClassifier,
    "relational": RelationalClassifier,
    "knn": lambda: ContentClassifier(KNN()),
    "naive-bayes": lambda: ContentClassifier(NaiveBayes()),
    "svm": ContentClassifier,
}


def make_model(spec: str = "auto", seed: int = 0) -> Classifier:
    """An untrained model, from a name or a rule program."""
    if Path(spec).suffix.lower() == ".pd":
        from hetnet.rules import RuleClassifier

        return RuleClassifier.from_file(spec).set_params(random_state=seed)
    if spec not in MODELS:
        raise unknown_name("model", spec, MODELS)
    return MODELS[spec]().set_params(random_state=seed)
