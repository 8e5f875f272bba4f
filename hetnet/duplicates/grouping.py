"""Works from the matches among records, after a person's verdicts have had their say."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from hetnet.core.errors import InputError, listed
from hetnet.core.files import PathLike
from hetnet.core.partition import Partition
from hetnet.duplicates.verdicts import Places, Row, placed, read_rows
from hetnet.formats.protocol import Citation, Pairing
from hetnet.formats.source import Source

_BY_VERDICT = "by verdict"


class Pair(NamedTuple):
    first: Citation
    second: Citation
    # "merged", "doubtful" or "parted".
    status: str
    reason: str
    # The row of the verdicts that decided it.
    row: Row | None = None


class _Works(Partition):
    """Some works must stay apart."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._apart: dict[int, set[int]] = defaultdict(set)

    def part(self, first: int, second: int) -> None:
        self._apart[first].add(second)
        self._apart[second].add(first)

    def are_parted(self, first: int, second: int) -> bool:
        return second in self._apart.get(first, ())

    def join(self, first: int, second: int) -> None:
        kept, lost = self.unite(first, second)
        for other in self._apart.pop(lost, ()):
            self._apart[other].remove(lost)
            self.part(kept, other)


class Judged(NamedTuple):
    # The positions of each work's records.
    groups: list[list[int]]
    pairs: list[Pair]
    rows: list[Row]
    # The lines of the verdicts whose records were not found.
    unplaced: list[int]


def judged(pairing: Pairing, verdicts: PathLike | None, warn: Callable[[str], None]) -> Judged:
    rows = [] if verdicts is None else read_rows(Source.at(verdicts))
    places = placed(rows, pairing.citations)
    groups, pairs = grouped(pairing, places, verdicts)
    if unplaced := [row.line for row in rows if row.verdict and row not in places]:
        warn(
            f"{verdicts}: the verdicts on line {listed(unplaced, 20)} are not applied, "
            "as a record that they name is missing, has changed or cannot be told from another."
        )
    elif verdicts is not None and not any(row.verdict for row in rows):
        warn(f"{verdicts} holds no verdicts. Write same or different in its verdict column.")
    return Judged(groups, pairs, rows, unplaced)


def grouped(
    comparison: Pairing, places: Places, file: object
) -> tuple[list[list[int]], list[Pair]]:
    """The records of each work, and the pairs that account for them.

    A verdict that parts two records undoes no more merges than it must.
    """
    records, pairs = comparison.citations, list[Pair]()
    works = _Works(len(records))
    reasons = {frozenset((a, b)): why for a, b, why in (*comparison.doubts, *comparison.matches)}

    def note(first: int, second: int, status: str, reason: str, row: Row | None = None) -> None:
        pairs.append(Pair(records[first], records[second], status, reason, row))

    for verdict, status in (("same", "merged"), ("different", "parted")):
        for row, (ours, theirs) in places.items():
            if row.verdict != verdict:
                continue
            found = reasons.get(frozenset((ours[0], theirs[0])))
            note(
                ours[0], theirs[0], status, f"{_BY_VERDICT}; {found}" if found else _BY_VERDICT, row
            )
            for item in (*ours, *theirs) if verdict == "same" else ():
                works.join(item, ours[0])
            for a in set(map(works.root, ours)) if verdict == "different" else ():
                for b in set(map(works.root, theirs)):
                    if a == b:
                        problem = "this verdict parts two records that other verdicts join"
                        cure = f"Change it, or a verdict of same on {records[ours[0]].title!r}."
                        raise InputError(problem, file=file, line=row.line, cure=cure)
                    works.part(a, b)
    # A verdict joins a record's exact copies too, and each of those still gets its own pair.
    shown = Partition(len(records))
    for row, (ours, theirs) in places.items():
        if row.verdict == "same":
            shown.unite(ours[0], theirs[0])
    for first, second, reason in comparison.matches:
        a, b = works.root(first), works.root(second)
        if shown.root(first) != shown.root(second) and not works.are_parted(a, b):
            works.join(a, b)
            shown.unite(first, second)
            note(first, second, "merged", reason)
    asked = set()
    for first, second, reason in comparison.doubts:
        a, b = sorted((works.root(first), works.root(second)))
        if a != b and not works.are_parted(a, b) and (a, b) not in asked:
            asked.add((a, b))
            note(first, second, "doubtful", reason)
    return list(works.groups().values()), pairs
