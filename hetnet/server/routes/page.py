"""The page's files, the quality report, and signing in."""

from pathlib import Path
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from hetnet.core.errors import InputError
from hetnet.server.guard import CHALLENGE, admits, set_cookie
from hetnet.server.problems import problem
from hetnet.server.service import Served

router = APIRouter(include_in_schema=False)

STATIC = Path(__file__).parents[1] / "static"
# Python's own table of media types follows the Windows registry, which is often wrong on .js.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {
    path.relative_to(STATIC).as_posix(): path
    for path in STATIC.rglob("*")
    if path.suffix in _MEDIA_TYPES
}
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'"
)


@router.get("/")
def page(request: Request) -> Response:
    """Without the token this is the same page, which then asks for it."""
    html = (STATIC / "index.html").read_bytes()
    if admits(request.app.state.settings, request):
        return HTMLResponse(html)
    return HTMLResponse(html, 401, CHALLENGE)


@router.get("/p/{id}")
def project_page(id: str) -> Response:
    """The page's addresses are relative, and so is this one, which a proxy may have prefixed."""
    return RedirectResponse(f"./{quote(id, safe='')}/")


@router.get("/static/{name:path}")
def static(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404, "There is no such file.")
    return Response(_FILES[name].read_bytes(), media_type=_MEDIA_TYPES[_FILES[name].suffix])


@router.get("/report")
def report(service: Served) -> Response:
    headers = {
        "Content-Security-Policy": _REPORT_POLICY,
        "Content-Disposition": 'inline; filename="report.html"',
    }
    try:
        return HTMLResponse(service.report(), headers=headers)
    except InputError as error:
        return problem(400, f"There is no report yet: {error}", headers)


@router.post("/api/sign-in", status_code=204)
def sign_in(request: Request, response: Response) -> None:
    """Only a request with the token gets here. The cookie lets downloads and frames carry it."""
    if token := request.app.state.settings.token:
        set_cookie(request, response, token)
