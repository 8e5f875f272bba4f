"""The labels of one entity, and where they come from."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from hetnet.graph import Class

# Labels came with the input, from a reviewer's decision, or from the model.
Origin = Literal["given", "person", "model"]


class Suggestion(NamedTuple):
    label: Class
    score: float
    assigned: bool


class Decision(NamedTuple):
    """The labels that a person gave or confirmed. `time` is in ISO 8601."""

    labels: tuple[Class, ...]
    reviewer: str
    time: str


@dataclass(frozen=True)
class Prediction:
    """One entity's best classes, in order. Without `evidence` its scores are the class prior."""

    entity: str
    name: str
    suggestions: list[Suggestion]
    certainty: float
    evidence: bool
    decision: Decision | None = None
    origin: Origin = "model"

    @property
    def labels(self) -> list[str]:
        return [suggestion.label.id for suggestion in self.suggestions if suggestion.assigned]
