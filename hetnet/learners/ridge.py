"""Ridge regression on class indicators, with exact leave-one-out margins in closed form.

A margin is the prediction less the mean label. Leaving an entity out leaves it out of that mean
and of the intercept too, or its own label would show through.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from hetnet.core.cache import cached
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, dense, indicator
from hetnet.core.registry import register
from hetnet.core.settings import check_number, checked_list, estimator
from hetnet.evaluate.score_tables import ScoreTable, in_chunks, is_large
from hetnet.graph import Labels
from hetnet.learners.base import Attribution, Learner, Scale
from hetnet.learners.kernels import gaussian, inner_products, inverse_root, squared_lengths
from hetnet.learners.linear import LinearLearner, single

# Up to this many entities, their table of similarities is quick to solve.
MAX_DUAL = 2500
MAX_PRIMAL = 300
_MOST = 10_000
_GAMMA = 1.5
# With more entities than this, a gain in agreement under `_FLAT` is not worth another solution.
_COSTLY, _FLAT = 500, 0.03
# A smaller margin is rounding error, which would leak the entity's own label.
_ROUNDING = 2e-5

# The vectors' inner products, on demand: several learners may share them.
Gram = Callable[[], np.ndarray]


class _Solution(NamedTuple):
    weights: np.ndarray
    held_out: ScoreTable


class _Targets:
    """Class indicators less their means, and each entity's share of all weight."""

    def __init__(self, labels: Labels) -> None:
        weights = np.ones(len(labels)) if labels.weights is None else labels.weights
        self.total, self.are_equal = weights.sum(), labels.weights is None
        self.share, self.prior = single(weights / self.total), single(labels.prior)
        self.matrix, self.by_class = labels.matrix, labels.matrix.T.tocsr()
        self.whole = None if is_large(labels.shape) else single(self.matrix.toarray()) - self.prior

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.matrix[rows].toarray() - self.prior if self.whole is None else self.whole[rows]

    def left_out(self, rows: slice, residuals: np.ndarray, slack: np.ndarray) -> np.ndarray:
        """Leave-one-out margins. `slack` is 1 - leverage, scaled as `residuals` are."""
        margins = self[rows] / (1 - self.share[rows, None])
        margins -= residuals / np.maximum(slack[rows, None], 1e-9)
        return without_rounding(margins)


