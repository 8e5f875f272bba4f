"""The application: every route, behind the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from importlib.metadata import version

from fastapi import FastAPI, Security
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer

from hetnet.review import Review
from hetnet.server.guard import Guard
from hetnet.server.problems import DOCUMENTED, answer_with_problems
from hetnet.server.routes import annif, model, page, results, review, sparql
from hetnet.server.service import Service
from hetnet.server.settings import Settings


def create_app(
    reviewed: Review, settings: Settings | None = None, trained: datetime | None = None
) -> FastAPI:
    """An ASGI application over a review. `trained` is when its model was made."""
    settings = settings or Settings()
    service = Service(reviewed, settings, trained or datetime.now(UTC))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await service.queries.close()

    app = FastAPI(
        title="hetnet",
        version=version("hetnet"),
        summary="Classify, explain, review and query the entities of a graph.",
        lifespan=lifespan,
        responses=DOCUMENTED,
        # This only describes the token; the guard checks it.
        dependencies=[Security(HTTPBearer(auto_error=False))] if settings.token else [],
        # FastAPI's viewers load their scripts from another host.
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    for routes in (annif, model, review, results, sparql, page):
        app.include_router(routes.router)
    answer_with_problems(app)
    app.add_middleware(Guard, settings=settings)
    if settings.allow_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allow_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
        )
    return app
