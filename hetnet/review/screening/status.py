"""A screening in numbers: its progress, its reviewers' agreement, and the flow of its records."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np

from hetnet.formats.votes import EXCLUDE, INCLUDE, MAYBE
from hetnet.graph import Entities, names
from hetnet.review.screening.stopping import StoppingTest
from hetnet.review.screening.tally import CONFLICT, Tally, decision_of


@dataclass(frozen=True)
class Status:
    """`may_stop` says that the stopping test has passed, and no maybe or conflict is left.

    As in `Flow`, `screened` counts the conflicts and maybes too.
    """

    records: int
    screened: int
    included: int
    excluded: int
    conflicts: int
    maybe: int
    remaining: int
    may_stop: bool
    test: StoppingTest = field(repr=False, compare=False)


@dataclass(frozen=True)
class Agreement:
    """Two reviewers on the records that both have decided, before any was settled.

    Cohen's `kappa` is None while both have given one and the same decision throughout.
    """

    reviewers: tuple[str, str]
    records: int
    agreed: int
    kappa: float | None


def agreements(tally: Tally) -> list[Agreement]:
    pairs: dict[tuple[str, str], list[tuple[bool, bool]]] = {}
    for votes in tally.votes.values():
        made = {name: d for name, entry in votes.items() if (d := decision_of(entry)) != MAYBE}
        for one, other in combinations(sorted(made), 2):
            pairs.setdefault((one, other), []).append(
                (made[one] == INCLUDE, made[other] == INCLUDE)
            )
    found = []
    for reviewers, decisions in sorted(pairs.items()):
        first, second = np.array(decisions).T
        same = first == second
        chance = first.mean() * second.mean() + (~first).mean() * (~second).mean()
        kappa = float((same.mean() - chance) / (1 - chance)) if chance < 1 else None
        found.append(Agreement(reviewers, len(same), int(same.sum()), kappa))
    return found


@dataclass(frozen=True)
class Flow:
    """The counts of a PRISMA 2020 flow diagram, as far as the reports sought for retrieval.

    `screened` is the sum of `excluded`, `unresolved` and `sought`.
    """

    identified: int
    # The records of each file, where that is known.
    sources: dict[str, int]
    duplicates: int
    # Once the test has passed, PRISMA calls these "marked as ineligible by automation tools".
    unread: int
    screened: int
    excluded: int
    reasons: dict[str, int]
    # Conflicts and maybes.
    unresolved: int
    sought: int

    @classmethod
    def of(cls, X: Entities, tally: Tally) -> Flow:
        graph, report = X.graph, X.graph.report
        merged = np.isin(graph.nodes.canonical, X.index)
        identified, files = int(merged.sum()), Counter(graph.nodes.origin[merged].tolist())
        # Duplicates with one id are one node, so only their reader has counted them.
        if np.array_equal(X.index, graph.members_of(names.SCHEMA_TYPES["paper"])):
            identified = max(report.records, len(X))
            files = Counter(dict(enumerate(report.records_by_file)))
        paths = [name for name, _ in report.files]
        short = [Path(name).name for name in paths]
        sources = Counter[str]()
        for file, name in enumerate(short if len(set(short)) == len(set(paths)) else paths):
            sources[name] += files[file]
        verdicts = Counter(tally.verdicts.values())
        spelt: dict[str, str] = {}
        given = filter(None, map(tally.reason, tally.votes))
        reasons = Counter(spelt.setdefault(reason.casefold(), reason) for reason in given)
        return cls(
            identified=identified,
            sources=dict(+sources) if sources.total() == identified else {},
            duplicates=identified - len(X),
            unread=len(X) - len(tally.votes),
            screened=len(tally.votes),
            excluded=verdicts[EXCLUDE],
            reasons=dict(reasons.most_common()),
            unresolved=verdicts[CONFLICT] + verdicts[MAYBE],
            sought=verdicts[INCLUDE],
        )
