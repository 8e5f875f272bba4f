"""hetnet classify and predict"""

import json
import sys
from pathlib import Path
from typing import Any

import hetnet
from hetnet.cli.command import option
from hetnet.cli.engines import Where, fit
from hetnet.cli.figures import quality_of_labels
from hetnet.cli.model_options import ModelOptions, print_summary
from hetnet.cli.options import EntitiesFile, Files, Input, Limits, ModelFile, TaskOptions
from hetnet.cli.output import Output, check_destination, check_table, write_ranking
from hetnet.cli.projects import model_at
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.core.overwriting import note_input


def classify(
    files: Files, what: TaskOptions, how: ModelOptions, output: Output, where: Where
) -> None:
    """Train, label the rest, and say how good those labels will be.

    \b
    Example:
      hetnet classify papers.csv --label topic -o predictions.csv
    """
    from hetnet.review.given import beside_given

    output.check(where.engine)
    model, limits = how.make(what.seed), how.limits
    report = sys.stdout if output.out else sys.stderr
    with where.opened(files, what.reading, model, label=what.label) as graph:
        task = what.task(files, graph=graph, model=model)
        output.check_for(task.unlabelled, graph)
        if len(task.labels.classes) == 1 and not what.classes:
            notice("All the labels are one class. hetnet find ranks the rest by likeness to these.")
        print_summary(fit(model, task, graph))
        if graph is None:
            predictions = model.classify(task.unlabelled, **vars(limits))
        else:
            stored = graph.classify(model, **vars(limits))
            predictions = stored.held()
            if not graph.is_held or output.is_by_spark(where.engine):
                quality = quality_of_labels(predictions, **vars(limits), sampled_from=len(stored))
                print(quality, file=report)
                return output.write_stored(stored)
    print(quality_of_labels(predictions, **vars(limits)), file=report)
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
    where: Where,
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
        if where.engine not in (None, "memory"):
            raise InputError("standard input needs no engine", cure="Leave out --engine.")
        return _filter(model_file, output.out, reading.options() | vars(limits))
    if rank is None:
        output.check(where.engine)
    else:
        check_table(output.out)
    model = model_at(model_file)
    like, listed = read_options_for(model), reading.entities(entities)
    with where.opened(files, reading, model, **like) as graph:
        files, options = reading.sources(files, **like)
        if graph is None:
            X = hetnet.entities_for(model, hetnet.load(*files, **options), listed)
        elif rank is not None:
            raise InputError(
                "--rank works in memory", cure="Use --engine memory, or sort the labels."
            )
        if rank is not None:
            found = hetnet.rank_entities(model, X, rank, top=limits.top)
            least = limits.min_score or 0
            return write_ranking([one for one in found if one.score >= least], output.out)
        if graph is None:
            output.check_for(X)
            predictions = model.classify(X, **vars(limits))
        else:
            X = graph.held_entities(model, listed)
            output.check_for(X, graph)
            stored = graph.classify(model, listed, **vars(limits))
            if not graph.is_held or output.is_by_spark(where.engine):
                return output.write_stored(stored)
            predictions = stored.held()
    if output.writes_back:
        predictions = beside_given(predictions, X, **vars(limits))
    output.write(predictions, files, options)
    return output.write_counts(predictions)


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
