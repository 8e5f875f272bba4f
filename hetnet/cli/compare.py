"""hetnet compare"""

from pathlib import Path
from typing import Annotated

import typer

from hetnet.cli.command import grouped
from hetnet.cli.model_options import Folds, ProblemOptions
from hetnet.cli.options import AsJson, Files, Input, Limits, TaskOptions
from hetnet.cli.terminal import print_json
from hetnet.core.errors import InputError
from hetnet.core.notices import notice

app = typer.Typer()


@app.command()
@grouped
def compare(
    files: Files,
    specs: Annotated[
        list[str],
        typer.Option("--model", metavar="NAME", help="A name, CONFIG.toml or PROGRAM.pd; repeat."),
    ],
    what: TaskOptions,
    problem: ProblemOptions,
    limits: Limits,
    reading: Input,
    folds: Folds = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labels to test on, in place of folds.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run models on the same folds, and test each against the first.

    \b
    Example:
      hetnet compare library.ttl --label subject --model knn --model augmented.toml
    """
    from hetnet import models
    from hetnet.evaluate.sufficiency import why_no_figure

    if folds and test:
        raise InputError("--test takes the place of --folds", cure="Leave one out.")
    problem.check(limits)
    made = {
        f"{spec} ({number + 1})" if spec in specs[:number] else spec: problem.applied(
            models.make_model(spec, what.seed)
        )
        for number, spec in enumerate(specs)
    }
    task = what.task(files, reading, test)
    found = models.compare(made, task, folds=folds, seed=what.seed, **vars(limits))
    doubt = "" if test else why_no_figure(task.labels)
    if doubt:
        (notice if as_json else print)(f"The models cannot be told apart: {doubt}.")
    if as_json:
        print_json(found.to_json())
    elif not doubt:
        print(found)
