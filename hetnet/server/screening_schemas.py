"""The requests and answers of a screening's routes."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from hetnet.review.screening import Agreement
from hetnet.review.screening.screening import Mode
from hetnet.server.schemas import HoldRequest, Name, ReviewerRequest, SkipRequest, Text

Decision = Literal["include", "exclude", "maybe"]
Words = Annotated[Text, Field(max_length=5000)]


class PaperHoldRequest(HoldRequest):
    queue: Literal["likeliest", "maybes", "conflicts"] = "likeliest"


class VoteRequest(SkipRequest):
    decision: Decision
    reason: Text = Field("", max_length=200, description="Why it is excluded.")
    settles: bool = Field(False, description="It stands in the place of the votes.")
    offered: bool | None = Field(
        None, description="As the record had it. Only an offered one is evidence for stopping."
    )


class SettingsRequest(ReviewerRequest):
    """What is left out stays as it is."""

    mode: Mode | None = None
    recall: float | None = Field(None, ge=0.5, le=1)
    topic: Words | None = None
    words_for: Words | None = Field(None, description="To mark in the text; commas part them.")
    words_against: Words | None = None


class KnownRequest(ReviewerRequest):
    paper: Name = Field(description="The id, DOI, PMID or title of a relevant record.")


class Vote(BaseModel):
    reviewer: str
    decision: Decision
    reason: str
    note: str
    time: str
    settles: bool


class LoggedVote(Vote):
    number: int
    iri: str
    name: str
    offered: bool


class Paper(BaseModel):
    iri: str
    name: str
    fields: dict[str, str] = Field(description="Its title, abstract, authors, year and so on.")
    votes: list[Vote] = Field(description="While blind: one's own, known papers and settlements.")
    version: int
    offered: bool
    held_by: str | None


class Conflicts(BaseModel):
    total: int
    first: list[Paper]


class Standing(BaseModel):
    """How far a screening is."""

    screened: int
    included: int
    excluded: int
    maybe: int
    conflicts: int
    remaining: int
    finds: list[int] = Field(description="How many records were read when each was included.")


class Stopping(BaseModel):
    recall: float
    confidence: float
    passes: bool
    may_stop: bool = Field(description="It passes, and no maybe or conflict is left.")
    since_last: int = Field(description="The offered records excluded in a row.")
    restarted: bool = Field(description="That run began when the number of records changed.")
    needed: int = Field(description="How many more such make the test pass.")
    read_by_others: int = Field(description="The records that wait for a second opinion.")


class ScreeningStatus(BaseModel):
    records: int
    mode: Mode
    opened: str | None = Field(description="Who last lifted the blind, and when.")
    topic: str
    words_for: str
    words_against: str
    own: Standing = Field(description="The reviewer's; in the mode together, everyone's.")
    stopping: Stopping
    everyone: Standing | None = Field(description="Null while blind.")
    agreement: list[Agreement] = Field(description="Empty while blind.")
    reviewers: dict[str, int] = Field(description="How many records each has read.")
    reasons: list[str]
    importable: bool = Field(description="The files hold decisions, and none has been imported.")
