"""What an output may not replace: a decision log, or a file that the same command reads."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG

from hetnet.core.addresses import Address, place_named
from hetnet.core.errors import InputError

LOG_SUFFIX = ".decisions.sqlite"
# A decision log has this as its SQLite application id, whatever its name.
LOG_MARK = b"hnDL"
# How the files of SQLite and DuckDB start.
_DATABASE = re.compile(rb"SQLite format 3\0|.{8}DUCK.{0,7}\0", re.DOTALL)
# A file's device and inode, which all its names and links share.
_FileId = tuple[int, int]


@dataclass
class _Files:
    """The files of one command, each under the name that it was given."""

    inputs: dict[_FileId, str] = field(default_factory=dict)
    outputs: dict[_FileId, str] = field(default_factory=dict)
    replaceable: set[_FileId] = field(default_factory=set)
    is_active: bool = True

    def check(self, file: _FileId) -> None:
        is_both = file in self.inputs and file in self.outputs
        if is_both and self.is_active and file not in self.replaceable:
            read, written = self.inputs[file], self.outputs[file]
            problem = "this is one of the inputs" + f" ({read})" * (read != written)
            raise InputError(problem, file=written, cure="Write to another file.")


# No ContextVar, as the command's other threads read files too.
_commands: list[_Files] = []


@contextmanager
def inputs_protected() -> Iterator[None]:
    """In this block, a file noted as an input and as an output is refused, in either order."""
    _commands.append(_Files())
    try:
        yield
    finally:
        _commands.pop()


def stop_protecting() -> None:
    """For a command that runs on, as a server does: new files take the ids of removed ones."""
    for files in _commands:
        files.is_active = False


def note_input(place: str | os.PathLike[str] | int) -> None:
    """The command reads this file, all in this folder, or the file behind this descriptor."""
    for files in _commands:
        if file := _file_id(place):
            files.inputs.setdefault(file, "standard input" if place == 0 else str(place))
            files.check(file)
        elif not isinstance(place, int):
            for folder, _, names in os.walk(place):
                for name in names:
                    note_input(Path(folder, name))


def note_output(path: str | os.PathLike[str]) -> None:
    """The command will write this file. A decision log is refused outside a command too."""
    if isinstance(address := place_named(path), Address):
        raise InputError("no file can be written to an address", file=address, cure="Name a file.")
    if _is_log(Path(path)):
        problem = "this is a decision log, or another database"
        raise InputError(problem, file=path, cure="Write to another file.")
    for files in _commands:
        if file := _file_id(path):
            files.outputs[file] = str(path)
            files.check(file)


def allow_replacing(path: str | os.PathLike[str]) -> None:
    """The command may write over this input."""
    for files in _commands:
        if file := _file_id(path):
            files.replaceable.add(file)


def _file_id(place: str | os.PathLike[str] | int) -> _FileId | None:
    with suppress(OSError, ValueError):
        status = os.stat(place)
        if S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _is_log(path: Path) -> bool:
    """By its name, as it may be damaged or not made yet; else by its first bytes."""
    target = os.path.realpath(path).removesuffix("-journal")
    if target.endswith(LOG_SUFFIX) or path.name.endswith(LOG_SUFFIX):
        return True
    if _file_id(target):
        with suppress(OSError), open(target, "rb") as stream:
            return bool(_DATABASE.match(stream.read(20)))
    return False
