"""One project: its files, what they hold, the job, and training."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from hetnet.core.errors import unknown_name
from hetnet.core.notices import notices_collected
from hetnet.duplicates import dedupe
from hetnet.projects.contents import FieldJob, Job
from hetnet.projects.exports import export
from hetnet.projects.file_names import slug
from hetnet.projects.reading import (
    Reading,
    Status,
    is_pair,
    read_options,
    stored_pairs,
    stored_picture,
)
from hetnet.projects.uploads import Upload, draft_in
from hetnet.server.addressing import keeper_of
from hetnet.server.attachments import ATTACHMENT, Attachment, scratch_folder
from hetnet.server.keeping.keeper import Keeper
from hetnet.server.keeping.project import ProjectKeeper
from hetnet.server.project_schemas import Judgement, Pairs, ProjectChange, ProjectState
from hetnet.server.schemas import Training
from hetnet.server.uploading import FILE_BODY, received

router = APIRouter(prefix="/api", tags=["Project"])

Kept = Annotated[Keeper, Depends(keeper_of)]
FileName = Annotated[str, Query(min_length=1, max_length=2000)]
# Seconds to wait for the next of several files or verdicts, before all is read again.
_NEXT_FILE, _NEXT_VERDICT = 0.5, 3


async def _project(keeper: Kept) -> ProjectKeeper:
    if not isinstance(keeper, ProjectKeeper):
        raise HTTPException(404, "This server has a model, and no project.")
    return keeper


Opened = Annotated[ProjectKeeper, Depends(_project)]


@router.get("/project")
def describe_project(keeper: Opened) -> ProjectState:
    training, contents = keeper.training, keeper.project.contents
    return ProjectState(
        id=keeper.settings.project,
        folder=str(keeper.project.folder),
        ready=keeper.is_loading or keeper.service is not None,
        is_read=keeper.is_read,
        reading_stamp=keeper.reading.stamp if keeper.reading else None,
        training=training,
        **dict(contents),
    )


@router.patch("/project")
def change_project(asked: ProjectChange, keeper: Opened) -> ProjectState:
    with keeper.changing() as project:
        changes = {key: value for key, value in asked if value is not None}
        if asked.options:
            given = asked.options.model_dump(exclude_unset=True)
            changes["options"] = project.contents.options.model_copy(update=given)
        project.change(**changes)
    return describe_project(keeper)


@router.get(
    "/project/export",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
)
def export_project(keeper: Opened) -> Response:
    """The inputs, the job, the verdicts, the decisions and the model."""
    project = keeper.project
    with ExitStack() as stack:
        path = stack.enter_context(draft_in(project.drafts)) / "export.zip"
        export(project, path)
        stream, cleaning = stack.enter_context(path.open("rb")), stack.pop_all()

    def parts() -> Iterator[bytes]:
        with cleaning:
            yield from iter(lambda: stream.read(1 << 20), b"")

    name = slug(project.contents.name) or "project"
    headers = {
        "Content-Disposition": f'attachment; filename="{name}.hetnet-project.zip"',
        "Content-Length": str(path.stat().st_size),
    }
    return StreamingResponse(parts(), media_type="application/zip", headers=headers)


@router.post("/files", openapi_extra=FILE_BODY)
async def add_file(name: FileName, request: Request, keeper: Opened) -> ProjectState:
    """The same bytes count once. A name that is unsafe or taken is changed."""

    def add(upload: Upload) -> ProjectState:
        with keeper.changing(_NEXT_FILE) as project:
            project.add(upload)
        return describe_project(keeper)

    async with received(request, keeper.project.upload(name)) as upload:
        return await run_in_threadpool(add, upload)


@router.delete("/files")
def remove_file(name: FileName, keeper: Opened) -> ProjectState:
    """Decisions on its records are kept, and count again if the records come back."""
    with keeper.changing(_NEXT_FILE) as project:
        project.remove(name)
    return describe_project(keeper)


@router.get("/reading")
def reading(keeper: Opened) -> Reading:
    """What the files held when they were last read."""
    if keeper.reading is None or not keeper.project.contents.files:
        raise HTTPException(409, "No file has been read yet.")
    return keeper.reading


@router.get(
    "/reading/picture.svg",
    response_class=Response,
    responses={200: {"content": {"image/svg+xml": {}}}},
    dependencies=[Depends(reading)],
)
def picture(keeper: Opened) -> Response:
    """The types, with their fields and relations."""
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox"}
    return Response(stored_picture(keeper.project), media_type="image/svg+xml", headers=policy)


@router.get("/duplicates")
def duplicates(
    keeper: Opened,
    status: Status = "doubtful",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
) -> Pairs:
    """A pair with a new verdict keeps its status until the files have been read again."""
    total = (reading(keeper).duplicates or {}).get(status, 0)
    pairs = stored_pairs(keeper.project, status, offset, limit)
    return Pairs.model_validate({"total": total, "pairs": pairs})


@router.post("/duplicates/verdict", status_code=204, dependencies=[Depends(reading)])
def judge_pair(asked: Judgement, keeper: Opened) -> None:
    with keeper.changing(_NEXT_VERDICT) as project:
        if tuple(sorted(asked.keys)) not in project.verdicts and not is_pair(project, asked.keys):
            raise HTTPException(404, "These records are no pair, or are one no longer.")
        project.judge(asked.keys[0], asked.keys[1], asked.verdict)


@router.get("/duplicates/download", dependencies=[Depends(reading)], **ATTACHMENT)
def download_works(keeper: Opened, format: Literal["ris", "bib", "xlsx"] = "ris") -> Attachment:
    """One record of each work, by the verdicts so far."""
    project = keeper.project
    with scratch_folder() as folder, notices_collected():
        found = dedupe(*project.files, **read_options(project, judged=True))
        found.save(path := folder / f"works.{format}")
        return Attachment(path, f"{slug(project.contents.name) or 'project'}-unique")


@router.put("/job")
def choose_job(job: Job, keeper: Opened) -> ProjectState:
    """Training starts by itself. Each job keeps its own decisions."""
    with keeper.changing() as project:
        if isinstance(job, FieldJob) and keeper.reading and keeper.is_read:
            found = keeper.reading
            known = [*(c.field for c in found.choices), *(c.name for c in found.columns)]
            if job.field not in (*known, *found.relations):
                raise unknown_name("field", job.field, known)
        if keeper.reading and keeper.is_read:
            for name in sorted(set(getattr(job, "hide", ())) - set(keeper.reading.fields)):
                raise unknown_name("field", name, keeper.reading.fields)
        project.set_job(job)
    return describe_project(keeper)


@router.post("/job/vocabulary", openapi_extra=FILE_BODY)
async def upload_vocabulary(name: FileName, request: Request, keeper: Opened) -> ProjectState:
    """SKOS, an Annif vocabulary or a table of classes. It replaces an earlier one."""
    async with received(request, keeper.project.upload(name)) as upload:
        await run_in_threadpool(keeper.add_vocabulary, upload)
    return await run_in_threadpool(describe_project, keeper)


@router.get("/training")
def training(keeper: Kept) -> Training:
    return keeper.training


@router.post("/train", status_code=202)
def train_again(keeper: Kept) -> Training:
    """Learn from the decisions in the background, while the old model serves."""
    return keeper.train_again()


@router.post("/train/cancel")
def cancel_training(keeper: Kept) -> Training:
    """Stop reading or training. The old model stays."""
    return keeper.cancel()
