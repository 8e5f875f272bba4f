"""A log's entries as votes on records, and what stands once they are counted."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.formats.votes import EXCLUDE, INCLUDE, MAYBE, Vote
from hetnet.graph.keys import flags_in, label_key
from hetnet.review.log import Entry

CONFLICT = "conflict"
KNOWN, IMPORTED, SETTLED = "known", "imported", "settled"
# As the readers spell other tools' decisions, so that a log can train on such files too.
LABELS = {INCLUDE: ("1",), EXCLUDE: ("0",), MAYBE: ()}
_WORDS = {
    **dict.fromkeys(("include", "included", "relevant", "eligible", "accepted"), INCLUDE),
    **dict.fromkeys(("exclude", "excluded", "irrelevant", "not relevant", "rejected"), EXCLUDE),
    **dict.fromkeys(("maybe", "unsure", "unclear", "?", CONFLICT), MAYBE),
}


@cache
def decision_in(label: str) -> str | None:
    """
    >>> decision_in("1.0"), decision_in("Excluded"), decision_in("biology")
    ('include', 'exclude', None)
    """
    flags = flags_in([label])
    return _WORDS.get(label_key(label)) if flags is None else INCLUDE if flags[label] else EXCLUDE


def decision_of(entry: Entry) -> str:
    if entry.action == "skip":
        return MAYBE
    if len(entry.labels) != 1 or (decision := decision_in(entry.labels[0])) is None:
        problem = (
            f"the log is of another task, with labels such as {listed(entry.labels) or 'none'}"
        )
        raise InputError(problem, cure="Name a new log with --log.")
    return decision


def vote_of(entry: Entry) -> Vote:
    details = entry.reason or "", entry.note or "", entry.time, entry.occasion == SETTLED
    return Vote(entry.reviewer, decision_of(entry), *details)


def is_seen(entry: Entry, reviewer: str | None) -> bool:
    """Whether a blind reviewer may know of an entry. None stands for all reviewers together."""
    return reviewer in (None, entry.reviewer) or entry.occasion in (KNOWN, SETTLED)


@dataclass(frozen=True, eq=False)
class Reading:
    """The records that somebody has decided, in the order of reading."""

    rows: np.ndarray
    # A conflict counts as included, as it is safer to read more like it.
    included: np.ndarray
    # Whether the ranking offered it, and among these records: one that was read before a later
    # search came says nothing of what that search added.
    ranked: np.ndarray
    # The records put off, the longest ago first.
    maybes: list[int]
    conflicts: int


@dataclass
class Tally:
    size: int
    # For each record, in the order of their first votes: each reviewer's last one.
    votes: dict[int, dict[str, Entry]] = field(default_factory=dict)
    settlements: dict[int, Entry] = field(default_factory=dict)
    # What stands on each of those records: a decision, or "conflict".
    verdicts: dict[int, str] = field(default_factory=dict)
    _entries: list[tuple[int, Entry, str]] = field(default_factory=list)
    _readings: dict[str | None, Reading] = field(default_factory=dict)
    # What `seen_by` last gave for each reviewer, and of how many entries.
    _seen: dict[str | None, tuple[int, "Tally"]] = field(default_factory=dict)

    def add(self, entries: Iterable[tuple[int, Entry]]) -> None:
        self._readings = {}
        for row, entry in entries:
            self._entries.append((row, entry, decision_of(entry)))
            # Copies of the tally share the old dictionary.
            self.votes[row] = votes = dict(self.votes.get(row, {}))
            if entry.occasion == SETTLED:
                self.settlements[row] = entry
            else:
                votes[entry.reviewer] = entry
            standing = [self.settlements[row]] if row in self.settlements else votes.values()
            decisions = set(map(decision_of, standing))
            self.verdicts[row] = CONFLICT if len(decisions) > 1 else decisions.pop()

    def seen_by(self, reviewer: str | None) -> "Tally":
        """A copy, without what a blind reviewer may not know."""
        count, seen = self._seen.get(reviewer) or (0, Tally(self.size))
        if reviewer is None and count < len(self._entries):
            seen = self._copy()
        elif new := [(row, e) for row, e, _ in self._entries[count:] if is_seen(e, reviewer)]:
            seen = seen._copy()
            seen.add(new)
        self._seen[reviewer] = len(self._entries), seen
        return seen

    def of_record(self, row: int) -> list[Vote]:
        entries = [*self.votes.get(row, {}).values(), self.settlements.get(row)]
        return [vote_of(entry) for entry in entries if entry]

    def reason(self, row: int) -> str:
        """Why a record is excluded: the settler's reason, or else the first that anyone gave."""
        votes = sorted(self.of_record(row), key=lambda vote: not vote.settles)
        reasons = (vote.reason for vote in votes if vote.reason)
        return next(reasons, "") if self.verdicts[row] == EXCLUDE else ""

    def reading(self, reviewer: str | None) -> Reading:
        """Everyone's; or one reviewer's own, with the known papers and what was settled."""
        if reviewer not in self._readings:
            self._readings[reviewer] = self._read(reviewer)
        return self._readings[reviewer]

    def _copy(self) -> "Tally":
        votes, settlements, verdicts = {**self.votes}, {**self.settlements}, {**self.verdicts}
        return Tally(self.size, votes, settlements, verdicts, [*self._entries])

    def _read(self, reviewer: str | None) -> Reading:
        first: dict[int, bool] = {}
        last: dict[int, int] = {}
        own: dict[int, str] = {}
        for row, entry, decision in self._entries:
            if is_seen(entry, reviewer):
                first.setdefault(row, entry.pool == self.size)
                last[row], own[row] = entry.number, decision
        settled = {row: self.verdicts[row] for row in self.settlements}
        verdicts = self.verdicts if reviewer is None else own | settled
        rows = [row for row in first if verdicts[row] != MAYBE]
        maybes = (row for row in first if verdicts[row] == MAYBE)
        return Reading(
            np.array(rows, int),
            np.array([verdicts[row] != EXCLUDE for row in rows], bool),
            np.array([first[row] for row in rows], bool),
            sorted(maybes, key=last.__getitem__),
            list(verdicts.values()).count(CONFLICT),
        )
