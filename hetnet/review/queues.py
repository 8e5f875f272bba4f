"""One model's side of a review: its answers, the orders to check them in, and the forecast."""

import hashlib
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from hetnet.classify import Classifier
from hetnet.core.errors import InputError, unknown_name
from hetnet.graph import Class, Classes, Entities, align
from hetnet.graph.classes import NO_CLASS
from hetnet.results import Prediction, Predictions, Suggestion
from hetnet.review.doubts import doubtful_rows
from hetnet.review.given import given_labels, with_other_targets
from hetnet.review.log import DecisionLog, Entry
from hetnet.review.matching import Matches, prepare_matching, targets_with
from hetnet.review.outcomes import held_out_predictions
from hetnet.review.planner import Forecast, Plan, Planner
from hetnet.review.taught import (
    answers_for,
    as_proposed,
    held_out_where,
    is_taught,
    unlabelled,
    with_taught,
)
from hetnet.review.training import labels_before
from hetnet.review.versions import standing_in, version_of

QUEUES = ("uncertain", "random", "doubtful", "skipped")


@dataclass(frozen=True)
class Item:
    """An entity as a reviewer sees it.

    `labels` are what accepting confirms: the standing decision, else the labels that it was
    trained with, else the model's. `suggestions` are always the model's. A decision that names
    the `version` is refused if the entity has been decided since.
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
    version: int = 0
    # The decisions and skips on it that have not been undone, oldest first.
    history: tuple[Entry, ...] = ()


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

    def __init__(
        self,
        model: Classifier,
        log: DecisionLog,
        X: Entities | None,
        predictions: Predictions | None = None,
    ) -> None:
        self.model, self._log, training = model, log, model.training_
        self.before = labels_before(model, log)
        X = unlabelled(training) if X is None else Entities.of(X, training.graph.language)
        self.X = X = with_taught(X, training, *self.before)
        # All targets of the files under review: in their own graph, and aligned with the model's.
        self.targets = with_other_targets(X, training)
        self.scope = align(self.targets, training)
        # All targets of the model's own graph.
        is_own = X.graph.whole is training.graph.whole
        self.trained = self.scope if is_own else targets_with(training)
        self._matches = {pool: Matches(pool, log) for pool in (self.scope, self.trained)}
        self._orders: dict[str, list[str]] = {}
        self._plan: tuple[int, Plan] | None = None
        self._planning = threading.Lock()
        # Reading an IRI from the graph is slow beside the thousands that each request needs.
        self._iri = {pool: cache(pool.graph.nodes.iris.__getitem__) for pool in self._matches}
        queued = self.scope[: len(X)]
        self.predictions = self._tested = answers_for(model, queued, predictions)
        # A model only repeats the labels that it learned, so those answers say nothing of it.
        self._memorised = np.flatnonzero(training.rows_by_entity(queued.graph)[queued.index] >= 0)
        if (taught := is_taught(queued, training, self.before[0])).any():
            self._tested, replaced = held_out_where(taught, self.predictions, self.held_out)
            self._memorised = np.setdiff1d(self._memorised, replaced)
            self.predictions = as_proposed(taught, self._tested, self.matches(self.scope).histories)

    def prepare(self) -> None:
        """Work out now what the first requests would wait for."""
        for X in self._matches:
            prepare_matching(X)
        for queue in QUEUES:
            for iri in self.order(queue)[:1]:
                self.item(iri)
        self.done()
        self.progress()

    def order(self, queue: str, reviewer: str = "") -> list[str]:
        """The IRIs of a queue, first to last. Skips are the reviewer's, or else everyone's."""
        if queue == "skipped":
            return list(self.skipped(reviewer))
        if queue not in self._orders:
            self._orders[queue] = self._entities(queue).iris
        return self._orders[queue]

    def matches(self, X: Entities) -> Matches:
        """The log's entries on `scope` or on `trained`."""
        return self._matches[X].update()

    def pool_of(self, in_training: bool) -> Entities:
        return self.trained if in_training else self.scope

    def history(self, item: Item) -> tuple[Entry, ...]:
        """The log's entries on an item's entity, as they are now."""
        return self.matches(self.pool_of(item.in_training)).histories.get(int(item.X.index[0]), ())

    def done(self) -> set[str]:
        """The IRIs that are decided."""
        return {iri for X in self._matches for iri in map(self._iri[X], self.matches(X).decisions)}

    def skipped(self, reviewer: str = "") -> dict[str, list[Entry]]:
        """A reviewer's skips, or everyone's, by undecided IRI; the longest ago first."""
        found = {
            self._iri[X](entity): own
            for X in self._matches
            for entity, skips in self.matches(X).skips.items()
            if (own := [skip for skip in skips if reviewer in ("", skip.reviewer)])
        }
        return dict(sorted(found.items(), key=lambda pair: pair[1][-1].number))

    def item(self, entity: str, *, decided: bool = True) -> Item:
        """An entity under review or in training; unless `decided`, as the model proposes it."""
        X, in_training = self._find(entity)
        found, labels = self._answer(X, in_training)
        if labels is None:
            labels = [one.label for one in found.suggestions if one.assigned]
        item = Item(
            entity=found.entity,
            iri=X.iris[0],
            name=found.name,
            labels=tuple(label for label in labels if label.id != NO_CLASS),
            suggestions=tuple(found.suggestions),
            certainty=found.certainty,
            evidence=found.evidence,
            in_training=in_training,
            decision=None,
            X=X,
        )
        history = self.history(item) if decided else ()
        standing = standing_in(history)
        if decision := next((e for e in reversed(standing) if e.action != "skip"), None):
            chosen = tuple(X.classes[label] for label in decision.labels)
            item = replace(item, labels=chosen, decision=decision)
        return replace(item, version=version_of(history), history=tuple(standing))

    def decided_rows(self) -> dict[int, Entry]:
        """The standing decisions, by position among the predictions."""
        decided = self.matches(self.scope).decisions
        rows = self._rows[list(decided)].tolist()
        return {row: entry for row, entry in zip(rows, decided.values(), strict=True) if row >= 0}

    def plan(self) -> Plan:
        with self._planning:
            count = len(self._log)
            if not self._plan or self._plan[0] != count:
                self._plan = count, self._planned()
            return self._plan[1]

    def _planned(self) -> Plan:
        decided, ids = self.decided_rows(), [label.id for label in self.predictions.classes]
        assigned = self._tested.assigned[list(decided)]
        columns, starts = assigned.indices.tolist(), assigned.indptr.tolist()
        checked = {
            row: (len(entry.labels), {ids[c] for c in columns[a:b]} != {*entry.labels})
            for (row, entry), (a, b) in zip(decided.items(), pairwise(starts), strict=True)
        }
        confirmed = Counter(label for entry in decided.values() for label in entry.labels)
        return self.planner.plan(checked, confirmed)

    def progress(self) -> Progress:
        X, found = self.predictions.X, self.matches(self.scope)
        plan, entries = self.plan(), self.decided_rows().values()
        accepted = sum(entry.action == "accept" for entry in entries)
        return Progress(
            total=len(X),
            accepted=accepted,
            corrected=len(entries) - accepted,
            skipped=int((self._rows[list(found.skips)] >= 0).sum()),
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
        return Planner(self._tested, self.held_out, self._memorised)

    @cached_property
    def _rows(self) -> np.ndarray:
        """Each entity's position among the predictions; -1 if it has none."""
        return self.predictions.X.rows_by_entity(self.scope.graph)

    @cached_property
    def _given(self) -> dict[int, list[Class]]:
        return given_labels(self.targets, *self.before)

    def _find(self, entity: str) -> tuple[Entities, bool]:
        """An entity by itself, and whether it is one of the training graph that is not queued."""
        for X in (self.predictions.X, self.model.training_):
            with suppress(InputError):
                return X[X.row_of(entity)], X is self.model.training_
        return self.scope[self.scope.row_of(entity)], False

    def _answer(self, X: Entities, in_training: bool) -> tuple[Prediction, list[Class] | None]:
        """What the model says of an entity, and the labels that it came with."""
        entity = int(X.index[0])
        if not in_training:
            if (row := int(self._rows[entity])) >= 0:
                return self.predictions[row], None
            return self.model.classify(X)[0], self._given.get(entity)
        (before, labels), held_out = self.before, self.held_out
        given, tested = (np.flatnonzero(known.index == entity) for known in (before, held_out.X))
        found = held_out[int(tested[0])] if len(tested) else self.model.classify(X)[0]
        return found, [X.classes[c] for c in labels[given].sets()[0]] if len(given) else None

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
