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
from hetnet.graph.snapshots import check_is_untimed
from hetnet.learners.linear import MARGIN_SLOPE, LinearLearner
from hetnet.rules.program import Program
from hetnet.rules.task_view import TaskView, reads_graph

_MAX_ROWS = 5_000


@estimator
class _OnGivenKernel(LinearLearner):
    _axis = 0

    C: float

    def _weights(self, model: SVC) -> tuple[np.ndarray, np.ndarray]:
        return model.support_, model.dual_coef_[0]

    def _estimator(self) -> SVC:
        return SVC(C=self.C, kernel="precomputed")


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
        check_is_untimed(X, self)
        if len(X) > _MAX_ROWS:
            raise InputError(
                f"a kernel holds each pair, so it takes at most {_MAX_ROWS:,} training entities",
                cure="Use the linear model svm, or train on a sample.",
            )
        self.imports_ = Program(self.program).imports
        machines = _OnGivenKernel(self.C).fit(self._kernel(X), labels)
        self.coefficients_, self.intercepts_ = machines.weights_, machines.bias_

    def _scores(self, X: Entities) -> np.ndarray:
        parts = [self._kernel(X[rows]) @ self.coefficients_ for rows in chunks(len(X), _MAX_ROWS)]
        return expit(self.slope * (np.vstack(parts) + self.intercepts_))

    @property
    def _reads_graph(self) -> bool:
        return reads_graph(Program(self.program, None, self.imports_), "kernel")

    def _kernel(self, X: Entities) -> np.ndarray:
        view = TaskView(self.training_, self.labels_, X)
        names, rows = view.distinct_test_names()
        trained = view.view.names[view.train.index].tolist()
        program = Program(self.program, None, self.imports_)
        with program.running(["kernel"], view.relations()) as run:
            return run.matrix("kernel", names, trained)[rows]
