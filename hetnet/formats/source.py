"""A file or folder to read, wherever it lies: on disk, compressed, or inside an archive."""

from __future__ import annotations

import bz2
import codecs
import gzip
import hashlib
import io
import lzma
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet

from hetnet.errors import InputError
from hetnet.files import PathLike
from hetnet.formats import limits

Opener = Callable[[], Any]
_HEAD = 16_384
_CHUNK = 1 << 20
_SAMPLE = 200_000
_DECOMPRESSORS: dict[str, Any] = {".gz": gzip, ".tgz": gzip, ".bz2": bz2, ".xz": lzma}
_DAMAGE = (
    EOFError,
    NotImplementedError,
    zlib.error,
    lzma.LZMAError,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    tarfile.TarError,
)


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
        if encoding:
            try:
                "".encode(encoding)
            except LookupError as error:
                raise InputError(f"there is no encoding {encoding!r}", cure="Try utf-8.") from error
        if place.is_dir():
            inside = partial(_list_folder, place, encoding)
            return cls(str(path), place.resolve().name, None, inside, encoding)
        if not place.exists():
            raise InputError("there is no such file", file=path, cure="Check the name and folder.")
        source = cls(str(path), place.name, partial(place.open, "rb"), encoding=encoding)
        # A pipe can be read only once.
        return (
            _unpacked(source)
            if place.is_file()
            else cls.of_bytes(source.bytes(), str(path), encoding)
        )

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
        found: dict[str, Source] = {}
        for child in sorted(self.lister(), key=str):
            # A file and its compressed copy have one file name.
            found[child.name if child.filename in found else child.filename] = child
        return found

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

    @contextmanager
    def open_utf8(self) -> Iterator[IO[bytes]]:
        """A stream of UTF-8 with no byte-order mark, for files too large to hold as text."""
        start = self.bytes(_HEAD)
        is_plain = start.isascii() and 0 not in start and not self.encoding
        if is_plain or codecs.lookup(self._encoding_of(start)).name.startswith("utf-8"):
            with self.open() as stream:
                stream.read(3 * start.startswith(codecs.BOM_UTF8))
                yield stream
        else:
            yield io.BytesIO(self.text().encode())

    def line_blocks(self) -> Iterator[tuple[int, Any]]:
        """UTF-8 bytes in blocks of whole lines, each with the number of its first line."""
        line = 1
        with self.open_utf8() as stream:
            while block := stream.read(_CHUNK):
                rest = stream.readline(limits.LINE)
                if len(rest) == limits.LINE:
                    raise self._long_line(line + block.count(b"\n"))
                yield line, block + rest
                line += block.count(b"\n") + 1

    def bytes(self, most: int = -1) -> Any:
        with self.open() as stream:
            if most >= 0:
                return stream.read(most)
            is_plain = isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable()
            size = Path(stream.name).stat().st_size if is_plain else 0
            data = io.BytesIO()
            while max(size, data.tell()) <= limits.WHOLE_FILE:
                if not data.write(stream.read(_CHUNK)):
                    return data.getvalue()
        problem = f"it is larger than {limits.WHOLE_FILE / limits.GIB:g} GiB"
        raise InputError(problem, file=self, cure="Split it, or use N-Triples, which is streamed.")

    def text(self) -> str:
        """The whole text, with no byte-order mark and its line ends as they are."""
        data = self.bytes()
        try:
            return data.decode(self.charset).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise self._undecodable(line) from error

    def lines(self) -> Iterator[str]:
        """The lines of the text with their ends, one at a time."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, self.charset, newline="")
            try:
                for number, line in enumerate(iter(partial(text.readline, limits.LINE), ""), 1):
                    if len(line) == limits.LINE:
                        raise self._long_line(number)
                    yield line if number > 1 else line.removeprefix("\ufeff")
            except UnicodeError as error:
                raise self._undecodable(None) from error

    @cached_property
    def charset(self) -> str:
        """The encoding that was given, else a guess from the start and the lines beyond ASCII."""
        if self.encoding:
            return self.encoding
        with self.open() as stream:
            sample = stream.read(_HEAD) + stream.readline(_CHUNK)
            while len(sample) < _SAMPLE and 0 not in sample and (block := stream.read(_CHUNK)):
                block += stream.readline(_CHUNK)
                if not block.isascii():
                    sample += b"".join(
                        line for line in block.splitlines(True) if not line.isascii()
                    )
        return "utf-8" if sample.isascii() and 0 not in sample else self._encoding_of(sample)

    def _long_line(self, line: int) -> InputError:
        problem = f"a line is longer than {limits.LINE >> 20} MiB"
        return InputError(problem, file=self, line=line, cure="Check its format.")

    def _undecodable(self, line: int | None) -> InputError:
        cure = "Name its encoding with --encoding, or save it as UTF-8."
        return InputError(f"it is not {self.charset} text", file=self, line=line, cure=cure)

    def checked_zip(self) -> io.BytesIO:
        """The bytes of a zip file that is within the limits on archives."""
        data = self.bytes()
        with replace(self, opener=partial(io.BytesIO, data)).open() as stream:
            try:
                entries = zipfile.ZipFile(stream).infolist()
            except ValueError as error:
                raise zipfile.BadZipFile(error) from error
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError("it needs a password", file=self, cure="Unpack it first.")
        _check_expansion(self, len(data), sum(entry.file_size for entry in entries), len(entries))
        return io.BytesIO(data)

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart; empty for a folder."""
        data = b"" if self.is_folder else self.bytes(_HEAD)
        return data.decode(self._encoding_of(data), errors="replace").removeprefix("\ufeff")

    @cached_property
    def digest(self) -> str:
        """A short fingerprint of the bytes: the scope of ids that mean nothing outside the file."""
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:12]  # type: ignore[call-overload]

    def _encoding_of(self, data: Any) -> str:
        if self.encoding:
            return self.encoding
        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(
            data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True
        )
        return found["encoding"] or "utf-8"


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _list_folder(folder: Path, encoding: str | None) -> list[Source]:
    if (
        folder.resolve() in (parent.resolve() for parent in folder.absolute().parents)
        and folder.is_symlink()
    ):
        raise InputError("this link leads to a folder above it", file=folder, cure="Remove it.")
    try:
        return [Source.at(path, encoding) for path in folder.iterdir() if not _is_hidden(path.name)]
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}", file=folder) from error


