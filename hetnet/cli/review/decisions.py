"""hetnet review check, results, retrain and log"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from hetnet.cli.command import option
from hetnet.cli.figures import quality_of_model
from hetnet.cli.options import AsJson, ModelFile, ModelOut
from hetnet.cli.output import Output, check_model_file
from hetnet.cli.projects import log_for
from hetnet.cli.review.options import NewClasses, Queue, Reviewer, Scope, reviewer_name
from hetnet.cli.terminal import print_json, print_table
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.core.overwriting import allow_replacing
from hetnet.projects import is_project


def check(
    model_file: ModelFile,
    scope: Scope,
    reviewer: Reviewer = None,
    queue: Queue = "uncertain",
    count: int | None = option("N", "Stop after N decisions.", min=1),
    new_classes: NewClasses = False,
) -> None:
    """Go through a queue in the terminal. This is the default command.

    \b
    Example:
      hetnet review library.hetnet --queue random --count 50
    """
    from hetnet.cli.review.dialogue import Dialogue

    name = reviewer_name(reviewer)
    with scope.review(model_file, writing=True) as review:
        Dialogue(review, name, queue, new_classes).run(count)


def results(model_file: ModelFile, scope: Scope, output: Output) -> None:
    """Write every entity's labels: given, decided or predicted.

    \b
    Example:
      hetnet review results library.hetnet -o labels.csv
    """
    from hetnet.models.new_data import read_options_for

    output.check()
    files = scope.files or [model_file] * is_project(model_file)
    if output.writes_back and not files:
        raise InputError("writing records back needs their files", cure="Name them after MODEL.")
    with scope.review(model_file) as review:
        like = read_options_for(review.model) if scope.files else {}
        output.write(found := review.results(), *scope.reading.sources(files, **like))
        output.write_counts(found)


def retrain(model_file: ModelFile, scope: Scope, out: ModelOut) -> None:
    """Train again, with the log's decisions as further labels.

    \b
    Example:
      hetnet review retrain library.hetnet -o library.hetnet
    """
    from hetnet.models import save_model
    from hetnet.models.carried_log import carries_log
    from hetnet.review import train_again
    from hetnet.review.log import log_beside

    allow_replacing(model_file)
    # A log that the model carries must outlast it.
    with scope.review(model_file, writing=carries_log(model_file)) as review:
        check_model_file(out)
        if not review.log.decisions():
            cure = "Review some entities first, or name their log with --log."
            raise InputError("there are no decisions to learn from", cure=cure)
        model = train_again(review.model, review.log, review.predictions.X)
    save_model(model, out)
    print(quality_of_model(model, review.predictions.X))
    moved = log_beside(out) != review.log.path
    notice(f"Saved the model to {out}." + f" Review it with --log {review.log.path}." * moved)


def log(
    file: Annotated[
        Path, Argument(metavar="LOG|MODEL.hetnet", help="A log, its model or project.")
    ],
    disagreements: bool = option(
        "--disagreements", "Only the entities on which reviewers differ.", False
    ),
    as_json: AsJson = False,
) -> None:
    """Show who decided what, and when.

    \b
    Example:
      hetnet review log library.hetnet --disagreements
    """
    from hetnet.review.log import DecisionLog

    path = log_for(file) if file.suffix == ".hetnet" or is_project(file) else file
    with DecisionLog(path, create=False) as found:
        groups = found.disagreements() if disagreements else [found.entries()]
        standing = {entry.number for entry in found.decisions().values()}
    entries = [entry for group in groups for entry in group]
    if as_json:
        print_json([asdict(entry) | {"stands": entry.number in standing} for entry in entries])
        return
    rows = []
    for e in entries:
        action, stands = f"{e.action} {e.undoes or ''}".strip(), "yes" * (e.number in standing)
        rows.append([e.number, e.time, e.reviewer, action, e.entity, " | ".join(e.labels), stands])
    print_table(["number", "time", "reviewer", "action", "entity", "labels", "stands"], rows)
