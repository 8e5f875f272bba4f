"""The errors that hetnet raises on purpose. Anything else is a bug."""

import difflib
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Self


class HetnetError(Exception):
    """The root of hetnet's errors: the command line prints these without a traceback."""


class InputError(HetnetError, ValueError):
    """A mistake in a file, name, query or setting, with its place and its cure.

    >>> print(InputError("no header", file="a.csv", line=1, cure="Add a row of column names."))
    a.csv, line 1: no header. Add a row of column names.
    """

    def __init__(
        self,
        problem: str,
        *,
        file: object = None,
        line: int | None = None,
        column: int | None = None,
        cure: str = "",
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.file = None if file is None else str(file)
        self.line = line
        self.column = column
        self.cure = cure

    def at(self, file: object, line: int | None = None) -> Self:
        """This error, placed in a file."""
        self.file, self.line = None if file is None else str(file), line
        return self

    def __str__(self) -> str:
        parts = (
            self.file,
            self.line and f"line {self.line}",
            self.column and f"column {self.column}",
        )
        place = ", ".join(part for part in parts if part)
        text = f"{place}: {self.problem}" if place else self.problem
        return f"{text.rstrip('.')}. {self.cure}" if self.cure else text


class MissingExtraError(HetnetError, ImportError):
    """An optional part of hetnet is not installed."""


@contextmanager
def placed(file: object, line: int | None = None) -> Iterator[None]:
    """An `InputError` inside is about this line of a file."""
    try:
        yield
    except InputError as error:
        error.at(file, line)
        raise


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a package of an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which is not installed. "
            f'In hetnet\'s folder, run: pip install ".[{extra}]"\n'
            f"Or, from anywhere: pip install {' '.join(_requirements(extra))}"
        ) from error


def _requirements(extra: str) -> list[str]:
    """An extra's packages, quoted for any shell. hetnet is on no index, so its name won't do."""
    from importlib.metadata import requires

    parts = (requirement.partition(";") for requirement in requires("hetnet") or ())
    return [f'"{package}"' for package, _, marker in parts if marker.strip("'\"").endswith(extra)]


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, listing the likeliest candidates.

    >>> print(unknown_name("relation", "autor", ["author", "venue"]))
    there is no relation 'autor'. Did you mean author? The choices are: author, venue.
    """
    choices = sorted(set(known))
    cure = suggestion(name, choices)
    cure += f"The choices are: {listed(choices, 40)}." if choices else "There are none."
    return InputError(f"there is no {kind} {name!r}", cure=cure)


def suggestion(name: str, known: Iterable[str]) -> str:
    """'Did you mean ...? ' if any known name is close, whatever its case."""
    by_lower = {choice.lower(): choice for choice in sorted(known)}
    close = difflib.get_close_matches(name.lower(), by_lower, n=3)
    return f"Did you mean {' or '.join(by_lower[choice] for choice in close)}? " if close else ""


def shortened(text: str, length: int = 40) -> str:
    """For a message or a chart. Neither a terminal nor XML may get a control character.

    >>> shortened("a\\tlong name", 6)
    'a lon…'
    """
    text = text if len(text) <= length else text[: length - 1] + "…"
    return "".join(character if character.isprintable() else " " for character in text)


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items, for a message.

    >>> listed("abcd", 2)
    'a, b and 2 more'
    """
    texts = [str(item) for item in items]
    rest = len(texts) - most
    return ", ".join(texts[:most]) + (f" and {rest:,} more" if rest > 0 else "")
