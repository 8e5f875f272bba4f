"""What a project's manifest says: its files, how they are read, and the job."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from hetnet.core.overwriting import LOG_SUFFIX
from hetnet.projects.file_names import safe_name, slug

FORMAT_VERSION = 1
MOST_FILES = 1000


def _checked(name: str) -> str:
    """A manifest may come from anyone, and must not lead out of its folder."""
    if safe_name(name) != name:
        raise ValueError("this is no plain file name")
    return name


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


FileName = Annotated[str, AfterValidator(_checked)]
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)]
Hidden = Annotated[list[Name], Field(max_length=1000, description="Fields that are no evidence.")]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class InputFile(Part):
    name: FileName
    size: int
    sha256: str


class VocabularyFile(InputFile):
    classes: int
    examples: list[str]


class Options(Part):
    """Those of `load` that name no file and no address."""

    skip_bad: bool = False
    encoding: Title | None = None
    language: Title | None = None
    papers: bool = Field(
        default=False, description="A table with titles holds papers, to be merged."
    )
    columns: dict[Name, Title] = {}
    missing: list[Name] = Field(default=[], max_length=100)
    label_separator: Annotated[str, StringConstraints(min_length=1, max_length=20)] | None = None
    exact_labels: bool = False


class FieldJob(Part):
    """Learn from a field that some records have."""

    kind: Literal["field"] = "field"
    field: Name
    target: Name | None = None
    multilabel: bool | None = None
    hide: Hidden = []


class TypedClass(Part):
    name: Title
    description: Prose = ""


class ClassesJob(Part):
    """Sort records into classes that are typed, or are in the project's vocabulary."""

    kind: Literal["classes"] = "classes"
    classes: list[TypedClass] = Field(default=[], max_length=10_000)
    vocabulary: bool = False
    target: Name | None = None
    multilabel: bool | None = None
    hide: Hidden = []

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.classes) == self.vocabulary:
            raise ValueError("give either classes or the vocabulary")
        return self


class ScreeningJob(Part):
    """Screen for a review. The settings are those to start with."""

    kind: Literal["screening"] = "screening"
    topic: Prose | None = None
    together: bool = False
    recall: float = Field(default=0.95, ge=0.5, le=1)
    target: Name | None = None


Job = Annotated[FieldJob | ClassesJob | ScreeningJob, Field(discriminator="kind")]


class Point(Part):
    """What work starts from: a digest of all that it reads but the log, and the log's length."""

    stamp: str
    entries: int = 0


class Contents(Part):
    format: Literal["hetnet project"] = "hetnet project"
    format_version: int = FORMAT_VERSION
    name: Title
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    # A digest of the files that hetnet serve was given, so that the same command leads here.
    started_from: str | None = None
    files: list[InputFile] = Field(default=[], max_length=MOST_FILES)
    options: Options = Options()
    vocabulary: VocabularyFile | None = None
    job: Job | None = None
    # Whether to train again as decisions come in.
    automatic: bool = True
    # Work that was cancelled does not start again from the same point.
    cancelled: Point | None = None

    @property
    def log_name(self) -> str | None:
        return log_name_of(self.job) if self.job else None


def log_name_of(job: Job) -> str:
    """Each job has its own log, as a decision on one field says nothing of another."""
    if isinstance(job, FieldJob):
        return f"field-{slug(job.field)}-{digest(job.field)[:6]}{LOG_SUFFIX}"
    return f"{job.kind}{LOG_SUFFIX}"
