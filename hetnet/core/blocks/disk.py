"""Blocks as files in a folder, of which only those in use are in memory."""

import mmap
import pickle
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from pathlib import Path
from shutil import rmtree
from typing import Any, BinaryIO

import numpy as np

from hetnet.core.blocks.backend import Backend
from hetnet.core.files import PathLike
from hetnet.core.matrices import chunks
from hetnet.core.parallel import in_threads, thread_count

# What the work on one block may take, in bytes.
_A_THREAD = 2**30
# Results wait in memory until so many for each thread are done.
_AHEAD = 4
_ALIGNMENT = 64


class Disk(Backend):
    """Works in a `folder` that its caller makes and removes, within `memory` bytes."""

    def __init__(self, folder: PathLike, memory: float = 4 * 2**30) -> None:
        self.folder, self._names = Path(folder), count()
        self.room = int(memory / 6)
        self.threads = max(1, min(thread_count(), int(memory // _A_THREAD)))

    def scatter(self, blocks: Iterable[Any]) -> "_Files":
        files = self._new_files()
        files.blocks = [files.write(number, block) for number, block in enumerate(blocks)]
        return files

    def map(self, function: Callable[..., Any], tables: Sequence["_Files"]) -> "_Files":
        files = self._new_files()
        files.blocks = list(self._run(lambda n, *own: files.write(n, function(*own)), tables))
        return files

    def exchange(
        self, send: Callable[..., Iterable[tuple[int, Any]]], tables: Sequence["_Files"]
    ) -> "_Files":
        files, received = self._new_files(), defaultdict(list)

        def write(number: int, *own: Any) -> list[tuple[int, _Record]]:
            with (files.folder / str(number)).open("wb") as file:
                return [(to, _Record.of(piece, file)) for to, piece in send(*own)]

        for sender, records in enumerate(self._run(write, tables)):
            for to, record in records:
                received[to].append((sender, record))
        files.blocks = [_Pieces(received[number]) for number in range(len(tables[0].blocks))]
        return files

    def collect(
        self, function: Callable[..., Any], tables: Sequence["_Files"], numbers: Sequence[int]
    ) -> Iterator[Any]:
        for part in chunks(len(numbers), _AHEAD * self.threads):
            yield from list(self._run(lambda _, *own: function(*own), tables, numbers[part]))

    def _run(
        self,
        work: Callable[..., Any],
        tables: Sequence["_Files"],
        numbers: Sequence[int] | None = None,
    ) -> Iterator[Any]:
        numbers = range(len(tables[0].blocks)) if numbers is None else numbers
        return in_threads(
            lambda number: work(number, *(table.blocks[number].read() for table in tables)),
            numbers,
            min(self.threads, len(numbers)),
        )

    def _new_files(self) -> "_Files":
        return _Files(self.folder / f"blocks-{id(self):x}-{next(self._names)}")


class _Files:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700)
        self.folder, self.blocks = folder, list[Any]()
        weakref.finalize(self, rmtree, folder, ignore_errors=True)

    def write(self, number: int, block: Any) -> "_Record":
        with (self.folder / str(number)).open("wb") as file:
            return _Record.of(block, file)


@dataclass(frozen=True, slots=True)
class _Record:
    """Where an object lies: its pickle, and then its arrays, which are not copied on the way."""

    path: str
    start: int
    sizes: tuple[int, ...]

    @classmethod
    def of(cls, value: Any, file: BinaryIO) -> "_Record":
        buffers, start = list[pickle.PickleBuffer](), file.tell()
        head = pickle.dumps(value, 5, buffer_callback=buffers.append)
        sizes = []
        for part in (memoryview(head), *(buffer.raw() for buffer in buffers)):
            sizes.append(file.write(part))
            file.write(bytes(-sizes[-1] % _ALIGNMENT))
        return cls(file.name, start, tuple(sizes))

    def read(self, mapped: bool = True) -> Any:
        """Of a block that is `mapped`, only the arrays that are used are read."""
        starts = list(accumulate((size + -size % _ALIGNMENT for size in self.sizes), initial=0))
        with open(self.path, "rb") as file:
            if mapped:
                data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
            else:
                data = np.fromfile(file, np.uint8, starts[-1], offset=self.start).data
        head, *arrays = (data[at : at + size] for at, size in zip(starts, self.sizes, strict=False))
        return pickle.loads(head, buffers=arrays)


@dataclass(frozen=True)
class _Pieces:
    records: list[tuple[int, _Record]]

    def read(self) -> Iterator[tuple[int, Any]]:
        # Each map would hold a file open.
        return ((sender, record.read(mapped=False)) for sender, record in self.records)
