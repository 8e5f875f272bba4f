"""Orders in which to check entities."""

from __future__ import annotations

import hashlib
from functools import cached_property

import numpy as np

from hetnet.classify import Classifier
from hetnet.core.errors import unknown_name
from hetnet.graph import Classes, Entities
from hetnet.graph.joining import align
from hetnet.graph.targets import untyped_peers
from hetnet.results import Predictions
from hetnet.review.doubts import doubtful_rows
from hetnet.review.given import with_other_targets
from hetnet.review.homes import Homes, targets_with
from hetnet.review.log import DecisionLog
from hetnet.review.outcomes import held_out_predictions
from hetnet.review.planner import Planner

QUEUES = ("uncertain", "random", "doubtful")


class Queues:
    """What one model says about the entities under review, and the orders that follow from it."""

    def __init__(self, model: Classifier, X: Entities | None) -> None:
        self.model = model
        X = _unlabelled(model) if X is None else Entities.of(X, model.training_.graph.language)
        # All targets of the files under review.
        self.targets = with_other_targets(X, model.training_)
        # The same, in a graph that may also hold the model's own.
        self.scope = align(self.targets, model.training_)
        self.predictions = model.classify(self.scope[: len(X)])
        self.given = X
        self._orders: dict[str, list[str]] = {}
        self._homes: tuple[object, tuple[Homes, Homes]] | None = None

    def order(self, queue: str) -> list[str]:
        """The IRIs of a queue, first to last."""
        if queue not in self._orders:
            self._orders[queue] = self._entities(queue).iris
        return self._orders[queue]

    def homes(self, log: DecisionLog) -> tuple[Homes, Homes]:
        """The log's entries on the scope, and on the training entities."""
        known = self._homes
        if known is None or known[0] != (log, len(log)):
            version = log, len(log)
            own = Homes.of(self.scope, log)
            trained = own if self.trained is self.scope else Homes.of(self.trained, log)
            self._homes = known = version, (own, trained)
        return known[1]

    @cached_property
    def trained(self) -> Entities:
        """The targets of the model's own graph."""
        training = self.model.training_
        is_own = self.given.graph.whole is training.graph.whole
        return self.scope if is_own else targets_with(training)

    @cached_property
    def classes(self) -> Classes:
        """The model's classes, and the rest of their vocabulary."""
        known = self.model.training_.classes
        ids = dict.fromkeys([*map(str, self.model.labels_.classes), *known.ids])
        return Classes(tuple(known[label] for label in ids))

    @cached_property
    def held_out(self) -> Predictions:
        """The training entities, each classified as if its label were unknown."""
        return held_out_predictions(self.model)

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


def _unlabelled(model: Classifier) -> Entities:
    X = model.training_
    members = X.hiding.members(X.graph)
    if not len(members):
        members = untyped_peers(X.graph.whole, np.unique(X.index), X.hiding.label)
    return X.select(np.setdiff1d(members, X.index))
