"""From a fitted model's scores to predictions, a few entities at a time."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from hetnet.classify.known_words import is_learned
from hetnet.classify.novelty import chances_known, leads
from hetnet.core.matrices import cells_of, row_chunks, top_mask
from hetnet.decide import Decider
from hetnet.evaluate.score_tables import gather
from hetnet.features.whole_tables import make_room
from hetnet.graph import Entities
from hetnet.graph.classes import NO_CLASS
from hetnet.graph.paths import transition
from hetnet.graph.revision import Revision
from hetnet.graph.stored import part_of
from hetnet.results import Predictions

# After so much work, it costs little to compute a graph's matrices again next time.
_MANY_PARTS = 10


def revision_of(model: Any, X: Entities) -> Revision:
    """A model's classes as the vocabulary has them, for aligned entities."""
    classes = [X.classes[label] for label in model.labels_.classes]
    # The blocks of a stored graph must agree on the classes.
    return Revision.of(
        classes, model.training_.graph, (model.training_ if part_of(X.graph) else X).graph
    )


def predictions_of(
    model: Any, X: Entities, decider: Decider, keep: int, together: bool
) -> Predictions:
    """For aligned entities, with the scores of their assigned classes and `keep` best ones.

    An entity without evidence gets no class, nor does one that is like those which no class fit.
    Certainty falls for an entity with unknown words
    and, `together`, for those that seem to form a class of their own.
    """
    revision = revision_of(model, X)
    classes, in_use = revision.classes, revision.in_use
    is_class = np.array([member.id != NO_CLASS for member in classes])
    # Who asks for the top classes gets classes, even where none fits.
    competes = is_class | (decider is model.decider_)
    shape, measure = (len(X), len(classes)), model.certainty_
    parts, certainty, evidence = list(row_chunks(shape)), np.zeros(len(X)), np.zeros(len(X), bool)
    lead, learned = np.zeros(len(X)), np.zeros(len(X), bool)

    def probabilities(rows: slice) -> np.ndarray:
        scores = model.class_scores(X[rows])
        found = model.as_probabilities(scores)
        if measure.heeds_novelty:
            learned[rows] = is_learned(scores, model.labels_)
            lead[rows] = leads(found, model.labels_.multilabel)
        found = revision.moved(found)
        evidence[rows] = scores.any(axis=1) & found.any(axis=1)
        return found

    batch = None
    if decider.needs_batch and parts:
        table = gather(shape, zip(parts, model._each(probabilities, parts, "Scoring"), strict=True))
        batch = table, decider.decide_all(table)

    def label(rows: slice) -> tuple[sparse.csr_array, sparse.csr_array]:
        scores = batch[0][rows] if batch else probabilities(rows)
        assigned = batch[1][rows] if batch else decider.decide(scores * competes)
        assigned = assigned & in_use & scores.any(axis=1, keepdims=True)
        if measure.abstains:
            assigned = assigned & evidence[rows, None]
        certainty[rows] = measure.certainty(scores, assigned, decider)
        if model.known_words_ is not None and learned[rows].any():
            most = np.where(learned[rows], model.known_words_.familiarity(X[rows]), 1)
            certainty[rows] = np.minimum(certainty[rows], most)
        assigned = assigned & is_class
        kept = assigned | (top_mask(scores * is_class, keep) & in_use & is_class)
        return cells_of(scores, kept), cells_of(assigned, assigned)

    found = [(sparse.csr_array((0, shape[1])), sparse.csr_array((0, shape[1]), dtype=bool))]
    found += model._each(label, parts, "Classifying")
    if len(parts) > _MANY_PARTS:
        make_room(X.graph, transition)
    kept, chosen = (sparse.vstack(part, format="csr") for part in zip(*found, strict=True))
    found.clear()
    if together:
        certainty *= chances_known(model, X, lead, learned)
    return Predictions(X, classes, kept, chosen, certainty * evidence, evidence, model)
