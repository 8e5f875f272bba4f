"""The program: its commands, and how it ends."""

import importlib
import io
import os
import signal
import sys
from typing import Annotated

import typer

from hetnet.cli.terminal import reporting
from hetnet.errors import HetnetError

# Each of these modules has a Typer named `app`. A group gets its module's name.
_COMMANDS = (
    "demo",
    "inspect",
    "classify",
    "evaluate",
    "compare",
    "train",
    "predict",
    "explain",
    "query",
    "convert",
    "find",
    "serve",
)
_GROUPS = ("rules", "review")

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    rich_markup_mode=None,
)
for _name in (*_COMMANDS, *_GROUPS):
    _module = importlib.import_module(f"hetnet.cli.{_name}")
    app.add_typer(_module.app, name=_name if _name in _GROUPS else None)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"hetnet {version('hetnet')}")
        raise typer.Exit


@app.callback()
def _hetnet(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Label the entities of a graph from their text and links together.

    \b
    Example:
      hetnet classify library.ttl --label subject -o predictions.csv
    """


def main() -> None:
    """Run a command. A user's mistake ends with one message and the status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Unwinding removes half-written files and stops worker processes.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        try:
            with reporting():
                app(prog_name="hetnet")
        finally:
            sys.stdout.flush()
    except HetnetError as error:
        print(f"hetnet: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("hetnet: there is not enough memory for this input.", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        # Python would try standard output again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(141)
        print(f"hetnet: {error}", file=sys.stderr)
        sys.exit(2)
