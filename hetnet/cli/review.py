"""hetnet review"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from hetnet.cli import review_study
from hetnet.cli.options import AsJson, Files, Input, ModelFile, grouped
from hetnet.cli.output import Output, check_destination, quality_in_words
from hetnet.cli.review_options import (
    NewClasses,
    Queue,
    Reviewer,
    Scope,
    Sheet,
    Strategy,
    forecast_in_words,
    reviewer_name,
)
from hetnet.cli.terminal import print_json, print_table
from hetnet.errors import InputError
from hetnet.reporting import notice


class _CheckByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A bare word that names no file is more likely a misspelt command.
        if args and args[0] not in (*self.commands, "--help"):
            is_word = args[0].isalpha() and not Path(args[0]).exists()
            args = args if is_word else ["check", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_CheckByDefault,
    no_args_is_help=True,
    help="""Check the least certain labels, plan how many, and learn from the corrections.

    \b
    Example:
      hetnet review library.hetnet
      hetnet review plan library.hetnet --target 0.97
    """,
)


@app.command()
@grouped
def check(
    model_file: ModelFile,
    scope: Scope,
    reading: Input,
    reviewer: Reviewer = None,
    queue: Queue = "uncertain",
    count: Annotated[int | None, Option(metavar="N", min=1, help="Stop after N decisions.")] = None,
    new_classes: NewClasses = False,
) -> None:
    """Go through a queue in the terminal. This is the default command.

    \b
    Example:
      hetnet review library.hetnet --queue random --count 50
    """
    from hetnet.cli.review_terminal import Dialogue

    name = reviewer_name(reviewer)
    with scope.review(model_file, reading, writing=True) as review:
        Dialogue(review, name, queue, new_classes).run(count)


app.command()(review_study.plan)


@app.command()
@grouped
def export(
    model_file: ModelFile,
    scope: Scope,
    out: Sheet,
    reading: Input,
    count: Annotated[int, Option(metavar="N", min=1, help="The number of rows.")] = 100,
    queue: Queue = "uncertain",
    strategy: Strategy = None,
) -> None:
    """Write the start of a queue as a spreadsheet.

    \b
    Example:
      hetnet review export library.hetnet --count 120 -o sheet.xlsx
    """
    from hetnet.review.sheets import check_sheet_name, write_sheet

    if strategy and queue != "uncertain":
        raise InputError("--strategy takes the place of --queue", cure="Give only one of the two.")
    check_destination(out, scope.inputs(model_file))
    check_sheet_name(out)
    with scope.review(model_file, reading) as review:
        items = review.batch(count, strategy) if strategy else review.pending(count, queue)
        write_sheet(review, items, out)
    notice(
        f"Wrote {len(items):,} rows to {out}. Put x under accept, or the right labels under "
        "label; hetnet review import reads them."
    )


@app.command("import")
@grouped
def import_sheet(
    model_file: ModelFile,
    sheet: Annotated[Path, Argument(metavar="SHEET", help="A sheet from export, filled in.")],
    scope: Scope,
    reading: Input,
    reviewer: Reviewer = None,
    new_classes: NewClasses = False,
) -> None:
    """Record a returned spreadsheet's decisions: all, or none.

    \b
    Example:
      hetnet review import library.hetnet sheet.xlsx --reviewer cataloguing
    """
    from hetnet.review.sheets import read_sheet

    name = reviewer_name(reviewer)
    with scope.review(model_file, reading, writing=True) as review:
        entries = read_sheet(review, sheet, name, new=new_classes, encoding=reading.encoding)
        corrected = sum(entry.action == "correct" for entry in entries)
        print(
            f"Recorded {len(entries):,} new decisions in {review.log.path}: "
            f"{len(entries) - corrected:,} accepted, {corrected:,} corrected.\n"
            f"Expected {forecast_in_words(review.plan().after(0), review)}."
        )


@app.command()
@grouped
def results(model_file: ModelFile, scope: Scope, output: Output, reading: Input) -> None:
    """Write the labels, with decisions in the place of predictions.

    \b
    Example:
      hetnet review results library.hetnet -o labels.csv
    """
    from hetnet.models.newcomers import read_options_for

    output.check(scope.inputs(model_file))
    if output.writes_back and not scope.files:
        raise InputError("writing records back needs their files", cure="Name them after MODEL.")
    with scope.review(model_file, reading) as review:
        options = reading.options(**read_options_for(review.model))
        output.write(review.results(), scope.files or [], options)


@app.command()
@grouped
def retrain(
    model_file: ModelFile,
    scope: Scope,
    out: Annotated[
        Path, Option("-o", "--out", metavar="MODEL.hetnet", help="Where to save; may be the same.")
    ],
    reading: Input,
) -> None:
    """Train again, with the log's decisions as further labels.

    \b
    Example:
      hetnet review retrain library.hetnet -o library.hetnet
    """
    from hetnet.models import save_model
    from hetnet.review import log_beside, train_again

    check_destination(out, [*scope.inputs(model_file)[1:], log_beside(model_file)])
    with scope.review(model_file, reading) as review:
        if not review.log.decisions():
            cure = "Review some entities first, or name their log with --log."
            raise InputError("there are no decisions to learn from", cure=cure)
        model = train_again(review.model, review.log, review.predictions.X)
    save_model(model, out)
    print(quality_in_words(model.held_out_.quality(), model.labels_.multilabel))
    moved = log_beside(out) != review.log.path
    notice(f"Saved the model to {out}." + f" Review it with --log {review.log.path}." * moved)


@app.command()
def log(
    file: Annotated[Path, Argument(metavar="LOG|MODEL.hetnet", help="A log, or its model.")],
    disagreements: Annotated[
        bool, Option("--disagreements", help="Only the entities on which reviewers differ.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show who decided what, and when.

    \b
    Example:
      hetnet review log library.hetnet --disagreements
    """
    from hetnet.review import DecisionLog, log_beside

    with DecisionLog(log_beside(file) if file.suffix == ".hetnet" else file, create=False) as found:
        groups = found.disagreements() if disagreements else [found.entries()]
        standing = {entry.number for entry in found.decisions().values()}
    entries = [entry for group in groups for entry in group]
    if as_json:
        print_json([asdict(entry) | {"stands": entry.number in standing} for entry in entries])
        return
    print_table(
        ["number", "time", "reviewer", "action", "entity", "labels", "stands"],
        (
            [
                e.number,
                e.time,
                e.reviewer,
                f"{e.action} {e.undoes or ''}".strip(),
                e.entity,
                " | ".join(e.labels),
                "yes" * (e.number in standing),
            ]
            for e in entries
        ),
    )


@app.command()
@grouped
def start(
    files: Files,
    out: Sheet,
    reading: Input,
    target: Annotated[str | None, Option(metavar="TYPE", help="The type to label.")] = None,
    count: Annotated[int, Option(metavar="N", min=1, help="The number of rows.")] = 50,
    seed: Annotated[
        int, Option(metavar="N", min=0, max=2**32 - 1, help="One seed gives one result.")
    ] = 0,
) -> None:
    """With no labels yet, write a varied first batch to label.

    \b
    Example:
      hetnet review start library.bib --target paper -o first.xlsx
    """
    from hetnet.review import cold_start
    from hetnet.review.sheets import check_sheet_name, write_first_sheet

    check_destination(out, list(files))
    check_sheet_name(out)
    graph = reading.load(files)
    if target is None and len(graph.types) > 1:
        cure = f"Choose one with --target: {', '.join(graph.types)}."
        raise InputError("the graph has several types", cure=cure)
    pool = graph.entities(target or next(iter(graph.types), None))
    batch = pool[cold_start(pool, count, seed)]
    write_first_sheet(batch, out)
    notice(f"Wrote {len(batch):,} rows to {out}. Fill in label, then train with --labels {out}.")


app.command()(review_study.measures)
