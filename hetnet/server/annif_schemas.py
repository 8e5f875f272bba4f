"""The requests and answers of Annif's API."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from hetnet.server.schemas import Text


class SuggestOptions(BaseModel):
    limit: int = Field(10, ge=0)
    threshold: float = Field(0, ge=0, le=1)
    language: str | None = None


class SuggestForm(SuggestOptions):
    """A field `metadata_NAME` fills the model's field of that name, if it has one."""

    text: str


class Document(BaseModel):
    text: Text
    document_id: Text | None = None
    metadata: dict[Text, Text] = {}


class Batch(BaseModel):
    documents: list[Document] = Field(max_length=32)


class Subject(BaseModel):
    uri: Text
    label: Text | None = None


class LearnDocument(BaseModel):
    text: Text | None = None
    subjects: list[Subject] | None = None
    metadata: dict[Text, Text] = {}


class Detection(BaseModel):
    text: Text
    languages: list[Annotated[str, Field(min_length=2, max_length=3)]] = Field(
        min_length=1, max_length=5
    )


class Hit(BaseModel):
    uri: str
    label: str
    notation: str | None
    score: float


class Hits(BaseModel):
    results: list[Hit]


class DocumentHits(Hits):
    document_id: str | None


class Vocab(BaseModel):
    vocab_id: str
    languages: list[str]
    size: int
    loaded: bool = True


class Project(BaseModel):
    project_id: str
    name: str
    language: str
    backend: dict[str, str]
    vocab: Vocab
    vocab_language: str
    is_trained: bool = True
    modification_time: datetime


class LanguageScore(BaseModel):
    language: str | None
    score: float
