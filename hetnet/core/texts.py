"""Many strings in one Arrow column, where each costs its bytes and eight more."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pyarrow as pa

from hetnet.core.arrow import replaced, taken, texts_of

_AT_ONCE = 16_384
# So many texts may be Python's strings, which take ten times the room, but need no import.
_FEW = 20_000
# Fewer are quicker to read one by one.
_SINGLY = 1000


class Texts(Sequence[str]):
    """An immutable list of strings. `arrow` is the same as an array of `large_string`.

    >>> texts = Texts(["a", "é"]) + ["b"]
    >>> texts[1], texts.take([2, 0]), texts.positions["b"], texts.replaced({0: "z"})
    ('é', ['b', 'a'], 2, Texts(['z', 'é', 'b']))
    """

    def __init__(self, texts: Iterable[str] | pa.Array | pa.ChunkedArray = ()) -> None:
        self._hold(texts_of(texts))
        # The hashes of the first texts, which a longer column takes over.
        self._hashes = _NO_HASHES

    def _hold(self, arrow: pa.Array) -> None:
        self.arrow = arrow
        _, offsets, data = arrow.buffers()
        bounds = memoryview(offsets).cast("q")[arrow.offset : arrow.offset + len(arrow) + 1]
        self._starts, self._ends, self._data = bounds[:-1], bounds[1:], memoryview(data or b"")

    def __len__(self) -> int:
        return len(self._ends)

    @overload
    def __getitem__(self, place: int | np.integer[Any]) -> str: ...

    @overload
    def __getitem__(self, place: slice) -> list[str]: ...

    def __getitem__(self, place: Any) -> Any:
        if type(place) is slice:
            return self.arrow[place].to_pylist()
        return str(self._data[self._starts[place] : self._ends[place]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self[n : n + _AT_ONCE] for n in range(0, len(self), _AT_ONCE))

    def __add__(self, more: Iterable[str] | pa.Array) -> Texts:
        if not len(more := texts_of(more)):
            return self
        both = self._followed_by(more)
        both._hashes = self._hashes
        return both

    def _followed_by(self, more: pa.Array) -> Texts:
        if len(self) > _FEW > len(more):
            return _Longer(self, Texts(more))
        return Texts(pa.concat_arrays([self.arrow, more]) if len(self) else more)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Texts):
            is_alike = len(self) == len(other) and (not len(self) or self[0] == other[0])
            return self is other or (is_alike and bool(self.arrow.equals(other.arrow)))
        return isinstance(other, list) and self[:] == other

    def __repr__(self) -> str:
        return f"Texts({self[:]})" if len(self) < 20 else f"<Texts: {len(self):,}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, (self.arrow,)

    def take(self, places: Sequence[int] | np.ndarray) -> list[str]:
        """The texts in these places."""
        if len(places) < _SINGLY or len(places) + len(self) < _FEW:
            return list(map(self.__getitem__, np.asarray(places, int).tolist()))
        return self.arrow_at(places).to_pylist()

    def arrow_at(self, places: Sequence[int] | np.ndarray) -> pa.Array:
        """As `take`, without making a Python string."""
        return taken(self.arrow, places)

    def replaced(self, texts: Mapping[int, str]) -> Texts:
        """With other texts in some places."""
        if self.take(list(texts)) == list(texts.values()):
            return self
        if len(self) < _FEW:
            return Texts(map(texts.get, count(), self))
        return Texts(replaced(self.arrow, list(texts), texts_of(texts.values())))

    def places_in(self, other: Texts) -> np.ndarray:
        """The first place of each text in another column; -1 where it has none."""
        import pyarrow.compute as pc

        return pc.index_in(self.arrow, other.arrow).fill_null(-1).to_numpy()

    def are_blank(self, places: np.ndarray) -> np.ndarray:
        """Whether the texts in these places hold nothing but spaces."""
        starts, ends = np.asarray(self._starts)[places], np.asarray(self._ends)[places]
        is_blank = starts == ends
        firsts = np.frombuffer(self._data, np.uint8)[starts[~is_blank]]
        unclear = np.flatnonzero(~is_blank)[(firsts <= ord(" ")) | (firsts > ord("~"))]
        is_blank[unclear] = list(map(str.isspace, self.take(places[unclear])))
        return is_blank

    @property
    def sizes(self) -> np.ndarray:
        """The number of bytes of each text."""
        return np.subtract(self._ends, self._starts)

    @cached_property
    def positions(self) -> Mapping[str, int]:
        """The place of each text; the last, for one that repeats."""
        if len(self) - len(self._hashes[0]) > _FEW:
            hashes = np.fromiter(map(hash, self), np.int64, len(self))
            order = np.argsort(hashes).astype(np.int32)
            self._hashes = hashes[order].data, order.data
        hashed = len(self._hashes[0])
        rest = dict(zip(self[hashed:], count(hashed)))
        # A column of its own, as a cycle would keep the bytes until the collector runs.
        return _Positions(Texts(self.arrow), *self._hashes, rest) if hashed else rest


class _Longer(Texts):
    """A long column and a few more texts. Nothing is copied until they are read as a whole."""

    def __init__(self, first: Texts, rest: Texts) -> None:
        self._parts: tuple[Texts, ...] = first, rest
        self._length = len(first) + len(rest)

    def __len__(self) -> int:
        return self._length

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in ("arrow", "_starts", "_ends", "_data"):
                raise AttributeError(name)
            if parts := self._parts:
                self._hold(pa.concat_arrays([part.arrow for part in parts]))
                self._parts = ()
            return vars(self)[name]

        def __getitem__(self, place):
            if not (parts := self._parts) or type(place) is slice:
                return super().__getitem__(place)
            place, size = range(self._length)[place], len(parts[0])
            return parts[0][place] if place < size else parts[1][place - size]

    def _followed_by(self, more: pa.Array) -> Texts:
        if parts := self._parts:
            return parts[0]._followed_by((parts[1] + more).arrow)
        return super()._followed_by(more)

    def arrow_at(self, places: Sequence[int] | np.ndarray) -> pa.Array:
        is_few = self._parts and len(places) < _SINGLY
        return texts_of(self.take(places)) if is_few else super().arrow_at(places)


_NO_HASHES = memoryview(b""), memoryview(b"")


class _Positions(Mapping[str, int]):
    """Finds a text by its hash, in 12 bytes for each."""

    def __init__(
        self, texts: Texts, hashes: memoryview, order: memoryview, rest: dict[str, int]
    ) -> None:
        self._texts, self._hashes, self._order, self._rest = texts, hashes, order, rest

    def get(self, text: Any, default: Any = None) -> Any:
        if text in self._rest:
            return self._rest[text]
        hashes, wanted, found = self._hashes, hash(text), -1
        rank = bisect_left(hashes, wanted)
        while rank < len(hashes) and hashes[rank] == wanted:
            if self._texts[place := self._order[rank]] == text:
                found = max(found, place)
            rank += 1
        return default if found < 0 else found

    def __getitem__(self, text: str) -> int:
        if (place := self.get(text)) is None:
            raise KeyError(text)
        return place

    def __contains__(self, text: object) -> bool:
        return self.get(text) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(self._texts))

    def __len__(self) -> int:
        return len(self._texts.arrow.unique())

    def __bool__(self) -> bool:
        return True
