"""A screening: the records, the people who read them, and their log."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.core.settings import check_choice, check_count, check_number
from hetnet.formats.votes import EXCLUDE, INCLUDE, MAYBE, Vote
from hetnet.graph import Graph
from hetnet.review.log import CLAIM_SECONDS, DecisionLog, Entry
from hetnet.review.matching import prepare_matching
from hetnet.review.screening import charts, export, importing
from hetnet.review.screening.content import Content
from hetnet.review.screening.given import given_votes
from hetnet.review.screening.ledger import Ledger
from hetnet.review.screening.offers import PATIENCE, Offers
from hetnet.review.screening.status import Agreement, Flow, Status, agreements
from hetnet.review.screening.tally import (
    CONFLICT,
    IMPORTED,
    Tally,
    is_seen,
)
from hetnet.review.versions import check_version, repeated, standing_in, version_of

REVIEWER = "reviewer"
# The log remembers their file under this name.
VERDICTS = "verdicts"
_TOPIC = "urn:hetnet:topic"
# Each reads all, without or with the others' votes in sight; or they split the reading.
Mode = Literal["blind", "open", "together"]


class Screening:
    """Offers the likeliest records, learns from each decision, and says when to stop.

    Reviewers are blind: each has a ranking and a stopping test of their own, unless they work
    `together`. The test is for the target `recall`, with that `confidence`. By default `together`
    and `recall` are as `configure` left them in the log, or else False and 0.95. Decisions that the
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
        together: bool | None = None,
        recall: float | None = None,
        confidence: float = 0.95,
        random_state: Any = 0,
    ) -> None:
        if not isinstance(graph, Graph):
            raise InputError(f"a {type(graph).__name__} is no graph", cure="Use hetnet.load(FILE).")
        if recall is not None:
            check_number("recall", recall, 0.5, 1)
        check_number("confidence", confidence, 0.9, 0.9999)
        self.content = Content.of(graph, target, hide)
        self._together, self._recall, self.confidence = together, recall, confidence
        self.random_state = random_state
        self.log = log if isinstance(log, DecisionLog) else DecisionLog(log)
        self._note_verdicts(graph.report.verdicts)
        # Records are told apart by all that they say, hidden from the model or not.
        self._ledger = Ledger(replace(self.content.X, graph=graph.whole), self.log)
        self._offers, self.ids = Offers(self._ledger, self), self._ledger.ids

    @property
    def mode(self) -> Mode:
        """How the reviewers work: "blind", "open" or "together"."""
        kept: Mode = self.log.setting("mode") or "blind"
        if self._together is None or self._together == (kept == "together"):
            return kept
        return "together" if self._together else "blind"

    @property
    def together(self) -> bool:
        return self.mode == "together"

    @property
    def blind(self) -> bool:
        """Whether a server is to show each reviewer nothing but their own votes."""
        return self.mode == "blind"

    @property
    def recall(self) -> float:
        return self._recall or self.log.setting("recall") or 0.95

    @property
    def topic(self) -> str:
        with self._ledger.lock:
            self._ledger.tally()
            return (self._ledger.texts[_TOPIC].text or "") if _TOPIC in self._ledger.texts else ""

    def configure(self, *, mode: str | None = None, recall: float | None = None) -> None:
        """Change the `mode` or the target for all reviewers, and keep it in the log."""
        if mode is not None:
            check_choice("mode", mode, get_args(Mode))
            self.log.set("mode", mode)
            self._together = None
        if recall is not None:
            check_number("recall", recall, 0.5, 1)
            self.log.set("recall", recall)
            self._recall = None

    def prepare(self) -> None:
        """Work out now what the first reviewers would wait for."""
        prepare_matching(self._ledger.X)
        for reviewer in ["", *self.reviewers()]:
            self._offers.waiting(reviewer, PATIENCE)
            self.seen_by(reviewer)
            self.status(reviewer).test.exclusions_needed()
        self.record(self.ids[0])
        self.is_importable()

    def next(self, count: int = 1, reviewer: str = REVIEWER) -> list[str]:
        """The ids of records that the reviewer has not decided, the likeliest first.

        Once the stopping test has passed, those come first that are left open: the reviewer's
        maybes, and the records that only others have read.
        """
        check_count("count", count)
        return self._offers.next(reviewer, count)

    def hold(
        self, reviewer: str, keep: Iterable[str], count: int, seconds: float = CLAIM_SECONDS
    ) -> list[str]:
        """Like `next`, beside the records to `keep`, and without waiting long for a new ranking.

        Among reviewers who work `together`, all of these are held for this one.
        """
        return self._offers.hold(reviewer, keep, count, seconds)

    def release(self, reviewer: str, ids: Iterable[str] | None = None) -> None:
        """Let others have the records that a reviewer holds, or some of them."""
        iris = None if ids is None else [self._ledger.iri(self._ledger.row(id)) for id in ids]
        self.log.release(reviewer, iris)

    def decide(
        self, id: str, include: bool, reviewer: str = REVIEWER, *, reason: str = "", note: str = ""
    ) -> None:
        """Include or exclude a record, in place of the reviewer's earlier decision on it.

        An exclusion may have a `reason`. A record that `next` did not offer teaches the model, but
        is no evidence that few are left.
        """
        self.vote(id, Vote(reviewer, _decision(include), reason, note))

    def maybe(self, id: str, reviewer: str = REVIEWER, *, note: str = "") -> None:
        """Put a record off until the end."""
        self.vote(id, Vote(reviewer, MAYBE, note=note))

    def settle(
        self, id: str, include: bool, reviewer: str = REVIEWER, *, reason: str = "", note: str = ""
    ) -> None:
        """Give the decision that stands, whatever the votes are."""
        self.vote(id, Vote(reviewer, _decision(include), reason, note, settles=True))

    def vote(
        self, id: str, vote: Vote, *, version: int | None = None, offered: bool | None = None
    ) -> Entry:
        """What `decide`, `maybe` and `settle` do. The same vote again adds nothing.

        It raises `Conflict` if the record has changed since its `version`. `offered` says whether
        the ranking offered it, for a caller who remembers that longer than this object lives.
        """
        check_version(version, len(self.log))
        if vote.reason and vote.decision != EXCLUDE:
            raise InputError("only an exclusion has a reason", cure="Give it as a note.")
        if vote.settles and vote.decision == MAYBE:
            raise InputError("a maybe settles nothing", cure="Include or exclude the record.")
        with self._ledger.lock:
            row = self._ledger.row(id)
            is_ranked = row in self._offers.offered[vote.reviewer] if offered is None else offered
            pool = len(self.ids) if is_ranked and not vote.settles else None
            entry = self._ledger.entry(row, vote, pool=pool)
            # Those who each read all do not overwrite one another.
            viewer = None if vote.settles or self.together else vote.reviewer
            # A maybe that is put off once more goes to the end again.
            is_again = version is None and vote.decision == MAYBE and is_ranked
            self._ledger.placed.update()
            return self.log.append(
                entry,
                lambda: (
                    None
                    if is_again
                    else repeated(self._ledger.history(row, viewer), entry, version)
                ),
            )

    def version(self, id: str, reviewer: str | None = None) -> int:
        """A record's version, for `vote`; with a `reviewer`, by what that one may know blind."""
        return version_of(self._ledger.history(self._ledger.row(id), reviewer))

    def undo(self, reviewer: str = REVIEWER, number: int | None = None) -> Entry | None:
        """Take back the reviewer's last entry in the log, or that of a `number`, and return it."""
        return self.log.undo(reviewer, number)

    def latest(
        self, reviewer: str, count: int = 10, *, settles: bool = False
    ) -> list[tuple[str, Entry]]:
        """The reviewer's last votes here, or else settlements; the latest first, with their ids."""
        return self._ledger.latest(reviewer, count, settles)

    def add_topic(self, text: str, reviewer: str = REVIEWER) -> None:
        """Describe what is sought, in a sentence or more. It replaces an earlier description."""
        with self._ledger.lock:
            if not self._offers.ranking.knows(text):
                cure = "Describe it in the words that their abstracts would use."
                raise InputError("the topic has no word in common with the records", cure=cure)
            self._ledger.add_texts(
                [replace(self._ledger.text(text, reviewer), iri=_TOPIC, name="the topic")]
            )

    def add_known(self, papers: Graph | Iterable[str], reviewer: str = REVIEWER) -> None:
        """Include papers that are known to be relevant, for all reviewers.

        They are given by id, DOI, PMID or title, or as a graph. Those of a graph that the search
        did not find teach the model too.
        """
        with self._ledger.lock:
            importing.add_known(self._ledger, papers, reviewer)

    def import_decisions(
        self, graph: Graph, reviewer: str = REVIEWER, *, column: str | None = None
    ) -> int:
        """Add the decisions that an export holds, and count the new ones.

        It is from ASReview, Rayyan or hetnet, or has decisions in a `column`. Those without a name
        become the `reviewer`'s. What a reviewer has decided here stays, unless it was imported too.
        """
        with self._ledger.lock:
            return importing.add_votes(self._ledger, graph, reviewer, column)

    def is_importable(self) -> bool:
        """Whether the screening's own files hold decisions, and none has been imported."""
        return self._has_given and all(e.occasion != IMPORTED for e in self.log.standing())

    def status(self, reviewer: str | None = None) -> Status:
        """How far everyone has come, or one reviewer, who learns nothing of the others by it."""
        with self._ledger.lock:
            reading = self._offers.reading(reviewer)
        test, decided = self._offers.test(reading), len(reading.rows)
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

    def iri(self, id: str) -> str:
        """A record's IRI, which every method takes in the place of its id."""
        return self._ledger.iri(self._ledger.row(id))

    def record(self, id: str) -> dict[str, str]:
        """Its id, title, abstract, authors, year, journal, volume, issue, pages, doi and so on."""
        return self.content.describe(row := self._ledger.row(id)) | {"id": self.ids[row]}

    def votes(self, id: str, reviewer: str | None = None) -> list[Vote]:
        """Each reviewer's last word on a record, and then any settlement.

        Here and below, a `reviewer` leaves out what that one may not know blind.
        """
        tally = Tally(1)
        tally.add(
            (0, entry)
            for entry in standing_in(self._ledger.history(self._ledger.row(id), reviewer))
        )
        return tally.of_record(0)

    def seen_by(self, reviewer: str | None = None) -> Tally:
        """The votes by row, as a copy that does not change."""
        with self._ledger.lock:
            return self._ledger.tally().seen_by(reviewer)

    def decisions(self, reviewer: str | None = None) -> dict[str, str]:
        """What stands on each record that was read: include, exclude, maybe or conflict."""
        return {self.ids[row]: found for row, found in self.seen_by(reviewer).verdicts.items()}

    def reasons(self, reviewer: str | None = None) -> list[str]:
        """The reasons that have been given for excluding, in the order of their first use."""
        given = (e.reason for e in self.log.standing() if e.reason and is_seen(e, reviewer))
        spelt: dict[str, str] = {}
        for reason in given:
            spelt.setdefault(reason.casefold(), reason)
        return list(spelt.values())

    def conflicts(self) -> list[str]:
        """The ids of the records on which reviewers differ, and that nobody has settled."""
        return [id for id, verdict in self.decisions().items() if verdict == CONFLICT]

    def maybes(self, reviewer: str = REVIEWER) -> list[str]:
        """The ids of the records that a reviewer has put off, the longest ago first."""
        with self._ledger.lock:
            return [self.ids[row] for row in self._offers.reading(reviewer).maybes]

    def reviewers(self) -> dict[str, int]:
        """How many records each has read."""
        with self._ledger.lock:
            return dict(
                Counter(name for votes in self._ledger.tally().votes.values() for name in votes)
            )

    def read_by_others(self, reviewer: str) -> int:
        """How many records wait for this reviewer's second opinion."""
        with self._ledger.lock:
            own = self._offers.reading(reviewer)
            return len(self._ledger.tally().votes) - len(own.rows) - len(own.maybes)

    def agreement(self) -> list[Agreement]:
        """For each two reviewers who have records in common."""
        with self._ledger.lock:
            return agreements(self._ledger.tally())

    def flow(self, reviewer: str | None = None) -> Flow:
        """The PRISMA 2020 counts."""
        return Flow.of(self._ledger.X, self.seen_by(reviewer))

    def flow_svg(self, reviewer: str | None = None) -> str:
        """The PRISMA 2020 flow diagram. The counts of the full-text stage are left to fill in."""
        return charts.flow_svg(self.flow(reviewer), self.status(reviewer).test.passes)

    def recall_curve(self, reviewer: str | None = None) -> np.ndarray:
        """Whether each record is included, in the order of reading."""
        verdicts = self.seen_by(reviewer).verdicts.values()
        return np.array([verdict == INCLUDE for verdict in verdicts], bool)

    def recall_svg(self, reviewer: str | None = None) -> str:
        """The recall curve: records included against records read."""
        return charts.recall_svg(self.recall_curve(reviewer), len(self.ids))

    def save(
        self,
        path: PathLike,
        files: Iterable[PathLike] | None = None,
        *,
        reviewer: str | None = None,
        write_back: bool = False,
        **options: Any,
    ) -> None:
        """Write all records with who decided what, as a spreadsheet, RDF, RIS or an input's format.

        Records are made from the graph's `files`, read again with the `options` of `load`. With
        `write_back` so is a table, and RDF holds the records whatever they came as.
        """
        export.save(self.content, self.seen_by(reviewer), path, files, options, write_back)

    def _note_verdicts(self, files: list[str]) -> None:
        """They decide which records there are, so every sitting needs them."""
        if files:
            self.log.remember(VERDICTS, files[0])
        elif earlier := self.log.remembered(VERDICTS):
            notice(f"These records were loaded without the log's verdicts, which are {earlier}.")

    @cached_property
    def _has_given(self) -> bool:
        try:
            return bool(given_votes(self._ledger.X.graph, None))
        except InputError:
            return False


def _decision(include: Any) -> str:
    if isinstance(include, str) or include not in (True, False):
        raise InputError(f"include is {include!r}", cure="Give True or False.")
    return INCLUDE if include else EXCLUDE
