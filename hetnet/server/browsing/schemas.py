"""What the routes on records are asked, and what they answer."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from hetnet.results.prediction import Origin
from hetnet.server.reasons import Fact, Passage
from hetnet.server.schemas import Label, Name, ScoredLabel, Strict

Share = Annotated[float, Field(ge=0, le=1)]
Year = Annotated[int, Field(ge=0, le=9999)]
Viewer = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=100),
    Field(description="Who asks. A blind screening shows no other reviewer's votes."),
]


class Filter(Strict):
    text: str = Field("", max_length=300, description='Words, "a phrase", -unwanted.')
    label: Name | None = Field(None, description='A class, or "(none)" for records without any.')
    year_from: Year | None = None
    year_to: Year | None = None
    undated: bool = Field(False, description="Only records without a year.")
    origin: Origin | None = None
    certainty_from: Share | None = Field(None, description="Only a model's labels have one.")
    certainty_below: Share | None = None
    order: Literal["input", "newest", "oldest", "uncertain", "certain"] = "input"
    reviewer: Viewer = ""


class Page(Filter):
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(50, ge=1, le=1000)


class Top(Filter):
    limit: int = Field(12, ge=1, le=1000, description="So many of the largest classes.")


class ListDownload(Filter):
    format: Literal["xlsx", "csv"] = "xlsx"


class Row(BaseModel):
    entity: str
    iri: str
    name: str
    byline: str
    year: int | None
    labels: list[Label]
    origin: Origin | None = Field(description="None for a record that is yet to be screened.")
    certainty: float | None
    reviewer: str | None


class Rows(BaseModel):
    total: int = Field(description="The records that pass the filter.")
    of: int
    rows: list[Row]


class Remark(BaseModel):
    """A person's word on a record."""

    reviewer: str
    decision: str
    reason: str = ""
    note: str = ""
    time: str = ""
    settles: bool = False


class WholeRecord(Row):
    passages: list[Passage]
    facts: list[Fact]
    suggestions: list[ScoredLabel] = []
    evidence: bool = True
    remarks: list[Remark] = []


class Series(Label):
    total: int
    unchecked: int = Field(description="How many of them are a model's guess.")
    counts: list[int]


class Counts(BaseModel):
    """A record counts once for each of its classes or, without any, under "(none)"."""

    years: list[int | None]
    classes: list[Series]
    more: int = Field(description="Smaller classes that are left out.")


class Choice(Label):
    records: int


class Facets(BaseModel):
    """What there is to filter by."""

    classes: list[Choice]
    first_year: int | None
    last_year: int | None
