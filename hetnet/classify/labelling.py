"""From a fitted model's scores to predictions, a few entities at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from hetnet.decide import Decider
from hetnet.evaluate.abridged import gather
from hetnet.graph import Entities
from hetnet.graph.revision import revise
from hetnet.matrices import cells_of, row_chunks, top_mask
from hetnet.results import Predictions

if TYPE_CHECKING:
    from hetnet.classify.base import Classifier


def predictions_of(model: Classifier, X: Entities, decider: Decider, keep: int) -> Predictions:
    """For aligned entities, with the scores of their assigned classes and `keep` best ones.

    An entity without evidence gets no class.
    """
    classes, succession = [X.classes[label] for label in model.labels_.classes], None
    if X.graph is not model.training_.graph:
        classes, succession = revise(classes, X.graph)
    shape, measure = (len(X), len(classes)), model.certainty_
    parts, certainty, evidence = list(row_chunks(shape)), np.zeros(len(X)), np.zeros(len(X), bool)

    def probabilities(rows: slice) -> np.ndarray:
        scores = model.class_scores(X[rows])
        evidence[rows], scores = scores.any(axis=1), model.as_probabilities(scores)
        return scores if succession is None else np.minimum(1, scores @ succession)

    batch = None
    if decider.needs_batch and parts:
        table = gather(shape, zip(parts, model._each(probabilities, parts, "Scoring"), strict=True))
        batch = table, decider.decide_all(table)

    def label(rows: slice) -> tuple[sparse.csr_array, sparse.csr_array]:
        scores = batch[0][rows] if batch else probabilities(rows)
        assigned = batch[1][rows] if batch else decider.decide(scores)
        if measure.abstains:
            assigned = assigned & evidence[rows, None]
        certainty[rows] = measure.certainty(scores, assigned, decider)
        return cells_of(scores, assigned | top_mask(scores, keep)), cells_of(assigned, assigned)

    found = [(sparse.csr_array((0, shape[1])), sparse.csr_array((0, shape[1]), dtype=bool))]
    found += model._each(label, parts, "Classifying")
    kept, chosen = (sparse.vstack(part, format="csr") for part in zip(*found, strict=True))
    return Predictions(X, classes, kept, chosen, certainty * evidence, evidence, model)
