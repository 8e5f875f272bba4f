"""Which project a request is for. Every route answers under /p/ID/ as it does at the root."""

import re
from typing import TYPE_CHECKING

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

if TYPE_CHECKING:
    from hetnet.server.keeping.keeper import Keeper

_PREFIX = re.compile(r"/p/([^/]+)(?=/)")


class ProjectPrefix:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (found := _PREFIX.match(route_path(scope))):
            scope = {**scope, "root_path": scope.get("root_path", "") + found[0], "id": found[1]}
        await self._app(scope, receive, send)


def route_path(scope: Scope) -> str:
    return scope["path"].removeprefix(scope.get("root_path", ""))


async def keeper_of(request: Request) -> "Keeper":
    state, id = request.app.state, request.scope.get("id")
    if id is not None:
        return state.projects.opened(id) or await run_in_threadpool(state.projects.keeper, id)
    if state.keeper is None:
        detail = "This address is the list of projects. A project's routes are under p/ID/."
        raise HTTPException(404, detail)
    # An application that is mounted in another is never told that it has started.
    state.keeper.start()
    return state.keeper
