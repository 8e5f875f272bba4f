"""A review: a model's answers, the people who check them, and their log."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Literal

import numpy as np

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.core.settings import check_number
from hetnet.graph import Class, Classes, Entities
from hetnet.results import Explanation, Predictions
from hetnet.results.prediction import Decision
from hetnet.review.active import next_batch
from hetnet.review.choices import class_ids, search_classes
from hetnet.review.given import completed
from hetnet.review.log import CLAIM_SECONDS, DecisionLog, Entry, text_entry
from hetnet.review.matching import described_entry, report_unmatched
from hetnet.review.planner import Plan
from hetnet.review.queues import Item, Progress, Queues
from hetnet.review.reasons import reasons_for
from hetnet.review.training import labels_before, train_again
from hetnet.review.versions import check_version, repeated, standing_in


class Review:
    """Hands out a model's least certain answers and records what people make of them.

    `X` defaults to the unlabelled entities of the model's own graph; those that the log has taught
    the model still count as such. `predictions` are the model's for `X`, if they are at hand.
    Threads may share a review, and processes a log.
    """

    def __init__(
        self,
        model: Classifier,
        log: DecisionLog | PathLike | None = None,
        X: Entities | None = None,
        *,
        predictions: Predictions | None = None,
    ) -> None:
        self.log = log if isinstance(log, DecisionLog) else DecisionLog(log)
        self.log.trained = model.training_
        self._queues = Queues(model, self.log, X, predictions)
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
    def X(self) -> Entities:
        """The entities under review, in the graph of their own files."""
        return self._queues.X

    @property
    def scope(self) -> Entities:
        """All targets of the files under review, labelled or not, in the predictions' graph."""
        return self._queues.scope

    @property
    def targets(self) -> Entities:
        """The entities of the `scope`, in the graph of their own files."""
        return self._queues.targets

    @property
    def classes(self) -> Classes:
        """The classes to choose from: the model's, and those that reviewers have added."""
        known, decided = self._queues.classes, (e for e in self.log.standing() if e.labels)
        # A misspelt class goes once it has been corrected.
        used = {c for entry in {e.iri: e for e in decided}.values() for c in entry.labels}
        added = sorted(label for label in used if label not in known)
        if self._classes[0] != (known, added):
            self._classes = (
                (known, added),
                Classes((*known, *map(Class, added))) if added else known,
            )
        return self._classes[1]

    @property
    def target(self) -> float | None:
        """The micro F1 that the reviewers aim at. It is kept in the log."""
        return self.log.setting("target")

    @target.setter
    def target(self, target: float | None) -> None:
        if target is not None:
            check_number("the target", target, 0, 1)
        self.log.set("target", target)

    def prepare(self) -> None:
        """Work out now what the first reviewer would wait for."""
        self._queues.prepare()

    def search(self, text: str, limit: int = 10) -> list[Class]:
        """The classes with these words in a name or the id."""
        return search_classes(self.classes, text, limit)

    def next(self, reviewer: str, queue: str = "uncertain") -> Item | None:
        """The next entity for a reviewer, which others do not get for a quarter of an hour.

        Until it is decided or skipped, asking again gives the same one. What the reviewer has
        skipped comes once more, at the end.
        """
        queues, held = self._queues, self._in_hand.get(reviewer, {}).get(queue)
        if reviewer not in self._in_hand:
            # A hold outlasts a restart, and this object.
            own = (iri for iri, holder in self.log.holders().items() if holder == reviewer)
            held = next((iri for iri in own if iri in queues.order(queue, reviewer)), None)
        iris = chain([held] if held else [], self._waiting(reviewer, queue))
        # Finding the records may take a while the first time, and is not done under the lock.
        queues.done()
        iri = self.log.claim(reviewer, iris, queues.done)
        self._in_hand[reviewer] = {queue: iri} if iri else {}
        return None if iri is None else self.item(iri)

    def hold(
        self,
        reviewer: str | None,
        keep: Iterable[str] = (),
        count: int = 0,
        queue: str = "uncertain",
        seconds: float = CLAIM_SECONDS,
    ) -> list[Item]:
        """The entities to `keep`, and then `count` more of a queue, all held for the reviewer.

        One to keep that a colleague holds stays theirs. Without a reviewer nothing is held.
        """
        queues, kept = self._queues, [self.item(entity) for entity in keep]
        iris, waiting = [item.iri for item in kept], self._waiting(reviewer or "", queue)
        done = queues.done()
        if reviewer:
            more = self.log.hold(reviewer, iris, waiting, count, queues.done, seconds)
        else:
            done.update(iris, self.log.holders())
            more = list(islice((iri for iri in waiting if iri not in done), count))
        return [*kept, *map(self.item, more)]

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
        note: str = "",
        version: int | None = None,
    ) -> Entry:
        """Give an entity these labels, by id or name; none means that no class fits.

        The same labels as were proposed count as accepting. `proposed` has the ids that the
        reviewer saw, in case the model has been trained again since. If the entity has been
        decided since the item's `version`, this raises `Conflict`. Saying the same again adds
        nothing, and returns the first entry.
        """
        check_version(version, len(self.log))
        entry = self.draft(entity, labels, reviewer, new_classes=new_classes, proposed=proposed)
        entry, queues = replace(entry, note=note.strip() or None), self._queues
        item = queues.item(entity)

        def earlier() -> Entry | None:
            history = queues.history(item)
            skips = {e.number for e in history if e.action == "skip"}
            decided = [e for e in history if (e.undoes or e.number) not in skips]
            return repeated(decided, entry, version)

        return self.log.append(entry, earlier)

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

    def skip(
        self, entity: str, reviewer: str, *, note: str = "", version: int | None = None
    ) -> Entry:
        """Leave an entity to others, or for later."""
        queues = self._queues
        item = queues.item(entity)
        entry = replace(self._entry("skip", reviewer, item), note=note.strip() or None)

        def earlier() -> Entry | None:
            history = queues.history(item)
            if version is not None:
                since = [e for e in history if e.number > version]
            else:
                # A skip ends the hold, so whoever holds the entity has been given it again.
                is_held = self.log.holders().get(item.iri) == reviewer
                since = [] if is_held else standing_in(history)
            return next((e for e in since if (e.action, e.reviewer) == ("skip", reviewer)), None)

        entry = self.log.append(entry, earlier)
        if item.iri in self._in_hand.get(reviewer, {}).values():
            self._in_hand[reviewer] = dict.fromkeys(self._in_hand[reviewer], "")
        return entry

    def undo(self, reviewer: str, number: int | None = None) -> Entry | None:
        """Take back the reviewer's last decision or skip; `next` then gives that entity again.

        With the `number` of an entry, that one is taken back, however often it is asked for.
        """
        if (undone := self.log.undo(reviewer, number)) is None:
            return None
        undone = self._as_now(undone) or undone
        for queue in self._in_hand.get(reviewer, ()):
            if undone.iri in self._queues.order(queue, reviewer):
                self._in_hand[reviewer] = {queue: undone.iri}
        return undone

    def latest(self, reviewer: str, count: int = 10) -> list[Entry]:
        """The reviewer's decisions and skips that `undo` would take back, in that order."""
        own = (entry for entry in reversed(self.log.standing()) if entry.reviewer == reviewer)
        return list(islice(filter(None, map(self._as_now, own)), count))

    def release(self, reviewer: str, iris: Iterable[str] | None = None) -> None:
        """Let others have the entities that a reviewer holds, or some of them."""
        self._in_hand.pop(reviewer, None)
        self.log.release(reviewer, iris)

    def plan(self) -> Plan:
        """The quality to expect from further checks, given those made so far."""
        return self._queues.plan()

    def progress(self) -> Progress:
        return self._queues.progress()

    def standing(self) -> dict[int, Entry]:
        """The log's entries that stand on the entities of the `scope`."""
        queues = self._queues
        return queues.matches(queues.scope).decisions

    def decided(self) -> dict[int, Decision]:
        """The standing decisions on the entities of the `scope`."""
        queues = self._queues
        return queues.matches(queues.scope).as_decisions(queues.scope.classes)

    def opinion(self, entity: str, reviewer: str) -> Entry | None:
        """A reviewer's last decision on an entity, whether or not it stands."""
        made = (entry for entry in reversed(self.item(entity).history) if entry.action != "skip")
        return next((entry for entry in made if entry.reviewer == reviewer), None)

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
            queues = Queues(model, self.log, self._queues.X)
            queues.prepare()
            self._queues = queues
            return model

    def _waiting(self, reviewer: str, queue: str) -> Iterator[str]:
        """A queue as one reviewer gets it, decided entities included."""
        order = self._queues.order(queue, reviewer)
        if queue == "skipped" or not reviewer:
            return iter(order)
        skipped = self._queues.skipped(reviewer)

        def again() -> Iterator[str]:
            queued = set(order)
            yield from (iri for iri, skips in skipped.items() if len(skips) == 1 and iri in queued)

        return chain((iri for iri in order if iri not in skipped), again())

    def _as_now(self, entry: Entry) -> Entry | None:
        """With the id and IRI that its record has in these files, if it is in them."""
        for X in (self.scope, self._queues.trained):
            if (entity := self._queues.matches(X).entities.get(entry.number)) is not None:
                nodes = X.graph.nodes
                return replace(entry, entity=nodes.ids[entity], iri=nodes.iris[entity])
        return None

    def _entry(self, action: Literal["correct", "skip"], reviewer: str, item: Item) -> Entry:
        pool = self._queues.pool_of(item.in_training)
        entry = described_entry(pool, int(item.X.index[0]), action, reviewer)
        return replace(entry, entity=item.entity, iri=item.iri, name=item.name)

    def _label_ids(self, labels: Iterable[str], new_classes: bool = False) -> tuple[str, ...]:
        ids = class_ids(self.classes, labels, new_classes)
        if len(ids) > 1 and not self.model.labels_.multilabel:
            raise InputError("the task is single-label", cure="Give one label, or none.")
        return ids
