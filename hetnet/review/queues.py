"""One model's side of a review: its answers, the orders to check them in, and the forecast."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hetnet.classify import Classifier
from hetnet.core.errors import InputError, unknown_name
from hetnet.graph import Class, Classes, Entities, align
from hetnet.graph.classes import NO_CLASS
from hetnet.graph.targets import untyped_peers
from hetnet.results import Predictions, Suggestion
from hetnet.review.doubts import doubtful_rows
from hetnet.review.given import with_other_targets
from hetnet.review.log import DecisionLog, Entry
from hetnet.review.matching import Matches, targets_with
from hetnet.review.outcomes import held_out_predictions
from hetnet.review.planner import Forecast, Plan, Planner

QUEUES = ("uncertain", "random", "doubtful")


@dataclass(frozen=True)
class Item:
    """An entity as a reviewer sees it.

    `labels` are what accepting confirms: the standing decision, else the labels that it was
    trained with, else the model's. `suggestions` are always the model's.
    """

    entity: str
    iri: str
    name: str
    labels: tuple[Class, ...]
    suggestions: tuple[Suggestion, ...]
    certainty: float
    evidence: bool
    in_training: bool
    decision: Entry | None
    X: Entities


@dataclass(frozen=True)
class Progress:
    """Counts of the entities under review, and the quality expected of the results as they are."""

    total: int
    accepted: int
    corrected: int
    skipped: int
    remaining: int
    reviewers: dict[str, int]
    expected: Forecast
    warnings: tuple[str, ...]


class Queues:
    """All that is replaced at once when a review's model is trained again."""

    def __init__(self, model: Classifier, log: DecisionLog, X: Entities | None) -> None:
        self.model, self._log, training = model, log, model.training_
        self.X = _unlabelled(training) if X is None else Entities.of(X, training.graph.language)
        # All targets of the files under review: in their own graph, and aligned with the model's.
        self.targets = with_other_targets(self.X, training)
        self.scope = align(self.targets, training)
        # All targets of the model's own graph.
        is_own = self.X.graph.whole is training.graph.whole
        self.trained = self.scope if is_own else targets_with(training)
        self.predictions = model.classify(self.scope[: len(self.X)])
        self._orders: dict[str, list[str]] = {}
        self._matches: dict[Entities, tuple[int, Matches]] = {}

    def order(self, queue: str) -> list[str]:
        """The IRIs of a queue, first to last."""
        if queue not in self._orders:
            self._orders[queue] = self._entities(queue).iris
        return self._orders[queue]

    def matches(self, X: Entities) -> Matches:
        """The log's entries on `scope` or on `trained`."""
        if (known := self._matches.get(X)) is None or known[0] != len(self._log):
            self._matches[X] = known = len(self._log), Matches.of(X, self._log)
        return known[1]

    def pool_of(self, in_training: bool) -> Entities:
        return self.trained if in_training else self.scope

    def done(self, reviewer: str = "") -> set[str]:
        """The IRIs that are decided, or that this reviewer has skipped."""
        done = set()
        for X in {self.scope, self.trained}:
            found = self.matches(X)
            skipped = (entity for entity, who in found.skips.items() if reviewer in who)
            done |= {X.graph.nodes.iris[entity] for entity in (*found.decisions, *skipped)}
        return done

    def item(self, entity: str, *, decided: bool = True) -> Item:
        """An entity under review or in training; unless `decided`, as the model proposes it."""
        try:
            source, row = self.predictions, self.predictions.X.row_of(entity)
            labels = [found.label for found in source.suggestions(row) if found.assigned]
        except InputError:
            row, source = self.model.training_.row_of(entity), self.held_out
            labels = [
                source.X.classes[label]
                for label in self.model.labels_[[row]].sets()[0]
                if label != NO_CLASS
            ]
        found, X, in_training = source[row], source.X[row], source is not self.predictions
        decisions = self.matches(self.pool_of(in_training)).decisions if decided else {}
        decision = decisions.get(int(X.index[0]))
        return Item(
            entity=found.entity,
            iri=X.iris[0],
            name=found.name,
            labels=tuple(labels if decision is None else (X.classes[c] for c in decision.labels)),
            suggestions=tuple(found.suggestions),
            certainty=found.certainty,
            evidence=found.evidence,
            in_training=in_training,
            decision=decision,
            X=X,
        )

    def decided_rows(self) -> dict[int, Entry]:
        """The standing decisions, by position among the predictions."""
        X = self.predictions.X
        rows, decided = X.rows_by_entity(X.graph), self.matches(self.scope).decisions
        return {int(rows[entity]): entry for entity, entry in decided.items() if rows[entity] >= 0}

    def plan(self) -> Plan:
        assigned, classes = self.predictions.assigned, self.predictions.classes
        checked, confirmed = {}, Counter[str]()
        for row, entry in self.decided_rows().items():
            columns = assigned.indices[assigned.indptr[row] : assigned.indptr[row + 1]]
            checked[row] = len(entry.labels), {classes[c].id for c in columns} != {*entry.labels}
            confirmed.update(entry.labels)
        return self.planner.plan(checked, confirmed)

    def progress(self) -> Progress:
        X, found = self.predictions.X, self.matches(self.scope)
        plan, entries = self.plan(), self.decided_rows().values()
        accepted = sum(entry.action == "accept" for entry in entries)
        return Progress(
            total=len(X),
            accepted=accepted,
            corrected=len(entries) - accepted,
            skipped=int(np.isin(X.index, list(found.skips.keys() - found.decisions.keys())).sum()),
            remaining=len(X) - len(entries),
            reviewers=dict(Counter(entry.reviewer for entry in entries)),
            expected=plan.after(0),
            warnings=plan.warnings,
        )

    @cached_property
    def classes(self) -> Classes:
        """The model's classes, and the rest of their vocabulary."""
        known = self.model.training_.classes.led_by(self.model.labels_.classes)
        return Classes(tuple(member for member in known if member.id != NO_CLASS))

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


def _unlabelled(X: Entities) -> Entities:
    members = X.hiding.members(X.graph)
    if not len(members):
        members = untyped_peers(X.graph.whole, np.unique(X.index), X.hiding.label)
    return X.select(np.setdiff1d(members, X.index))
