"""What every command has in common: groups of options, --import, its help, and how it ends."""

import importlib.util
import inspect
import os
import signal
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import Any

from typer import Option
from typer.core import TyperCommand

from hetnet.cli.addresses import restored
from hetnet.cli.terminal import controls_escaped
from hetnet.core.errors import InputError
from hetnet.core.overwriting import inputs_protected, note_input

# What a shell reports of a program that a closed pipe has ended.
CLOSED_PIPE = 141
_OUTPUT_PARAMETERS = ("out", "report", "save_sample", "counts", "prisma", "curve")
# Windows has no SIGHUP, the signal of a closed terminal.
_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
# What --import named for the command that is running.
imported: list[str] = []


def option(usage: str, help: str, default: Any = None, **checks: Any) -> Any:
    """An option as --help shows it, such as "-o --out FILE". Without a flag it has its name."""
    flags = [word for word in usage.split() if word.startswith("-")]
    metavar = next((word for word in usage.split() if word not in flags), None)
    return Option(default, *flags, metavar=metavar, help=help, **checks)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take dataclasses of options, whose fields Typer sees as parameters.

    A group may hold others. The first line of its docstring is its heading in --help.
    """

    @wraps(command)
    def run(**values: Any) -> None:
        _called(command, {name: restored(value) for name, value in values.items()})

    flat, headings, takers = [], {}, list[Any]([command, _common])
    for taker in takers:
        for parameter in inspect.signature(taker).parameters.values():
            if is_dataclass(parameter.annotation):
                takers.append(parameter.annotation)
            else:
                flat.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
                headings[parameter.name] = _heading(taker) if is_dataclass(taker) else "Options"
    run.__annotations__ = {p.name: p.annotation for p in flat}
    vars(run).update(__signature__=inspect.Signature(flat), headings=headings)
    return run


def _called(taker: Any, values: dict[str, Any]) -> Any:
    arguments = {
        name: _called(p.annotation, values) if is_dataclass(p.annotation) else values[name]
        for name, p in inspect.signature(taker).parameters.items()
    }
    return taker(**arguments)


def _heading(group: Any) -> str:
    return group.__doc__.partition("\n")[0].removesuffix(".")


def _common(
    imports: list[str] | None = option("--import MODULE", "A module or .py file of parts; repeat."),
) -> None:
    """Every command takes these."""


class Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        try:
            with inputs_protected(), controls_escaped():
                _note_named_files(ctx.params)
                imported.clear()
                for module in ctx.params["imports"] or ():
                    import_parts(module)
                    imported.append(module)
                return super().invoke(ctx)
        except BrokenPipeError:
            sys.exit(CLOSED_PIPE)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (p for p in self.params if p.param_type_name == "argument")
        return ["[OPTIONS]", *map(_usage, arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        headings = getattr(self.callback, "headings", {})
        sections: dict[str, list[Any]] = defaultdict(list, Arguments=[], Options=[])
        for parameter in self.get_params(ctx):
            if parameter.param_type_name == "argument":
                sections["Arguments"].append((_name(parameter), vars(parameter).get("help") or ""))
            elif record := parameter.get_help_record(ctx):
                sections[headings.get(parameter.name, "Options")].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def import_parts(name: str) -> None:
    """Run a file, or import a module. Neither hides an installed package of the same name."""
    file = Path(name if name.endswith(".py") else f"{name}.py").absolute()
    is_file = name.endswith(".py") or file.is_file()
    sys.path.append(str(file.parent if is_file else Path.cwd()))
    try:
        if is_file:
            note_input(file)
            spec: Any = importlib.util.spec_from_file_location(f"imported_{file.stem}", file)
            sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[spec.name])
        else:
            importlib.import_module(name)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file)]
        problem = f"--import failed with {type(error).__name__}: {error}"
        cure = "Give a .py file or a module that Python can run."
        raise InputError(
            problem, file=name, line=lines[-1] if lines else None, cure=cure
        ) from error


def _note_named_files(parameters: dict[str, Any]) -> None:
    """So that writing over one is refused before any work. Readers note what else they open."""
    for name, given in parameters.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            is_file = isinstance(value, str | os.PathLike) and os.path.isfile(value)
            if is_file and name not in _OUTPUT_PARAMETERS:
                note_input(value)


def _name(argument: Any) -> str:
    return (argument.metavar or argument.name.upper()).strip("[].")


def _usage(argument: Any) -> str:
    name = _name(argument) + "..." * (argument.nargs != 1)
    return name if argument.required else f"[{name}]"


def unwind_on_signals() -> None:
    """End as on Ctrl-C, so that half-written files are removed and worker processes stop."""
    for ending in _heeded(_ENDINGS):
        signal.signal(ending, lambda number, frame: sys.exit(128 + number))


@contextmanager
def ended_at_once() -> Iterator[None]:
    """Let signals end the process directly, for work that never returns to Python to see them."""
    handlers = {n: signal.signal(n, signal.SIG_DFL) for n in _heeded([signal.SIGINT, *_ENDINGS])}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _heeded(numbers: list[signal.Signals]) -> list[signal.Signals]:
    """A signal that the caller has switched off, as nohup does, stays off."""
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
