"""The requests and answers of the routes about projects."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from hetnet.projects.contents import InputFile, Job, Options, Title, VocabularyFile
from hetnet.projects.project import Verdict
from hetnet.projects.reading import Status
from hetnet.server.schemas import Strict, Training

Key = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,100}$")]


class Server(BaseModel):
    serves: Literal["projects", "project", "model"] = Field(description="At this address.")
    has_list: bool = Field(description="Whether the server has a list of projects.")
    upload_bytes: int
    name: str | None = Field(description="That of a model or project at the root.")
    screening: bool = Field(description="Whether that is a screening.")


class NewProject(Strict):
    name: Title


class ProjectSummary(BaseModel):
    id: str
    name: str
    created: datetime
    changed: datetime
    job: Literal["field", "classes", "screening"] | None = None
    files: int = 0
    records: int | None = None
    decisions: int = Field(default=0, description="Records with a decision.")
    error: str | None = Field(default=None, description="Why it cannot be opened.")


class ProjectState(BaseModel):
    id: str
    name: str
    folder: str
    files: list[InputFile]
    options: Options
    job: Job | None
    vocabulary: VocabularyFile | None
    automatic: bool
    is_read: bool = Field(description="Whether the reading is up to date.")
    reading_stamp: str | None = Field(description="That of the last reading.")
    ready: bool = Field(description="Whether there is a model, or a screening, to work with.")
    training: Training


class ProjectChange(Strict):
    name: Title | None = None
    automatic: bool | None = None
    options: Options | None = Field(default=None, description="Those that are left out stay.")


class Side(BaseModel):
    title: str
    authors: str
    year: str
    venue: str
    volume: str
    issue: str
    pages: str
    doi: str
    other_ids: str
    abstract: str
    file: str
    id: str
    key: str


class Pair(BaseModel):
    status: Status
    reason: str
    verdict: Verdict | None
    first: Side
    second: Side


class Pairs(BaseModel):
    total: int
    pairs: list[Pair]


class Judgement(Strict):
    keys: list[Key] = Field(min_length=2, max_length=2)
    verdict: Verdict | None = Field(description="null takes a verdict back.")
