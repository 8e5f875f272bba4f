"""The contract of every learner."""

from collections.abc import Callable
from threading import RLock
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import logit
from sklearn.base import BaseEstimator, clone

from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix
from hetnet.decide import Decider, SCutFBR
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.features import Representation
from hetnet.graph import Labels

# Scores are never negative, and zeros mean no evidence. Margins have a sign, as log-odds do.
Scale = Literal["scores", "margins"]
# liblinear has one random generator for all threads, so its fits must take turns.
LIBLINEAR = RLock()

_SEPARATE_TERMS = 100
_ORDERS = 4


class Attribution(NamedTuple):
    """A score as `offset` plus an amount for each column, or for each training entity, or both."""

    columns: np.ndarray | None
    examples: np.ndarray | None = None
    offset: float = 0.0


class Learner(BaseEstimator):
    """Learns single or multiple labels from sparse vectors. A class may have no member.

    A subclass gives `fit` and `scores`.
    """

    # Whether the lengths of the training vectors carry a boost, which must not be normalised away.
    boosted = False
    # Whether vectors may come as the view gave them, dense or in single precision.
    takes_any_matrix = False
    # Whether `fit` reads `labels.weights`. If not, entities are repeated by their weights.
    takes_weights = False
    # Whether `fit` also takes the vectors of some `unlabelled` entities.
    takes_unlabelled = False
    # Whether `fit` needs the vectors at all.
    learns = True
    # Margins that are made of scores are their log-odds, from `floor` up, times `step`.
    floor, step = 1e-4, 0.125
    stores: ClassVar[Any] = ("floor", "step")

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        raise NotImplementedError

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        """Vectors by classes, none negative."""
        raise NotImplementedError

    def margins(self, vectors: sparse.csr_array) -> np.ndarray:
        """Vectors by classes, on a scale on which evidence adds up."""
        return log_odds(self.scores(vectors), self.floor, self.step)

    def fit_held_out(self, vectors: Matrix, labels: Labels) -> ScoreTable | None:
        """Fit, and give each entity's margins as if it were left out, if that needs no folds."""
        self.fit(vectors, labels)
        return None

    def attribute(self, vector: Matrix, column: int, scale: Scale, prior: float) -> Attribution:
        """What each column of one vector adds to a class, whose share in training is `prior`."""
        start = prior if scale == "scores" else 0.0
        vector, amounts = sparse.csr_array(vector), np.zeros(vector.shape[1])
        if not vector.nnz:
            return Attribution(amounts, None, float(getattr(self, scale)(vector)[0, column]))
        gains = _shapley(vector, lambda rows: getattr(self, scale)(rows)[:, column], start)
        amounts[vector.indices] = gains
        return Attribution(amounts, None, start)

    def settled(self) -> "Learner":
        """An unfitted copy for a fold. It may keep what this one took long to tune."""
        return clone(self)

    def check(self) -> None:
        """Refuse senseless settings, before any training."""

    def representation(self) -> Representation:
        """The vectors that suit this learner, for when the user names none."""
        return Representation()

    def decider(self) -> Decider:
        """The multi-label thresholds that suit its scores, for when the user names none."""
        return SCutFBR()


def log_odds(scores: np.ndarray, floor: float, step: float) -> np.ndarray:
    shares = scores / np.maximum(1, scores.max(axis=1, keepdims=True))
    return (step * logit(np.clip(shares, floor, 1 - floor))).astype(np.float32)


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


def _shapley(
    vector: sparse.csr_array, score: Callable[[sparse.csr_array], np.ndarray], start: float
) -> np.ndarray:
    """Shapley values, estimated over a few orders and their reverses. They add up exactly."""
    ranks = np.argsort(np.argsort(-np.abs(vector.data), kind="stable"))
    # The slightest terms of a long text join as one.
    groups = np.minimum(ranks, _SEPARATE_TERMS)
    count, rng = groups.max() + 1, np.random.default_rng(0)
    orders = [rng.permutation(count) for _ in range(_ORDERS)]
    totals = np.zeros(count)
    for turns in [*orders, *(count - 1 - turns for turns in orders)]:
        rows, places = np.nonzero(turns[groups] <= np.arange(count)[:, None])
        cells = rows.astype(np.int32), vector.indices[places]
        growing = sparse.csr_array((vector.data[places], cells), (count, vector.shape[1]))
        totals += np.diff(score(growing), prepend=start)[turns]
    return (totals / np.bincount(groups))[groups] / (2 * _ORDERS)