def _unpacked(source: Source, depth: int = 0) -> Source:
    """What a compressed file holds: an archive with a single entry stands for that entry."""
    if source.suffix not in (*_DECOMPRESSORS, ".zip", ".tar"):
        return source
    if depth >= limits.ARCHIVE_DEPTH:
        problem = f"it is packed more than {limits.ARCHIVE_DEPTH} times over"
        raise InputError(problem, file=source, cure="Unpack it first.")
    if source.suffix in _DECOMPRESSORS:
        inner = source.stem + (".tar" if source.suffix == ".tgz" else "")
        opener = partial(_decompressed, source)
        return _unpacked(Source(source.name, inner, opener, encoding=source.encoding), depth + 1)
    members = _zip_members(source) if source.suffix == ".zip" else _tar_members(source)
    entries = [(PurePosixPath(name.replace("\\", "/")).parts, o) for name, o in members.items()]
    visible = [(parts, o) for parts, o in entries if parts and not any(map(_is_hidden, parts))]
    if any(len(parts) > limits.FOLDER_DEPTH for parts, _ in visible):
        problem = f"its folders are nested more than {limits.FOLDER_DEPTH} deep"
        raise InputError(problem, file=source, cure="Pack only the folder with the data.")
    folder = _archive_folder(source.name, source.stem, visible, source.encoding, depth + 1)
    return next(iter(folder.children.values())) if len(folder.children) == 1 else folder


def _check_expansion(source: Source, packed: int, unpacked: int, entries: int = 1) -> None:
    if unpacked > max(limits.FREE_EXPANSION, packed * limits.EXPANSION):
        problem = f"it unpacks to more than {limits.EXPANSION} times its size"
        raise InputError(problem, file=source, cure="If you trust it, unpack it first.")
    if entries > limits.ARCHIVE_ENTRIES:
        problem = f"it has more than {limits.ARCHIVE_ENTRIES:,} entries"
        raise InputError(problem, file=source, cure="Unpack it first.")


class _Metered(io.RawIOBase):
    """Decompressed bytes, which stop when they outgrow the compressed ones."""

    def __init__(self, source: Source, packed: IO[bytes], unpacked: IO[bytes]) -> None:
        self._source, self._packed, self._unpacked, self._count = source, packed, unpacked, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._count

    def readinto(self, buffer: Any) -> int:
        data = self._unpacked.read(min(len(buffer), _CHUNK))
        buffer[: len(data)] = data
        self._count += len(data)
        _check_expansion(self._source, self._packed.tell(), self._count)
        return len(data)


@contextmanager
def _decompressed(source: Source) -> Iterator[IO[bytes]]:
    with source.open() as packed, _DECOMPRESSORS[source.suffix].open(packed) as unpacked:
        yield io.BufferedReader(_Metered(source, packed, unpacked), 1 << 16)


def _zip_members(source: Source) -> dict[str, Opener]:
    archive = zipfile.ZipFile(source.checked_zip())

    def open_member(entry: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(entry)
        except ValueError as error:
            raise zipfile.BadZipFile(error) from error

    entries = (entry for entry in archive.infolist() if not entry.filename.endswith("/"))
    return {entry.filename: partial(open_member, entry) for entry in entries}


def _tar_members(source: Source) -> dict[str, Opener]:
    members: dict[str, Opener] = {}
    data = source.bytes()
    size = 0
    with (
        replace(source, opener=partial(io.BytesIO, data)).open() as stream,
        tarfile.open(fileobj=stream, mode="r:") as archive,
    ):
        for count, entry in enumerate(archive, 1):
            size += entry.size
            _check_expansion(source, len(data), size, count)
            if entry.isfile() and (file := archive.extractfile(entry)):
                members[entry.name] = partial(io.BytesIO, file.read())
    return members


def _archive_folder(
    name: str,
    filename: str,
    entries: list[tuple[tuple[str, ...], Opener]],
    encoding: str | None,
    depth: int,
) -> Source:
    children, below = [], defaultdict(list)
    for (first, *rest), opener in entries:
        if rest:
            below[first].append((tuple(rest), opener))
        else:
            member = Source(f"{name}/{first}", first, opener, encoding=encoding)
            children.append(_unpacked(member, depth))
    for part, inside in below.items():
        children.append(_archive_folder(f"{name}/{part}", part, inside, encoding, depth))
    return Source(name, filename, None, lambda: children, encoding)
