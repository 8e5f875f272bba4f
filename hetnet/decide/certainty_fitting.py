"""Small models that turn numbers into chances."""

import numpy as np
from scipy.optimize import isotonic_regression, minimize
from scipy.special import expit

from hetnet.core.registry import register

_LEAST_IN_BIN, _MOST_BINS = 25, 50


def fit_logistic(
    features: np.ndarray, events: np.ndarray, offset: np.ndarray, spread: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """The weights in expit(offset + features @ weights), and their covariance.

    Each weight has a normal prior around 0, with the standard deviation `spread`.
    """
    precision = np.ones(features.shape[1]) / spread**2

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + features @ weights
        value = np.logaddexp(0, odds).sum() - odds @ events + precision @ weights**2 / 2
        return value, (expit(odds) - events) @ features + precision * weights

    def curvature(weights: np.ndarray) -> np.ndarray:
        chance = expit(offset + features @ weights)
        return (features.T * (chance * (1 - chance))) @ features + np.diag(precision)

    start = np.zeros(len(precision))
    weights = minimize(loss, start, jac=True, hess=curvature, method="trust-exact", tol=1e-2).x
    return weights, np.linalg.inv(curvature(weights))


@register("rising-curve")
class RisingCurve:
    """From values of 0 or more to the mean of outcomes from 0 to 1, keeping the values' order.

    Isotonic regression would give many values one result, so this joins the middles of its steps.

    >>> curve = RisingCurve(np.repeat([0.2, 0.6], 50), np.repeat([0, 1, 1, 1], 25))
    >>> curve(np.array([0.2, 0.4, 0.6])).round(2).tolist()
    [0.5, 0.75, 0.99]
    """

    stores = ("means", "values")

    def __init__(self, values: np.ndarray, outcomes: np.ndarray) -> None:
        count = int(np.clip(len(values) // _LEAST_IN_BIN, 1, _MOST_BINS))
        edges = np.quantile(values, np.arange(1, count) / count)
        _, bins, sizes = np.unique(
            edges.searchsorted(values), return_inverse=True, return_counts=True
        )
        sums = np.bincount(bins, outcomes)
        # A tiny downward slope makes the regression merge bins with equal means.
        steps = isotonic_regression(sums / sizes - 1e-9 * np.arange(len(sums)), weights=sizes)
        starts = steps.blocks[:-1]
        middles = np.add.reduceat(np.bincount(bins, values), starts) / steps.weights
        means = (np.add.reduceat(sums, starts) + 0.5) / (steps.weights + 1)
        rising = np.r_[True, means[1:] > np.maximum.accumulate(means)[:-1]]
        top = 1 if values.max() <= 1 else 2 * values.max()
        self.values = np.r_[-1e-9, middles[rising], top + 1e-9]
        self.means = np.r_[0, means[rising], 1]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.interp(values, self.values, self.means)
