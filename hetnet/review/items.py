"""One entity, ready to be shown to a reviewer."""

from dataclasses import dataclass

from hetnet.core.errors import InputError
from hetnet.graph import Class, Entities
from hetnet.results import Suggestion
from hetnet.review.log import DecisionLog, Entry
from hetnet.review.queues import Queues


@dataclass(frozen=True)
class Item:
    """An entity as a reviewer sees it.

    `labels` are what accepting confirms: the standing decision, else the labels that it was
    trained with, else the model's. `suggestions` are always the model's.
    """

    entity: str
    iri: str
    name: str
    labels: tuple[Class, ...]
    suggestions: tuple[Suggestion, ...]
    certainty: float
    evidence: bool
    in_training: bool
    decision: Entry | None
    X: Entities


def item_of(queues: Queues, entity: str, log: DecisionLog | None = None) -> Item:
    """An entity under review or in training; without a log, as if it were undecided."""
    try:
        source, row = queues.predictions, queues.predictions.X.row_of(entity)
        given = [found.label for found in source.suggestions(row) if found.assigned]
    except InputError:
        row, source = queues.model.training_.row_of(entity), queues.held_out
        given = [source.X.classes[label] for label in queues.model.labels_[[row]].sets()[0]]
    found, X = source[row], source.X[row]
    in_training = source is not queues.predictions
    decided = {} if log is None else queues.homes(log)[in_training].decisions
    decision = decided.get(int(X.index[0]))
    return Item(
        entity=found.entity,
        iri=X.iris[0],
        name=found.name,
        labels=tuple(given if decision is None else (X.classes[c] for c in decision.labels)),
        suggestions=tuple(found.suggestions),
        certainty=found.certainty,
        evidence=found.evidence,
        in_training=in_training,
        decision=decision,
        X=X,
    )
