"""A user's inputs, before they are read."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from hetnet.core.addresses import Address, place_named
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.core.notices import silenced
from hetnet.formats import ReadOptions, Source
from hetnet.formats.loading import Part, load_parts, parts_of
from hetnet.formats.registry import format_at
from hetnet.graph import Graph

# The bytes for each statement in a format that is read whole, such as Turtle or RIS.
_BYTES = 60
# The fewest on disk, as for pairs of numbers in Parquet.
_DENSEST = 1


class Input:
    """What there is to read, and about how large it is in statements' worth."""

    def __init__(self, inputs: Sequence[Any], options: ReadOptions) -> None:
        self.options, self._parts = options, parts_of(inputs, options)
        # By the function that reads them in pieces.
        self.streamed: dict[Any, list[Part]] = defaultdict(list)
        self.streamed_size = 0.0
        self.held: list[Part] = []
        for item, format in self._parts:
            way = format.piecewise if format and isinstance(item, Source) else None
            if way and (size := way.size(item, options)) is not None:
                self.streamed[way.read].append((item, format))
                self.streamed_size += size
            else:
                self.held.append((item, format))

    @cached_property
    def held_size(self) -> float:
        return sum(item.bulk for item, _ in self.held if isinstance(item, Source)) / _BYTES

    @property
    def size(self) -> float:
        return self.streamed_size + self.held_size

    def load(self) -> Graph:
        return load_parts(self._parts, self.options)

    def refuse_whole(self, most: float) -> None:
        """Stop if too much is in formats that cannot be read in pieces."""
        if self.held_size > most:
            sources = [(s, f) for s, f in self.held if isinstance(s, Source) and f]
            source, format = max(sources, key=lambda part: part[0].bulk)
            raise InputError(
                f"as {format.name} it is read whole, and is too large for the memory",
                file=source,
                cure="Save it as N-Triples, CSV or Parquet, or in a database; or raise --memory.",
            )


def size_of(files: Sequence[PathLike], options: ReadOptions, small: float, held: bool) -> float:
    """Of the files that can be looked at twice, as a pipe or a download cannot.

    It is 0 if they are plainly `small`. Formats that are read whole count only with `held`.
    """
    known, on_disk = [], 0.0
    for file in files:
        if isinstance(place := place_named(file), Address):
            if format_at(place).piecewise:
                known.append(file)
                on_disk = math.inf
        elif (path := Path(file)).is_dir() or (path.is_file() and path.suffix != ".hetnet"):
            known.append(file)
            on_disk += sum(p.stat().st_size for p in (path, *path.rglob("*")) if p.is_file())
    if on_disk / _DENSEST <= max(small, 0):
        return 0
    with silenced():
        found = Input(known, replace(options, construct=None))
        return found.size if held else found.streamed_size
