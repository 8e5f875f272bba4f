"""The requests and answers of hetnet's own routes."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StringConstraints

from hetnet.results.prediction import Origin
from hetnet.review import Forecast, Progress

# A constraint makes pydantic refuse half of a surrogate pair, which JSON can spell.
Text = Annotated[str, StringConstraints(min_length=0)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
Reviewer = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Queue = Literal["uncertain", "random", "doubtful", "skipped"]
Value = Text | bool | FiniteFloat
Identifier = Annotated[str, Query(min_length=1, max_length=2000)]


class Strict(BaseModel):
    """A misspelt key is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")


class Record(Strict):
    """An entity that is not in the graph. Links name entities by id, IRI or name."""

    id: Name | None = None
    text: Text = ""
    fields: dict[Name, Value | list[Value]] = {}
    links: dict[Name, Name | list[Name]] = {}


class ClassifyRequest(Strict):
    records: list[Record] = Field(min_length=1, max_length=1000)
    top: int | None = Field(None, ge=1, le=100_000, description="Assign this many classes.")
    min_score: float | None = Field(None, ge=0, le=1, description="Assign from this score up.")


class ExplainRequest(Strict):
    record: Record
    label: Name | None = None


class ReviewerRequest(Strict):
    reviewer: Reviewer


class QueueRequest(ReviewerRequest):
    queue: Queue = "uncertain"


class HoldRequest(Strict):
    reviewer: Reviewer | None = Field(None, description="Without one, nothing is held.")
    keep: list[Name] = Field([], max_length=20, description="The entities that are open.")
    count: int = Field(0, ge=0, le=20, description="How many more to take from the queue.")


class QueueHoldRequest(HoldRequest):
    queue: Queue = "uncertain"


class ReleaseRequest(ReviewerRequest):
    entities: list[Name] | None = Field(None, max_length=100, description="By default, all.")


class UndoRequest(ReviewerRequest):
    number: int | None = Field(
        None, ge=1, le=2**62, description="The entry to take back; then a repeat counts once."
    )


class SkipRequest(ReviewerRequest):
    entity: Name
    note: Text = Field("", max_length=10_000)
    version: int | None = Field(
        None, ge=0, description="The entity's version as it was shown; if it is outdated, a 409."
    )


class DecideRequest(SkipRequest):
    new_classes: bool = Field(False, description="Take an unknown label for a new class.")
    labels: list[Name] = Field(max_length=1000, description="Ids or names; none if no class fits.")
    proposed: list[Name] | None = Field(
        None,
        max_length=1000,
        description="The ids that the reviewer saw; by default the model's now.",
    )


class TargetRequest(Strict):
    target: float | None = Field(gt=0, le=1, description="Micro F1; accuracy for single labels.")


class Label(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str


class ScoredLabel(Label):
    score: float
    assigned: bool


class VocabularyMatch(Label):
    synonyms: list[str]


class ClassCounts(Label):
    training: int = Field(description="Training entities with this class.")
    assigned: int = Field(description="Entities that have it in the results, whatever the origin.")


class LogEntry(BaseModel):
    number: int
    action: Literal["accept", "correct", "skip", "undo"]
    reviewer: str
    time: str
    entity: str
    iri: str
    name: str
    labels: list[Label]
    note: str | None


class Prediction(BaseModel):
    entity: str
    name: str
    labels: list[Label]
    suggestions: list[ScoredLabel]
    certainty: float
    evidence: bool = Field(description="If false, the scores are only the classes' shares.")


class Classification(BaseModel):
    results: list[Prediction]
    warnings: list[str]


class Item(Prediction):
    """`labels` are the standing decision, else the training labels, else the model's."""

    iri: str
    in_training: bool
    decision: LogEntry | None
    version: int = Field(description="Send it with a decision, which then overwrites nothing.")
    history: list[LogEntry] = Field(description="Its decisions and skips, less the undone.")
    held_by: str | None = None


class Training(BaseModel):
    running: bool
    trained: datetime | None = Field(description="When the model in use was made.")
    rounds: int = Field(description="How often it has been trained again.")
    error: str | None = None
    stage: str | None = Field(None, description="What is being done, which may be reading.")
    done: int = 0
    total: int | None = Field(None, description="The steps of this stage, if they are known.")
    cancelled: bool = False
    unlearned: int = Field(0, description="Decisions that the model has not learned from.")
    automatic: bool = False
    untested: bool = Field(
        False, description="Too few labels have tested the certainty, which only ranks the guesses."
    )
    warnings: list[str] = []
    log: str = Field(
        "", description="Names the job's log. Sent as Hetnet-Log, it keeps a decision to that job."
    )


class Status(BaseModel):
    progress: Progress
    training: Training


class Needed(BaseModel):
    """The further checks that reach the target, with a 90% interval."""

    expected: int
    fewest: int
    most: int
    for_class: str | None = Field(description="The class that takes more than the target alone.")


class Planned(BaseModel):
    progress: Progress
    multilabel: bool
    target: float | None
    needed: Needed | None
    curve: list[Forecast] = Field(description="Empty while the quality is unknown.")


class NextItem(Status):
    item: Item | None


class Member(BaseModel):
    entity: str
    iri: str
    name: str
    score: float
    origin: Origin
    reviewer: str | None


class Members(BaseModel):
    total: int
    rows: list[Member]


class Example(BaseModel):
    title: str
    query: str


class ModelDescription(BaseModel):
    project: str
    multilabel: bool
    language: str
    classes: int
    training: int
    fields: dict[str, str] = Field(description="The fields that records may have, with kinds.")
    relations: list[str] = Field(description="The links that records may have.")
    examples: list[Example]


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str
