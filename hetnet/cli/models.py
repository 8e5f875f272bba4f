"""hetnet train, explain and share"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hetnet
from hetnet.cli.command import option
from hetnet.cli.engines import Where, fit
from hetnet.cli.figures import how_estimated, quality_of_labels, quality_of_model
from hetnet.cli.model_options import ModelOptions, print_summary
from hetnet.cli.options import AsJson, Files, Input, ModelFile, ModelOut, TaskOptions
from hetnet.cli.output import check_model_file
from hetnet.cli.projects import model_at
from hetnet.cli.terminal import print_json
from hetnet.core.errors import InputError
from hetnet.core.notices import notice, stage


def train(files: Files, out: ModelOut, what: TaskOptions, how: ModelOptions, where: Where) -> None:
    """Train a model and save it, with its graph.

    \b
    Example:
      hetnet train library.ttl --label subject -o library.hetnet
    """
    check_model_file(out)
    model = how.make(what.seed)
    if how.limits.are_set:
        model.set_params(decide=hetnet.FixedCut(**vars(how.limits)))
    with where.opened(files, what.reading, model, label=what.label) as graph:
        task = what.task(files, graph=graph, model=model)
        fit(model, task, graph)
        with stage("Saving"):
            hetnet.save_model(model, out)
        print_summary(model)
        if graph is None or graph.is_held:
            print(quality_of_model(model, task.unlabelled))
        else:
            drawn, count = graph.classify_some(model)
            print(quality_of_labels(drawn, sampled_from=count))
            notice(
                "The model holds a sample of the graph. To predict or explain, name the data again."
            )
    notice(f"Saved the model to {out}.")


def explain(
    model_file: ModelFile,
    reading: Input,
    where: Where,
    entity: Annotated[
        str | None,
        Argument(metavar="ENTITY", help="An entity's id. Without one, the model is explained."),
    ] = None,
    label: str | None = option("--class CLASS", "The class; by default the best."),
    files: list[Path] | None = option(
        "--in FILE", "A file with the entity, if the model has not seen it."
    ),
    top: int | None = option("N", "Terms and neighbours to a source: 5, or all in JSON.", min=1),
    as_json: AsJson = False,
) -> None:
    """Show the reasons for a score, or the sources of a model.

    \b
    Example:
      hetnet explain library.hetnet smith2020
      hetnet explain library.hetnet lee2025 --in new.bib --class Databases
    """
    from hetnet.models.new_data import read_options_for

    if entity is None and (label or files):
        raise InputError("--class and --in are about an entity", cure="Name one after the model.")
    model = model_at(model_file)
    if entity is None:
        if not hasattr(model, "summary"):
            raise InputError("this kind of model has no summary", cure="Name an entity.")
        summary = model.summary()
        return print_json(summary.to_dict()) if as_json else print(summary)
    if files:
        like = read_options_for(model)
        with where.opened(files, reading, model, **like) as stored:
            if stored:
                explanation = stored.explain(model, entity, label)
            else:
                graph = reading.load(files, **like)
                found = graph.naming.find(entity, model.training_.hiding.members(graph))
                explanation = model.explain(graph.entities(ids=[graph.nodes.iris[found]]), label)
    else:
        explanation = model.explain(entity, label)
    print(explanation.to_json(top) if as_json else explanation.to_text(top or 5))


def share(
    model_file: ModelFile,
    out: Annotated[Path, Option("-o", "--out", metavar="OUT.hetnet", help="Where to save.")],
    min_records: int = option("N", "Keep the words that this many records use.", 3, min=2),
) -> None:
    """Make a model to give away, without the records.

    \b
    Example:
      hetnet share library.hetnet -o public.hetnet
    """
    check_model_file(out)
    model = model_at(model_file)
    shared = hetnet.share_model(model, min_records)
    hetnet.save_model(shared, out)
    print(f"{out} holds no record, link or file name. It does hold:", *shared.holds_, sep="\n  ")
    if (new := shared.quality_) and (old := shared.original_quality_):
        how = how_estimated(model.labels_) + "," * model.labels_.is_timed
        print(f"{how} micro F1 {new['micro_f1']:.3f}; the original's {old['micro_f1']:.3f}.")


COMMANDS = train, explain, share
