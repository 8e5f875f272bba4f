"""The queue, and the decisions on it. A decision is on disk before it is confirmed."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from hetnet.server import answers, schemas
from hetnet.server.service import Served

router = APIRouter(prefix="/api", tags=["Review"])


@router.get("/queue")
def queue(
    service: Served,
    queue: schemas.Queue = "uncertain",
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
) -> list[schemas.Item]:
    """The first undecided entities, without reserving them."""
    return [answers.item(item) for item in service.review.pending(limit, queue)]


@router.post("/queue/next")
def next_entity(turn: schemas.QueueRequest, service: Served) -> schemas.NextItem:
    """Reserve an entity for a reviewer. Asking again gives the same one until it is decided."""
    item = service.review.next(turn.reviewer, turn.queue)
    return schemas.NextItem(
        item=answers.item(item) if item else None,
        progress=service.progress(),
        training=service.training,
    )


@router.post("/queue/release", status_code=204)
def release(asked: schemas.ReviewerRequest, service: Served) -> None:
    """Let others have the entity that a reviewer holds."""
    service.review.release(asked.reviewer)


@router.get("/entity")
def entity(service: Served, entity: schemas.Identifier) -> schemas.Item:
    return answers.item(service.review.item(entity))


@router.post("/decide")
def decide(asked: schemas.DecideRequest, service: Served) -> schemas.LogEntry:
    """Give an entity its labels. The proposed ones count as accepting, others as correcting."""
    entry = service.review.correct(
        asked.entity, asked.labels, asked.reviewer, proposed=asked.proposed
    )
    return answers.logged(entry, service.review.model.training_.classes)


@router.post("/skip")
def skip(asked: schemas.SkipRequest, service: Served) -> schemas.LogEntry:
    entry = service.review.skip(asked.entity, asked.reviewer)
    return answers.logged(entry, service.review.model.training_.classes)


@router.post("/undo")
def undo(asked: schemas.ReviewerRequest, service: Served) -> schemas.LogEntry:
    """Take back the reviewer's last decision or skip, which is the answer."""
    entry = service.review.undo(asked.reviewer)
    if entry is None:
        raise HTTPException(409, "There is nothing to undo.")
    return answers.logged(entry, service.review.model.training_.classes)


@router.get("/progress")
def progress(service: Served) -> schemas.Status:
    return schemas.Status(progress=service.progress(), training=service.training)
