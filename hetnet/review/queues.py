"""Orders in which to check entities."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from hetnet.classify import Classifier
from hetnet.errors import unknown_name
from hetnet.graph import Entities
from hetnet.matrices import row_sums, top_mask
from hetnet.results import Predictions
from hetnet.review.planner import Planner

QUEUES = ("uncertain", "random", "doubtful")


@dataclass(frozen=True, eq=False)
class Queues:
    """What one model says about the entities under review, and the orders that follow from it."""

    model: Classifier
    predictions: Predictions
    _orders: dict[str, list[str]] = field(default_factory=dict)

    def order(self, queue: str) -> list[str]:
        """The IRIs of a queue, first to last."""
        if queue not in self._orders:
            self._orders[queue] = self._entities(queue).iris
        return self._orders[queue]

    @cached_property
    def held_out(self) -> Predictions:
        """The training entities, each classified as if its label were unknown."""
        model, outcome = self.model, self.model.held_out_
        kept = outcome.assigned | top_mask(outcome.scores, 10) | outcome.truth.dense()
        return Predictions(
            model.training_,
            [model.training_.classes[label] for label in model.labels_.classes],
            sparse.csr_array(outcome.scores * kept),
            sparse.csr_array(outcome.assigned),
            model.certainty_.certainty(outcome.scores, outcome.assigned, model.decider_),
            np.ones(len(outcome.scores), bool),
            model,
        )

    @cached_property
    def planner(self) -> Planner:
        predictions = self.predictions
        sizes = row_sums(predictions.assigned)
        return Planner(self.model.held_out_, self.held_out.certainty, predictions.certainty, sizes)

    def _entities(self, queue: str) -> Entities:
        X = self.predictions.X
        if queue == "uncertain":
            return X[np.argsort(self.predictions.certainty, kind="stable")]
        if queue == "random":
            # By hash, so that every run and every reviewer draws the same sample.
            return X[np.argsort([hashlib.blake2s(iri.encode()).hexdigest() for iri in X.iris])]
        if queue == "doubtful":
            outcome = self.model.held_out_
            wrong = outcome.truth.dense() != outcome.assigned
            rows = np.flatnonzero(wrong.any(axis=1))
            return self.model.training_[rows[np.argsort(-self.held_out.certainty[rows])]]
        raise unknown_name("queue", queue, QUEUES)
