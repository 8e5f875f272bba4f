"""Learning from unlabelled entities too."""

from dataclasses import KW_ONLY
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, dense
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.evaluate.held_out import inner_folds
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.graph import Labels
from hetnet.learners.linear import LinearLearner, single

# Ridge penalties, in units of the mean variance of a column: with labels alone, and with all.
_FIRST, _LATER = 3.0, 0.5
_FOLDS, _MOST_COLUMNS = 10, 1000


@register("self-training")
@estimator
class SelfTraining(LinearLearner):
    """Ridge regression that learns again, for some `rounds`, from its own guesses.

    The guesses are about the unlabelled entities of the task's type: a softmax of their margins,
    in standard deviations times `sharpness`. All labels together weigh `label_weight` as much as
    all guesses. It takes narrow vectors, such as `Topics`. Where an entity may have several labels,
    it makes no guesses.
    """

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

    def fit(self, vectors: Matrix, labels: Labels, unlabelled: Matrix | None = None) -> Self:
        self._fit_folds(vectors, labels, unlabelled, [])
        return self

    def fit_held_out(
        self, vectors: Matrix, labels: Labels, unlabelled: Matrix | None = None
    ) -> ScoreTable:
        folds = inner_folds(labels, self.random_state, _FOLDS)
        return self._fit_folds(vectors, labels, unlabelled, [test for _, test in folds])

    def _inputs(self, vectors: Matrix) -> Matrix:
        return single(vectors)

    def _fit_folds(
        self, vectors: Matrix, labels: Labels, unlabelled: Matrix | None, folds: list[np.ndarray]
    ) -> np.ndarray:
        """Fit, and give each fold's margins from a fit in which its entities were unlabelled."""
        self.check()
        if vectors.shape[1] > _MOST_COLUMNS:
            problem = f"SelfTraining takes up to {_MOST_COLUMNS:,} columns"
            raise InputError(problem, cure="Use it on a view such as Topics.")
        parts = [vectors] if unlabelled is None else [vectors, unlabelled]
        rows = np.vstack([dense(part) for part in parts], dtype=np.float32)
        mean = rows.mean(axis=0)
        rows, truth = rows - mean, labels.matrix.toarray()
        gram, held_out = rows.T @ rows, np.zeros(labels.shape, np.float32)
        weights = np.ones(len(labels)) if labels.weights is None else labels.weights
        solve = partial(self._solve, rows, gram, truth, 0 if labels.multilabel else self.rounds)
        for fold in folds:
            known = np.where(np.isin(np.arange(len(labels)), fold), 0, weights)
            held_out[fold] = rows[fold] @ solve(known)
        self.weights_, self.multilabel_ = solve(weights), labels.multilabel
        self.bias_ = np.where(labels.sizes > 0, -mean @ self.weights_, -np.inf)
        return held_out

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
