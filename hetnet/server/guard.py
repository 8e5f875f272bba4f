"""What every request must pass: its Host, its Origin, the token, and a limit on its size."""

import base64
import hmac
import socket

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
            unread = [{"type": "http.request", "body": await self._body(request)}]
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
        else:
            # Images and scripts are fetched without an Origin. A link to the page does no harm.
            allowed = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
            allowed |= request.method == "GET" and request.scope["path"] == "/"
        if not allowed:
            raise HTTPException(
                403, "Pages of another origin may not use this server. See --allow-origin."
            )

    def _check_token(self, request: Request) -> None:
        path = request.scope["path"]
        if path != "/" and not path.startswith("/static/") and not admits(self._settings, request):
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
    if settings.token is None:
        return True
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        try:
            given = base64.b64decode(given).decode().partition(":")[2]
        except ValueError:
            return False
    elif scheme.lower() != "bearer":
        given = request.cookies.get(cookie_name(request), "")
    return hmac.compare_digest(given.strip().encode(), settings.token.encode())


def cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host."""
    return f"hetnet-{(request.scope.get('server') or ('', 0))[1]}"
