"""Screening a finished review again, with its own decisions in place of a reviewer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.utils import check_random_state

from hetnet.core.errors import InputError
from hetnet.core.notices import notice, track
from hetnet.core.settings import check_count
from hetnet.formats.votes import INCLUDE
from hetnet.review.screening.given import decisions_in
from hetnet.review.screening.screening import REVIEWER, Screening


@dataclass(frozen=True)
class Simulation:
    """How much reading the ranking saved, and how much the stopping test did."""

    records: int
    relevant: int
    # The share of the records left unread at 95% recall, less the 0.05 that chance leaves.
    wss_95: float
    read_for_95: int
    read_for_all: int
    # When the test first passed.
    stopped_at: int
    recall_at_stop: float
    saved_at_stop: float
    # The ids, as they were read.
    order: list[str] = field(repr=False)


def relevant_in(screening: Screening, column: str) -> dict[str, bool]:
    """Whether a column includes each record, by id."""
    X = screening.content.X
    decisions = decisions_in(X.graph, column)
    catalog = X.graph.whole.predicate_catalog
    if catalog.iri(column) in map(X.graph.predicate_catalog.iri, screening.content.used):
        raise InputError(f"the model would see {column!r}", cure="Pass it to Screening as hide.")
    found = [decisions.get(entity) for entity in X.index.tolist()]
    if len({decision == INCLUDE for decision in found}) < 2:
        problem = f"{column!r} includes {'all' if INCLUDE in found else 'none'} of the records"
        raise InputError(problem, file=X.graph.report.place, cure="Name a column of decisions.")
    if missing := found.count(None):
        notice(f"{missing:,} records have nothing in {column!r}, and count as excluded.")
    return {id: decision == INCLUDE for id, decision in zip(screening.ids, found, strict=True)}


def simulate(
    screening: Screening,
    column: str,
    *,
    batch: int = 1,
    start: Sequence[str] | None = None,
    reviewer: str = REVIEWER,
) -> Simulation:
    """Read on, `batch` records at a time, until all relevant ones are found and the test passes.

    The records of `start` are decided first. A screening that has been told nothing starts by
    default from one relevant and one irrelevant record, drawn by its seed.
    """
    check_count("batch", batch)
    if screening.log.path is not None:
        cure = "Simulate without a log."
        raise InputError("a simulation would write its decisions into the log", cure=cure)
    truth = relevant_in(screening, column)
    if start is None and not len(screening.log):
        rng = check_random_state(screening.random_state)
        sides = ([id for id in truth if truth[id] == side] for side in (True, False))
        start = [ids[rng.randint(len(ids))] for ids in sides]
    for id in start or ():
        screening.decide(id, truth[id], reviewer)
    if set(screening.reviewers()) - {reviewer}:
        raise InputError("others have decided records", cure="Simulate from a fresh start.")
    order, total, stopped = list(screening.decisions()), sum(truth.values()), 0
    found = sum(truth[id] for id in order)
    for _ in track(range(0, len(truth) + batch, batch), "Screening"):
        stopped = stopped or len(order) * screening.status().may_stop
        if stopped and found == total:
            break
        for id in screening.next(batch, reviewer):
            screening.decide(id, truth[id], reviewer)
            order.append(id)
            found += truth[id]
    included = np.array([truth[id] for id in order])
    return Simulation(
        records=len(truth),
        relevant=total,
        wss_95=wss_95(included, len(truth)),
        read_for_95=_read_for(0.95, included),
        read_for_all=_read_for(1, included),
        stopped_at=stopped,
        recall_at_stop=int(included[:stopped].sum()) / total,
        saved_at_stop=1 - stopped / len(truth),
        order=order,
    )


def wss_95(included: np.ndarray, records: int) -> float:
    """Work saved over sampling, from the decisions in their order, up to the last included.

    >>> round(wss_95(np.array([True, False, True]), 10), 2)
    0.65
    """
    return 0.95 - _read_for(0.95, included) / records


def _read_for(recall: float, included: np.ndarray) -> int:
    return int(np.cumsum(included).searchsorted(recall * included.sum() - 1e-9)) + 1
