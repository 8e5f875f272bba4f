"""hetnet review"""

from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from hetnet.cli.review import check, decisions, measures, plan, sheets


class _CheckByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A bare word that names no file is more likely a misspelt command.
        if args and args[0] not in (*self.commands, "-h", "--help"):
            is_word = args[0].isalpha() and not Path(args[0]).exists()
            args = args if is_word else ["check", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_CheckByDefault,
    no_args_is_help=True,
    help="""Check the least certain labels, and learn from the checks.

    \b
    Example:
      hetnet review library.hetnet
      hetnet review plan library.hetnet --target 0.97
    """,
)
app.command()(check.check)
app.command()(plan.plan)
app.command()(sheets.export)
app.command("import")(sheets.import_)
app.command()(decisions.results)
app.command()(decisions.retrain)
app.command()(decisions.log)
app.command()(sheets.start)
app.command()(measures.measures)
