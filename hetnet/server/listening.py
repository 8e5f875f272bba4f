"""The socket, and the server on it."""

import asyncio
import contextlib
import errno
import gc
import logging
import os
import socket
import sys
import threading
import time

import uvicorn
from starlette.types import ASGIApp
from uvicorn.server import ServerState

from hetnet.core.errors import InputError
from hetnet.core.memory import trim_memory
from hetnet.core.parallel import one_blas_thread
from hetnet.server.service import RETIRED
from hetnet.server.settings import Settings

_LULL, _MOST_WAITS = 0.5, 60


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        code = error.errno or 0
        cause = os.strerror(code) if code > 0 else "the name is unknown"
        of_port = code in (errno.EADDRINUSE, errno.EACCES)
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}",
            cure="Choose another --port." if of_port else "Give an address of this machine.",
        ) from error
    # Otherwise each answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket, settings: Settings) -> str:
    """Where a browser finds the page."""
    host = socket.gethostname() if settings.host in ("", "0.0.0.0", "::") else settings.host
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C or a signal to end."""
    config = uvicorn.Config(
        app,
        # Unlike httptools, h11 limits the size of a request's address and headers.
        http="h11",
        ws="none",
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    logging.getLogger("uvicorn.error").addFilter(_is_news)
    # What there is now stays, so no request should wait for a search through it.
    gc.freeze()
    server = uvicorn.Server(config)
    threading.Thread(target=_free_old_models, args=[server.server_state], daemon=True).start()
    # A request gives up the interpreter many times, and must get it back from a long task soon.
    sys.setswitchinterval(0.0005)
    # Its products are small, and would wait for threads whose cores a training has taken.
    with contextlib.suppress(KeyboardInterrupt), one_blas_thread():
        server.run([listener])


def _free_old_models(state: ServerState) -> None:
    """Their parts refer to each other, and the collector would leave them for many trainings."""
    while RETIRED.wait():
        # Requests may still hold the old one, and would have to wait for this. A lull is best.
        for _ in range(_MOST_WAITS):
            answered = state.total_requests
            time.sleep(_LULL)
            if not state.tasks and state.total_requests == answered:
                break
        RETIRED.clear()
        gc.collect()
        trim_memory()


def _is_news(record: logging.LogRecord) -> bool:
    """A request that is cut off as the server stops is no fault, and needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
