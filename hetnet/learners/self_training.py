"""Learning from unlabelled entities too."""

from dataclasses import KW_ONLY
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, dense, divide
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.evaluate.held_out import inner_folds
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.graph import Labels
from hetnet.learners.linear import LinearLearner, single

# Ridge penalties, in units of the mean variance of a column: with labels alone, and with all.
_FIRST, _LATER = 3.0, 0.5
# From first guesses: the ridge penalty, and the log-odds of a cosine of 1.
_WHITENING, _STEEPNESS = 10.0, 18.0
# How many labels of a class its first guesses are worth, and its later ones.
_FIRST_WORTH, _LATER_WORTH = 2.0, 6.0
# The share of a class of which nothing is known.
_NEVER = 1e-9
# How far the centre moves from the mean of all entities to that of the classes.
_CENTRE = 0.6
_FOLDS, _MOST_COLUMNS = 10, 1000


@register("self-training")
@estimator
class SelfTraining(LinearLearner):
    """Ridge regression that learns again, for some `rounds`, from its own guesses.

    The guesses are about the unlabelled entities of the task's type: a softmax of their margins,
    in standard deviations times `sharpness`. All labels together weigh `label_weight` as much as
    all guesses. It takes narrow vectors, such as `Topics`. Where an entity may have several labels,
    it makes no guesses.

    Given first `guesses`, from 0 up, for the labelled rows and then the others, it needs no label.
    Each class is then a direction, from a common centre to the mean of its likely members,
    and a share `sizes_` of the entities; each round estimates both anew.
    """

    stores = ("sizes_",)
    takes_any_matrix = takes_unlabelled = True

    rounds: int = 5
    _: KW_ONLY
    sharpness: float = 2.5
    label_weight: float = 0.3
    random_state: Any = 0

    def check(self) -> None:
        check_count("rounds", self.rounds, 0)
        check_number("sharpness", self.sharpness)
        check_number("label_weight", self.label_weight)

    def fit(
        self,
        vectors: Matrix,
        labels: Labels,
        unlabelled: Matrix | None = None,
        guesses: np.ndarray | None = None,
    ) -> Self:
        self._fit_folds(vectors, labels, unlabelled, guesses, [])
        return self

    def fit_held_out(
        self,
        vectors: Matrix,
        labels: Labels,
        unlabelled: Matrix | None = None,
        guesses: np.ndarray | None = None,
    ) -> ScoreTable:
        folds = inner_folds(labels, self.random_state, _FOLDS if guesses is None else 5)
        return self._fit_folds(vectors, labels, unlabelled, guesses, [test for _, test in folds])

    def _inputs(self, vectors: Matrix) -> Matrix:
        return single(vectors)

    def _fit_folds(
        self,
        vectors: Matrix,
        labels: Labels,
        unlabelled: Matrix | None,
        guesses: np.ndarray | None,
        folds: list[np.ndarray],
    ) -> np.ndarray:
        """Fit, and give each fold's margins from a fit in which its entities were unlabelled."""
        self.check()
        if guesses is None and vectors.shape[1] > _MOST_COLUMNS:
            problem = f"SelfTraining takes up to {_MOST_COLUMNS:,} columns"
            raise InputError(problem, cure="Use it on a view such as Topics.")
        parts = [vectors] if unlabelled is None else [vectors, unlabelled]
        rows = np.vstack([dense(part) for part in parts], dtype=np.float32)
        mean = rows.mean(axis=0)
        rows, truth = rows - mean, labels.matrix.toarray()
        gram, held_out = rows.T @ rows, np.zeros(labels.shape, np.float32)
        weights = np.ones(len(labels)) if labels.weights is None else labels.weights
        if guesses is not None:
            whitened = _ridge(gram / len(rows), rows.T, _WHITENING).T
            guess = partial(self._from_guesses, rows, whitened, guesses)
            for fold in folds:
                known = np.where(np.isin(np.arange(len(labels)), fold), 0, weights)
                found, bias, _ = guess(truth * known[:, None])
                held_out[fold] = rows[fold] @ found + bias
            self.weights_, bias, self.sizes_ = guess(truth * weights[:, None])
            self.bias_, self.multilabel_ = bias - mean @ self.weights_, False
            return held_out
        solve = partial(self._solve, rows, gram, truth, 0 if labels.multilabel else self.rounds)
        for fold in folds:
            known = np.where(np.isin(np.arange(len(labels)), fold), 0, weights)
            held_out[fold] = rows[fold] @ solve(known)
        self.weights_, self.multilabel_ = solve(weights), labels.multilabel
        self.bias_ = np.where(labels.sizes > 0, -mean @ self.weights_, -np.inf)
        return held_out

    def _from_guesses(
        self, rows: np.ndarray, whitened: np.ndarray, guesses: np.ndarray, truth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weights, the biases and the classes' shares. A row of `truth` may be zeros."""
        used, scale = (
            np.flatnonzero(truth.any(axis=1)),
            np.sqrt(np.vdot(rows, whitened) / len(rows)),
        )

        def discriminants(members: np.ndarray, worth: float) -> tuple[np.ndarray, np.ndarray]:
            """Weights and offsets, from how much each row counts for each class."""
            members[used] = 0
            members = divide(members * worth, np.linalg.norm(rows.T @ single(members), axis=0))
            members[used] += truth[used]
            members = divide(members, members.sum(axis=0))
            # Seen from the mean of all entities, a class that has most of them would not stand out.
            centre = _CENTRE * members[:, is_live].mean(axis=1, keepdims=True)
            members = single((members - centre) * is_live)
            weights = whitened.T @ members
            lengths = np.sqrt(np.maximum(0, (weights * (rows.T @ members)).sum(axis=0)))
            weights = single(divide(weights * _STEEPNESS, lengths * scale))
            return weights, -(single(centre).T @ rows @ weights)[0]

        is_live = guesses.any(axis=0) | truth.any(axis=0)
        # An entity that names several classes is shared among them.
        start = divide(guesses**2, guesses.sum(axis=1, keepdims=True))
        weights, offsets = discriminants(start, _FIRST_WORTH)
        # Without this anchor, a small class drifts off to any dense cluster nearby.
        anchor = np.sqrt(np.maximum(0, rows @ weights + offsets))
        sizes = np.maximum(is_live / is_live.sum(), _NEVER)
        for _ in range(self.rounds):
            chances = softmax(rows @ weights + single(offsets + np.log(sizes)), axis=1)
            chances[used] = truth[used] > 0
            sizes = np.where(is_live, chances.sum(axis=0) + 1, _NEVER)
            sizes /= sizes.sum()
            weights, offsets = discriminants(chances * anchor, _LATER_WORTH)
        return weights, offsets + np.log(sizes), sizes

    def _solve(
        self, rows: np.ndarray, gram: np.ndarray, truth: np.ndarray, rounds: int, known: np.ndarray
    ) -> np.ndarray:
        """The weights. The labelled rows come first, and `known` is what each label counts."""
        used = np.flatnonzero(known)
        labelled, truth, known = rows[used], truth[used], single(known[used] / known[used].mean())
        prior = known @ truth / known.sum()
        centred = labelled - known @ labelled / known.sum()
        weights = _ridge(centred.T * known @ centred, centred.T * known @ truth, _FIRST)
        extra = known * max(1, self.label_weight * len(rows) / len(used)) - 1
        total, sums = len(rows) + extra.sum(), extra @ labelled
        spread = gram + labelled.T * extra @ labelled - np.outer(sums, sums) / total
        bias = prior - known @ labelled / known.sum() @ weights
        for _ in range(rounds):
            margins = weights.T @ rows.T + bias[:, None]
            odds = self.sharpness * margins / max(margins.std(), 1e-9)
            targets = softmax(np.where(prior[:, None] > 0, odds, -np.inf), axis=0)
            targets[:, used] = truth.T * (extra + 1)
            shares = targets.sum(axis=1) / total
            weights = _ridge(spread, (targets @ rows).T - np.outer(sums, shares), _LATER)
            bias = shares - sums / total @ weights
        return weights


def _ridge(spread: np.ndarray, products: np.ndarray, penalty: float) -> np.ndarray:
    ridge = max(penalty * spread.trace() / max(1, len(spread)), 1e-6) * np.eye(len(spread))
    return single(np.linalg.solve(spread + ridge, products))
