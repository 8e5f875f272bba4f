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
from hetnet.server.routes import ROUTERS
from hetnet.server.service import Service
from hetnet.server.settings import Settings

__all__ = ["create_app"]


def create_app(
    review: Review, settings: Settings | None = None, *, trained: datetime | None = None
) -> FastAPI:
    """An ASGI application over a review. `trained` is when its model was made."""
    settings = settings or Settings()
    service = Service(review, settings, trained or datetime.now(UTC))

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
        # Generated clients name their methods after these.
        generate_unique_id_function=lambda route: route.name,
        # This only describes the token; the guard checks it.
        dependencies=[Security(HTTPBearer(auto_error=False))] if settings.token else [],
        # FastAPI's viewers load their scripts from another host.
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router)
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
