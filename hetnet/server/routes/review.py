"""The queue, and the decisions on it. A decision is on disk before it is confirmed."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, HTTPException, Query

from hetnet.review import Entry
from hetnet.review.choices import similar_classes
from hetnet.server import answers, schemas
from hetnet.server.service import Served

router = APIRouter(prefix="/api", tags=["Review"])
# The page renews its holds, so those of a page that is gone can lapse soon.
HOLD_SECONDS = 5 * 60
_POINTS = 60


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


@router.post("/queue/hold")
def hold(asked: schemas.QueueHoldRequest, service: Served) -> list[schemas.Item]:
    """The entities to keep and some more of a queue, held for five minutes from now."""
    review = service.review
    items = review.hold(asked.reviewer, asked.keep, asked.count, asked.queue, HOLD_SECONDS)
    holders = review.log.holders()
    return [answers.item(item, holders.get(item.iri)) for item in items]


@router.post("/queue/release", status_code=204)
def release(asked: schemas.ReleaseRequest, service: Served) -> None:
    """Let others have the entities that a reviewer holds."""
    service.review.release(asked.reviewer, asked.entities)


@router.get("/entity")
def entity(service: Served, entity: schemas.Identifier) -> schemas.Item:
    item = service.review.item(entity)
    return answers.item(item, service.review.log.holders().get(item.iri))


@router.post("/decide")
def decide(asked: schemas.DecideRequest, service: Served) -> schemas.LogEntry:
    """Give an entity its labels. The proposed ones count as accepting, others as correcting.

    Without a version the last decision stands, whoever made it. A repeat counts once.
    """
    return _logged(service.review.correct(**asked.model_dump()), service)


@router.post("/skip")
def skip(asked: schemas.SkipRequest, service: Served) -> schemas.LogEntry:
    return _logged(service.review.skip(**asked.model_dump()), service)


@router.post("/undo")
def undo(asked: schemas.UndoRequest, service: Served) -> schemas.LogEntry:
    """Take back the reviewer's last decision or skip, which is the answer."""
    entry = service.review.undo(asked.reviewer, asked.number)
    if entry is None:
        raise HTTPException(409, "There is nothing to undo.")
    return _logged(entry, service)


@router.get("/latest")
def latest(
    service: Served,
    reviewer: Annotated[schemas.Reviewer, Query()],
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
) -> list[schemas.LogEntry]:
    """A reviewer's decisions and skips, the latest first."""
    return [_logged(entry, service) for entry in service.review.latest(reviewer, limit)]


@router.get("/progress")
def progress(service: Served) -> schemas.Status:
    return schemas.Status(progress=service.progress(), training=service.training)


@router.get("/plan")
def plan(service: Served) -> schemas.Planned:
    """The quality to expect from further checks, and how many reach the target."""
    review, needed, curve = service.review, None, []
    found, target = review.plan(), review.target
    if found.after(0).is_known:
        # The first checks gain most, so the points are closest there.
        steps = np.linspace(0, 1, _POINTS) ** 2 * (len(found.micro_f1) - 1)
        curve = [found.after(checks) for checks in np.unique(steps.round().astype(int)).tolist()]
    if curve and target is not None:
        hardest = found.hardest(target)
        checks = found.checks_for(target)._asdict()
        needed = schemas.Needed(**checks, for_class=hardest.label.name if hardest else None)
    return schemas.Planned(
        progress=service.progress(),
        multilabel=review.model.labels_.multilabel,
        target=target,
        needed=needed,
        curve=curve,
    )


@router.post("/target")
def set_target(asked: schemas.TargetRequest, service: Served) -> schemas.Planned:
    """Set the quality that all reviewers aim at, or none. It is kept in the log."""
    service.review.target = asked.target
    return plan(service)


@router.get("/vocabulary")
def search_vocabulary(
    service: Served,
    text: Annotated[str, Query(max_length=200)] = "",
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    similar: bool = False,
) -> list[schemas.VocabularyMatch]:
    """The classes with these words in a name, a synonym or the id; or those spelt `similar`."""
    review = service.review
    found = similar_classes(review.classes, text, limit) if similar else review.search(text, limit)
    return [schemas.VocabularyMatch(id=c.id, name=c.name, synonyms=[*c.names[1:]]) for c in found]


def _logged(entry: Entry, service: Served) -> schemas.LogEntry:
    return answers.logged(entry, service.review.model.training_.classes)
