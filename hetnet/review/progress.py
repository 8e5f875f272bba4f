"""How far a review has come, and what its checks say of the rest."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from hetnet.review.log import DecisionLog, Entry
from hetnet.review.planner import Forecast, Plan
from hetnet.review.queues import Queues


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


def decided_rows(queues: Queues, log: DecisionLog) -> dict[int, Entry]:
    """The standing decisions, by position among the predictions."""
    X = queues.predictions.X
    rows, decided = X.rows_by_entity(X.graph), queues.homes(log)[0].decisions
    return {int(rows[entity]): entry for entity, entry in decided.items() if rows[entity] >= 0}


def plan_after(queues: Queues, decided: dict[int, Entry]) -> Plan:
    assigned, classes = queues.predictions.assigned, queues.predictions.classes
    checked = {}
    for row, entry in decided.items():
        columns = assigned.indices[assigned.indptr[row] : assigned.indptr[row + 1]]
        checked[row] = len(entry.labels), {classes[c].id for c in columns} != {*entry.labels}
    return queues.planner.plan(
        checked, Counter(c for entry in decided.values() for c in entry.labels)
    )


def progress_of(queues: Queues, log: DecisionLog) -> Progress:
    X = queues.predictions.X
    decided = decided_rows(queues, log)
    plan, entries = plan_after(queues, decided), decided.values()
    accepted = sum(entry.action == "accept" for entry in entries)
    homes = queues.homes(log)[0]
    return Progress(
        total=len(X),
        accepted=accepted,
        corrected=len(entries) - accepted,
        skipped=int(np.isin(X.index, list(homes.skips.keys() - homes.decisions.keys())).sum()),
        remaining=len(X) - len(entries),
        reviewers=dict(Counter(entry.reviewer for entry in entries)),
        expected=plan.after(0),
        warnings=plan.warnings,
    )
