"""hetnet compare"""

from typing import Annotated

from typer import Option

from hetnet.cli.model_options import ProblemOptions, Testing
from hetnet.cli.options import AsJson, Files, Input, Limits, TaskOptions
from hetnet.cli.terminal import print_json
from hetnet.core.notices import notice


def compare(
    files: Files,
    specs: Annotated[
        list[str],
        Option("--model", metavar="NAME", help="A name, CONFIG.toml or PROGRAM.pd; repeat."),
    ],
    what: TaskOptions,
    problem: ProblemOptions,
    limits: Limits,
    reading: Input,
    testing: Testing,
    as_json: AsJson = False,
) -> None:
    """Run models on the same folds, and test each against the first.

    \b
    Example:
      hetnet compare library.ttl --label subject --model knn --model augmented.toml
    """
    from hetnet import models
    from hetnet.evaluate.sufficiency import why_no_figure, without_figures

    problem.check(limits)
    made = {
        f"{spec} ({number + 1})" if spec in specs[:number] else spec: problem.applied(
            models.make_model(spec, what.seed)
        )
        for number, spec in enumerate(specs)
    }
    task = what.task(files, reading, testing.test)
    found = models.compare(made, task, folds=testing.folds, seed=what.seed, **vars(limits))
    doubt = why_no_figure(task.labels, task.test_labels)
    if doubt:
        (notice if as_json else print)(f"The models cannot be told apart: {doubt}.")
    if as_json:
        print_json(without_figures(found.to_json()) if doubt else found.to_json())
    elif not doubt:
        print(found)
