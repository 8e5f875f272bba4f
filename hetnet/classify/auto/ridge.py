"""Ridge regression on class indicators, with exact leave-one-out scores in closed form.

A score is the prediction less the mean label, and leaving an entity out leaves it out of that
mean and of the intercept too. Otherwise its own label would show through.

>>> rows = np.array([[1, 0], [0.9, 0.1], [0, 1], [0.1, 0.9]], np.float32)
>>> truth = np.array([[1, 0], [1, 0], [0, 1], [0, 1]], np.float32)
>>> primal_ridge(rows, truth).held_out.argmax(axis=1).tolist()
[0, 0, 1, 1]
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hetnet.classify.auto.inverse import solve_with_diagonal
from hetnet.classify.auto.predictors import Likeness, Linear, gaussian
from hetnet.classify.auto.tables import Table, collect
from hetnet.graph import Labels
from hetnet.matrices import Matrix

# Penalties, in units of the rows' variance.
PENALTIES = (0.1, 0.5, 2.5, 12.0)
_SHARPNESS = 1.5
# With more entities than this, a gain in agreement under `_FLAT` is not worth another solution.
_COSTLY, _FLAT = 500, 0.03
# Below this a score is rounding error, which follows the entity's own label.
_ROUNDING = 2e-5


class Fit(NamedTuple):
    """A predictor, and the scores that each training entity gets when it is left out."""

    predictor: Linear | Likeness
    held_out: Table


class _Solution(NamedTuple):
    weights: np.ndarray
    held_out: np.ndarray


class _Frame(NamedTuple):
    """Rows centred and turned to their principal axes, where each penalty is cheap to solve for."""

    mean: np.ndarray
    axes: np.ndarray
    values: np.ndarray
    rotated: np.ndarray

    @staticmethod
    def of(rows: np.ndarray) -> "_Frame | None":
        mean = rows.mean(axis=0, dtype=float).astype(np.float32)
        centred = rows - mean
        values, axes = np.linalg.eigh((centred.T @ centred).astype(float))
        if values.sum() / len(rows) < 1e-7:
            return None
        axes = axes.astype(np.float32)
        return _Frame(mean, axes, values, centred @ axes)

    def solve(self, projected: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """The weights along the axes, and 1 less each row's leverage."""
        size = len(self.rotated)
        shrunk = np.maximum(self.values, 0) + penalty * (self.values.sum() / size)
        inverse = (1 / shrunk).astype(np.float32)
        return projected * inverse[:, None], 1 - 1 / size - (self.rotated * self.rotated) @ inverse


def agreement(scores: np.ndarray, truth: np.ndarray) -> float:
    """The correlation of scores with labels, once each class's mean is taken from both."""
    scores, truth = scores - scores.mean(axis=0), truth - truth.mean(axis=0)
    spread = np.sqrt(float(np.vdot(scores, scores)) * float(np.vdot(truth, truth)))
    return float(np.vdot(scores, truth) / spread) if spread else 0.0


def primal_ridge(
    rows: np.ndarray, truth: np.ndarray, penalties: tuple[float, ...] = PENALTIES, bar: float = -1
) -> Fit | None:
    """For dense rows with few columns; linear in the number of entities."""
    if (frame := _Frame.of(rows)) is None:
        return None
    targets = truth - truth.mean(axis=0)
    projected = frame.rotated.T @ targets

    def solve(penalty: float) -> _Solution:
        weights, slack = frame.solve(projected, penalty)
        residuals = targets - frame.rotated @ weights
        return _Solution(frame.axes @ weights, _left_out(targets, residuals, slack))

    best = _best(solve, truth, penalties, bar)
    return Fit(Linear(best.weights, -frame.mean @ best.weights), best.held_out)


