"""hetnet predict"""

import typer

from hetnet.cli.options import (
    EntitiesFile,
    Files,
    Input,
    Limits,
    ModelFile,
    grouped,
    listed_entities,
)
from hetnet.cli.output import Output

app = typer.Typer()


@app.command()
@grouped
def predict(
    model_file: ModelFile,
    files: Files,
    limits: Limits,
    output: Output,
    reading: Input,
    entities: EntitiesFile = None,
) -> None:
    """Label the unlabelled entities of files with a saved model.

    \b
    Example:
      hetnet predict library.hetnet new.ttl -o predictions.csv
    """
    from hetnet.formats import load
    from hetnet.models import entities_for, load_model
    from hetnet.models.newcomers import read_options_for

    output.check([model_file, *files, entities])
    model = load_model(model_file)
    options = reading.options(**read_options_for(model))
    X = entities_for(model, load(*files, **options), listed_entities(entities, reading))
    output.write(model.classify(X, **vars(limits)), files, options)
