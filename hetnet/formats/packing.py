"""Compressed files and archives, unpacked within the limits."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from hetnet.core.errors import InputError
from hetnet.formats import limits

# Gives a context manager of a binary stream, each time from the start.
Opener = Callable[[], Any]

DECOMPRESSORS: dict[str, Any] = {".gz": gzip, ".tgz": gzip, ".bz2": bz2, ".xz": lzma}
ARCHIVES = (".zip", ".tar")
_DAMAGE = (
    EOFError,
    NotImplementedError,
    zlib.error,
    lzma.LZMAError,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    tarfile.TarError,
)


@contextmanager
def damage_reported(file: str) -> Iterator[None]:
    """Turn what goes wrong in reading or unpacking a file into an InputError."""
    try:
        yield
    except _DAMAGE as error:
        problem = f"it is cut short or damaged ({error})"
        raise InputError(problem, file=file, cure="Download or compress it again.") from error
    except OSError as error:
        problem = f"it cannot be read: {error.strerror or error}"
        raise InputError(problem, file=file, cure="Check that it is whole and readable.") from error


class Unpacker:
    """Unpacks one file. The limits hold for all of it together, archives inside it included."""

    def __init__(self, file: str, size: int) -> None:
        self._file, self._size = file, size
        self._bytes = self._entries = 0

    def decompressed(self, packed: Opener, suffix: str) -> Opener:
        counted = 0

        def count(taken: int, given: int) -> None:
            nonlocal counted
            # Comparing with the part taken so far stops a bomb at its start.
            self._check_growth(taken, given)
            # A file is opened several times, and its bytes count once.
            self._add(max(0, given - counted))
            counted = max(counted, given)

        @contextmanager
        def opener() -> Iterator[IO[bytes]]:
            with packed() as stream, DECOMPRESSORS[suffix].open(stream) as unpacked:
                metered = _Metered(unpacked, lambda given: count(stream.tell(), given))
                yield io.BufferedReader(metered, 1 << 16)

        return opener

    def members(self, data: bytes, suffix: str) -> dict[str, Opener]:
        """The files in a zip or tar archive, by their paths."""
        with damage_reported(self._file):
            return self._zip_members(data) if suffix == ".zip" else self._tar_members(data)

    def _zip_members(self, data: bytes) -> dict[str, Opener]:
        archive = _zip_call(zipfile.ZipFile, io.BytesIO(data))
        entries = archive.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError("it needs a password", file=self._file, cure="Unpack it first.")
        # zipfile never gives more bytes than an entry declares.
        self._add(sum(entry.file_size for entry in entries), len(entries))
        files = (entry for entry in entries if not entry.filename.endswith(("/", "\\")))
        return {entry.filename: partial(_zip_call, archive.open, entry) for entry in files}

    def _tar_members(self, data: bytes) -> dict[str, Opener]:
        members: dict[str, Opener] = {}
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for entry in archive:
                self._add(entry.size if entry.issparse() else 0, 1)
                if entry.isfile() and (file := archive.extractfile(entry)):
                    members[entry.name] = partial(io.BytesIO, file.read())
        return members

    def _add(self, size: int, entries: int = 0) -> None:
        self._bytes += size
        self._entries += entries
        self._check_growth(self._size, self._bytes)
        if self._entries > limits.ARCHIVE_ENTRIES:
            problem = f"it has more than {limits.ARCHIVE_ENTRIES:,} entries"
            raise InputError(problem, file=self._file, cure="Unpack it first.")

    def _check_growth(self, packed: int, unpacked: int) -> None:
        if unpacked > max(limits.FREE_EXPANSION, packed * limits.EXPANSION):
            problem = f"it unpacks to more than {limits.EXPANSION} times its size"
            raise InputError(problem, file=self._file, cure="If you trust it, unpack it first.")


def _zip_call(function: Callable[[Any], Any], argument: Any) -> Any:
    """zipfile reports a damaged offset or name as a ValueError."""
    try:
        return function(argument)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from error


class _Metered(io.RawIOBase):
    """A stream that reports how far it has been read."""

    def __init__(self, stream: IO[bytes], report: Callable[[int], None]) -> None:
        self._stream, self._report, self._count = stream, report, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._count

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(min(len(buffer), 1 << 20))
        buffer[: len(data)] = data
        self._count += len(data)
        self._report(self._count)
        return len(data)
