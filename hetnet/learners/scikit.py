"""Any scikit-learn classifier as a learner."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import get_tags

from hetnet.core.errors import InputError
from hetnet.core.matrices import row_chunks
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.evaluate.score_tables import columns
from hetnet.features.products import narrow
from hetnet.graph import Labels
from hetnet.learners.base import LIBLINEAR, Learner, learnable, seeded
from hetnet.learners.linear import MARGIN_SLOPE


@register("scikit-learn")
@estimator
class ScikitLearner(Learner):
    """Any scikit-learn classifier: as it is for a single label, one per class for several.

    Its scores are its probabilities, else its margins made probabilities, else its votes.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> vectors = sparse.csr_array([[1.0, 0], [0, 1]])
    >>> ScikitLearner(DecisionTreeClassifier()).fit(vectors, Labels.of(["a", "b"])).scores(vectors)
    array([[1., 0.],
           [0., 1.]])
    """

    stores = ("prior_", "multilabel_", "learned_", "models_", "slope")
    slope = MARGIN_SLOPE

    estimator: Any
    random_state: Any = 0

    def check(self) -> None:
        model = self.estimator
        if not isinstance(model, BaseEstimator) or not is_classifier(model):
            cure = "Use one of hetnet's learners or a scikit-learn classifier."
            raise InputError(f"a {type(model).__name__} is not a learner", cure=cure)
        if hasattr(model, "_parameter_constraints"):
            try:
                model._validate_params()
            except ValueError as error:
                raise InputError(str(error)) from error

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        self.prior_, self.multilabel_ = labels.prior, labels.multilabel
        self.learned_, given = learnable(labels), self._input(vectors)
        if labels.multilabel:
            targets: Iterable[np.ndarray] = columns(labels.matrix[:, self.learned_])
        else:
            targets = [labels.codes] if len(self.learned_) else []
        model = self.estimator
        try:
            with LIBLINEAR:
                seed = self.random_state
                self.models_ = [seeded(model, seed).fit(given, t.astype(int)) for t in targets]
            # Some, such as nearest neighbours, only notice too few entities when they are asked.
            self.scores(vectors[:1])
        except ValueError as error:
            raise InputError(f"{type(model).__name__} cannot learn this: {error}") from error
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        parts = [slice(None)] if self._takes_sparse else row_chunks(vectors.shape)
        return np.vstack([self._scores(self._input(vectors[rows])) for rows in parts])

    def _scores(self, vectors: Any) -> np.ndarray:
        scores = np.tile(self.prior_, (vectors.shape[0], 1))
        if self.multilabel_:
            for column, model in zip(self.learned_, self.models_, strict=True):
                scores[:, column] = _probabilities(model, vectors, self.slope)[:, 1]
        elif self.models_:
            scores[:, self.learned_] = _probabilities(self.models_[0], vectors, self.slope)
        return scores

    @property
    def _takes_sparse(self) -> bool:
        return get_tags(self.estimator).input_tags.sparse

    def _input(self, vectors: sparse.csr_array) -> Any:
        return narrow(vectors) if self._takes_sparse else vectors.toarray()


def as_learner(given: Any, seed: Any = 0) -> Learner:
    """An unfitted, checked copy of a learner or of a scikit-learn classifier."""
    learner = seeded(given, seed) if isinstance(given, Learner) else ScikitLearner(given, seed)
    learner.check()
    return learner


def _probabilities(model: Any, vectors: Any, slope: float) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(vectors)
    if not hasattr(model, "decision_function"):
        return (model.predict(vectors)[:, None] == model.classes_).astype(float)
    margins = slope * model.decision_function(vectors)
    return softmax(margins, axis=1) if margins.ndim == 2 else expit(np.c_[-margins, margins])
