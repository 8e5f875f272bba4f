"""What there is to read: a file or folder, on disk or packed in another, or an address."""

from __future__ import annotations

import hashlib
import io
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from hetnet.core.addresses import Address, place_named
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.core.overwriting import note_input
from hetnet.formats import charsets, limits
from hetnet.formats.packing import ARCHIVES, DECOMPRESSORS, Opener, Unpacker, damage_reported

_HEAD = 16_384
_CHUNK = 1 << 20
# How much of a file the guess of its encoding is based on.
_SAMPLE = 32 << 20


@dataclass(eq=False)
class Source:
    """Readers see only this, so each of them reads `.gz`, `.zip` and `.tar.gz` alike."""

    # The place, for messages.
    name: str
    # The last part of the place, less any `.gz`.
    filename: str
    _opener: Opener | None = None
    _lister: Callable[[], list[Source]] = field(default=list)
    # The encoding that the user or the format names.
    encoding: str | None = None
    # The number of bytes, where that is known without reading them.
    _size: int = 0
    # The file on disk, unless this is packed inside another.
    _path: Path | None = None
    # The server of a source that has no bytes.
    address: Address | None = None
    _folder: Source | None = field(default=None, repr=False)
    # The `Format` of a source that brings its own.
    format: Any = None
    # The compressed file on disk that this is.
    _packed: Source | None = field(default=None, repr=False)

    @classmethod
    def at(cls, path: PathLike, encoding: str | None = None) -> Source:
        """A file or folder. Only `load` takes an address, so no stored name can lead to one."""
        if isinstance(path := place_named(path), Address):
            raise _no_file(path)
        place, name = Path(path), str(path)
        _check_encoding(encoding, None)
        with damage_reported(name):
            if place.is_dir():
                inside = partial(_list_folder, place, encoding)
                return cls(name, place.resolve().name, None, inside, encoding)
            if not place.exists():
                cure = "Check the name and folder."
                raise InputError("there is no such file", file=path, cure=cure)
            opener, size = partial(place.absolute().open, "rb"), place.stat().st_size
        source = cls(name, place.name, opener, encoding=encoding, _size=size, _path=place)
        if not place.is_file():
            # A pipe can be read only once.
            return cls.of_bytes(source.bytes(), name, encoding)
        return _unpacked(source, Unpacker(name, size))

    @classmethod
    def of_bytes(cls, data: bytes, name: str, encoding: str | None = None) -> Source:
        source = cls(name, Path(name).name, partial(io.BytesIO, data), encoding=encoding)
        return _unpacked(source, Unpacker(name, len(data)))

    @classmethod
    def of_address(cls, address: Address, encoding: str | None = None) -> Source:
        def refuse() -> IO[bytes]:
            raise _no_file(address)

        return cls(str(address), address.name, refuse, encoding=encoding, address=address)

    def __str__(self) -> str:
        return self.name

    @property
    def is_folder(self) -> bool:
        return self._opener is None

    @property
    def is_on_disk(self) -> bool:
        """Whether it is a file by itself, and not packed."""
        return self._path is not None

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
        for child in sorted(self._lister(), key=str):
            child._folder = self
            # A file and its compressed copy have one file name.
            found[child.name if child.filename in found else child.filename] = child
        return found

    @contextmanager
    def open(self, *, peek: bool = False) -> Iterator[IO[bytes]]:
        """The bytes as a stream. Damage that shows while reading becomes an InputError.

        A `peek` at a file of a folder, which may yet be passed over, does not make it an input.
        """
        if self._path and not peek:
            note_input(self._path)
        if self._opener is None:
            raise InputError("this is a folder, not a file", file=self, cure="Name a file in it.")
        with damage_reported(self.name), self._opener() as stream:
            yield stream

    @contextmanager
    def open_content(self) -> Iterator[IO[bytes]]:
        """Like `open`, from after the byte-order mark."""
        with self.open() as stream:
            stream.read(len(self.byte_order_mark))
            yield stream

    @contextmanager
    def on_disk(self, *companions: str) -> Iterator[Path]:
        """A path with these bytes, for a library that opens files itself.

        A packed file is copied, with the files beside it whose names add one of the `companions`.
        """
        if self._path:
            note_input(self._path)
            yield self._path.resolve()
            return
        beside = self._folder.children if self._folder else {}
        found = {
            end: beside[self.filename + end] for end in companions if self.filename + end in beside
        }
        with tempfile.TemporaryDirectory(prefix="hetnet-") as folder:
            for end, source in ({"": self} | found).items():
                with source.open() as stream, Path(folder, f"data{end}").open("wb") as copy:
                    shutil.copyfileobj(stream, copy, _CHUNK)
            yield Path(folder, "data")

    def bytes(self, most: int = -1) -> Any:
        """All the bytes, or the first few."""
        with self.open(peek=most >= 0) as stream:
            if most >= 0:
                return stream.read(most)
            data = io.BytesIO()
            limits.check_whole_file(self._size, self)
            while data.write(stream.read(_CHUNK)):
                limits.check_whole_file(data.tell(), self)
            return data.getvalue()

    def text(self) -> str:
        """The whole text, with no byte-order mark and its line ends as they are."""
        data = self.bytes().removeprefix(self.byte_order_mark)
        try:
            return data.decode(self._announced_charset)
        except UnicodeError as error:
            raise self._undecodable(data.count(b"\n", 0, getattr(error, "start", 0)) + 1) from error

    def lines(self) -> Iterator[str]:
        """The lines of the text with their ends, one at a time."""
        with self.open_content() as stream:
            text = io.TextIOWrapper(stream, self._announced_charset, newline="")
            number, longest = 0, limits.LINE
            try:
                for number, line in enumerate(iter(partial(text.readline, longest), ""), 1):
                    if len(line) == longest:
                        limits.check_line(longest, self, number)
                    yield line
            except UnicodeError as error:
                # The decoder works a block ahead of the lines.
                ahead = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise self._undecodable(number + ahead.count(b"\n") + 1) from error

    def blocks(self, length: int) -> Iterator[str]:
        """The text as runs of whole lines, of about so many characters."""
        with self.open_content() as stream:
            text, line = io.TextIOWrapper(stream, self._announced_charset, newline=""), 1
            try:
                while block := text.read(length):
                    block += (rest := text.readline(limits.LINE))
                    limits.check_line(len(rest), self, line := line + block.count("\n"))
                    yield block
            except UnicodeError as error:
                ahead = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise self._undecodable(line + ahead.count(b"\n")) from error

    @cached_property
    def size(self) -> int:
        """The number of bytes, once unpacked."""
        with self.open() as stream:
            return self._size or sum(map(len, iter(partial(stream.read, _CHUNK), b"")))

    @cached_property
    def bulk(self) -> float:
        """About the number of bytes once unpacked, with those inside a folder; found quickly."""
        if self.is_folder:
            return sum(child.bulk for child in self.children.values())
        if self._size or self.address:
            return self._size
        if (packed := self._packed) is None:
            return self.size
        # The rest will grow as much as the start does.
        with packed.open(peek=True) as raw, DECOMPRESSORS[packed.suffix].open(raw) as stream:
            return len(stream.read(_SAMPLE)) * packed._size / max(1, raw.tell())

    @cached_property
    def charset(self) -> str:
        """The encoding of what follows the byte-order mark: as stated or named, else guessed."""
        return self._stated_charset or self._guess(_SAMPLE)

    @property
    def is_encoding_guessed(self) -> bool:
        """Whether `charset` may be wrong. Bytes that are valid Unicode leave no such doubt."""
        return not (self._stated_charset or self.charset.startswith("utf"))

    @property
    def byte_order_mark(self) -> Any:
        """The bytes of the mark that the file starts with; none if it has no mark."""
        return charsets.byte_order_mark(self._start)

    def as_unicode(self) -> Source:
        """For a format that fixes its encoding: the same file, with UTF-8 in place of a guess."""
        return replace(self, encoding=self._stated_charset or "utf-8")

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart; empty for a folder."""
        if self.is_folder:
            return ""
        start = self.bytes(_HEAD).removeprefix(self.byte_order_mark)
        return start.decode(self._stated_charset or self._guess(_HEAD), errors="replace")

    @cached_property
    def digest(self) -> str:
        """A short fingerprint of the bytes: the scope of ids that mean nothing outside the file."""
        if self.address:
            return hashlib.sha256(self.name.encode(errors="replace")).hexdigest()[:12]
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:12]  # type: ignore[call-overload]

    @cached_property
    def _start(self) -> Any:
        return self.bytes(256)

    @cached_property
    def _stated_charset(self) -> str | None:
        return _check_encoding(charsets.stated_charset(self._start, self.encoding), self)

    def _guess(self, size: int) -> str:
        return charsets.guessed_charset(self.bytes(size + 1), size)

    @cached_property
    def _announced_charset(self) -> str:
        if self.is_encoding_guessed:
            notice(f"{self} is read as {self.charset}. If accents look wrong, set --encoding.")
        return self.charset

    def _undecodable(self, line: int) -> InputError:
        cure = "Name its encoding with --encoding, or save it as UTF-8."
        return InputError(f"it is not {self.charset} text", file=self, line=line, cure=cure)


def _no_file(address: Address) -> InputError:
    return InputError("an address cannot stand here", file=address, cure="Name a file.")


def _check_encoding(encoding: str | None, source: Source | None) -> str | None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        cure = "Name another with --encoding, such as utf-8."
        raise InputError(f"there is no encoding {encoding!r}", file=source, cure=cure) from error
    return encoding


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _list_folder(folder: Path, encoding: str | None) -> list[Source]:
    above = (parent.resolve() for parent in folder.absolute().parents)
    if folder.is_symlink() and folder.resolve() in above:
        raise InputError("this link leads to a folder above it", file=folder, cure="Remove it.")
    with damage_reported(str(folder)):
        return [Source.at(path, encoding) for path in folder.iterdir() if not _is_hidden(path.name)]


def _unpacked(source: Source, unpacker: Unpacker, depth: int = 0) -> Source:
    """What a compressed file holds: an archive with a single entry stands for that entry."""
    if source.suffix not in (*DECOMPRESSORS, *ARCHIVES):
        return source
    if depth >= limits.ARCHIVE_DEPTH:
        problem = f"it is packed more than {limits.ARCHIVE_DEPTH} times over"
        raise InputError(problem, file=source, cure="Unpack it first.")
    if source.suffix in DECOMPRESSORS:
        filename = source.stem + (".tar" if source.suffix == ".tgz" else "")
        opener = unpacker.decompressed(source.open, source.suffix)
        inner = Source(source.name, filename, opener, encoding=source.encoding)
        inner._packed = source if source._size else None
        return _unpacked(inner, unpacker, depth + 1)

    def folder(name: str, filename: str, entries: list[tuple[tuple[str, ...], Opener]]) -> Source:
        children, below = [], defaultdict(list)
        for (first, *rest), opener in entries:
            if rest:
                below[first].append((tuple(rest), opener))
            else:
                member = Source(f"{name}/{first}", first, opener, encoding=source.encoding)
                children.append(_unpacked(member, unpacker, depth + 1))
        children += [folder(f"{name}/{part}", part, inside) for part, inside in below.items()]
        return Source(name, filename, None, lambda: children, source.encoding)

    members = unpacker.members(source.bytes(), source.suffix)
    entries = [(PurePosixPath(name.replace("\\", "/")).parts, o) for name, o in members.items()]
    visible = [(parts, o) for parts, o in entries if parts and not any(map(_is_hidden, parts))]
    if any(len(parts) > limits.FOLDER_DEPTH for parts, _ in visible):
        problem = f"its folders are nested more than {limits.FOLDER_DEPTH} deep"
        raise InputError(problem, file=source, cure="Pack only the folder with the data.")
    top = folder(source.name, source.stem, visible)
    return next(iter(top.children.values())) if len(top.children) == 1 else top
