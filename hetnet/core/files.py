"""Writing files so that they appear whole or not at all, and stay harmless in a spreadsheet."""

import csv
import io
import os
import re
import secrets
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, TextIO

from hetnet.core.errors import InputError
from hetnet.core.overwriting import note_output

PathLike = str | os.PathLike[str]

# Quotes before the formula count too, so that a cell which starts with '= also comes back whole.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+@-])")
_NUMBER = re.compile(r"-\d+(?:\.\d+)?(?:[eE][+-]?\d+)?")


def check_suffix(path: PathLike, suffixes: Sequence[str], what: str) -> None:
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        problem = f"{what} cannot be written as {suffix or 'a file without a suffix'}"
        raise InputError(problem, file=path, cure=f"Use one of {', '.join(suffixes)}.")


def names_in_zip(path: PathLike) -> list[str]:
    """None at all if it is no zip archive that can be read."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return []


@contextmanager
def atomic_output(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` only if the block ends without an error."""
    note_output(path)
    with _draft_of(path) as (draft, target):
        # Renaming would put a file in the place of a device or a pipe.
        if target.exists() and not target.is_file():
            raise InputError("it is not an ordinary file", file=path, cure="Choose another name.")
        with draft.open("xb") as stream:
            yield stream
            if not stream.closed:
                stream.flush()
                os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def atomic_folder(path: PathLike, replace: bool = False) -> Iterator[Path]:
    """A folder that takes the place of `path` when the block ends without an error.

    Without `replace`, the path must be new or an empty folder.
    """
    if not replace and (Path(path).is_file() or any(Path(path).glob("*"))):
        raise InputError("it exists already", file=path, cure="Remove it, or choose another name.")
    # No rename replaces a folder, so the earlier one stands aside until the new is in place.
    with _draft_of(path) as (draft, target), _draft_of(path) as (earlier, _):
        draft.mkdir()
        yield draft
        try:
            if target.exists():
                target.rename(earlier)
            draft.rename(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)


@contextmanager
def atomic_path(path: PathLike, keep: bool = True) -> Iterator[Path]:
    """Where a library may make the new file `path`, which appears if the block ends well."""
    with _draft_of(path) as (draft, target):
        draft.mkdir()
        yield draft / target.name
        if keep and target.exists():
            raise InputError("another program has made it meanwhile", file=path, cure="Try again.")
        if keep:
            (draft / target.name).rename(target)


@contextmanager
def _draft_of(path: PathLike) -> Iterator[tuple[Path, Path]]:
    target = Path(path).resolve()
    draft = target.parent / f".{target.name[:50]}.{secrets.token_hex(4)}.part"
    try:
        yield draft, target
    except OSError as error:
        raise InputError(
            f"it cannot be written: {error.strerror or error}",
            file=path,
            cure="Check that the folder exists, is writable and has room.",
        ) from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()


@contextmanager
def as_text(stream: BinaryIO) -> Iterator[TextIO]:
    """Write UTF-8 text to a binary stream, leaving the stream open."""
    text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
    try:
        yield text
    finally:
        text.detach()


def csv_writer(text: TextIO, delimiter: str = ",") -> Any:
    """A `csv.writer` whose lines end in a line feed alone."""
    # Before Python 3.13, a carriage return in a cell is quoted only if lines end with one.
    lines = SimpleNamespace(write=lambda line: text.write(line.removesuffix("\r\n") + "\n"))
    return csv.writer(lines, delimiter=delimiter)


def guard_cell(cell: str) -> str:
    """Quote a cell that a spreadsheet would run as a formula.

    >>> guard_cell("=1+1"), guard_cell("-1")
    ("'=1+1", '-1')
    """
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguard_cell(cell: str) -> str:
    """Undo `guard_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
