"""hetnet evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from hetnet.cli.model_options import ModelOptions
from hetnet.cli.options import AsJson, Files, Input, Limits, TaskOptions, grouped
from hetnet.cli.output import quality_in_words
from hetnet.cli.terminal import print_json, print_table

app = typer.Typer()


@app.command()
@grouped
def evaluate(
    files: Files,
    what: TaskOptions,
    how: ModelOptions,
    limits: Limits,
    reading: Input,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labels to test on; these never train.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on a test set, or else by cross-validation.

    \b
    Example:
      hetnet evaluate graph.nt --labels train.tsv --test test.tsv --json
    """
    model = how.make(what.seed)
    task = what.task(files, reading, test)
    model.fit(task.X, task.labels)
    quality = model.outcome(task.test, task.test_labels, **vars(limits)).quality()
    if as_json:
        method = "cross-validation" if test is None else "test"
        print_json({"method": method, "multilabel": task.multilabel} | quality.to_json())
        return
    print(quality_in_words(quality, task.multilabel, "Tested" if test else "Cross-validated"))
    if task.multilabel:
        print(", ".join(f"{k} {v:.3f}" for k, v in quality.at_k.items() if k.endswith("@5")))
    print()
    by_size = sorted(quality.per_class.items(), key=lambda item: -item[1].support)
    print_table(
        ["class", "precision", "recall", "F1", "entities"],
        ([task.classes[c].name, q.precision, q.recall, q.f1, q.support] for c, q in by_size),
    )
