"""A screening: the records, the people who read them, and their log."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.core.settings import check_count, check_number
from hetnet.formats.votes import EXCLUDE, INCLUDE, MAYBE, Vote
from hetnet.graph import Graph
from hetnet.review.log import DecisionLog, Entry, text_entry
from hetnet.review.matching import described_entry, match_entries, report_lost
from hetnet.review.screening import charts, export
from hetnet.review.screening.content import Content
from hetnet.review.screening.given import placed_votes, row_of_paper, same_records
from hetnet.review.screening.ranking import Ranking
from hetnet.review.screening.status import Agreement, Flow, Status, agreements
from hetnet.review.screening.stopping import StoppingTest
from hetnet.review.screening.tally import (
    CONFLICT,
    IMPORTED,
    KNOWN,
    LABELS,
    SETTLED,
    Reading,
    Tally,
    vote_of,
)

REVIEWER = "reviewer"
# The log remembers their file under this name.
VERDICTS = "verdicts"
_TOPIC = "urn:hetnet:topic"


class Screening:
    """Offers the likeliest records, learns from each decision, and says when to stop.

    Reviewers are blind: each has a ranking and a stopping test of their own, unless they work
    `together`. The test is for the target `recall`, with that `confidence`. Decisions that the
    files hold count only once they are imported. Threads may share a screening, and processes a
    log; without one, nothing is kept.

    >>> from hetnet import Entities
    >>> graph = Entities.from_texts(["cod stocks", "lava flows", "cod nets", "hot lava"]).graph
    >>> screening = Screening(graph)
    >>> screening.decide("0", True)
    >>> screening.next(), screening.status().included
    (['2'], 1)
    """

    def __init__(
        self,
        graph: Graph,
        log: DecisionLog | PathLike | None = None,
        *,
        target: str | None = None,
        hide: Iterable[str] = (),
        together: bool = False,
        recall: float = 0.95,
        confidence: float = 0.95,
        random_state: Any = 0,
    ) -> None:
        if not isinstance(graph, Graph):
            raise InputError(f"a {type(graph).__name__} is no graph", cure="Use hetnet.load(FILE).")
        check_number("recall", recall, 0.5, 1)
        check_number("confidence", confidence, 0.9, 0.9999)
        self.content = Content.of(graph, target, hide)
        self.together, self.recall, self.confidence = together, recall, confidence
        self.random_state = random_state
        self.log = log if isinstance(log, DecisionLog) else DecisionLog(log)
        self._note_verdicts(graph.report.verdicts)
        # Records are told apart by all that they say, hidden from the model or not.
        self._X = X = replace(self.content.X, graph=graph.whole)
        self._rows, counts = X.rows_by_entity(X.graph), Counter(X.ids)
        self.ids = [id if counts[id] == 1 else iri for id, iri in zip(X.ids, X.iris, strict=True)]
        self._by_id = {id: row for row, id in enumerate(self.ids)}
        self._lock = threading.RLock()
        self._offered: dict[str, set[int]] = defaultdict(set)
        # The row of each entry's record, by its number; -1 if it has none.
        self._placed: dict[int, int] = {}
        self._texts: dict[str, Entry] = {}
        self._counted, self._counts = 0, Tally(len(self.ids))
        self._tally()
        report_lost(e for e in self.log.decisions().values() if self._placed.get(e.number) == -1)
        pools = [entry.pool for entry in self.log.standing() if entry.pool]
        if pools and pools[-1] != len(self.ids):
            notice(
                f"There were {pools[-1]:,} records, and now there are {len(self.ids):,}. "
                "The decisions stand, but the stopping test starts anew."
            )

    def next(self, count: int = 1, reviewer: str = REVIEWER) -> list[str]:
        """The ids of records that the reviewer has not decided, the likeliest first.

        Once the stopping test has passed, those come first that are left open: the reviewer's
        maybes, and the records that only others have read.
        """
        check_count("count", count)
        with self._lock:
            tally, reading = self._tally(), self._reading(reviewer)
            texts = [entry.text or "" for entry in self._texts.values()]
            order = self._ranking.order(reading.rows, reading.included, texts)
            order = order[~np.isin(order, reading.maybes)]
            by_others = np.isin(order, list(tally.votes))
            if (reading.maybes or by_others.any()) and self._test(reading).passes:
                parts = order[by_others], reading.maybes, order[~by_others]
            else:
                parts = order, reading.maybes, order[:0]
            rows = np.concatenate(parts).astype(int).tolist()
            if self.together and count == 1:
                # Two who read at once would otherwise get the same record, time after time.
                free = self.log.claim(reviewer, (self._X[row].iris[0] for row in rows), done=set)
                rows = [self._row(free)] if free else []
            self._offered[reviewer].update(rows[:count])
            return [self.ids[row] for row in rows[:count]]

    def decide(
        self, id: str, include: bool, reviewer: str = REVIEWER, *, reason: str = "", note: str = ""
    ) -> None:
        """Include or exclude a record, in place of the reviewer's earlier decision on it.

        An exclusion may have a `reason`. A record that `next` did not offer teaches the model, but
        is no evidence that few are left.
        """
        self._vote(id, Vote(reviewer, _decision(include, reason), reason, note))

    def maybe(self, id: str, reviewer: str = REVIEWER, *, note: str = "") -> None:
        """Put a record off until the end."""
        self._vote(id, Vote(reviewer, MAYBE, note=note))

    def settle(
        self, id: str, include: bool, reviewer: str = REVIEWER, *, reason: str = "", note: str = ""
    ) -> None:
        """Give the decision that stands, whatever the votes are."""
        self._vote(id, Vote(reviewer, _decision(include, reason), reason, note, settles=True))

    def undo(self, reviewer: str = REVIEWER) -> Entry | None:
        """Take back the reviewer's last entry in the log, and return it."""
        return self.log.undo(reviewer)

    def add_topic(self, text: str, reviewer: str = REVIEWER) -> None:
        """Describe what is sought, in a sentence or more. It replaces an earlier description."""
        with self._lock:
            if not self._ranking.knows(text):
                cure = "Describe it in the words that their abstracts would use."
                raise InputError("the topic has no word in common with the records", cure=cure)
            self._add_texts([replace(self._text(text, reviewer), iri=_TOPIC, name="the topic")])

    def add_known(self, papers: Graph | Iterable[str], reviewer: str = REVIEWER) -> None:
        """Include papers that are known to be relevant, for all reviewers.

        They are given by id, DOI, PMID or title, or as a graph. Those of a graph that the search
        did not find teach the model too.
        """
        with self._lock:
            if isinstance(papers, Graph):
                theirs = Content.of(papers)
                found = same_records(theirs.X, self._X)
                rows = self._rows[list(found.values())].tolist()
                absent = np.flatnonzero(~np.isin(theirs.X.index, list(found))).tolist()
                texts = [f"{r['title']}\n{r['abstract']}" for r in map(theirs.describe, absent)]
                self._add_texts([self._text(text, reviewer) for text in texts])
                if absent:
                    notice(f"The search lacks known papers: {listed(theirs.X[absent].names)}.")
            else:
                names = [papers] if isinstance(papers, str) else papers
                rows = [row_of_paper(self._X, str(name)) for name in names]
            votes = self._tally().votes
            new = (r for r in dict.fromkeys(rows) if reviewer not in votes.get(r, ()))
            self._record([(row, Vote(reviewer, INCLUDE)) for row in new], KNOWN)

    def import_decisions(
        self, graph: Graph, reviewer: str = REVIEWER, *, column: str | None = None
    ) -> int:
        """Add the decisions that an export holds, and count the new ones.

        It is from ASReview, Rayyan or hetnet, or has decisions in a `column`. Those without a name
        become the `reviewer`'s. What a reviewer has decided here stays, unless it was imported too.
        """
        with self._lock:
            tally = self._tally()
            votes, theirs, found = placed_votes(graph, column, self._X)
            lost = sorted(votes.keys() - found.keys())
            report_lost((described_entry(theirs, e, "skip", reviewer) for e in lost), "file")
            wanted: dict[tuple[int, str | None], Vote] = {}
            for entity, vote in ((e, vote) for e in votes if e in found for vote in votes[e]):
                vote = vote._replace(reviewer=vote.reviewer.strip() or reviewer)
                key = int(self._rows[found[entity]]), None if vote.settles else vote.reviewer
                # Of duplicates that were decided differently, the included one counts.
                if key not in wanted or vote.decision == INCLUDE:
                    wanted[key] = vote
            new = []
            for (row, name), vote in wanted.items():
                old = tally.votes.get(row, {}).get(name) if name else tally.settlements.get(row)
                if old is None or (old.occasion == IMPORTED and vote_of(old)[:4] != vote[:4]):
                    new.append((row, vote))
            self._record(new, IMPORTED)
            return len(new)

    def status(self, reviewer: str | None = None) -> Status:
        """How far everyone has come, or one reviewer, who learns nothing of the others by it."""
        with self._lock:
            reading = self._reading(reviewer)
        test, decided = self._test(reading), len(reading.rows)
        screened = decided + len(reading.maybes)
        return Status(
            records=len(self.ids),
            screened=screened,
            included=test.found - reading.conflicts,
            excluded=decided - test.found,
            conflicts=reading.conflicts,
            maybe=len(reading.maybes),
            remaining=len(self.ids) - screened,
            may_stop=test.passes and not (reading.maybes or reading.conflicts),
            test=test,
        )

    def record(self, id: str) -> dict[str, str]:
        """Its id, title, abstract, authors, year, journal, volume, issue, pages, doi and so on."""
        return self.content.describe(row := self._row(id)) | {"id": self.ids[row]}

    def votes(self, id: str) -> list[Vote]:
        """Each reviewer's last word on a record, and then any settlement."""
        with self._lock:
            return self._tally().of_record(self._row(id))

    def decisions(self) -> dict[str, str]:
        """What stands on each record that was read: include, exclude, maybe or conflict."""
        with self._lock:
            return {self.ids[row]: verdict for row, verdict in self._tally().verdicts.items()}

    def conflicts(self) -> list[str]:
        """The ids of the records on which reviewers differ, and that nobody has settled."""
        return [id for id, verdict in self.decisions().items() if verdict == CONFLICT]

    def reviewers(self) -> dict[str, int]:
        """How many records each has read."""
        with self._lock:
            return dict(Counter(name for votes in self._tally().votes.values() for name in votes))

    def read_by_others(self, reviewer: str) -> int:
        """How many records wait for this reviewer's second opinion."""
        with self._lock:
            own = self._reading(reviewer)
            return len(self._tally().votes) - len(own.rows) - len(own.maybes)

    def agreement(self) -> list[Agreement]:
        """For each two reviewers who have records in common."""
        with self._lock:
            return agreements(self._tally())

    def flow(self) -> Flow:
        """The PRISMA 2020 counts."""
        with self._lock:
            return Flow.of(self._X, self._tally())

    def flow_svg(self) -> str:
        """The PRISMA 2020 flow diagram. The counts of the full-text stage are left to fill in."""
        return charts.flow_svg(self.flow(), self.status().test.passes)

    def recall_svg(self) -> str:
        """The recall curve: records included against records read."""
        with self._lock:
            included = np.array([verdict == INCLUDE for verdict in self._tally().verdicts.values()])
        return charts.recall_svg(included, len(self.ids))

    def save(self, path: PathLike, files: Iterable[PathLike] | None = None, **options: Any) -> None:
        """Write all records with who decided what, as .csv, .tsv or .ris.

        RIS is made from the graph's `files`, read again with the `options` of `load`.
        """
        with self._lock:
            export.save(self.content, self._tally(), path, files, options)

    def _note_verdicts(self, files: list[str]) -> None:
        """They decide which records there are, so every sitting needs them."""
        if files:
            self.log.remember(VERDICTS, files[0])
        elif earlier := self.log.remembered(VERDICTS):
            notice(f"These records were loaded without the log's verdicts, which are {earlier}.")

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self.content, self.random_state)

    def _tally(self) -> Tally:
        """Up to date with the log, whoever wrote to it."""
        if new := self.log.entries()[self._counted :]:
            self._counted += len(new)
            if any(entry.action == "undo" for entry in new):
                new = [entry for entry in self.log.standing() if entry.number <= self._counted]
                self._counts, self._texts = Tally(len(self.ids)), {}
            unplaced = [e for e in new if e.number not in self._placed and e.text is None]
            found = match_entries(self._X, unplaced, self.log.trained) if unplaced else {}
            for entry in new:
                row = int(self._rows[found[entry.number]]) if entry.number in found else -1
                self._placed.setdefault(entry.number, row)
            self._texts |= {entry.iri: entry for entry in new if entry.text is not None}
            try:
                self._counts.add((row, e) for e in new if (row := self._placed[e.number]) >= 0)
            except InputError as error:
                raise error.at(self.log.path) from None
        return self._counts

    def _reading(self, reviewer: str | None) -> Reading:
        return self._tally().reading(None if self.together else reviewer)

    def _test(self, reading: Reading) -> StoppingTest:
        found, unread = int(reading.included.sum()), len(self.ids) - len(reading.rows)
        drawn = reading.included[reading.ranked]
        return StoppingTest(drawn, found, unread, self.recall, self.confidence)

    def _row(self, id: str) -> int:
        row = self._by_id.get(id)
        return self._X.row_of(id) if row is None else row

    def _vote(self, id: str, vote: Vote) -> None:
        with self._lock:
            row = self._row(id)
            is_ranked = row in self._offered[vote.reviewer] and not vote.settles
            self._record([(row, vote)], pool=len(self.ids) if is_ranked else None)

    def _record(
        self, votes: list[tuple[int, Vote]], occasion: str | None = None, pool: int | None = None
    ) -> None:
        entries = [
            replace(
                described_entry(
                    self._X,
                    int(self._X.index[row]),
                    "skip" if vote.decision == MAYBE else "correct",
                    vote.reviewer,
                ),
                labels=LABELS[vote.decision],
                reason=" ".join(str(vote.reason or "").split()) or None,
                note=vote.note or None,
                occasion=SETTLED if vote.settles else occasion,
                pool=pool,
            )
            for row, vote in votes
        ]
        for (row, _), entry in zip(votes, self.log.extend(entries), strict=True):
            self._placed[entry.number] = row

    def _text(self, text: str, reviewer: str) -> Entry:
        return replace(text_entry(text, LABELS[INCLUDE], reviewer), occasion=KNOWN)

    def _add_texts(self, entries: list[Entry]) -> None:
        """The same command may be given at each sitting, and adds nothing the second time."""
        self._tally()
        known = {(iri, entry.text) for iri, entry in self._texts.items()}
        self.log.extend(entry for entry in entries if (entry.iri, entry.text) not in known)


def _decision(include: Any, reason: str) -> str:
    if isinstance(include, str) or include not in (True, False):
        raise InputError(f"include is {include!r}", cure="Give True or False.")
    if include and reason:
        raise InputError("only an exclusion has a reason", cure="Give it as a note.")
    return INCLUDE if include else EXCLUDE
