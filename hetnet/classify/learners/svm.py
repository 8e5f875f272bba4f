"""Support vector machines."""

from typing import Any

from sklearn.svm import SVC, LinearSVC

from hetnet.classify.learners.linear import LinearLearner
from hetnet.classify.learners.scikit import ScikitLearner
from hetnet.components import register
from hetnet.settings import check_choice, check_number


@register("svm")
class SVM(LinearLearner):
    """A linear SVM for each class. A greater `C` fits the training entities more closely.

    >>> from hetnet import ContentClassifier
    >>> ContentClassifier(SVM()).fit(["cats purr", "dogs bark"], [0, 1]).predict(["a dog"])
    array([1])
    """

    def __init__(self, C: float = 1.0, *, balanced: bool = False, random_state: Any = None) -> None:
        self.C = C
        self.balanced = balanced
        self.random_state = random_state

    def check(self) -> None:
        check_number("C", self.C, 1e-10)

    def _estimator(self) -> LinearSVC:
        weights = "balanced" if self.balanced else None
        return LinearSVC(C=self.C, class_weight=weights, random_state=self.random_state or 0)


@register("kernel-svm")
class KernelSVM(ScikitLearner):
    """An SVM with an "rbf", "poly", "sigmoid" or "linear" kernel.

    >>> from hetnet import ContentClassifier
    >>> texts, labels = ["hot", "cold", "hot cold", "mild"], ["one", "one", "other", "other"]
    >>> ContentClassifier(KernelSVM(gamma=5)).fit(texts, labels).predict(["cold hot"]).tolist()
    ['other']
    """

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 10.0,
        *,
        gamma: float = 0.5,
        degree: int = 2,
        random_state: Any = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.random_state = random_state

    def check(self) -> None:
        check_choice("kernel", self.kernel, ("rbf", "poly", "sigmoid", "linear"))
        super().check()

    def _estimator(self) -> SVC:
        return SVC(kernel=self.kernel, C=self.C, gamma=self.gamma, degree=self.degree, coef0=1)
