"""Every error as application/problem+json, with its cause."""

import errno
import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from hetnet.core.errors import HetnetError
from hetnet.projects.project import InUse, NotFound
from hetnet.projects.uploads import NoRoom
from hetnet.review.log_file import LogError
from hetnet.review.versions import Conflict

MEDIA_TYPE = "application/problem+json"
_STATUSES: dict[type, int] = {Conflict: 409, LogError: 503, NotFound: 404, InUse: 423, NoRoom: 507}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {
        "description": meaning,
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    for status, meaning in {
        "4XX": "The request was refused; `detail` says why.",
        "503": "The decision log cannot be used, and nothing was recorded; `detail` says why.",
    }.items()
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(json.dumps(vars(body)), status, headers, MEDIA_TYPE)


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(HetnetError)
    async def mistaken(_: Request, error: HetnetError) -> Response:
        return problem(_STATUSES.get(type(error), 400), str(error))

    @app.exception_handler(OSError)
    async def unwritten(_: Request, error: OSError) -> Response:
        status = 507 if error.errno in (errno.ENOSPC, errno.EDQUOT) else 503
        return problem(status, f"The server cannot use its files: {error.strerror or error}.")

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return problem(400, "; ".join(map(_cause, error.errors()[:5])))

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        return problem(500, "The server failed. Its terminal shows the cause.")


def _cause(error: Mapping[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"the body is not JSON: {error['ctx']['error']}, at character {error['loc'][-1]}"
    if isinstance(error.get("input"), bytes):
        return "the body must be sent as application/json"
    return f"{'.'.join(map(str, error['loc']))[:200]}: {error['msg']}"
