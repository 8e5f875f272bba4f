"""How results, notices and progress look in a terminal."""

import json
import logging
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout
from functools import partial
from typing import Any, TextIO

from hetnet.core.notices import logger, tracking

_LONG_MINUTES = 2
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_CONTROL_IN_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _Notices(logging.Handler):
    """Prints each notice once, however many folds repeat it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._said:
            self._said.add(message)
            print(plain(message), file=sys.stderr)


def _with_bar(progress: Any, steps: Iterable[Any], title: str, total: int | None) -> Iterator[Any]:
    """A bar for a piece of work under way, gone when the work is done."""
    progress.start()
    bar = progress.add_task(title, total=total if total != 1 else None)
    try:
        for step in steps:
            yield step
            progress.advance(bar)
    finally:
        progress.remove_task(bar)
        if not progress.tasks:
            progress.stop()


def _with_line(
    start: float, under_way: list[str], said: set[str], steps: Iterable[Any], title: str, _: Any
) -> Iterator[Any]:
    """For a log: once a command has run for long, a line for each stage."""
    under_way.append(title)
    try:
        for step in steps:
            minutes = (time.monotonic() - start) / 60
            if minutes >= _LONG_MINUTES and under_way[0] not in said:
                said.add(under_way[0])
                print(f"{under_way[0]}, after {minutes:.0f} min.", file=sys.stderr, flush=True)
            yield step
    finally:
        under_way.remove(title)


class _Escaping:
    """A text stream that spells out control characters as JSON and Turtle do."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(_CONTROL_IN_TEXT.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def controls_escaped() -> Iterator[None]:
    """Keep users' text from steering a terminal. A pipe or a file gets the text as it is."""
    escaping: Any = _Escaping(sys.stdout)
    with redirect_stdout(escaping) if sys.stdout.isatty() else nullcontext():
        yield


@contextmanager
def reporting() -> Iterator[None]:
    """Send notices to standard error, with progress bars if that is a terminal, and else lines."""
    with ExitStack() as stack:
        logger.addHandler(notices := _Notices())
        stack.callback(logger.removeHandler, notices)
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            stack.callback(progress.live.stop)
            stack.enter_context(tracking(partial(_with_bar, progress)))
        else:
            stack.enter_context(tracking(partial(_with_line, time.monotonic(), [], set())))
        yield


def plain(value: object) -> str:
    """Text on one line that cannot steer the terminal."""
    return _CONTROL.sub(" ", str(value))


def text_width() -> int:
    return min(100, max(40, shutil.get_terminal_size().columns - 1))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def print_table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Aligned columns, numbers to the right. No cell is ever cut short."""
    body = [list(row) for row in rows]
    cells = [list(header), *([_cell(value) for value in row] for row in body)]
    widths = [max(len(row[i]) for row in cells) for i in range(len(header))]
    numeric = [any(isinstance(row[i], int | float) for row in body) for i in range(len(header))]
    for row in cells:
        columns = zip(row, widths, numeric, strict=True)
        line = "  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in columns)
        print(line.rstrip())


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.3f}"
    return f"{value:,}" if type(value) is int else plain("" if value is None else value)
