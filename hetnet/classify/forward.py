"""Testing a model of dated entities as it will be used: on later ones than it has learned from."""

from typing import Any

import numpy as np
from sklearn.base import clone

from hetnet.core.notices import track
from hetnet.evaluate import Outcome
from hetnet.evaluate.pooling import pooled_outcome
from hetnet.evaluate.splits import estimate_splits
from hetnet.graph import Labels


def later_rows(labels: Labels) -> np.ndarray:
    """The rows that an estimate tests, in its order. Without dates, these are all."""
    if not labels.is_timed:
        return np.arange(len(labels))
    return np.concatenate([test for _, test in estimate_splits(labels)])


def tested_forward(model: Any) -> Outcome:
    """Each period's model is new in every part, from the statistics to the thresholds."""
    X, labels = model.training_, model.labels_
    outcomes = [
        clone(model).fit(X[train], labels[train]).outcome(X[test], labels[test])
        for train, test in track(estimate_splits(labels), "Testing on later entities")
    ]
    return pooled_outcome(outcomes, labels.classes.tolist())
