"""The library's results in the shapes of the JSON routes."""

from collections.abc import Iterable

from hetnet.graph import Class, Classes
from hetnet.results import Prediction, Suggestion
from hetnet.review import Entry, Item
from hetnet.server import schemas


def labels(classes: Iterable[Class]) -> list[schemas.Label]:
    return [schemas.Label(id=label.id, name=label.name) for label in classes]


def suggested(suggestions: Iterable[Suggestion]) -> list[schemas.ScoredLabel]:
    return [
        schemas.ScoredLabel(id=label.id, name=label.name, score=score, assigned=assigned)
        for label, score, assigned in suggestions
    ]


def classified(found: Prediction) -> schemas.Prediction:
    return schemas.Prediction(
        entity=found.entity,
        name=found.name,
        labels=labels(one.label for one in found.suggestions if one.assigned),
        suggestions=suggested(found.suggestions),
        certainty=found.certainty,
        evidence=found.evidence,
    )


def logged(entry: Entry, classes: Classes) -> schemas.LogEntry:
    return schemas.LogEntry.model_validate(
        vars(entry) | {"labels": labels(classes[c] for c in entry.labels)}
    )


def item(found: Item) -> schemas.Item:
    converted = {
        "labels": labels(found.labels),
        "suggestions": suggested(found.suggestions),
        "decision": found.decision and logged(found.decision, found.X.classes),
    }
    return schemas.Item.model_validate(vars(found) | converted)
