"""Training labels that are probably wrong."""

import numpy as np
from scipy import sparse

from hetnet.classify import Classifier
from hetnet.core.matrices import divide, row_sums
from hetnet.evaluate.error_reduction import Mistakes

_WORTH_A_LOOK = 0.3


def label_doubts(model: Classifier) -> np.ndarray:
    """For each training entity, from 0 to 1, how firmly the other entities speak against it.

    Half is the held-out probability of a class that it lacks. Half is how far that of a class
    which it has falls short of the class's usual, so a class too small to learn raises no doubt.
    """
    if not len(model.labels_):
        return np.zeros(0)
    outcome, calibration = model.held_out_, model.certainty_.calibration
    mistakes, truth = Mistakes.of(outcome), outcome.truth
    blocks = [calibration.probabilities(part.scores, part.assigned) for part in outcome.parts()]
    chances = sparse.vstack(blocks, format="csr")
    usual = divide(row_sums((chances * truth.matrix).T), truth.sizes)
    shortfall = sparse.csr_array(mistakes.missed * usual) - mistakes.missed * chances
    lacking = chances * mistakes.extra
    worst = [cells.max(axis=1).toarray().ravel() for cells in (shortfall, lacking)]
    return np.maximum(0, worst).mean(axis=0)


def doubtful_rows(model: Classifier) -> np.ndarray:
    """The positions of the training entities worth a second look, most doubtful first."""
    doubts = label_doubts(model)
    order = np.argsort(-doubts, kind="stable")
    return order[doubts[order] >= _WORTH_A_LOOK]
