"""A support vector machine on a kernel that rules compute."""

import numpy as np
from scipy.special import expit
from sklearn.svm import SVC

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.core.matrices import chunks
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.graph import Entities, Labels
from hetnet.learners.linear import MARGIN_SLOPE
from hetnet.rules.program import Program
from hetnet.rules.task_view import TaskView

_MAX_ROWS = 5_000


@register("rule-kernel-svm")
@estimator
class RuleKernelSVM(Classifier):
    """One SVM for each class, on the program's `kernel(Doc, Train)`.

    The kernel is held densely, so it trains on at most 5,000 entities.

    >>> rules = "_import(kernels); kernel(D, T) :- polynomial_kernel(D, T);"
    >>> model = RuleKernelSVM(rules).fit(["cats purr", "dogs bark"], ["cat", "dog"])
    >>> model.predict(["a barking dog"]).tolist()
    ['dog']
    """

    stores = ("imports_", "coefficients_", "intercepts_", "slope")
    slope = MARGIN_SLOPE

    program: str = "_import(kernels);"
    C: float = 1.0

    def _fit(self, X: Entities, labels: Labels) -> None:
        if len(X) > _MAX_ROWS:
            raise InputError(
                f"a kernel holds each pair, so it takes at most {_MAX_ROWS:,} training entities",
                cure="Use the linear model svm, or train on a sample.",
            )
        self.imports_ = Program(self.program).imports
        kernel = self._kernel(X)
        self.coefficients_ = np.zeros(labels.shape)
        # A class with all entities, or none, leaves nothing to learn.
        self.intercepts_ = np.where(labels.sizes > 0, np.inf, -np.inf)
        for column, members in enumerate(labels.dense().T):
            if 0 < members.sum() < len(members):
                machine = SVC(C=self.C, kernel="precomputed").fit(kernel, members)
                self.coefficients_[machine.support_, column] = machine.dual_coef_[0]
                self.intercepts_[column] = machine.intercept_[0]

    def _scores(self, X: Entities) -> np.ndarray:
        parts = [self._kernel(X[rows]) @ self.coefficients_ for rows in chunks(len(X), _MAX_ROWS)]
        return expit(self.slope * (np.vstack(parts) + self.intercepts_))

    def _kernel(self, X: Entities) -> np.ndarray:
        view = TaskView(self.training_, self.labels_, X)
        names, rows = view.distinct_test_names()
        trained = view.view.names[view.train.index].tolist()
        program = Program(self.program, None, self.imports_)
        with program.running(["kernel"], view.relations()) as run:
            return run.matrix("kernel", names, trained)[rows]
