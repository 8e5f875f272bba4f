"""hetnet predict"""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from hetnet.cli.options import EntitiesFile, Files, Input, Limits, ModelFile, listed_entities
from hetnet.cli.output import Output, check_destination, check_table, write_ranking
from hetnet.core.errors import InputError
from hetnet.core.overwriting import note_input


def predict(
    model_file: ModelFile,
    files: Files,
    limits: Limits,
    output: Output,
    reading: Input,
    entities: EntitiesFile = None,
    rank: Annotated[
        str | None,
        Option(metavar="CLASS", help="Rank the entities for this class; --top counts them."),
    ] = None,
) -> None:
    """Label the unlabelled entities of files with a saved model.

    With - for FILE, answer each JSON Lines record on standard input with a line of JSON.

    \b
    Example:
      hetnet predict library.hetnet new.ttl -o predictions.csv
      tail -f news.jsonl | hetnet predict news.hetnet -
    """
    from hetnet.classify import rank_entities
    from hetnet.formats import load
    from hetnet.models import entities_for, load_model
    from hetnet.models.new_data import read_options_for
    from hetnet.review.given import beside_given

    if Path("-") in files:
        if len(files) > 1 or entities or rank or output.write_back:
            problem = "standard input goes with no other FILE, --entities, --rank or --write-back"
            raise InputError(problem, cure="Save the records as a .jsonl file.")
        return _filter(model_file, output.out, reading.options() | vars(limits))
    if rank is None:
        output.check()
    else:
        check_table(output.out)
    model = load_model(model_file)
    options = reading.options(**read_options_for(model))
    X = entities_for(model, load(*files, **options), listed_entities(entities, reading))
    if rank is None:
        predictions = model.classify(X, **vars(limits))
        if output.writes_back:
            predictions = beside_given(predictions, X, **vars(limits))
        return output.write(predictions, files, options)
    found = rank_entities(model, X, rank, top=limits.top)
    write_ranking([one for one in found if one.score >= (limits.min_score or 0)], output.out)


def _filter(model_file: Path, out: Path | None, options: dict[str, Any]) -> None:
    from hetnet.models import RecordFilter, load_model
    from hetnet.results.table import save_table

    if out is not None:
        check_destination(out)
        note_input(0)
    if options.pop("format", "jsonl") != "jsonl" or (out and out.suffix.lower() != ".jsonl"):
        raise InputError("a stream is read and written as JSON Lines", cure="Use a .jsonl file.")
    stream: Any = sys.stdin.buffer
    records = RecordFilter(load_model(model_file), name="standard input", **options)
    found = records.json_lines(stream)
    if out is None:
        for row in found:
            print(json.dumps(row, ensure_ascii=False), flush=True)
    else:
        save_table(found, out)
