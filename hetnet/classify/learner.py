"""Learners: what a content classifier does with its vectors."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from hetnet.components import register
from hetnet.graph import Labels
from hetnet.represent import Representation


class Learner(BaseEstimator):
    """Learns single or multiple labels from sparse vectors. A class may have no member."""

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        raise NotImplementedError

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        """Vectors by classes, none negative."""
        raise NotImplementedError

    def representation(self) -> Representation:
        """The vectors that suit this learner, for when the user names none."""
        return Representation()


@register("scikit-learn")
class ScikitLearner(Learner):
    """Any scikit-learn classifier: as it is for a single label, one per class for several.

    Its scores are its probabilities, else its margins made probabilities, else its votes.
    """

    def __init__(self, estimator: Any, random_state: Any = 0) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        vectors, self.prior_, self.multilabel_ = (
            self._input(vectors),
            labels.prior,
            labels.multilabel,
        )
        # A class with all entities, or none, leaves nothing to learn.
        self.learned_ = np.flatnonzero((labels.sizes > 0) & (labels.sizes < len(labels)))
        if labels.multilabel:
            targets = list(labels.dense().T[self.learned_])
        else:
            targets = [labels.codes] if len(self.learned_) else []
        self.models_ = [self._seeded().fit(vectors, target.astype(int)) for target in targets]
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        vectors = self._input(vectors)
        scores = np.tile(self.prior_, (vectors.shape[0], 1))
        if self.multilabel_:
            for column, model in zip(self.learned_, self.models_, strict=True):
                scores[:, column] = _probabilities(model, vectors)[:, 1]
        elif self.models_:
            scores[:, self.learned_] = _probabilities(self.models_[0], vectors)
        return scores

    def _seeded(self) -> Any:
        model = clone(self.estimator)
        unset = [
            k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
        ]
        return model.set_params(**dict.fromkeys(unset, self.random_state))

    def _input(self, vectors: sparse.csr_array) -> Any:
        return vectors if get_tags(self.estimator).input_tags.sparse else vectors.toarray()


def _probabilities(model: Any, vectors: Any) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(vectors)
    if not hasattr(model, "decision_function"):
        return (model.predict(vectors)[:, None] == model.classes_).astype(float)
    # Margins end near ±1, where a gentle slope would call a sure decision doubtful.
    margins = 4 * model.decision_function(vectors)
    return softmax(margins, axis=1) if margins.ndim == 2 else expit(np.c_[-margins, margins])
