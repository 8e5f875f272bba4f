"""The library's results in the shapes of the JSON routes."""

from collections.abc import Iterable

from hetnet.graph import Classes
from hetnet.results import Prediction, Suggestion
from hetnet.review import Entry, Item
from hetnet.server import schemas


def suggested(suggestions: Iterable[Suggestion]) -> list[schemas.ScoredLabel]:
    return [
        schemas.ScoredLabel(id=label.id, name=label.name, score=score, assigned=assigned)
        for label, score, assigned in suggestions
    ]


def classified(found: Prediction) -> schemas.Prediction:
    labels = [one.label for one in found.suggestions if one.assigned]
    converted = {"labels": labels, "suggestions": suggested(found.suggestions)}
    return schemas.Prediction.model_validate(vars(found) | converted)


def logged(entry: Entry, classes: Classes) -> schemas.LogEntry:
    labels = [classes[label] for label in entry.labels]
    return schemas.LogEntry.model_validate(vars(entry) | {"labels": labels})


def item(found: Item, held_by: str | None = None) -> schemas.Item:
    classes = found.X.classes
    converted = {
        "suggestions": suggested(found.suggestions),
        "decision": found.decision and logged(found.decision, classes),
        "history": [logged(entry, classes) for entry in found.history],
        "held_by": held_by,
    }
    return schemas.Item.model_validate(vars(found) | converted)
