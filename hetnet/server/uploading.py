"""Bodies that are files. They go to disk as they arrive, within the stated limit."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from typing import Any

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from hetnet.projects.uploads import NoRoom, Upload, check_room

# For the description of such a route.
FILE_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
_PART = 1 << 20
# A client that is still sending would miss the answer, so a moderate excess is read.
_EXCESS = 128 << 20


@asynccontextmanager
async def received(
    request: Request, place: AbstractContextManager[Upload]
) -> AsyncIterator[Upload]:
    """The whole body as a file. Nothing stays of one that is cut off or refused."""
    most, parts = request.app.state.settings.upload_bytes, request.stream()
    stated, buffer = int(request.headers.get("content-length", 0)), bytearray()
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, as curl --data-binary does.")

    def check(size: int) -> None:
        if size > most:
            cure = "Compress or split it, or start the server with a higher --upload-limit."
            raise HTTPException(413, f"The file is larger than {most / 2**20:,g} MB. {cure}")

    with place as upload:
        try:
            check(stated)
            check_room(upload.path, stated)
            async for part in parts:
                buffer += part
                check(upload.size + len(buffer))
                if len(buffer) >= _PART:
                    await run_in_threadpool(upload.write, buffer)
                    buffer.clear()
            upload.write(buffer)
        except ClientDisconnect:
            raise HTTPException(400, "The upload was cut off.") from None
        except (HTTPException, NoRoom):
            if stated <= _EXCESS and "expect" not in request.headers:
                await _drain(parts)
            raise
        await run_in_threadpool(upload.finish)
        yield upload


async def _drain(parts: AsyncIterator[bytes]) -> None:
    size = 0
    try:
        async for part in parts:
            if (size := size + len(part)) > _EXCESS:
                return
    except ClientDisconnect:
        return
