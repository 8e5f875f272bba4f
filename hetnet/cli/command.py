"""What every command has in common: groups of options, the look of its help, a closed pipe."""

import inspect
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any

from typer.core import TyperCommand

from hetnet.cli.terminal import controls_escaped
from hetnet.core.overwriting import inputs_protected, note_input

# What a shell reports of a program that a closed pipe has ended.
CLOSED_PIPE = 141
_OUTPUT_PARAMETERS = ("out", "report", "save_sample")


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take dataclasses of options, whose fields Typer sees as parameters.

    The first line of a dataclass's docstring is its heading in --help.
    """
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in parameters if is_dataclass(p.annotation)
    }

    @wraps(command)
    def run(**values: Any) -> None:
        made = {
            name: group(**{field.name: values.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**values, **made)

    flat = [
        inner.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for p in parameters
        for inner in (
            inspect.signature(groups[p.name]).parameters.values() if p.name in groups else [p]
        )
    ]
    run.__annotations__ = {p.name: p.annotation for p in flat}
    headings = {f.name: _heading(group) for group in groups.values() for f in fields(group)}
    vars(run).update(__signature__=inspect.Signature(flat), headings=headings)
    return run


def _heading(group: type) -> str:
    # A dataclass without a docstring gets its signature for one.
    first = (group.__doc__ or "").partition("\n")[0]
    return first.removesuffix(".") if first.endswith(".") else "Options"


class Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        try:
            with inputs_protected(), controls_escaped():
                _note_named_files(ctx.params)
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
