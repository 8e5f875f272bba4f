"""The program: its commands, and how it ends."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterable
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from hetnet.cli import graphs, labelling, models, review, rules, testing
from hetnet.cli.addresses import addresses_hidden
from hetnet.cli.command import CLOSED_PIPE, Command, grouped, unwind_on_signals
from hetnet.cli.dedupe import dedupe
from hetnet.cli.demo import demo
from hetnet.cli.find import find
from hetnet.cli.screen.command import screen
from hetnet.cli.serve import serve
from hetnet.cli.terminal import plain, reporting
from hetnet.core.errors import HetnetError
from hetnet.core.memory import share_heap


class _CheckByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A bare word that names no file is more likely a misspelt command.
        if args and args[0] not in (*self.commands, "-h", "--help"):
            is_word = args[0].isalpha() and not os.path.exists(args[0])
            args = args if is_word else ["check", *args]
        return super().parse_args(ctx, args)


def _group(commands: Iterable[Callable[..., None]], **settings: Any) -> typer.Typer:
    group = typer.Typer(no_args_is_help=True, **settings)
    for command in commands:
        # Left to itself, Typer cuts a summary off at the edge of the terminal.
        summary = (command.__doc__ or "").partition("\n")[0]
        name = command.__name__.rstrip("_")
        group.command(name, cls=Command, short_help=summary)(grouped(command))
    return group


app = _group(
    (
        demo,
        *graphs.COMMANDS,
        *labelling.COMMANDS,
        *models.COMMANDS,
        *testing.COMMANDS,
        find,
        dedupe,
        screen,
        serve,
    ),
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.add_typer(_group(rules.COMMANDS, help=rules.HELP), name="rules")
app.add_typer(_group(review.COMMANDS, help=review.HELP, cls=_CheckByDefault), name="review")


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
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    unwind_on_signals()
    # By default the collector goes through the libraries and the graph's lists again and again.
    gc.set_threshold(50_000)
    share_heap()
    try:
        try:
            with reporting(), addresses_hidden(sys.argv[1:]) as arguments:
                app(arguments, prog_name="hetnet")
        finally:
            sys.stdout.flush()
    except HetnetError as error:
        _fail(str(error))
    except MemoryError:
        _fail("there is not enough memory for this input.")
    except OSError as error:
        # Python would try standard output again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(CLOSED_PIPE)
        _fail(f"{error.filename or 'input or output failed'}: {error.strerror or error}.")


def _fail(message: str) -> NoReturn:
    print("hetnet:", "\n".join(map(plain, message.split("\n"))), file=sys.stderr)
    sys.exit(2)
