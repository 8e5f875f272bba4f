"""hetnet train"""

from hetnet.cli.figures import quality_of_model
from hetnet.cli.model_options import ModelOptions, print_summary
from hetnet.cli.options import Files, Input, Limits, ModelOut, TaskOptions
from hetnet.cli.output import check_model_file
from hetnet.core.notices import notice


def train(
    files: Files,
    out: ModelOut,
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
    from hetnet.models import save_model

    check_model_file(out)
    how.check(limits)
    model = how.make(what.seed)
    if limits != Limits():
        model.set_params(decide=FixedCut(**vars(limits)))
    task = what.task(files, reading)
    save_model(model.fit(task.X, task.labels), out)
    print_summary(model)
    print(quality_of_model(model, task.unlabelled))
    notice(f"Saved the model to {out}.")
