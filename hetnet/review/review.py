"""A review: a model's answers, the people who check them, and their log."""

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
from hetnet.results.prediction import Decision
from hetnet.review.active import next_batch
from hetnet.review.choices import class_ids, search_classes
from hetnet.review.given import completed
from hetnet.review.log import DecisionLog, Entry, text_entry
from hetnet.review.matching import described_entry, match_entries, report_unmatched
from hetnet.review.planner import Plan
from hetnet.review.queues import Item, Progress, Queues
from hetnet.review.reasons import reasons_for
from hetnet.review.training import labels_before, train_again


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
        self._queues = Queues(model, self.log, X)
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
        self._queues.done()
        iris = chain([held] if held else [], order)
        iri = self.log.claim(reviewer, iris, done=lambda: self._queues.done(reviewer))
        self._in_hand[reviewer] = {queue: iri} if iri else {}
        return None if iri is None else self.item(iri)

    def pending(self, count: int | None = None, queue: str = "uncertain") -> list[Item]:
        """The first undecided entities of a queue, without reserving them."""
        decided = self._queues.done()
        iris = (iri for iri in self._queues.order(queue) if iri not in decided)
        return [self.item(iri) for iri in islice(iris, count)]

    def batch(self, size: int, strategy: str = "uncertainty") -> list[Item]:
        """Undecided entities whose labels would teach the model most; see `next_batch`."""
        X = self.predictions.X
        pool = X[~np.isin(np.arange(len(X)), list(self._queues.decided_rows()))]
        rows = next_batch(self.model, pool, size, strategy)
        return [self.item(iri) for iri in pool[rows].iris]

    def item(self, entity: str) -> Item:
        """Any entity under review or in training, by id or IRI."""
        return self._queues.item(entity)

    def explain(self, entity: str, label: str | None = None) -> Explanation:
        return self.model.explain(self.item(entity).X, label)

    def reasons(self, item: Item) -> list[str]:
        """A few short lines on what speaks for the model's best class."""
        return reasons_for(self.model, item)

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
        item, chosen = (
            self._queues.item(entity, decided=False),
            self._label_ids(labels, new_classes),
        )
        seen = tuple((label.id for label in item.labels) if proposed is None else proposed)
        entry = replace(self._entry("correct", reviewer, item), labels=chosen, proposed=seen)
        return replace(entry, action="accept") if set(chosen) == set(seen) else entry

    def learn(self, documents: Iterable[tuple[str, Iterable[str]]], reviewer: str) -> list[Entry]:
        """Record texts that are in no graph, with their labels: all of them or none."""
        return self.log.extend(
            text_entry(text, self._label_ids(labels), reviewer) for text, labels in documents
        )

    def skip(self, entity: str, reviewer: str) -> Entry:
        """Leave an entity to others."""
        return self.log.append(self._entry("skip", reviewer, self.item(entity)))

    def undo(self, reviewer: str) -> Entry | None:
        """Take back the reviewer's last decision or skip; `next` then gives that entity again."""
        if (undone := self.log.undo(reviewer)) is None:
            return None
        for X in (self._queues.trained, self.scope):
            for entity in match_entries(X, [undone], self.log.trained).values():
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
        return self._queues.plan()

    def progress(self) -> Progress:
        return self._queues.progress()

    def decided(self) -> dict[int, Decision]:
        """The standing decisions on the entities of the `scope`."""
        queues = self._queues
        return queues.matches(queues.scope).as_decisions(queues.scope.classes)

    def opinion(self, entity: str, reviewer: str) -> Entry | None:
        """A reviewer's last decision on an entity, whether or not it stands."""
        item, queues = self.item(entity), self._queues
        found = queues.matches(queues.pool_of(item.in_training))
        return found.opinions.get(int(item.X.index[0]), {}).get(reviewer)

    def results(self, *, decided: bool = True) -> Predictions:
        """Every target's labels: a person's if `decided`, else the given ones or the model's."""
        queues = self._queues
        report_unmatched(self.log, queues.matches(queues.scope))
        before, decisions = labels_before(queues.model, self.log), self.decided() if decided else {}
        predictions, given = completed(queues.predictions, queues.targets, *before, decisions)
        return predictions.with_decisions(decisions).with_given(given)

    def train_again(self) -> Classifier:
        """Learn from the log. The old model serves until the new one is ready."""
        with self._training:
            model = train_again(self.model, self.log, self.scope)
            self._queues = Queues(model, self.log, self._queues.X)
            return model

    def _entry(self, action: Literal["correct", "skip"], reviewer: str, item: Item) -> Entry:
        pool = self._queues.pool_of(item.in_training)
        entry = described_entry(pool, int(item.X.index[0]), action, reviewer)
        return replace(entry, entity=item.entity, iri=item.iri, name=item.name)

    def _label_ids(self, labels: Iterable[str], new_classes: bool = False) -> tuple[str, ...]:
        ids = class_ids(self.classes, labels, new_classes)
        if len(ids) > 1 and not self.model.labels_.multilabel:
            raise InputError("the task is single-label", cure="Give one label, or none.")
        return ids
