"""A screening's log, in terms of its records' rows."""

import threading
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Literal

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.formats.votes import INCLUDE, MAYBE, Vote
from hetnet.graph import Entities
from hetnet.review.log import DecisionLog, Entry, text_entry
from hetnet.review.matching import Placed, described_entry, report_lost
from hetnet.review.screening.tally import KNOWN, LABELS, SETTLED, Tally, is_seen
from hetnet.review.versions import standing_in


class Ledger:
    """Hold the `lock` while using the tally or the `texts`, which other threads update."""

    def __init__(self, X: Entities, log: DecisionLog) -> None:
        self.X, self.log, self.lock = X, log, threading.RLock()
        self.rows, counts = X.rows_by_entity(X.graph), Counter(X.ids)
        self.ids = [id if counts[id] == 1 else iri for id, iri in zip(X.ids, X.iris, strict=True)]
        self._by_id = {id: row for ids in (X.iris, self.ids) for row, id in enumerate(ids)}
        self.placed = Placed(X, log)
        # The topic, and known papers that are none of the records.
        self.texts: dict[str, Entry] = {}
        self._counted, self._counts = 0, Tally(len(self.ids))
        self.tally()
        report_lost(e for e in log.decisions().values() if e.number not in self.placed.entities)
        pools = [entry.pool for entry in log.standing() if entry.pool]
        if pools and pools[-1] != len(self.ids):
            notice(
                f"There were {pools[-1]:,} records, and now there are {len(self.ids):,}. "
                "The decisions stand, but the stopping test starts anew."
            )

    def row(self, id: str) -> int:
        row = self._by_id.get(id)
        return self.X.row_of(id) if row is None else row

    def iri(self, row: int) -> str:
        return self.X.graph.nodes.iris[self.X.index[row]]

    def tally(self) -> Tally:
        """Up to date with the log, whoever wrote to it."""
        placed = self.placed.update()
        if new := self.log.entries(self._counted)[: placed.count - self._counted]:
            self._counted += len(new)
            if any(entry.action == "undo" for entry in new):
                new = standing_in(self.log.entries()[: self._counted])
                self._counts, self.texts = Tally(len(self.ids)), {}
            self.texts |= {entry.iri: entry for entry in new if entry.text is not None}
            votes = [e for e in new if e.text is None and e.number in placed.entities]
            try:
                self._counts.add((int(self.rows[placed.entities[e.number]]), e) for e in votes)
            except InputError as error:
                raise error.at(self.log.path) from None
        return self._counts

    def history(self, row: int, reviewer: str | None) -> list[Entry]:
        history = self.placed.update().histories.get(int(self.X.index[row]), ())
        seen = {e.number for e in history if e.text is None and is_seen(e, reviewer)}
        return [entry for entry in history if (entry.undoes or entry.number) in seen]

    def latest(self, reviewer: str, count: int, settles: bool) -> list[tuple[str, Entry]]:
        standing, entities = self.log.standing(), self.placed.update().entities
        occasion = SETTLED if settles else None
        own = (
            (self.ids[self.rows[entities[e.number]]], e)
            for e in reversed(standing)
            if e.reviewer == reviewer and e.occasion == occasion and e.number in entities
        )
        return list(islice(own, count))

    def record(self, votes: list[tuple[int, Vote]], occasion: str) -> None:
        self.log.extend(self.entry(row, vote, occasion) for row, vote in votes)

    def entry(
        self, row: int, vote: Vote, occasion: str | None = None, pool: int | None = None
    ) -> Entry:
        action: Literal["skip", "correct"] = "skip" if vote.decision == MAYBE else "correct"
        return replace(
            described_entry(self.X, int(self.X.index[row]), action, vote.reviewer),
            labels=LABELS[vote.decision],
            reason=" ".join(str(vote.reason or "").split()) or None,
            note=vote.note or None,
            occasion=SETTLED if vote.settles else occasion,
            pool=pool,
        )

    def text(self, text: str, reviewer: str) -> Entry:
        return replace(text_entry(text, LABELS[INCLUDE], reviewer), occasion=KNOWN)

    def add_texts(self, entries: list[Entry]) -> None:
        """The same command may be given at each sitting, and adds nothing the second time."""
        self.tally()
        known = {(iri, entry.text) for iri, entry in self.texts.items()}
        self.log.extend(entry for entry in entries if (entry.iri, entry.text) not in known)
