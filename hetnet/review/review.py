"""A review: a model's answers, the people who check them, and their log."""

from __future__ import annotations

import difflib
import hashlib
import threading
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hetnet.classify import Classifier
from hetnet.errors import InputError
from hetnet.files import PathLike
from hetnet.graph import Class, Classes, Entities
from hetnet.graph.targets import untyped_peers
from hetnet.results import Explanation, Predictions, Suggestion
from hetnet.review.active import next_batch
from hetnet.review.log import DecisionLog, Entry
from hetnet.review.planner import Forecast, Plan, Planner
from hetnet.review.queues import Queues
from hetnet.review.reasons import reasons_for
from hetnet.review.training import decisions_in, located, train_again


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
        self._queues = Queues(model, _unlabelled(model) if X is None else X)
        self._training = threading.Lock()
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
    def planner(self) -> Planner:
        """For forecasts from checks that are not in the log."""
        return self._queues.planner

    @property
    def classes(self) -> Classes:
        """The classes to choose from."""
        known = self._queues.classes
        used = (label for entry in self.log.decisions().values() for label in entry.labels)
        added = [Class(label) for label in dict.fromkeys(used) if label not in known]
        return Classes((*known, *added)) if added else known

    def search(self, text: str, limit: int = 10) -> list[Class]:
        """The classes with these words in a name or the id; failing that, a similar name."""
        classes, wanted = self.classes, text.casefold().strip()

        def rank(member: Class) -> tuple[bool, bool, int]:
            name = member.name.casefold()
            return name != wanted, not name.startswith(wanted), len(name)

        found = [
            member
            for member in classes
            for spellings in ["\n".join([member.id, *member.names]).casefold()]
            if all(word in spellings for word in wanted.split())
        ]
        if found:
            return sorted(found, key=rank)[:limit]
        by_name = {member.name.casefold(): member for member in classes}
        return [by_name[name] for name in difflib.get_close_matches(wanted[:100], by_name, limit)]

    def next(self, reviewer: str, queue: str = "uncertain") -> Item | None:
        """The next entity for a reviewer, which others do not get for a quarter of an hour.

        Until it is decided or skipped, asking again gives the same one.
        """
        order = self._queues.order(queue)
        held = self._in_hand.get(reviewer, {}).get(queue)
        iri = self.log.claim(reviewer, [held, *order] if held else order)
        self._in_hand[reviewer] = {queue: iri} if iri else {}
        return None if iri is None else self.item(iri)

    def pending(self, count: int | None = None, queue: str = "uncertain") -> list[Item]:
        """The first undecided entities of a queue, without reserving them."""
        decided = self.log.decisions()
        iris = [iri for iri in self._queues.order(queue) if iri not in decided][:count]
        return [self._item(iri, decided) for iri in iris]

    def batch(self, size: int, strategy: str = "uncertainty") -> list[Item]:
        """Undecided entities whose labels would teach the model most; see `next_batch`."""
        X = self.predictions.X
        pool = X[~np.isin(np.arange(len(X)), list(self._decided(X)))]
        rows = next_batch(self.model, pool, size, strategy)
        return [self._item(iri, {}) for iri in pool[rows].iris]

    def item(self, entity: str) -> Item:
        """Any entity under review or in training, by id or IRI."""
        return self._item(entity, self.log.decisions())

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
        self, entity: str, labels: Iterable[str], reviewer: str, *, new: bool = False
    ) -> Entry:
        """Give an entity these labels, by id or name; none means that no class fits.

        The same labels as proposed count as accepting. `new` allows classes that are not known.
        """
        return self.log.append(self.draft(entity, labels, reviewer, new=new))

    def draft(
        self, entity: str, labels: Iterable[str], reviewer: str, *, new: bool = False
    ) -> Entry:
        """The entry that `correct` would add, checked but not yet in the log."""
        item, chosen = self._item(entity, {}), self._label_ids(labels, new)
        proposed = tuple(label.id for label in item.labels)
        entry = Entry("correct", reviewer, item.entity, item.iri, item.name, chosen, proposed)
        return replace(entry, action="accept") if set(chosen) == set(proposed) else entry

    def learn(self, documents: Iterable[tuple[str, Iterable[str]]], reviewer: str) -> list[Entry]:
        """Record texts that are in no graph, with their labels: all of them or none."""
        entries = []
        for text, labels in documents:
            digest = hashlib.blake2s(text.encode(errors="replace"), digest_size=10).hexdigest()
            iri, chosen = f"urn:hetnet:text:{digest}", self._label_ids(labels, False)
            entries.append(Entry("correct", reviewer, iri, iri, labels=chosen, text=text))
        return self.log.extend(entries)

    def skip(self, entity: str, reviewer: str) -> Entry:
        """Leave an entity to others."""
        item = self._item(entity, {})
        return self.log.append(Entry("skip", reviewer, item.entity, item.iri, item.name))

    def undo(self, reviewer: str) -> Entry | None:
        """Take back the reviewer's last decision or skip; `next` then gives that entity again."""
        undone = self.log.undo(reviewer)
        for queue in self._in_hand.get(reviewer, ()):
            if undone and undone.iri in self._queues.order(queue):
                self._in_hand[reviewer] = {queue: undone.iri}
        return undone

    def release(self, reviewer: str) -> None:
        """Let others have the entity that a reviewer holds."""
        self._in_hand.pop(reviewer, None)
        self.log.release(reviewer)

    def plan(self) -> Plan:
        """The quality to expect from further checks, given those made so far."""
        queues = self._queues
        assigned, classes = queues.predictions.assigned, queues.predictions.classes
        checked = {}
        for row, entry in self._decided(queues.predictions.X).items():
            columns = assigned.indices[assigned.indptr[row] : assigned.indptr[row + 1]]
            checked[row] = len(entry.labels), {classes[c].id for c in columns} != {*entry.labels}
        return queues.planner.plan(checked)

    def progress(self) -> Progress:
        X, plan = self.predictions.X, self.plan()
        decided = self._decided(X).values()
        accepted = sum(entry.action == "accept" for entry in decided)
        skipped = self.log.skipped() - {entry.iri for entry in decided}
        return Progress(
            total=len(X),
            accepted=accepted,
            corrected=len(decided) - accepted,
            skipped=len(skipped and skipped.intersection(X.iris)),
            remaining=len(X) - len(decided),
            reviewers=dict(Counter(entry.reviewer for entry in decided)),
            expected=plan.after(0),
            warnings=plan.warnings,
        )

    def results(self) -> Predictions:
        """The predictions with people's decisions in their place, and any on training entities."""
        predictions = self.predictions
        return predictions.with_decisions(decisions_in(predictions.X, self.log))

    def train_again(self) -> Classifier:
        """Learn from the log. The old model serves until the new one is ready."""
        with self._training:
            X = self.predictions.X
            model = train_again(self.model, self.log, X)
            self._queues = Queues(model, X)
            return model

    def _decided(self, X: Entities) -> dict[int, Entry]:
        rows = X.rows_by_entity(X.graph)
        decided = located(X.graph, self.log.decisions().values())
        return {int(rows[entity]): entry for entity, entry in decided.items() if rows[entity] >= 0}

    def _item(self, entity: str, decisions: dict[str, Entry]) -> Item:
        queues = self._queues
        try:
            source, row = queues.predictions, queues.predictions.X.row_of(entity)
            given = [found.label for found in source.suggestions(row) if found.assigned]
        except InputError:
            row, source = queues.model.training_.row_of(entity), queues.held_out
            given = [source.X.classes[label] for label in queues.model.labels_[[row]].sets()[0]]
        found, X = source[row], source.X[row]
        decision = decisions.get(X.iris[0])
        return Item(
            entity=found.entity,
            iri=X.iris[0],
            name=found.name,
            labels=tuple(given if decision is None else (X.classes[c] for c in decision.labels)),
            suggestions=tuple(found.suggestions),
            certainty=found.certainty,
            evidence=found.evidence,
            in_training=source is not queues.predictions,
            decision=decision,
            X=X,
        )

    def _label_ids(self, labels: Iterable[str], new: bool) -> tuple[str, ...]:
        classes, ids = self.classes, dict[str, None]()
        for label in [labels] if isinstance(labels, str) else labels:
            member = classes.find(label)
            if member is None and not (new and label.strip()):
                close = " or ".join(member.name for member in self.search(label, 3))
                cure = f"Did you mean {close}?" if close else "Use a class's name or id."
                raise InputError(f"there is no class {label!r}", cure=cure)
            ids[member.id if member else label.strip()] = None
        if len(ids) > 1 and not self.model.labels_.multilabel:
            raise InputError("the task is single-label", cure="Give one label, or none.")
        return tuple(ids)


def _unlabelled(model: Classifier) -> Entities:
    X = model.training_
    members = X.hiding.members(X.graph)
    if not len(members):
        members = untyped_peers(X.graph.whole, np.unique(X.index), X.hiding.label)
    return X.select(np.setdiff1d(members, X.index))
