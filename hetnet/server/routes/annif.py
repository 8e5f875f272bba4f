"""Annif's REST API, for the library systems that speak it."""

from datetime import datetime
from importlib.metadata import version
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from hetnet.classify.labelling import revision_of
from hetnet.core.errors import InputError
from hetnet.core.matrices import best_columns
from hetnet.core.notices import notice
from hetnet.core.registry import name_of
from hetnet.server.forms import FORM, media_type, parameters
from hetnet.server.languages import language_shares
from hetnet.server.records import entities_of, usual_fields
from hetnet.server.schemas import Record, Text
from hetnet.server.service import Served, Service
from hetnet.server.vocabulary import vocabulary_of

router = APIRouter(prefix="/v1", tags=["Annif"])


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
    modification_time: datetime | None


class LanguageScore(BaseModel):
    language: str | None
    score: float


async def _existing(project_id: str, service: Served) -> Service:
    if project_id != service.settings.project:
        detail = f"Project {project_id!r} not found. This server has {service.settings.project!r}."
        raise HTTPException(404, detail)
    return service


Existing = Annotated[Service, Depends(_existing)]
_FORM = {"required": True, "content": {FORM: {"schema": SuggestForm.model_json_schema()}}}


@router.get("/")
def annif_information() -> dict[str, str]:
    return {"title": "hetnet: Annif REST API", "version": version("hetnet")}


@router.get("/vocabs")
def vocabs(service: Served) -> dict[str, list[Vocab]]:
    return {"vocabs": [project(service).vocab]}


@router.get("/projects")
def projects(service: Served) -> dict[str, list[Project]]:
    """The one project, which is the model."""
    return {"projects": [project(service)]}


@router.get("/projects/{project_id}")
def project(service: Existing) -> Project:
    model, name = service.review.model, service.settings.project
    vocabulary = vocabulary_of(model.training_)
    return Project(
        project_id=name,
        name=name,
        language=model.training_.graph.language,
        backend={"backend_id": f"hetnet-{name_of(type(model))}"},
        vocab=Vocab(
            vocab_id=name, languages=vocabulary.languages, size=len(service.review.classes)
        ),
        vocab_language=vocabulary.language,
        modification_time=service.training.trained,
    )


@router.post("/projects/{project_id}/suggest", openapi_extra={"requestBody": _FORM})
async def suggest(request: Request, service: Existing) -> Hits:
    """The best subjects of a text; none if the model knows none of its words."""
    if media_type(request) != FORM:
        raise HTTPException(400, f"Send the text in a form, as {FORM}.")
    given = {name: values[-1] for name, values in parameters(await request.body()).items()}
    try:
        form = SuggestForm.model_validate(given)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    metadata = {
        k.removeprefix("metadata_"): v for k, v in given.items() if k.startswith("metadata_")
    }
    document = Document(text=form.text, metadata=metadata)
    return Hits(results=(await run_in_threadpool(_hits, service, [document], form))[0])


@router.post("/projects/{project_id}/suggest-batch")
def suggest_batch(
    batch: Batch, options: Annotated[SuggestOptions, Query()], service: Existing
) -> list[DocumentHits]:
    found = zip(batch.documents, _hits(service, batch.documents, options), strict=True)
    return [DocumentHits(results=hits, document_id=sent.document_id) for sent, hits in found]


@router.post("/projects/{project_id}/learn", status_code=204)
def learn(documents: list[LearnDocument], service: Existing) -> None:
    """Write texts with their subjects to the decision log. They count once you train again."""
    if not service.settings.allow_learn:
        raise HTTPException(403, "Learning is not allowed. Start the server with --allow-learn.")
    fields = usual_fields(service.review.model.training_)
    texts = [name for name, field in fields.items() if field.kind == "text"]
    complete = [
        (
            "\n".join([*(d.metadata[name] for name in texts if name in d.metadata), d.text]),
            [subject.uri for subject in d.subjects],
        )
        for d in documents
        if d.text is not None and d.subjects is not None
    ]
    service.review.learn(complete, "Annif API")
    if ignored := len(documents) - len(complete):
        notice(f"learn: passed over {ignored:,} documents that lack text or subjects.")


@router.post("/detect-language")
def detect_language(asked: Detection) -> dict[str, list[LanguageScore]]:
    """The share of the text's words that each language knows; the null language has the rest."""
    shares = language_shares(asked.text, asked.languages)
    results = sorted(shares.items(), key=lambda pair: -pair[1])
    return {
        "results": [LanguageScore(language=language, score=score) for language, score in results]
    }


def _hits(service: Service, documents: list[Document], options: SuggestOptions) -> list[list[Hit]]:
    model = service.review.model
    vocabulary, fields = vocabulary_of(model.training_), usual_fields(model.training_)
    language = options.language or vocabulary.language
    if language not in vocabulary.languages:
        raise InputError(
            f"the vocabulary has no labels in the language {language!r}",
            cure=f"It has {', '.join(vocabulary.languages)}.",
        )
    if not documents:
        return []
    records = [
        Record(text=sent.text, fields={k: v for k, v in sent.metadata.items() if k in fields})
        for sent in documents
    ]
    # Annif's answer has no thresholds and no certainty, so `classify` would do needless work.
    raw = model.class_scores(entities_of(records, model.training_)[0])
    revision = revision_of(model, model.training_)

    def hits(scores: np.ndarray) -> list[Hit]:
        best = best_columns(scores[None], min(options.limit, len(scores)))[0]
        return [
            Hit(uri=label.id, label=name, notation=notation, score=score)
            for column, score in zip(best.tolist(), scores[best].tolist(), strict=True)
            if score > 0 and score >= options.threshold
            for label in [revision.classes[column]]
            for name, notation in [vocabulary.describe(label, language)]
        ]

    scores = revision.moved(model.as_probabilities(raw))
    return list(map(hits, scores * raw.any(axis=1, keepdims=True)))
