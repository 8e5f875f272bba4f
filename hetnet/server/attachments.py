"""Answering with a file that is written for one request."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".json": "application/json",
    ".jsonl": "application/jsonl",
    ".ttl": "text/turtle",
    ".ris": "application/x-research-info-systems",
    ".hetnet": "application/zip",
}
_OTHER = "application/octet-stream"
# The options of a route that answers so.
ATTACHMENT: dict[str, Any] = {
    "response_class": FileResponse,
    "responses": {200: {"content": {kind: {} for kind in [*_MEDIA_TYPES.values(), _OTHER]}}},
}


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """It goes if the block fails, and else once an `Attachment` in it has been sent."""
    folder = Path(tempfile.mkdtemp(prefix="hetnet-"))
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder)
        raise


class Attachment(FileResponse):
    def __init__(self, path: Path, stem: str) -> None:
        kind = _MEDIA_TYPES.get(path.suffix, _OTHER)
        super().__init__(path, media_type=kind, filename=stem + path.suffix)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent)
