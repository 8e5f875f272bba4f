"""What a content classifier does with its vectors."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from hetnet.decide import Decider, SCutFBR
from hetnet.errors import InputError
from hetnet.graph import Labels
from hetnet.represent import Representation


class Learner(BaseEstimator):
    """Learns single or multiple labels from sparse vectors. A class may have no member."""

    # Whether the lengths of the training vectors carry a boost, which must not be normalised away.
    boosted = False

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        raise NotImplementedError

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        """Vectors by classes, none negative."""
        raise NotImplementedError

    def check(self) -> None:
        """Refuse senseless settings, before any training."""

    def representation(self) -> Representation:
        """The vectors that suit this learner, for when the user names none."""
        return Representation()

    def decider(self) -> Decider:
        """The multi-label thresholds that suit its scores, for when the user names none."""
        return SCutFBR()


def seeded(estimator: Any, seed: Any) -> Any:
    """An unfitted copy in which every `random_state` that was left open is `seed`."""
    model = clone(estimator)
    unset = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
    return model.set_params(**dict.fromkeys(unset, seed))


def learnable(labels: Labels) -> np.ndarray:
    """The classes that have some of the entities, but not all."""
    return np.flatnonzero((labels.sizes > 0) & (labels.sizes < len(labels)))


def check_counts(learner: Learner, vectors: sparse.csr_array) -> None:
    if (vectors.data < 0).any():
        problem = f"{type(learner).__name__} counts terms, and these vectors have negative values"
        raise InputError(problem, cure="Use another learner, such as svm or knn.")
