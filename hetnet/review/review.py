"""A review: a model's answers, the people who check them, and their log."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import Literal

import numpy as np

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.graph import Class, Classes, Entities
from hetnet.results import Explanation, Predictions
from hetnet.results.predictions import Decision
from hetnet.review.active import next_batch
from hetnet.review.choices import class_ids, search_classes
from hetnet.review.given import given_labels, with_overlooked
from hetnet.review.homes import located, records_of, report_homeless
from hetnet.review.items import Item, item_of
from hetnet.review.log import DecisionLog, Entry
from hetnet.review.planner import Plan
from hetnet.review.progress import Progress, decided_rows, plan_after, progress_of
from hetnet.review.queues import Queues
from hetnet.review.reasons import reasons_for
from hetnet.review.training import as_decisions, labels_before, train_again


class Review:
    """Hands out a model's least certain answers and records what people make of them.

    `X` defaults to the unlabelled entities of the model's own graph. Threads may share a review,
    and processes a log.
    """

    def __init__(
        self,
        model: Classifier,
        log: DecisionLog | PathLike | None = None,
        X: Entities | None = None,
    ) -> None:
        self.log = log if isinstance(log, DecisionLog) else DecisionLog(log)
        self.log.trained = model.training_
        self._queues = Queues(model, X)
        self._training = threading.Lock()
        self._classes: tuple[object, Classes] = None, Classes()
        # For each reviewer, the entity in hand by its queue.
        self._in_hand: dict[str, dict[str, str]] = {}

    @property
    def model(self) -> Classifier:
        return self._queues.model

    @property
    def predictions(self) -> Predictions:
        """The model's own answers, whatever people decided."""
        return self._queues.predictions

    @property
    def scope(self) -> Entities:
        """All targets of the files under review, labelled or not, in the predictions' graph."""
        return self._queues.scope

    @property
    def classes(self) -> Classes:
        """The classes to choose from: the model's, and those that reviewers have added."""
        known = self._queues.classes
        if self._classes[0] != (version := (known, len(self.log))):
            used = (label for entry in self.log.decisions().values() for label in entry.labels)
            added = [Class(label) for label in dict.fromkeys(used) if label not in known]
            self._classes = version, Classes((*known, *added)) if added else known
        return self._classes[1]

    def search(self, text: str, limit: int = 10) -> list[Class]:
        """The classes with these words in a name or the id; failing that, a similar name."""
        return search_classes(self.classes, text, limit)

    def next(self, reviewer: str, queue: str = "uncertain") -> Item | None:
        """The next entity for a reviewer, which others do not get for a quarter of an hour.

        Until it is decided or skipped, asking again gives the same one.
        """
        order = self._queues.order(queue)
        held = self._in_hand.get(reviewer, {}).get(queue)
        # Finding the records may take a while the first time, and is not done under the lock.
        self._queues.homes(self.log)
        iris = chain([held] if held else [], order)
        iri = self.log.claim(reviewer, iris, done=lambda: self._done(reviewer))
        self._in_hand[reviewer] = {queue: iri} if iri else {}
        return None if iri is None else self.item(iri)

    def pending(self, count: int | None = None, queue: str = "uncertain") -> list[Item]:
        """The first undecided entities of a queue, without reserving them."""
        decided = self._done()
        iris = (iri for iri in self._queues.order(queue) if iri not in decided)
        return [item_of(self._queues, iri) for iri in islice(iris, count)]

    def batch(self, size: int, strategy: str = "uncertainty") -> list[Item]:
        """Undecided entities whose labels would teach the model most; see `next_batch`."""
        X = self.predictions.X
        pool = X[~np.isin(np.arange(len(X)), list(decided_rows(self._queues, self.log)))]
        rows = next_batch(self.model, pool, size, strategy)
        return [item_of(self._queues, iri) for iri in pool[rows].iris]

    def item(self, entity: str) -> Item:
        """Any entity under review or in training, by id or IRI."""
        return item_of(self._queues, entity, self.log)

    def explain(self, entity: str, label: str | None = None) -> Explanation:
        return self.model.explain(self.item(entity).X, label)

    def reasons(self, item: Item) -> list[str]:
        """A few short lines on what speaks for the model's best class."""
        if not item.evidence or not item.suggestions:
            return ["nothing is known of it, so these are the commonest classes"]
        return reasons_for(self.model, item.X, item.suggestions[0].label)

    def accept(self, entity: str, reviewer: str) -> Entry:
        """Confirm the `labels` of the entity's item."""
        return self.correct(entity, [label.id for label in self.item(entity).labels], reviewer)

    def correct(
        self,
        entity: str,
        labels: Iterable[str],
        reviewer: str,
        *,
        new_classes: bool = False,
        proposed: Iterable[str] | None = None,
    ) -> Entry:
        """Give an entity these labels, by id or name; none means that no class fits.

        The same labels as were proposed count as accepting. `proposed` has the ids that the
        reviewer saw, in case the model has been trained again since.
        """
        entry = self.draft(entity, labels, reviewer, new_classes=new_classes, proposed=proposed)
        return self.log.append(entry)

    def draft(
        self,
        entity: str,
        labels: Iterable[str],
        reviewer: str,
        *,
        new_classes: bool = False,
        proposed: Iterable[str] | None = None,
    ) -> Entry:
        """The entry that `correct` would add, checked but not yet in the log."""
        item, chosen = item_of(self._queues, entity), self._label_ids(labels, new_classes)
        seen = tuple((label.id for label in item.labels) if proposed is None else proposed)
        entry = replace(self._entry("correct", reviewer, item), labels=chosen, proposed=seen)
        return replace(entry, action="accept") if set(chosen) == set(seen) else entry

    def learn(self, documents: Iterable[tuple[str, Iterable[str]]], reviewer: str) -> list[Entry]:
        """Record texts that are in no graph, with their labels: all of them or none."""
        entries = []
        for text, labels in documents:
            digest = hashlib.blake2s(text.encode(errors="replace"), digest_size=10).hexdigest()
            iri, chosen = f"urn:hetnet:text:{digest}", self._label_ids(labels)
            entries.append(Entry("correct", reviewer, iri, iri, labels=chosen, text=text))
        return self.log.extend(entries)

    def skip(self, entity: str, reviewer: str) -> Entry:
        """Leave an entity to others."""
        return self.log.append(self._entry("skip", reviewer, item_of(self._queues, entity)))

    def undo(self, reviewer: str) -> Entry | None:
        """Take back the reviewer's last decision or skip; `next` then gives that entity again."""
        if (undone := self.log.undo(reviewer)) is None:
            return None
        for X in (self._queues.trained, self.scope):
            for entity in located(X, [undone], self.log.trained).values():
                undone = replace(
                    undone, entity=X.graph.nodes.ids[entity], iri=X.graph.nodes.iris[entity]
                )
        for queue in self._in_hand.get(reviewer, ()):
            if undone.iri in self._queues.order(queue):
                self._in_hand[reviewer] = {queue: undone.iri}
        return undone

    def release(self, reviewer: str) -> None:
        """Let others have the entity that a reviewer holds."""
        self._in_hand.pop(reviewer, None)
        self.log.release(reviewer)

    def plan(self) -> Plan:
        """The quality to expect from further checks, given those made so far."""
        queues = self._queues
        return plan_after(queues, decided_rows(queues, self.log))

    def progress(self) -> Progress:
        return progress_of(self._queues, self.log)

    def decided(self) -> dict[int, Decision]:
        """The standing decisions on the entities of the `scope`."""
        queues = self._queues
        return as_decisions(queues.homes(self.log)[0], queues.scope.classes)

    def opinion(self, entity: str, reviewer: str) -> Entry | None:
        """A reviewer's last decision on an entity, whether or not it stands."""
        item = item_of(self._queues, entity)
        homes = self._queues.homes(self.log)[item.in_training]
        return homes.opinions.get(int(item.X.index[0]), {}).get(reviewer)

    def results(self) -> Predictions:
        """Every target's labels: a person's, else the given ones, else the model's."""
        queues = self._queues
        report_homeless(self.log, queues.homes(self.log)[0])
        training, labels = labels_before(queues.model, self.log)
        given, decided = given_labels(queues.targets, training, labels), self.decided()
        predictions = queues.predictions
        X = with_overlooked(predictions.X, queues.scope, queues.model, [*given, *decided])
        if len(X) > len(predictions):
            predictions = queues.model.classify(X)
        return predictions.with_decisions(decided).with_given(given)

    def train_again(self) -> Classifier:
        """Learn from the log. The old model serves until the new one is ready."""
        with self._training:
            model = train_again(self.model, self.log, self.scope)
            self._queues = Queues(model, self._queues.given)
            return model

    def _entry(self, action: Literal["correct", "skip"], reviewer: str, item: Item) -> Entry:
        records = records_of(self._queues.trained if item.in_training else self.scope)
        entity = int(item.X.index[0])
        entry = Entry(action, reviewer, item.entity, item.iri, item.name)
        record, rival = records.describe(entity), records.rival(entity)
        return replace(entry, record=record, rival=rival, export=records.fingerprint)

    def _done(self, reviewer: str = "") -> set[str]:
        """The IRIs that are decided, or that this reviewer has skipped."""
        queues, done = self._queues, set()
        for X, homes in zip((queues.scope, queues.trained), queues.homes(self.log), strict=True):
            skipped = (entity for entity, who in homes.skips.items() if reviewer in who)
            done |= {X.graph.nodes.iris[entity] for entity in (*homes.decisions, *skipped)}
        return done

    def _label_ids(self, labels: Iterable[str], new_classes: bool = False) -> tuple[str, ...]:
        ids = class_ids(self.classes, labels, new_classes)
        if len(ids) > 1 and not self.model.labels_.multilabel:
            raise InputError("the task is single-label", cure="Give one label, or none.")
        return ids
