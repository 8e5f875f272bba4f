"""The application: every route, behind the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from importlib.metadata import version

from fastapi import FastAPI, Security
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool

from hetnet.projects.home import Home
from hetnet.projects.project import Project
from hetnet.review import Review, Screening
from hetnet.server.addressing import ProjectPrefix
from hetnet.server.guard import Guard
from hetnet.server.keeping.keeper import Keeper
from hetnet.server.keeping.model import InMemory
from hetnet.server.keeping.project import ProjectKeeper
from hetnet.server.keeping.projects import Projects
from hetnet.server.problems import DOCUMENTED, answer_with_problems
from hetnet.server.routes import ROUTERS
from hetnet.server.settings import Settings

__all__ = ["create_app"]


def create_app(
    review: Review | Screening | Project | Home,
    settings: Settings | None = None,
    *,
    trained: datetime | None = None,
) -> FastAPI:
    """An ASGI application over a review, a screening, a project, or a folder of projects.

    `trained` is when a review's model was made.
    """
    settings = settings or Settings()
    if isinstance(review, Home):
        return application(Projects(review, settings), settings)
    if isinstance(review, Project):
        return application(ProjectKeeper(review, settings), settings)
    return application(InMemory(review, settings, trained or datetime.now(UTC)), settings)


def application(served: Keeper | Projects, settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        served.start()
        yield
        await run_in_threadpool(served.close)

    app = FastAPI(
        title="hetnet",
        version=version("hetnet"),
        summary="Classify, explain, review and query the entities of a graph.",
        lifespan=lifespan,
        responses=DOCUMENTED,
        # Generated clients name their methods after these.
        generate_unique_id_function=lambda route: route.name,
        # This only describes the token; the guard checks it.
        dependencies=[Security(HTTPBearer(auto_error=False))] if settings.token else [],
        # FastAPI's viewers load their scripts from another host.
        docs_url=None,
        redoc_url=None,
    )
    app.state.settings = settings
    app.state.keeper = served if isinstance(served, Keeper) else None
    app.state.projects = served if isinstance(served, Projects) else None
    for router in ROUTERS:
        app.include_router(router)
    answer_with_problems(app)
    app.add_middleware(Guard, settings=settings)
    if app.state.projects:
        app.add_middleware(ProjectPrefix)
    if settings.allow_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allow_origins,
            allow_methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
            allow_headers=["Authorization"],
        )
    return app
