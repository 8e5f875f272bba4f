"""How far a review has come, and what its checks say of the rest."""

from collections import Counter
from dataclasses import dataclass

from hetnet.graph import Entities
from hetnet.review.log import DecisionLog, Entry
from hetnet.review.planner import Forecast, Plan
from hetnet.review.queues import Queues
from hetnet.review.training import located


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


def decided_rows(X: Entities, log: DecisionLog) -> dict[int, Entry]:
    """The standing decisions, by position in `X`."""
    rows, decided = X.rows_by_entity(X.graph), located(X.graph, log.decisions().values())
    return {int(rows[entity]): entry for entity, entry in decided.items() if rows[entity] >= 0}


def plan_after(queues: Queues, decided: dict[int, Entry]) -> Plan:
    assigned, classes = queues.predictions.assigned, queues.predictions.classes
    checked = {}
    for row, entry in decided.items():
        columns = assigned.indices[assigned.indptr[row] : assigned.indptr[row + 1]]
        checked[row] = len(entry.labels), {classes[c].id for c in columns} != {*entry.labels}
    return queues.planner.plan(checked)


def progress_of(queues: Queues, log: DecisionLog) -> Progress:
    X = queues.predictions.X
    decided = decided_rows(X, log)
    plan, entries = plan_after(queues, decided), decided.values()
    accepted = sum(entry.action == "accept" for entry in entries)
    skipped = log.skipped() - {entry.iri for entry in entries}
    return Progress(
        total=len(X),
        accepted=accepted,
        corrected=len(entries) - accepted,
        skipped=len(skipped and skipped.intersection(queues.order("uncertain"))),
        remaining=len(X) - len(entries),
        reviewers=dict(Counter(entry.reviewer for entry in entries)),
        expected=plan.after(0),
        warnings=plan.warnings,
    )
