"""Matching a log's entries to the records of a graph, which may be a later export."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Self

import numpy as np

from hetnet.core.cache import cached
from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.graph import Classes, Entities
from hetnet.graph.identity import Mention, find, mention_by_name
from hetnet.graph.records import NamedRecords, Records
from hetnet.results.prediction import Decision
from hetnet.review.log import DECIDING, DecisionLog, Entry
from hetnet.review.versions import standing_in

_MOST_NAMED = 1000


class Placed:
    """A log's entries by the entity of `X` that they match. Each is matched once.

    `update` replaces the attributes and never changes them, so other threads may read them.
    """

    def __init__(self, X: Entities, log: DecisionLog) -> None:
        self._X, self._log, self._lock = X, log, threading.Lock()
        self.count = 0
        # The entity of each entry that found its record, by the entry's number.
        self.entities: dict[int, int] = {}
        # Undos, and what they took back, too.
        self.histories: dict[int, tuple[Entry, ...]] = {}

    def update(self) -> Self:
        if not (new := self._log.entries(self.count)):
            return self
        # The first time may take long, and is not to keep others from the log.
        found = self._match([entry for entry in new if entry.action != "undo"])
        with self._lock:
            entities, histories, changed = dict(self.entities), dict(self.histories), []
            for entry in (entry for entry in new if entry.number > self.count):
                entity = entities.get(entry.undoes) if entry.undoes else found.get(entry.number)
                if entity is not None:
                    entities[entry.number] = entity
                    histories[entity] = (*histories.get(entity, ()), entry)
                    changed.append(entity)
            self.entities, self.histories = entities, histories
            self._changed(changed)
            self.count = max(self.count, new[-1].number)
        return self

    def _match(self, entries: list[Entry]) -> dict[int, int]:
        """An entry that was made on this very export needs no search."""
        if not entries:
            return {}
        records = records_of(self._X)
        nodes, found = self._X.graph.nodes, {}
        for entry in (entry for entry in entries if entry.export == records.fingerprint):
            entity = nodes.by_iri.get(entry.iri, -1)
            if entity in records.member_set and records.describe(entity) == entry.record:
                found[entry.number] = entity
        rest = [entry for entry in entries if entry.number not in found]
        return found | match_entries(self._X, rest, self._log.trained)

    def _changed(self, entities: list[int]) -> None:
        """For what is made from the histories."""


class Matches(Placed):
    """The decisions and skips that have not been undone, by the entity that they match."""

    def __init__(self, X: Entities, log: DecisionLog) -> None:
        super().__init__(X, log)
        # The last decision on each.
        self.decisions: dict[int, Entry] = {}
        # The skips of those that have none.
        self.skips: dict[int, list[Entry]] = {}

    @classmethod
    def of(cls, X: Entities, log: DecisionLog) -> Matches:
        return cls(X, log).update()

    def as_decisions(self, classes: Classes) -> dict[int, Decision]:
        return {
            entity: Decision(
                tuple(classes.find(c) or classes[c] for c in e.labels), e.reviewer, e.time
            )
            for entity, e in self.decisions.items()
        }

    def _changed(self, entities: list[int]) -> None:
        decisions, skips = dict(self.decisions), dict(self.skips)
        for entity in entities:
            standing = standing_in(self.histories[entity])
            decisions.pop(entity, None)
            skips.pop(entity, None)
            if made := [entry for entry in standing if entry.action in DECIDING]:
                decisions[entity] = made[-1]
            elif standing:
                skips[entity] = standing
        self.decisions, self.skips = decisions, skips


def targets_with(X: Entities, *more: Entities) -> Entities:
    """These entities, and all others that their task could label."""
    graph = X.graph
    members = X.hiding.members(graph)
    if not X.hiding.targets:
        members = graph.nodes.canonical[graph.statements.subject]
    return X.select(np.unique(np.concatenate([members, X.index, *(m.index for m in more)])))


def records_of(X: Entities) -> Records:
    key = "records", X.hiding.label, X.index.tobytes()
    return X.graph.cached(key, lambda: Records(X.graph, X.index, X.hiding.label))


def named_records(X: Entities) -> NamedRecords:
    return X.graph.cached(("named", records_of(X)), lambda: NamedRecords(X.graph, X.index))


def match_entries(
    X: Entities, entries: Iterable[Entry], trained: Entities | None
) -> dict[int, int]:
    """The entity of `X` that each entry was made on, by the entry's number.

    An entry of format 1 holds only a name; `trained`, its model's entities, supply the record.
    """
    records, named = records_of(X), named_records(X)
    # Each export is matched by itself: one's ids may still be valid where another's have shifted.
    exports: dict[tuple[str, Records], dict[Mention, list[int]]] = {}
    for entry in entries:
        described = _described(entry, trained)
        mention = described or mention_by_name(entry.iri, entry.entity, entry.name, named)
        export = exports.setdefault((entry.export, records if described else named), {})
        export.setdefault(mention, []).append(entry.number)
    found: dict[int, int] = {}
    for (_, pool), numbers in exports.items():
        mentions = list(numbers)
        for position, entity in find(mentions, pool).items():
            found |= dict.fromkeys(numbers[mentions[position]], entity)
    return found


def report_unmatched(log: DecisionLog, *matches: Matches) -> None:
    """Name the decisions whose records are in none of these."""
    standing = log.decisions().values()
    report_lost(e for e in standing if not any(e.number in found.entities for found in matches))


def report_lost(entries: Iterable[Entry], whose: str = "log") -> None:
    lost = [
        f"{entry.entity} ({entry.name[:60]})" if entry.name else entry.entity
        for entry in entries
        if entry.text is None
    ]
    if lost:
        notice(
            f"{len(lost):,} of the {whose}'s decisions are on records that are not in the graph, "
            f"or cannot be told from others there, and are not used: {listed(lost, _MOST_NAMED)}."
        )


def prepare_matching(X: Entities) -> None:
    """Build the indexes that the first decision would wait for."""
    if len(X):
        described_entry(X, int(X.index[0]), "skip", "")
        records_of(X).prepare()


def described_entry(
    X: Entities, entity: int, action: Literal["correct", "skip"], reviewer: str
) -> Entry:
    """An entry on one of `X`, with what finds its record in another export."""
    records, graph = records_of(X), X.graph
    names = graph.nodes.ids[entity], graph.nodes.iris[entity], graph.naming.name(entity)
    entry = Entry(action, reviewer, *names, record=records.describe(entity))
    return replace(entry, runner_up=records.runner_up(entity), export=records.fingerprint)


def _described(entry: Entry, trained: Entities | None) -> Mention | None:
    if entry.record is not None:
        return Mention(entry.iri, entry.entity, entry.record, entry.runner_up)
    if trained is None or (node := trained.graph.nodes.as_read(entry.iri)) is None:
        return None
    entity = int(trained.graph.nodes.canonical[node])
    if trained.graph.naming.name(entity) != entry.name:
        return None
    records = records_of(cached(trained, trained.graph, lambda: targets_with(trained), "targets"))
    return Mention(entry.iri, entry.entity, records.describe(entity), records.runner_up(entity))
