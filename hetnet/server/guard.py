"""What every request must pass: its Host, its Origin, the token, and a limit on its size."""

import base64
import hmac
import re
import socket

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hetnet.server.addressing import route_path
from hetnet.server.problems import problem
from hetnet.server.settings import Settings, host_name, is_address, is_loopback

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
CHALLENGE = {"WWW-Authenticate": "Bearer"}
_COOKIE_SECONDS = 30 * 24 * 3600
_PAGE = re.compile(r"https?://[^/]+(/(?:[\w.~%-]+/)*?)(?:p/[^/]+/)?(?:\?.*)?", re.ASCII)
# Their bodies are files, which the routes take in parts, within a limit of their own.
_UPLOADS = "/api/files", "/api/job/vocabulary", "/api/projects/import"


class Guard:
    """ASGI middleware. The page's own files need no token, as they hold no data."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        names = [*settings.allow_hosts, settings.host]
        if settings.token:
            names += [socket.gethostname(), f"{socket.gethostname()}.local"]
        self._names = {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        try:
            self._check_host(request)
            self._check_origin(request)
            self._check_token(request)
            unread = []
            if request.method != "POST" or route_path(scope) not in _UPLOADS:
                unread.append({"type": "http.request", "body": await self._body(request)})
        except HTTPException as error:
            refusal = problem(error.status_code, error.detail, error.headers)
            return await refusal(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_again, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """Another site can point its own name at this machine, but not an address."""
        name = host_name(request.headers.get("host", ""))
        if name in self._names or is_loopback(name) or (self._settings.token and is_address(name)):
            return
        cure = f" If that is its name, start it with --allow-host {name}." if name else ""
        raise HTTPException(403, f"The Host header does not name this server.{cure}")

    def _check_origin(self, request: Request) -> None:
        headers = request.headers
        if origin := headers.get("origin"):
            own = (f"{scheme}://{headers['host']}" for scheme in ("http", "https"))
            allowed = origin in (*own, *self._settings.allow_origins)
            # A proxy may have changed the Host, but the browser knows whose page it is.
            allowed |= bool(self._settings.token) and headers.get("sec-fetch-site") == "same-origin"
        else:
            # Images and scripts are fetched without an Origin. A link to the page does no harm.
            allowed = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
            allowed |= request.method == "GET" and _is_page(route_path(request.scope))
        if not allowed:
            raise HTTPException(
                403, "Pages of another origin may not use this server. See --allow-origin."
            )

    def _check_token(self, request: Request) -> None:
        path = route_path(request.scope)
        if not (_is_page(path) or path.startswith("/static/") or admits(self._settings, request)):
            detail = "This server needs its token, in the header Authorization: Bearer TOKEN."
            raise HTTPException(401, detail, CHALLENGE)

    async def _body(self, request: Request) -> bytes:
        most = self._settings.request_bytes
        body, size = bytearray(), 0
        # A client that is still sending would miss the answer, so a moderate excess is read.
        if int(request.headers.get("content-length", 0)) <= 16 * most:
            async for part in request.stream():
                size += len(part)
                if size <= most:
                    body += part
                elif size > 16 * most:
                    break
            if size <= most:
                return bytes(body)
        raise HTTPException(413, f"The request is larger than {most:,} bytes. Send it in parts.")


def admits(settings: Settings, request: Request) -> bool:
    """Whether a request has the token: as a bearer, a Basic password or the page's cookie."""
    if (token := settings.token) is None:
        return True
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    # Starlette reads a header as Latin-1, so these are the bytes that were sent.
    sent = given.strip().encode("latin-1")
    if scheme.lower() == "bearer":
        # Some clients write a header in UTF-8, and some in Latin-1.
        return _is(sent, token) or _is(given.strip().encode(), token)
    if scheme.lower() == "basic":
        try:
            password = base64.b64decode(sent).partition(b":")[2].strip()
        except ValueError:
            return False
        return _is(password, token) or _is(password.decode("latin-1").encode(), token)
    return _is(request.cookies.get(_cookie_name(request), "").encode(), _cookie_value(token))


def set_cookie(request: Request, response: Response, token: str) -> None:
    """It holds for every project, and under a proxy's prefix for nothing else on that host."""
    page = _PAGE.fullmatch(request.headers.get("referer", "")[:2000])
    response.set_cookie(
        _cookie_name(request),
        _cookie_value(token),
        max_age=_COOKIE_SECONDS,
        path=page[1] if page else "/",
        secure=request.headers.get("origin", "").startswith("https:"),
        httponly=True,
        samesite="strict",
    )


def _is_page(path: str) -> bool:
    return bool(re.fullmatch("/|/p/[^/]+", path))


def _is(given: bytes, secret: str) -> bool:
    return hmac.compare_digest(given, secret.encode())


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host."""
    return f"hetnet-{(request.scope.get('server') or ('', 0))[1]}"


def _cookie_value(token: str) -> str:
    """A token may hold characters that a cookie cannot."""
    return hmac.new(token.encode(), b"hetnet cookie", "sha256").hexdigest()
