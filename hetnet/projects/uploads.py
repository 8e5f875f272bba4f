"""A file on its way into a project."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hetnet.core.errors import InputError

# Room that is left on the disk, so that decisions can still be recorded.
RESERVE = 256 << 20
_DAY = 24 * 3600


class NoRoom(InputError):
    pass


def room_in(folder: Path) -> int:
    return max(0, shutil.disk_usage(folder).free - RESERVE)


def check_room(folder: Path, size: int) -> None:
    if size > room_in(folder):
        cure = f"Make room on it; {RESERVE >> 20} MB are kept free for decisions."
        raise NoRoom("the disk has no room for this", cure=cure)


class Upload:
    """Takes bytes as a stream does. It is no part of a project until that `takes` it."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self.path, self.size = path, 0
        self._stream, self._hash = stream, hashlib.sha256()

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def write(self, data: bytes | bytearray) -> int:
        check_room(self.path, len(data))
        self._hash.update(data)
        self.size += len(data)
        return self._stream.write(data)

    def flush(self) -> None:
        self._stream.flush()

    def finish(self) -> Path:
        if not self._stream.closed:
            self.flush()
            os.fsync(self._stream.fileno())
            self._stream.close()
        return self.path


@contextmanager
def draft_in(drafts: Path) -> Iterator[Path]:
    """A folder that goes when the block ends. After a crash, its owner clears `drafts`."""
    drafts.mkdir(0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=drafts, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def clear_old(drafts: Path) -> None:
    """Remove the drafts that a crash has left. Recent ones may be another server's."""
    for draft in drafts.glob("*"):
        with suppress(OSError):
            latest = max(path.stat().st_mtime for path in (draft, *draft.rglob("*")))
            if latest < time.time() - _DAY:
                shutil.rmtree(draft)


@contextmanager
def upload_in(drafts: Path, name: str) -> Iterator[Upload]:
    with draft_in(drafts) as folder, (path := folder / name).open("xb") as stream:
        yield Upload(path, stream)


def move(source: Path, target: Path) -> None:
    """Rename, in a way that outlasts a power cut."""
    target.parent.mkdir(0o700, exist_ok=True)
    source.replace(target)
    sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and needs no such step.
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
