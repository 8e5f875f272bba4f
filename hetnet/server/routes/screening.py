"""Screening. While it is blind, no answer tells a reviewer how another has voted."""

from datetime import UTC, datetime
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Response

from hetnet.formats.votes import Vote
from hetnet.review import Entry, Screening
from hetnet.review.screening.tally import vote_of
from hetnet.server import schemas, screening_schemas as shapes
from hetnet.server.routes.review import HOLD_SECONDS
from hetnet.server.service import Served

router = APIRouter(prefix="/api/screening", tags=["Screening"])

Asker = Annotated[str, Query(max_length=100, description="Who asks, which counts while blind.")]
_PICTURE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"image/svg+xml": {}}}},
}
_WORDS = "words_for", "words_against"


@router.get("/status")
def screening_status(service: Served, reviewer: Asker = "") -> shapes.ScreeningStatus:
    """Progress, when to stop, and the settings."""
    screening, reviewer = service.screening, reviewer.strip()
    is_blind, own = screening.blind, None if screening.together else reviewer
    status, log = screening.status(own), screening.log
    test = status.test
    return shapes.ScreeningStatus(
        records=status.records,
        mode=screening.mode,
        opened=log.setting("opened"),
        topic=screening.topic,
        **{name: log.setting(name) or "" for name in _WORDS},
        own=_standing(screening, own),
        stopping=shapes.Stopping(
            recall=test.recall,
            confidence=test.confidence,
            passes=test.passes,
            may_stop=status.may_stop,
            since_last=int(np.r_[test.drawn[::-1], True].argmax()),
            restarted=not test.drawn.any() and _has_other_pool(screening, own),
            needed=test.exclusions_needed(),
            read_by_others=screening.read_by_others(reviewer),
        ),
        everyone=None if is_blind else _standing(screening, None),
        agreement=[] if is_blind else screening.agreement(),
        reviewers=screening.reviewers(),
        reasons=screening.reasons(_viewer(screening, reviewer)),
        importable=screening.is_importable(),
    )


@router.post("/hold")
def hold_papers(asked: shapes.PaperHoldRequest, service: Served) -> list[shapes.Paper]:
    """The records to keep, and some more. Reviewers who work together hold them five minutes."""
    screening, reviewer = service.screening, asked.reviewer or ""
    settling = asked.queue == "conflicts"
    if settling:
        _check_open(screening)
    papers = [_paper(screening, id, reviewer, settling) for id in asked.keep]
    if asked.queue == "likeliest":
        more = screening.hold(reviewer, asked.keep, asked.count, HOLD_SECONDS)
        return papers + [_paper(screening, id, reviewer, offered=True) for id in more]
    kept = {paper.iri for paper in papers}
    waiting = screening.conflicts() if settling else screening.maybes(reviewer)
    more = [id for id in waiting if screening.iri(id) not in kept][: asked.count]
    return papers + [_paper(screening, id, reviewer, settling) for id in more]


@router.post("/release", status_code=204)
def release_papers(asked: schemas.ReleaseRequest, service: Served) -> None:
    if service.screening.together:
        service.screening.release(asked.reviewer, asked.entities)


@router.post("/decide")
def vote(asked: shapes.VoteRequest, service: Served) -> shapes.LoggedVote:
    """Vote on a record, or settle it. A repeat counts once."""
    screening = service.screening
    if asked.settles:
        _check_open(screening)
    note = asked.note.strip()
    given = Vote(asked.reviewer, asked.decision, asked.reason.strip(), note, settles=asked.settles)
    entry = screening.vote(asked.entity, given, version=asked.version, offered=asked.offered)
    return _logged(entry, screening.iri(asked.entity))


@router.post("/undo")
def undo_vote(asked: schemas.UndoRequest, service: Served) -> shapes.LoggedVote:
    """Take back the reviewer's last vote, or the entry of a number, which is the answer."""
    screening = service.screening
    latest = [entry.number for _, entry in screening.latest(asked.reviewer, 1)]
    numbers = latest if asked.number is None else [asked.number]
    if not numbers or (entry := screening.undo(asked.reviewer, numbers[0])) is None:
        raise HTTPException(409, "There is nothing to undo.")
    return _logged(entry, entry.iri)