@register("ridge")
@estimator
class Ridge(LinearLearner):
    """Chooses among `penalties`, in units of the vectors' variance, by leave-one-out.

    Others than the middle one are tried only if that one's `agreement` reaches `tune_above`.

    >>> rows, labels = np.array([[1, 0], [0.9, 0.1], [0, 1], [0.1, 0.9]]), Labels.of([0, 0, 1, 1])
    >>> Ridge().fit_held_out(rows, labels).argmax(axis=1).tolist()
    [0, 0, 1, 1]
    """

    stores = ("prior_", "gain_")
    takes_any_matrix = True

    penalties: Any = (0.1, 0.5, 2.5, 12.0)
    _: KW_ONLY
    tune_above: float = -1

    def check(self) -> None:
        for penalty in checked_list("penalties", self.penalties):
            check_number("each of penalties", penalty, 1e-6)

    def fit(self, vectors: Matrix, labels: Labels) -> Self:
        self.fit_held_out(vectors, labels)
        return self

    def fit_held_out(self, vectors: Matrix, labels: Labels, gram: Gram | None = None) -> ScoreTable:
        self.check()
        vectors, targets = single(vectors), cached(Ridge, labels, lambda: _Targets(labels))
        self.prior_, self.multilabel_, self.gain_ = targets.prior, labels.multilabel, 1.0
        self.bias_ = np.zeros(labels.shape[1], np.float32)
        found = self._solve(vectors, targets, gram or (lambda: inner_products(vectors, vectors)))
        if found is None:
            shape = vectors.shape[self._axis], labels.shape[1]
            self.weights_ = sparse.csr_array(shape, dtype=np.float32)
            return in_chunks(labels.shape, lambda rows: 0 * targets[rows])
        self.weights_, margins = found.weights, found.held_out[:MAX_DUAL]
        # The penalty shrinks margins, which would leave the prior to decide among the scores.
        fit = np.vdot(margins, targets[:MAX_DUAL]) / max(np.vdot(margins, margins), 1e-9)
        self.gain_ = max(1.0, float(fit))
        return found.held_out

    def from_margins(self, margins: np.ndarray) -> np.ndarray:
        return np.clip(self.gain_ * margins + self.prior_, 0, 1)

    def _inputs(self, vectors: Matrix) -> Matrix:
        return single(vectors)

    def _solve(self, vectors: Matrix, targets: _Targets, gram: Gram) -> _Solution | None:
        """None if the vectors do not vary."""
        used, (size, width) = used_columns(vectors), vectors.shape
        narrow = vectors if len(used) == width else vectors[:, used]
        if not len(used):
            return None
        if is_primal(size, len(used), sparse.issparse(vectors)):
            found = self._primal(dense(narrow), targets)
        elif found := self._dual(_checked(size, gram), targets):
            found = found._replace(weights=narrow.T @ found.weights)
        if found is None or narrow is vectors:
            return found
        # The columns that training left empty get a weight of zero.
        places = indicator(used, np.arange(len(used)), (width, len(used)))
        kept = found.weights if len(used) > 0.2 * width else sparse.csr_array(found.weights)
        return found._replace(weights=places @ kept)

    def _primal(self, vectors: np.ndarray, targets: _Targets) -> _Solution | None:
        """On their principal axes the vectors are cheap to solve for any penalty."""
        share = targets.share
        mean = (share.astype(float) @ vectors / share.sum(dtype=float)).astype(np.float32)
        centred = vectors - mean
        values, axes = np.linalg.eigh((centred.T @ (centred * share[:, None])).astype(float))
        if values.sum() < 1e-7:
            return None
        axes = axes.astype(np.float32)
        rotated = centred @ axes
        # The vectors are centred, so the labels need not be.
        projected, squares = (targets.by_class @ (rotated * share[:, None])).T, rotated**2

        def solve(penalty: float) -> _Solution:
            shrunk = np.maximum(values, 0) + penalty * values.sum() / targets.total
            inverse = (1 / shrunk).astype(np.float32)
            weights, slack = projected * inverse[:, None], 1 - share * (1 + squares @ inverse)

            def held_out(rows: slice) -> np.ndarray:
                return targets.left_out(rows, targets[rows] - rotated[rows] @ weights, slack)

            return _Solution(axes @ weights, in_chunks(targets.matrix.shape, held_out))

        best = self._best(solve, targets, 0.0)
        self.bias_ = -mean @ best.weights
        return best

    def _dual(self, kernel: np.ndarray, targets: _Targets) -> _Solution | None:
        share = targets.share
        means = kernel.mean(axis=0, dtype=float) if targets.are_equal else share @ kernel
        variance = float(np.average(kernel.diagonal() - means, weights=share))
        if variance <= 1e-3 * kernel.diagonal().mean():
            return None
        centred = kernel - means.astype(np.float32)
        centred -= (means - np.average(means, weights=share)).astype(np.float32)[:, None]
        centred /= np.float32(variance)
        diagonal, weight = centred.diagonal().copy(), share * np.float32(targets.total)

        def solve(penalty: float) -> _Solution:
            # Solving anew for a penalty costs under a tenth of an eigendecomposition.
            np.fill_diagonal(centred, diagonal + penalty / weight)
            try:
                root = inverse_root(centred)
            except np.linalg.LinAlgError:
                return _Solution(0 * targets[:], 0 * targets[:])
            halfway = blas.strmm(1, root, targets[:], lower=True)
            weights = np.ascontiguousarray(blas.strmm(1, root, halfway, lower=True, trans_a=True))
            weights -= np.outer(share, weights.sum(axis=0))
            slack = np.einsum("ij,ij->j", root, root) - weight * share / np.float32(penalty)
            held_out = targets.left_out(slice(None), weights, slack)
            return _Solution(weights / np.float32(variance), held_out)

        best = self._best(solve, targets, _FLAT if len(kernel) > _COSTLY else 0.0)
        self.bias_ = -means.astype(np.float32) @ best.weights
        return best

    def _best(
        self, solve: Callable[[float], _Solution], targets: _Targets, flat: float
    ) -> _Solution:
        """Climb from the middle penalty while leave-one-out agreement improves.

        The curve is concave, so a slight fall on one side leaves little to gain on the other.
        """
        penalties = sorted(self.penalties)
        best = solve(penalties[middle := len(penalties) // 2])
        if (
            targets.whole is None
            or (record := agreement(best.held_out[:], targets[:])) < self.tune_above
        ):
            return best
        for direction in (penalties[:middle][::-1], penalties[middle + 1 :]):
            start, gain = record, -np.inf
            for penalty in direction:
                solution = solve(penalty)
                gain = agreement(solution.held_out[:], targets[:]) - record
                if gain > 0:
                    best, record = solution, record + gain
                if gain < 0.005:
                    break
            if record > start or gain > -flat:
                break
        return best


@register("kernel-ridge")
class KernelRidge(Ridge):
    """Ridge regression with a Gaussian kernel as wide as the vectors are spread.

    `weights_` has a row for each of the `examples_`.

    >>> rows, labels = np.array([[0.0], [1], [2]] * 3), Labels.of([0, 1, 0] * 3)
    >>> KernelRidge().fit(rows, labels).scores(rows[:3]).argmax(axis=1).tolist()
    [0, 1, 0]
    """

    stores = ("examples_", "gamma_")
    _axis = 0

    def attribute(self, vector: Matrix, column: int, scale: Scale, prior: float) -> Attribution:
        if scale == "scores":
            return Learner.attribute(self, vector, column, scale, prior)
        examples, _, offset = super().attribute(vector, column, scale, prior)
        return Attribution(None, examples, offset)

    def _inputs(self, vectors: Matrix) -> np.ndarray:
        vectors = single(vectors if sparse.issparse(self.examples_) else dense(vectors))
        examples, lengths = self.examples_, squared_lengths(self.examples_)
        if self.gamma_ * lengths.mean() > 2 * _GAMMA:
            # Between close vectors, rounding would make a score depend on its batch.
            vectors, examples = vectors.astype(float), examples.astype(float)
            lengths = squared_lengths(examples)
        products = inner_products(vectors, examples)
        return gaussian(products, squared_lengths(vectors), lengths, self.gamma_)

    def _solve(self, vectors: Matrix, targets: _Targets, gram: Gram) -> _Solution | None:
        self.examples_, self.gamma_, products = vectors, 1.0, _checked(vectors.shape[0], gram)
        lengths = products.diagonal()
        mean_distance = 2 * float(lengths.mean(dtype=float) - products.mean(dtype=float))
        if mean_distance < 1e-4 * lengths.mean() or not lengths.any():
            return None
        self.gamma_ = _GAMMA / mean_distance
        return self._dual(gaussian(products, lengths, lengths, self.gamma_), targets)


def used_columns(vectors: Matrix) -> np.ndarray:
    if sparse.issparse(vectors):
        return np.flatnonzero(np.bincount(vectors.indices))
    return np.arange(vectors.shape[1])


def is_primal(size: int, width: int, is_sparse: bool) -> bool:
    """Whether to solve for the columns, and not for the entities."""
    if size <= MAX_DUAL:
        return width <= min(MAX_PRIMAL, size / 2)
    return width <= (MAX_PRIMAL if is_sparse else min(size, _MOST))


def agreement(scores: np.ndarray, truth: np.ndarray) -> float:
    """The correlation of scores with labels, once each class's mean is taken from both."""
    scores, truth = scores - scores.mean(axis=0), truth - truth.mean(axis=0)
    spread = np.sqrt(float(np.vdot(scores, scores)) * float(np.vdot(truth, truth)))
    return float(np.vdot(scores, truth) / spread) if spread else 0.0


def without_rounding(margins: np.ndarray) -> np.ndarray:
    margins[np.abs(margins) < _ROUNDING] = 0
    return margins


def _checked(size: int, gram: Gram) -> np.ndarray:
    if size > _MOST:
        problem = f"ridge regression on a kernel or on wide vectors takes at most {_MOST:,} labels"
        raise InputError(problem, cure="Use the learner svm.")
    return gram()
