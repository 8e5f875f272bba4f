"""Orders in which to check entities."""

from __future__ import annotations

import hashlib
from functools import cached_property

import numpy as np
from scipy import sparse

from hetnet.classify import Classifier
from hetnet.decide import Decider
from hetnet.errors import unknown_name
from hetnet.evaluate import Outcome
from hetnet.graph import Classes, Entities
from hetnet.matrices import chunks, top_mask
from hetnet.results import Predictions
from hetnet.review.doubts import doubtful_rows
from hetnet.review.planner import Planner

QUEUES = ("uncertain", "random", "doubtful")
_KEPT = 10


class Queues:
    """What one model says about the entities under review, and the orders that follow from it."""

    def __init__(self, model: Classifier, X: Entities) -> None:
        self.model = model
        self.predictions = model.classify(X)
        self._orders: dict[str, list[str]] = {}

    def order(self, queue: str) -> list[str]:
        """The IRIs of a queue, first to last."""
        if queue not in self._orders:
            self._orders[queue] = self._entities(queue).iris
        return self._orders[queue]

    @cached_property
    def classes(self) -> Classes:
        """The model's classes, and the rest of their vocabulary."""
        known = self.model.training_.classes
        ids = dict.fromkeys([*map(str, self.model.labels_.classes), *known.ids])
        return Classes(tuple(known[label] for label in ids))

    @cached_property
    def held_out(self) -> Predictions:
        """The training entities, each classified as if its label were unknown."""
        return as_predictions(self.model, self.model.held_out_, self.model.training_)

    @cached_property
    def planner(self) -> Planner:
        X = self.predictions.X
        trained_on = np.flatnonzero(self.model.training_.rows_by_entity(X.graph)[X.index] >= 0)
        return Planner(self.predictions, self.held_out, trained_on)

    def _entities(self, queue: str) -> Entities:
        X = self.predictions.X
        if queue == "uncertain":
            return X[np.argsort(self.predictions.certainty, kind="stable")]
        if queue == "random":
            # By hash, so that every run and every reviewer draws the same sample.
            return X[np.argsort([hashlib.blake2s(iri.encode()).hexdigest() for iri in X.iris])]
        if queue == "doubtful":
            return self.model.training_[doubtful_rows(self.model)]
        raise unknown_name("queue", queue, QUEUES)


def outcome_certainty(
    model: Classifier, outcome: Outcome, decider: Decider | None = None
) -> np.ndarray:
    """The model's certainty of each entity of an outcome, by default under its own decider."""
    decider = decider or model.decider_
    # A test set may have further classes, of which the model knows nothing.
    width = len(model.labels_.classes)
    scores, assigned = outcome.scores[:, :width], outcome.assigned[:, :width]
    size = len(scores) if getattr(decider, "needs_batch", False) else 4_000_000 // width + 1
    parts = (
        model.certainty_.certainty(scores[rows], assigned[rows], decider)
        for rows in chunks(len(scores), size)
    )
    return np.concatenate(list(parts))


def as_predictions(model: Classifier, outcome: Outcome, X: Entities) -> Predictions:
    """An outcome on `X` as predictions, which keep the scores of the true classes too."""
    blocks = []
    for rows in chunks(len(X), 1000):
        scores = outcome.scores[rows]
        kept = outcome.assigned[rows] | top_mask(scores, _KEPT) | outcome.truth[rows].dense()
        blocks.append(sparse.csr_array(scores * kept))
    return Predictions(
        X,
        [X.classes[label] for label in outcome.truth.classes],
        sparse.vstack(blocks, format="csr"),
        sparse.csr_array(outcome.assigned),
        outcome_certainty(model, outcome),
        np.ones(len(X), bool),
        model,
    )
