"""hetnet classify"""

import sys

from hetnet.cli.figures import quality_of_labels
from hetnet.cli.model_options import ModelOptions, print_summary
from hetnet.cli.options import Files, Input, Limits, TaskOptions
from hetnet.cli.output import Output
from hetnet.core.notices import notice


def classify(
    files: Files,
    what: TaskOptions,
    how: ModelOptions,
    limits: Limits,
    output: Output,
    reading: Input,
) -> None:
    """Train, label the rest, and say how good those labels will be.

    \b
    Example:
      hetnet classify papers.csv --label topic -o predictions.csv
    """
    from hetnet.review.given import beside_given

    output.check()
    how.check(limits)
    model = how.make(what.seed)
    task = what.task(files, reading)
    if len(task.labels.classes) == 1:
        notice("All the labels are one class. hetnet find ranks the rest by likeness to these.")
    print_summary(model.fit(task.X, task.labels))
    predictions = model.classify(task.unlabelled, **vars(limits))
    quality = quality_of_labels(predictions, **vars(limits))
    print(quality, file=sys.stdout if output.out else sys.stderr)
    if not len(task.unlabelled):
        notice("Every entity of the target type has a label; --entities names some to label anew.")
    if output.writes_back:
        predictions = beside_given(predictions, task.X, **vars(limits))
    output.write(what.overruled(predictions), files, reading.options(label=what.label))
