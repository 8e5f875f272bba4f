"""A file or folder to read, wherever it lies: on disk, compressed, or inside an archive."""

from __future__ import annotations

import gzip
import hashlib
import io
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet

from hetnet.errors import InputError
from hetnet.files import PathLike

Opener = Callable[[], IO[bytes]]
_HEAD = 16_384
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)


@dataclass(eq=False)
class Source:
    """Readers see only this, so each of them reads `.gz`, `.zip` and `.tar.gz` alike."""

    # The place, for messages.
    name: str
    # The last part of the place, less any `.gz`.
    filename: str
    opener: Opener | None = None
    lister: Callable[[], list[Source]] = field(default=list)
    encoding: str | None = None

    @classmethod
    def at(cls, path: PathLike, encoding: str | None = None) -> Source:
        place = Path(path)
        if place.is_dir():
            inside = partial(_list_folder, place, encoding)
            return cls(str(path), place.resolve().name, None, inside, encoding)
        if not place.exists():
            raise InputError("there is no such file", file=path, cure="Check the name and folder.")
        if not place.is_file():
            # A pipe can be read only once.
            return cls.of_bytes(place.read_bytes(), str(path), encoding)
        return _unpacked(cls(str(path), place.name, partial(place.open, "rb"), encoding=encoding))

    @classmethod
    def of_bytes(cls, data: bytes, name: str, encoding: str | None = None) -> Source:
        return _unpacked(cls(name, Path(name).name, partial(io.BytesIO, data), encoding=encoding))

    def __str__(self) -> str:
        return self.name

    @property
    def is_folder(self) -> bool:
        return self.opener is None

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.filename).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.filename).stem

    @cached_property
    def children(self) -> dict[str, Source]:
        """A folder's entries by file name, in order, less the hidden ones."""
        return {child.filename: child for child in sorted(self.lister(), key=str)}

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes as a stream. Damage that shows while reading becomes an InputError."""
        if self.opener is None:
            raise InputError("this is a folder, not a file", file=self, cure="Name a file in it.")
        try:
            with self.opener() as stream:
                yield stream
        except _DAMAGE as error:
            cure = "Download or compress it again."
            raise InputError(
                f"it is cut short or damaged ({error})", file=self, cure=cure
            ) from error
        except OSError as error:
            raise InputError(f"it cannot be read: {error.strerror or error}", file=self) from error

    def bytes(self, most: int = -1) -> Any:
        with self.open() as stream:
            return stream.read(most)

    def text(self) -> str:
        """The whole text, with no byte-order mark and its line ends as they are."""
        data = self.bytes()
        encoding = self._encoding_of(data)
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            cure = "Name its encoding with --encoding, or save it as UTF-8."
            raise InputError(
                f"it is not {encoding} text", file=self, line=line, cure=cure
            ) from error

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart; empty for a folder."""
        data = b"" if self.is_folder else self.bytes(_HEAD)
        return data.decode(self._encoding_of(data), errors="replace").removeprefix("\ufeff")

    @cached_property
    def digest(self) -> str:
        """A short fingerprint of the bytes: the scope of ids that mean nothing outside the file."""
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:12]  # type: ignore[arg-type]

    def _encoding_of(self, data: Any) -> str:
        if self.encoding:
            return self.encoding
        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(
            data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True
        )
        return found["encoding"] or "utf-8"


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _list_folder(folder: Path, encoding: str | None) -> list[Source]:
    return [Source.at(path, encoding) for path in folder.iterdir() if not _is_hidden(path.name)]


def _unpacked(source: Source) -> Source:
    """What a compressed file holds: an archive with a single entry stands for that entry."""
    if source.suffix in (".gz", ".tgz"):
        inner = source.stem + (".tar" if source.suffix == ".tgz" else "")
        opener = partial(_gunzip, source)
        return _unpacked(Source(source.name, inner, opener, encoding=source.encoding))  # type: ignore[arg-type]
    if source.suffix not in (".zip", ".tar"):
        return source
    with source.open() as stream:
        members = _zip_members(stream) if source.suffix == ".zip" else _tar_members(stream)
    entries = [(PurePosixPath(name).parts, opener) for name, opener in members.items()]
    visible = [(parts, opener) for parts, opener in entries if not any(map(_is_hidden, parts))]
    folder = _archive_folder(source.name, source.stem, visible, source.encoding)
    return next(iter(folder.children.values())) if len(folder.children) == 1 else folder


@contextmanager
def _gunzip(source: Source) -> Iterator[gzip.GzipFile]:
    with source.open() as packed, gzip.GzipFile(fileobj=packed) as stream:
        yield stream


def _zip_members(stream: IO[bytes]) -> dict[str, Opener]:
    archive = zipfile.ZipFile(io.BytesIO(stream.read()))
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise zipfile.BadZipFile("it needs a password")
    return {e.filename: partial(archive.open, e) for e in archive.infolist() if not e.is_dir()}


def _tar_members(stream: IO[bytes]) -> dict[str, Opener]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        files = ((entry.name, archive.extractfile(entry)) for entry in archive if entry.isfile())
        return {name: partial(io.BytesIO, file.read()) for name, file in files if file}


def _archive_folder(
    name: str, filename: str, entries: list[tuple[tuple[str, ...], Opener]], encoding: str | None
) -> Source:
    children, below = [], defaultdict(list)
    for (first, *rest), opener in entries:
        if rest:
            below[first].append((tuple(rest), opener))
        else:
            children.append(_unpacked(Source(f"{name}/{first}", first, opener, encoding=encoding)))
    children += [_archive_folder(f"{name}/{n}", n, inside, encoding) for n, inside in below.items()]
    return Source(name, filename, None, lambda: children, encoding)
