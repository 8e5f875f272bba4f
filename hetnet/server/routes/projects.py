"""The list of projects, and its trash."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from starlette.concurrency import run_in_threadpool

from hetnet.server.keeping.project import ProjectKeeper
from hetnet.server.keeping.projects import Projects
from hetnet.server.project_schemas import NewProject, ProjectSummary, Server
from hetnet.server.uploading import FILE_BODY, received

router = APIRouter(prefix="/api", tags=["Projects"])


async def _projects(request: Request) -> Projects:
    if request.app.state.projects is None:
        raise HTTPException(404, "This server has no list. Start hetnet serve with no argument.")
    return request.app.state.projects


Listed = Annotated[Projects, Depends(_projects)]


@router.get("/server")
async def describe_server(request: Request) -> Server:
    state = request.app.state
    is_project = "id" in request.scope or isinstance(state.keeper, ProjectKeeper)
    service = state.keeper and state.keeper.service
    return Server(
        serves="project" if is_project else "model" if state.keeper else "projects",
        has_list=state.projects is not None,
        upload_bytes=state.settings.upload_bytes,
        name=state.keeper and state.settings.project,
        screening=bool(service and service.is_screening),
    )


@router.get("/projects")
def list_projects(projects: Listed) -> list[ProjectSummary]:
    """The routes of each are under `p/ID/`."""
    return projects.summaries()


@router.post("/projects", status_code=201)
def create_project(asked: NewProject, projects: Listed) -> ProjectSummary:
    return projects.summary(projects.home.create(asked.name))


@router.post("/projects/import", status_code=201, openapi_extra=FILE_BODY)
async def import_project(request: Request, projects: Listed) -> ProjectSummary:
    """Make a new project of an exported one. Its model is trained anew."""
    async with received(request, projects.home.upload("the upload.zip")) as upload:
        id = await run_in_threadpool(projects.home.import_, upload.path)
    await run_in_threadpool(projects.keeper, id)
    return await run_in_threadpool(projects.summary, id)


@router.delete("/projects/{id}", status_code=204)
def delete_project(id: str, projects: Listed) -> None:
    """Move it to the trash."""
    projects.delete(id)


@router.get("/trash")
def list_trash(projects: Listed) -> list[ProjectSummary]:
    return projects.summaries(trashed=True)


@router.post("/trash/{id}/restore")
def restore_project(id: str, projects: Listed) -> ProjectSummary:
    return projects.summary(projects.home.restore(id))


@router.delete("/trash/{id}", status_code=204)
def destroy_project(id: str, name: Annotated[str, Query(max_length=200)], projects: Listed) -> None:
    """Remove it for good. `name` must be its name."""
    if name.strip() != projects.summary(id, trashed=True).name:
        raise HTTPException(400, "That is not the project's name, so nothing was removed.")
    projects.home.destroy(id)