@router.get("/latest")
def latest_votes(
    service: Served,
    reviewer: Annotated[schemas.Reviewer, Query()],
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    settles: bool = False,
) -> list[shapes.LoggedVote]:
    """A reviewer's votes, or else settlements, the latest first."""
    screening = service.screening
    found = screening.latest(reviewer, limit, settles=settles)
    return [_logged(entry, screening.iri(id)) for id, entry in found]


@router.get("/conflicts")
def conflicts(service: Served, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> shapes.Conflicts:
    """The records on which reviewers differ. While blind, a 403."""
    _check_open(screening := service.screening)
    ids = screening.conflicts()
    first = [_paper(screening, id, "", settling=True) for id in ids[:limit]]
    return shapes.Conflicts(total=len(ids), first=first)


@router.post("/settings")
def configure(asked: shapes.SettingsRequest, service: Served) -> shapes.ScreeningStatus:
    """Change what all reviewers share. Who lifts the blind is noted."""
    screening = service.screening
    if asked.topic and asked.topic.strip():
        screening.add_topic(asked.topic.strip(), asked.reviewer)
    if screening.blind and asked.mode not in (None, "blind"):
        screening.log.set("opened", f"{asked.reviewer}, {datetime.now(UTC):%Y-%m-%d %H:%M} UTC")
    screening.configure(mode=asked.mode, recall=asked.recall)
    for name in _WORDS:
        if (words := getattr(asked, name)) is not None:
            screening.log.set(name, words)
    return screening_status(service, asked.reviewer)


@router.post("/known")
def add_known(asked: shapes.KnownRequest, service: Served) -> shapes.ScreeningStatus:
    """Include a record that is known to be relevant, for all reviewers."""
    service.screening.add_known([asked.paper.strip()], asked.reviewer)
    return screening_status(service, asked.reviewer)


@router.post("/import")
def import_votes(asked: schemas.ReviewerRequest, service: Served) -> shapes.ScreeningStatus:
    """Take over the decisions that the files hold. Those without a name become the reviewer's."""
    screening = service.screening
    screening.import_decisions(screening.content.X.graph.whole, asked.reviewer)
    return screening_status(service, asked.reviewer)


@router.get("/prisma.svg", **_PICTURE)
def prisma(service: Served, reviewer: Asker = "") -> Response:
    """The PRISMA 2020 flow diagram; while blind, of the reviewer's own votes."""
    screening = service.screening
    return _picture(screening.flow_svg(_viewer(screening, reviewer)), "prisma.svg")


@router.get("/curve.svg", **_PICTURE)
def recall_curve(service: Served, reviewer: Asker = "") -> Response:
    """The recall curve; while blind, of the reviewer's own votes."""
    screening = service.screening
    return _picture(screening.recall_svg(_viewer(screening, reviewer)), "recall-curve.svg")


def _viewer(screening: Screening, reviewer: str) -> str | None:
    return reviewer.strip() if screening.blind else None


def _has_other_pool(screening: Screening, reviewer: str | None) -> bool:
    """Whether records were offered among more or fewer than there are now."""
    pools = {e.pool for e in screening.log.standing() if reviewer in (None, e.reviewer)}
    return bool(pools - {None, len(screening.ids)})


def _check_open(screening: Screening) -> None:
    if screening.blind:
        raise HTTPException(403, "The screening is blind. Lift the blind to see the conflicts.")


def _standing(screening: Screening, reviewer: str | None) -> shapes.Standing:
    finds = (np.flatnonzero(screening.recall_curve(reviewer)) + 1).tolist()
    return shapes.Standing.model_validate(vars(screening.status(reviewer)) | {"finds": finds})


def _paper(
    screening: Screening, id: str, reviewer: str, settling: bool = False, offered: bool = False
) -> shapes.Paper:
    fields, iri, is_shared = screening.record(id), screening.iri(id), screening.together
    votes = screening.votes(id, _viewer(screening, reviewer))
    return shapes.Paper(
        iri=iri,
        name=fields["title"] or fields["id"],
        fields=fields,
        votes=[shapes.Vote(**given._asdict()) for given in votes],
        version=screening.version(id, None if settling or is_shared else reviewer),
        offered=offered,
        held_by=screening.log.holders().get(iri) if is_shared else None,
    )


def _logged(entry: Entry, iri: str) -> shapes.LoggedVote:
    more = {"number": entry.number, "iri": iri, "name": entry.name, "offered": bool(entry.pool)}
    return shapes.LoggedVote.model_validate(vote_of(entry)._asdict() | more)


def _picture(svg: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(svg, media_type="image/svg+xml", headers=headers)
