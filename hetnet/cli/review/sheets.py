"""hetnet review export, import and start"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from hetnet.cli.command import option
from hetnet.cli.figures import counted, forecast_in_words
from hetnet.cli.options import Files, Input, ModelFile, Seed
from hetnet.cli.output import check_destination
from hetnet.cli.review.options import NewClasses, Queue, Reviewer, Scope, measure_of, reviewer_name
from hetnet.core.errors import InputError
from hetnet.core.notices import notice

Sheet = Annotated[Path, Option("-o", "--out", metavar="SHEET", help="A .xlsx, .csv or .tsv file.")]
Strategy = Annotated[
    Literal["uncertainty", "relevance", "error-reduction", "committee"] | None,
    Option(help="In place of a queue: a varied batch that teaches the model most."),
]


def export(
    model_file: ModelFile,
    scope: Scope,
    out: Sheet,
    count: int = option("N", "The number of rows.", 100, min=1),
    queue: Queue = "uncertain",
    strategy: Strategy = None,
) -> None:
    """Write the start of a queue as a spreadsheet.

    \b
    Example:
      hetnet review export library.hetnet --count 120 -o sheet.xlsx
    """
    from hetnet.review.sheet_export import check_sheet_name, export_sheet

    if strategy and queue != "uncertain":
        raise InputError("--strategy takes the place of --queue", cure="Give only one of the two.")
    check_destination(out)
    check_sheet_name(out)
    with scope.review(model_file) as review:
        items = review.batch(count, strategy) if strategy else review.pending(count, queue)
        export_sheet(review, items, out)
    notice(
        f"Wrote {counted(len(items), 'row')} to {out}. Put x under accept, or the right labels "
        "under label; hetnet review import reads them."
    )


def import_(
    model_file: ModelFile,
    sheet: Annotated[Path, Argument(metavar="SHEET", help="A sheet from export, filled in.")],
    scope: Scope,
    reviewer: Reviewer = None,
    new_classes: NewClasses = False,
) -> None:
    """Record a returned spreadsheet's decisions: all, or none.

    \b
    Example:
      hetnet review import library.hetnet sheet.xlsx --reviewer cataloguing
    """
    from hetnet.review.sheet_import import import_sheet

    name = reviewer_name(reviewer)
    with scope.review(model_file, writing=True) as review:
        entries = import_sheet(
            review, sheet, name, new_classes=new_classes, encoding=scope.reading.encoding
        )
        plan = review.plan()
        for warning in plan.warnings:
            notice(warning)
        corrected = sum(entry.action == "correct" for entry in entries)
        print(
            f"Recorded {counted(len(entries), 'new decision')} in {review.log.path}: "
            f"{len(entries) - corrected:,} accepted, {corrected:,} corrected.\n"
            f"Expected {forecast_in_words(plan.after(0), measure_of(review))}."
        )


def start(
    files: Files,
    out: Sheet,
    reading: Input,
    target: str | None = option("TYPE", "The type to label."),
    count: int = option("N", "The number of rows.", 50, min=1),
    seed: Seed = 0,
) -> None:
    """With no labels yet, write a varied first batch to label.

    \b
    Example:
      hetnet review start library.bib --target paper -o first.xlsx
    """
    from hetnet.review.active import cold_start
    from hetnet.review.sheet_export import check_sheet_name, export_first_sheet

    check_destination(out)
    check_sheet_name(out)
    graph = reading.load(files)
    if target is None and len(graph.types) > 1:
        cure = f"Choose one with --target: {', '.join(graph.types)}."
        raise InputError("the graph has several types", cure=cure)
    pool = graph.entities(target or next(iter(graph.types), None))
    batch = pool[cold_start(pool, count, seed)]
    export_first_sheet(batch, out)
    rows = counted(len(batch), "row")
    notice(f"Wrote {rows} to {out}. Fill in label, then train with --labels {out}.")
