"""hetnet classify"""

import sys

import typer

from hetnet.cli.command import grouped
from hetnet.cli.model_options import ModelOptions, print_summary
from hetnet.cli.options import Files, Input, Limits, TaskOptions
from hetnet.cli.output import Output, quality_in_words
from hetnet.reporting import notice

app = typer.Typer()


@app.command()
@grouped
def classify(
    files: Files,
    what: TaskOptions,
    how: ModelOptions,
    limits: Limits,
    output: Output,
    reading: Input,
) -> None:
    """Train, report cross-validated quality, and label the rest.

    \b
    Example:
      hetnet classify papers.csv --label topic -o predictions.csv
    """
    output.check()
    how.check(limits)
    model = how.make(what.seed)
    task = what.task(files, reading)
    if len(task.labels.classes) == 1:
        notice("All the labels are one class. hetnet find ranks the rest by likeness to these.")
    print_summary(model.fit(task.X, task.labels))
    quality = model.outcome(**vars(limits)).quality()
    print(quality_in_words(quality, task.multilabel), file=sys.stdout if output.out else sys.stderr)
    if not len(task.unlabelled):
        notice("Every entity of the target type has a label; --entities names some to label anew.")
    predictions = what.overruled(model.classify(task.unlabelled, **vars(limits)))
    output.write(predictions, files, reading.options(label=what.label))
