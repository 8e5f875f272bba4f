"""hetnet explain"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hetnet.cli.options import AsJson, Input, ModelFile
from hetnet.cli.terminal import print_json
from hetnet.core.errors import InputError


def explain(
    model_file: ModelFile,
    reading: Input,
    entity: Annotated[
        str | None,
        Argument(metavar="ENTITY", help="An entity's id. Without one, the model is explained."),
    ] = None,
    label: Annotated[
        str | None,
        Option("--class", metavar="CLASS", help="The class; by default the best."),
    ] = None,
    files: Annotated[
        list[Path] | None,
        Option(
            "--in", metavar="FILE", help="A file with the entity, if the model has not seen it."
        ),
    ] = None,
    top: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Terms and neighbours to a source: 5, or all in JSON."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the reasons for a score, or the sources of a model.

    \b
    Example:
      hetnet explain library.hetnet smith2020
      hetnet explain library.hetnet lee2025 --in new.bib --class Databases
    """
    from hetnet.models import load_model
    from hetnet.models.new_data import read_options_for

    if entity is None and (label or files):
        raise InputError("--class and --in are about an entity", cure="Name one after the model.")
    model = load_model(model_file)
    if entity is None:
        if not hasattr(model, "summary"):
            raise InputError("this kind of model has no summary", cure="Name an entity.")
        summary = model.summary()
        return print_json(summary.to_dict()) if as_json else print(summary)
    if files:
        graph = reading.load(files, **read_options_for(model))
        found = graph.naming.find(entity, model.training_.hiding.members(graph))
        explanation = model.explain(graph.entities(ids=[graph.nodes.iris[found]]), label)
    else:
        explanation = model.explain(entity, label)
    print(explanation.to_json(top) if as_json else explanation.to_text(top or 5))
