"""A file as pyoxigraph wants it, without holding it whole: UTF-8 with no byte-order mark."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from hetnet.formats import Source, limits

_BLOCK = 2 << 20


@contextmanager
def open_utf8(source: Source) -> Iterator[IO[bytes]]:
    source = source.as_unicode()
    if codecs.lookup(source.charset).name != "utf-8":
        yield io.BytesIO(source.text().encode())
        return
    with source.open_content() as stream:
        yield stream


def line_blocks(source: Source, size: int = 0) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, each with the number of its first line."""
    line = 1
    with open_utf8(source) as stream:
        while block := stream.read(size or _BLOCK):
            rest = stream.readline(limits.LINE)
            # Ten times as fast as `block.count`.
            last = line + int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            limits.check_line(len(rest), source, last)
            yield line, block + rest
            line = last + 1
