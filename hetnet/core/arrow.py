"""Between Arrow's arrays, NumPy's and Python's strings.

Arrow's own conversions import pandas, which takes longer than reading a small file.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

_AT_ONCE = 16_384


def texts_of(texts: Iterable[str] | pa.Array | pa.ChunkedArray) -> pa.Array:
    """Strings as one array of `large_string`. Half of a surrogate pair becomes a question mark."""
    if isinstance(texts, pa.ChunkedArray):
        return texts.cast(pa.large_string()).combine_chunks()
    if isinstance(texts, pa.Array):
        return texts if pa.types.is_large_string(texts.type) else texts.cast(pa.large_string())
    strings = texts if isinstance(texts, list) else list(texts)
    data, sizes = bytearray(), np.zeros(len(strings) + 1, np.int64)
    for start in range(0, len(strings), _AT_ONCE):
        part: list[Any] = strings[start : start + _AT_ONCE]
        if all(map(str.isascii, part)):
            data += "".join(part).encode()
        else:
            part = [text.encode(errors="replace") for text in part]
            data += b"".join(part)
        sizes[start + 1 :][: len(part)] = np.fromiter(map(len, part), np.int64, len(part))
    buffers = pa.py_buffer(sizes.cumsum()), pa.py_buffer(data)
    return pa.LargeStringArray.from_buffers(len(strings), *buffers)


def numbers_of(array: pa.Array) -> np.ndarray:
    """Numbers or truth values, of which none is null."""
    if pa.types.is_boolean(array.type):
        return numbers_of(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


def taken(array: pa.Array, places: Sequence[int] | np.ndarray) -> pa.Array:
    data = pa.py_buffer(np.ascontiguousarray(places, np.int64))
    return array.take(pa.Array.from_buffers(pa.int64(), len(places), [None, data]))


def replaced(array: pa.Array, places: Sequence[int] | np.ndarray, values: pa.Array) -> pa.Array:
    """With other values in some places."""
    if not len(places):
        return array
    sources = np.arange(len(array))
    sources[places] = len(array) + np.arange(len(places))
    return taken(pa.concat_arrays([array, values]), sources)


def coded(array: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct values as they first occur, and the place of each value among them.

    >>> values, places = coded(texts_of("bab"))
    >>> values.to_pylist(), places.tolist()
    (['b', 'a'], [0, 1, 0])
    """
    found = array.dictionary_encode(null_encoding="encode")
    # All chunks share one dictionary.
    parts = getattr(found, "chunks", [found]) or [found.combine_chunks()]
    return parts[0].dictionary, np.concatenate([numbers_of(part.indices) for part in parts])


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Whether each text holds a pattern of RE2, whose classes such as \\w know only ASCII."""
    import pyarrow.compute as pc

    return numbers_of(pc.match_substring_regex(texts, pattern))


def release_memory() -> None:
    """Allocators keep what was freed in small pieces, where no large array can use it."""
    pa.system_memory_pool().release_unused()
    pa.default_memory_pool().release_unused()
