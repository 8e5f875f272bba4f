"""The requests and answers of hetnet's own routes."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StringConstraints

from hetnet.results.prediction import Origin
from hetnet.review import Progress

# A constraint makes pydantic refuse half of a surrogate pair, which JSON can spell.
Text = Annotated[str, StringConstraints(min_length=0)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
Reviewer = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Queue = Literal["uncertain", "random", "doubtful"]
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


class SkipRequest(ReviewerRequest):
    entity: Name


class DecideRequest(ReviewerRequest):
    entity: Name
    labels: list[Name] = Field(max_length=1000, description="Ids or names; none if no class fits.")
    proposed: list[Name] | None = Field(
        None,
        max_length=1000,
        description="The ids that the reviewer saw; by default the model's now.",
    )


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
    warnings: list[str] = []


class Status(BaseModel):
    progress: Progress
    training: Training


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