def ridge_in_parts(rows: np.ndarray, labels: Labels) -> Fit | None:
    """`primal_ridge` for labels too many to hold densely, with the middle penalty."""
    if (frame := _Frame.of(rows)) is None:
        return None
    # The rows are centred, so the labels need not be.
    projected = (labels.matrix.T @ frame.rotated).T
    weights, slack = frame.solve(projected, PENALTIES[len(PENALTIES) // 2])
    prior = labels.prior.astype(np.float32)

    def held_out(part: slice) -> np.ndarray:
        targets = labels.matrix[part].toarray() - prior
        return _left_out(targets, targets - frame.rotated[part] @ weights, slack[part], len(rows))

    plain = frame.axes @ weights
    return Fit(Linear(plain, -frame.mean @ plain), collect(labels.shape, held_out))


def dual_ridge(
    rows: Matrix,
    products: np.ndarray,
    truth: np.ndarray,
    penalties: tuple[float, ...] = PENALTIES,
    bar: float = -1,
) -> Fit | None:
    """For few entities with any number of columns, given `rows @ rows.T`."""
    if (best := _kernel_ridge(products, truth, penalties, bar)) is None:
        return None
    offset = -products.mean(axis=0) @ best.weights
    return Fit(Linear(rows.T @ best.weights, offset), best.held_out)


def gaussian_ridge(
    rows: Matrix,
    products: np.ndarray,
    truth: np.ndarray,
    penalties: tuple[float, ...] = PENALTIES,
    bar: float = -1,
) -> Fit | None:
    """With a Gaussian kernel as wide as the rows are spread."""
    lengths = products.diagonal()
    mean_distance = 2 * float(lengths.mean(dtype=float) - products.mean(dtype=float))
    if mean_distance < 1e-4 * lengths.mean() or not lengths.any():
        return None
    sharpness = _SHARPNESS / mean_distance
    kernel = gaussian(products, lengths, lengths, sharpness)
    if (best := _kernel_ridge(kernel, truth, penalties, bar)) is None:
        return None
    offset = -kernel.mean(axis=0) @ best.weights
    return Fit(Likeness(rows, sharpness, best.weights, offset), best.held_out)


def _kernel_ridge(
    kernel: np.ndarray, truth: np.ndarray, penalties: tuple[float, ...], bar: float
) -> _Solution | None:
    size, means = len(kernel), kernel.mean(axis=0, dtype=float)
    variance = float(kernel.diagonal().mean(dtype=float) - means.mean())
    if variance <= 1e-3 * kernel.diagonal().mean():
        return None
    centred = kernel - means.astype(np.float32)
    centred -= (means - means.mean()).astype(np.float32)[:, None]
    centred /= np.float32(variance)
    targets, diagonal = truth - truth.mean(axis=0), centred.diagonal().copy()

    def solve(penalty: float) -> _Solution:
        # Solving anew for a penalty costs under a tenth of an eigendecomposition.
        np.fill_diagonal(centred, diagonal + penalty)
        try:
            weights, slack = solve_with_diagonal(centred, targets)
        except np.linalg.LinAlgError:
            return _Solution(np.zeros_like(targets), np.zeros_like(targets))
        weights -= weights.mean(axis=0)
        slack -= 1 / (penalty * size)
        return _Solution(weights / np.float32(variance), _left_out(targets, weights, slack))

    return _best(solve, truth, penalties, bar, _FLAT if size > _COSTLY else 0.0)


def _left_out(
    targets: np.ndarray, residuals: np.ndarray, slack: np.ndarray, size: int = 0
) -> np.ndarray:
    """Residuals over 1 - leverage are those of leave-one-out; both may share a factor."""
    size = size or len(targets)
    scores = targets * np.float32(size / (size - 1))
    scores -= residuals / np.maximum(slack, 1e-9)[:, None]
    return without_rounding(scores)


def without_rounding(scores: np.ndarray) -> np.ndarray:
    scores[np.abs(scores) < _ROUNDING] = 0
    return scores


def _best(
    solve: Callable[[float], _Solution],
    truth: np.ndarray,
    penalties: tuple[float, ...],
    bar: float,
    flat: float = 0.0,
) -> _Solution:
    """Climb from the middle penalty while leave-one-out agreement improves, if it is over `bar`.

    The curve is concave, so a slight fall on one side leaves little to gain on the other.
    """
    middle = len(penalties) // 2
    best = solve(penalties[middle])
    record = agreement(best.held_out, truth)
    if record < bar:
        return best
    for direction in (penalties[:middle][::-1], penalties[middle + 1 :]):
        start, gain = record, -np.inf
        for penalty in direction:
            solution = solve(penalty)
            gain = agreement(solution.held_out, truth) - record
            if gain > 0:
                best, record = solution, record + gain
            if gain < 0.005:
                break
        if record > start or gain > -flat:
            break
    return best
