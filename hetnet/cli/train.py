"""hetnet train"""

from pathlib import Path
from typing import Annotated

import typer

from hetnet.cli.command import grouped
from hetnet.cli.figures import quality_of_model
from hetnet.cli.model_options import ModelOptions, print_summary
from hetnet.cli.options import Files, Input, Limits, TaskOptions
from hetnet.cli.output import check_destination
from hetnet.core.errors import InputError
from hetnet.core.notices import notice

app = typer.Typer()


@app.command()
@grouped
def train(
    files: Files,
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="MODEL.hetnet", help="Where to save.")
    ],
    what: TaskOptions,
    how: ModelOptions,
    limits: Limits,
    reading: Input,
) -> None:
    """Train a model and save it, with its graph.

    \b
    Example:
      hetnet train library.ttl --label subject -o library.hetnet
    """
    from hetnet.decide import FixedCut
    from hetnet.formats.registry import writer_for
    from hetnet.models import save_model

    if writer_for(out, "write", "write_back"):
        cure = "Name it like MODEL.hetnet; hetnet classify writes labels."
        raise InputError(f"a model is not a {out.suffix} file", file=out, cure=cure)
    check_destination(out)
    how.check(limits)
    model = how.make(what.seed)
    if limits != Limits():
        model.set_params(decide=FixedCut(**vars(limits)))
    task = what.task(files, reading)
    save_model(model.fit(task.X, task.labels), out)
    print_summary(model)
    print(quality_of_model(model, task.unlabelled))
    notice(f"Saved the model to {out}.")
