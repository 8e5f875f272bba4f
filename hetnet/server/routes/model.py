"""What the model says: about new records, about known entities, and about itself."""

from contextlib import suppress
from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, Query

from hetnet.core.errors import InputError
from hetnet.review import Review
from hetnet.review.choices import class_ids
from hetnet.server import answers, schemas
from hetnet.server.examples import examples
from hetnet.server.reasons import Reasons, reasons
from hetnet.server.records import entities_of, some_links, usual_fields, usual_relations
from hetnet.server.service import Served, Service, warmed

router = APIRouter(prefix="/api", tags=["Model"])
_HEALTH = schemas.Health(version=version("hetnet"))


class Trial(Reasons):
    """A new record's reasons, with what `/api/classify` says of it."""

    result: schemas.Prediction
    warnings: list[str]


@warmed
def _prepare(service: Service) -> None:
    """The first explanation fills the model's caches, which takes seconds on a large graph."""
    if service.is_screening:
        return
    review = service.review
    describe_model(service)
    for X in review.scope[:1]:
        reasons(review.model, X)
    for links in ({}, some_links(review.model.training_)):
        record = schemas.Record(text="a text", links=links)
        explain_record(schemas.ExplainRequest(record=record), service)
    # Too few labels give no report.
    with suppress(InputError):
        service.report()


@router.get("/health")
async def health() -> schemas.Health:
    return _HEALTH


@router.get("/model")
def describe_model(service: Served) -> schemas.ModelDescription:
    model = service.review.model
    training = model.training_
    return schemas.ModelDescription(
        project=service.settings.project,
        multilabel=model.labels_.multilabel,
        language=training.graph.language,
        classes=len(service.review.classes),
        training=len(training),
        fields={name: field.kind for name, field in usual_fields(training).items()},
        relations=list(usual_relations(training)),
        examples=examples(training),
    )


@router.post("/classify")
def classify(asked: schemas.ClassifyRequest, service: Served) -> schemas.Classification:
    """Label records that have text, fields and links. Nothing is stored."""
    model = service.review.model
    X, warnings = entities_of(asked.records, model.training_)
    predictions = model.classify(X, top=asked.top, min_score=asked.min_score)
    return schemas.Classification(
        results=list(map(answers.classified, predictions)), warnings=warnings
    )


@router.get("/explain")
def explain(
    service: Served,
    entity: schemas.Identifier,
    label: Annotated[str | None, Query(max_length=2000)] = None,
) -> Reasons:
    """Why an entity of the graph has its score for a class, by default its best."""
    review = service.review
    return reasons(review.model, review.item(entity).X, _class_id(review, label))


@router.post("/explain")
def explain_record(asked: schemas.ExplainRequest, service: Served) -> Trial:
    """The same for a new record, with its labels."""
    review = service.review
    model, label = review.model, _class_id(review, asked.label)
    X, warnings = entities_of([asked.record], model.training_)
    result = answers.classified(model.classify(X)[0])
    return Trial(**vars(reasons(model, X, label)), result=result, warnings=warnings)


def _class_id(review: Review, label: str | None) -> str | None:
    if label is None or label in map(str, review.model.classes_):
        return label
    return class_ids(review.classes, [label])[0]
