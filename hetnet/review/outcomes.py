"""What a model makes of an outcome, worked out a few entities at a time."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from hetnet.classify import Classifier
from hetnet.core.matrices import top_mask
from hetnet.decide import Decider
from hetnet.evaluate import Outcome
from hetnet.evaluate.score_tables import stored
from hetnet.graph.classes import NO_CLASS
from hetnet.results import Predictions

_KEPT = 10
# From scores, decisions and their decider to a number for each entity.
Rating = Callable[[np.ndarray, np.ndarray, Decider], np.ndarray]


def rated(
    model: Classifier,
    outcome: Outcome,
    rating: Rating | None = None,
    top: int | None = None,
    min_score: float | None = None,
) -> np.ndarray:
    """A rating of each entity, by default its certainty. The limits are those of the outcome."""
    rating, decider = rating or model.certainty_.certainty, model._decider(top, min_score)
    # A test set may have further classes, of which the model knows nothing.
    width = len(model.labels_.classes)
    parts = ((part.scores[:, :width], part.assigned[:, :width]) for part in outcome.parts())
    return np.concatenate([np.zeros(0), *(rating(*part, decider) for part in parts)])


def held_out_predictions(
    model: Classifier, top: int | None = None, min_score: float | None = None
) -> Predictions:
    """The tested entities, each as if unlabelled. The scores of their true classes are kept."""
    outcome, X, blocks = model.outcome(top=top, min_score=min_score), model.estimated_on_, []
    is_class = outcome.truth.classes.astype(str) != NO_CLASS
    blocks.append(sparse.csr_array((0, len(is_class))))
    for part in outcome.parts():
        kept = part.assigned | top_mask(part.scores, _KEPT) | part.truth.dense()
        blocks.append(sparse.csr_array(part.scores * (kept & is_class)))
    return Predictions(
        X,
        [X.classes[label] for label in outcome.truth.classes],
        sparse.vstack(blocks, format="csr"),
        sparse.csr_array(stored(outcome.assigned) @ sparse.diags_array(is_class * 1.0) > 0),
        rated(model, outcome, None, top, min_score),
        np.ones(len(X), bool),
        model,
    )
