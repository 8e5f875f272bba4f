"""Learning how much each member of an ensemble counts."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax


def logistic_weights(
    features: np.ndarray, truth: np.ndarray, *, one_class: bool = False, least: float = 0
) -> tuple[np.ndarray, float]:
    """The weights, from `least` up, and the bias of a model of entities × classes × features.

    They are shared by all classes. With `one_class` the model is a softmax, else logistic.
    """
    count = features.shape[2]
    cells = features.reshape(-1, count).astype(float, copy=False)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights = parameters[:-1]
        logits = (cells @ weights + parameters[-1]).reshape(truth.shape)
        if one_class:
            log_p = log_softmax(logits, axis=1)
            value, error = -log_p[truth].sum(), np.exp(log_p) - truth
        else:
            value = np.logaddexp(0, logits).sum() - logits[truth].sum()
            error = expit(logits) - truth
        slope = np.r_[error.ravel() @ cells + 0.1 * weights, error.sum()]
        return value + 0.05 * weights @ weights, slope

    bounds = [(least, None)] * count + [(None, None)]
    found = minimize(loss, np.r_[np.ones(count), -5], jac=True, bounds=bounds, tol=1e-7).x
    return found[:-1], float(found[-1])
