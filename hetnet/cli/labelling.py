"""hetnet classify and predict"""

import json
import sys
from pathlib import Path
from typing import Any

import hetnet
from hetnet.cli.command import option
from hetnet.cli.figures import quality_of_labels
from hetnet.cli.model_options import ModelOptions, print_summary
from hetnet.cli.options import EntitiesFile, Files, Input, Limits, ModelFile, TaskOptions
from hetnet.cli.output import Output, check_destination, check_table, write_ranking
from hetnet.cli.projects import model_at
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.core.overwriting import note_input


def classify(files: Files, what: TaskOptions, how: ModelOptions, output: Output) -> None:
    """Train, label the rest, and say how good those labels will be.

    \b
    Example:
      hetnet classify papers.csv --label topic -o predictions.csv
    """
    from hetnet.review.given import beside_given

    output.check()
    model, limits = how.make(what.seed), how.limits
    task = what.task(files)
    output.check_for(task.unlabelled)
    if len(task.labels.classes) == 1 and not what.classes:
        notice("All the labels are one class. hetnet find ranks the rest by likeness to these.")
    print_summary(model.fit(task.X, task.labels))
    predictions = model.classify(task.unlabelled, **vars(limits))
    quality = quality_of_labels(predictions, **vars(limits))
    print(quality, file=sys.stdout if output.out else sys.stderr)
    unfit = (predictions.evidence & (predictions.assigned.sum(axis=1) == 0)).sum()
    if unfit and not task.multilabel and limits.top is None and limits.min_score is None:
        notice(f"No class seems to fit {unfit:,} of the entities; --top 1 gives each one anyway.")
    if not len(task.unlabelled):
        notice("Every entity of the target type has a label; --entities names some to label anew.")
    if output.writes_back:
        predictions = beside_given(predictions, task.X, **vars(limits))
    output.write(what.overruled(predictions), *what.reading.sources(files, label=what.label))
    if output.counts:
        output.write_counts(what.overruled(beside_given(predictions, task.X, **vars(limits))))


def predict(
    model_file: ModelFile,
    files: Files,
    limits: Limits,
    output: Output,
    reading: Input,
    entities: EntitiesFile = None,
    rank: str | None = option("CLASS", "Rank the entities for this class; --top counts them."),
) -> None:
    """Label the unlabelled entities of files with a saved model.

    With - for FILE, answer each JSON Lines record on standard input with a line of JSON.

    \b
    Example:
      hetnet predict library.hetnet new.ttl -o predictions.csv
      tail -f news.jsonl | hetnet predict news.hetnet -
    """
    from hetnet.models.new_data import read_options_for
    from hetnet.review.given import beside_given

    if output.counts and (rank or Path("-") in files):
        raise InputError("--counts goes with neither --rank nor -", cure="Leave it out.")
    if output.out_table and (rank or Path("-") in files):
        raise InputError("--out-table goes with neither --rank nor -", cure="Leave it out.")
    if Path("-") in files:
        if len(files) > 1 or entities or rank or output.write_back:
            problem = "standard input goes with no other FILE, --entities, --rank or --write-back"
            raise InputError(problem, cure="Save the records as a .jsonl file.")
        return _filter(model_file, output.out, reading.options() | vars(limits))
    if rank is None:
        output.check()
    else:
        check_table(output.out)
    model = model_at(model_file)
    files, options = reading.sources(files, **read_options_for(model))
    X = hetnet.entities_for(model, hetnet.load(*files, **options), reading.entities(entities))
    if rank is None:
        output.check_for(X)
        predictions = model.classify(X, **vars(limits))
        if output.writes_back:
            predictions = beside_given(predictions, X, **vars(limits))
        output.write(predictions, files, options)
        return output.write_counts(predictions)
    found = hetnet.rank_entities(model, X, rank, top=limits.top)
    write_ranking([one for one in found if one.score >= (limits.min_score or 0)], output.out)


def _filter(model_file: Path, out: Path | None, options: dict[str, Any]) -> None:
    from hetnet.results.table import save_table

    if out is not None:
        check_destination(out)
        note_input(0)
    if options.pop("format", "jsonl") != "jsonl" or (out and out.suffix.lower() != ".jsonl"):
        raise InputError("a stream is read and written as JSON Lines", cure="Use a .jsonl file.")
    stream: Any = sys.stdin.buffer
    records = hetnet.RecordFilter(model_at(model_file), name="standard input", **options)
    found = records.json_lines(stream)
    if out is None:
        for row in found:
            print(json.dumps(row, ensure_ascii=False), flush=True)
    else:
        save_table(found, out)


COMMANDS = classify, predict
