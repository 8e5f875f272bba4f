"""Matching a log's entries to the records of a graph, which may be a later export."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hetnet.core.cache import cached
from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.graph import Classes, Entities
from hetnet.graph.identity import Mention, find, mention_by_name
from hetnet.graph.records import NamedRecords, Records
from hetnet.results.prediction import Decision
from hetnet.review.log import DECIDING, DecisionLog, Entry

_MOST_NAMED = 1000


@dataclass(frozen=True)
class Matches:
    """The decisions and skips that have not been undone, by the entity that they match."""

    # Each reviewer's last decision.
    opinions: dict[int, dict[str, Entry]]
    # The last of those.
    decisions: dict[int, Entry]
    # Who has skipped it.
    skips: dict[int, set[str]]
    # The numbers of the entries that found their record.
    numbers: frozenset[int]

    @classmethod
    def of(cls, X: Entities, log: DecisionLog) -> Matches:
        entries = log.standing()
        found = match_entries(X, entries, log.trained)
        opinions: dict[int, dict[str, Entry]] = {}
        decisions: dict[int, Entry] = {}
        skips: dict[int, set[str]] = {}
        for entry in entries:
            if (entity := found.get(entry.number)) is None:
                continue
            if entry.action in DECIDING:
                decisions[entity] = opinions.setdefault(entity, {})[entry.reviewer] = entry
            else:
                skips.setdefault(entity, set()).add(entry.reviewer)
        return cls(opinions, decisions, skips, frozenset(found))

    def as_decisions(self, classes: Classes) -> dict[int, Decision]:
        return {
            entity: Decision(
                tuple(classes.find(c) or classes[c] for c in e.labels), e.reviewer, e.time
            )
            for entity, e in self.decisions.items()
        }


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
    report_lost(e for e in standing if not any(e.number in found.numbers for found in matches))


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
