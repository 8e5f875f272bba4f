"""hetnet evaluate and compare"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import hetnet
from hetnet.cli.command import option
from hetnet.cli.figures import how_estimated, quality_in_words
from hetnet.cli.model_options import ModelOptions, ProblemOptions, Testing
from hetnet.cli.options import AsJson, Files, Limits, TaskOptions
from hetnet.cli.output import check_destination
from hetnet.cli.terminal import print_json, print_table
from hetnet.core.charts import check_chart
from hetnet.core.files import atomic_output, check_suffix
from hetnet.core.notices import notice

if TYPE_CHECKING:
    from hetnet.evaluate import Outcome, Quality
    from hetnet.evaluate.near_misses import NearMissQuality


@dataclass
class NearMisses:
    """Credit for classes close to the true ones."""

    near_misses: list[str] | None = option(
        "SOURCE", "Credit close classes, by overlap, dice, jaccard, cosine, hierarchy or a table."
    )
    tolerance: float = option("T", "The closeness that F1_U must pass.", 0.4, min=0, max=1)


def evaluate(
    files: Files,
    what: TaskOptions,
    how: ModelOptions,
    near: NearMisses,
    testing: Testing,
    report: Path | None = option("OUT.html", "Also write a report for a browser."),
    as_json: AsJson = False,
) -> None:
    """Measure a model on a test set, or else by cross-validation.

    \b
    Example:
      hetnet evaluate graph.nt --labels train.tsv --test test.tsv --json
    """
    from hetnet.evaluate.near_misses import measure_near_misses
    from hetnet.evaluate.sufficiency import (
        check_enough,
        check_measurable,
        why_no_figure,
        without_figures,
    )
    from hetnet.review import report_html
    from hetnet.review.closeness import check_closeness_source, class_closeness

    test, folds, limits = testing.test, testing.folds, how.limits
    for source in near.near_misses or ():
        check_closeness_source(source)
    if report:
        check_destination(report)
    model = how.make(what.seed)
    task = what.task(files, test)
    if not (what.classes and test):
        check_measurable(task.labels)
    if report:
        check_enough(task.labels, task.test_labels)
    model.fit(task.X, task.labels)
    X, outcome = _outcome(model, task, folds, what.seed, limits)
    quality, misses = outcome.quality(), {}
    for source in near.near_misses or ():
        closeness = class_closeness(model, outcome, source, what.reading.encoding)
        misses[source] = measure_near_misses(outcome, closeness, near.tolerance)
    if report:
        page = report_html(
            model, outcome, X, tested=test is not None, near_misses=misses, **vars(limits)
        )
        with atomic_output(report) as stream:
            stream.write(page.encode(errors="replace"))
        notice(f"Wrote the report to {report}.")
    doubt = why_no_figure(task.labels, task.test_labels)
    if doubt:
        right = f"{round(quality.accuracy * quality.entities)} of {quality.entities} are right"
        (notice if as_json else print)(f"{right}, but the quality is unknown: {doubt}.")
    if as_json:
        estimate = "time-ordered splits" if task.labels.is_timed else "cross-validation"
        method = estimate if test is None else "test"
        extra = {"near_misses": {s: asdict(found) for s, found in misses.items()}} if misses else {}
        found = {"method": method, "multilabel": task.multilabel} | quality.to_json() | extra
        print_json(without_figures(found) if doubt else found)
    elif not doubt:
        method = "Tested" if test else how_estimated(task.labels)
        print(quality_in_words(quality, task.multilabel, method))
        _print_details(task, quality, misses)


def _outcome(
    model: "hetnet.Classifier", task: "hetnet.Task", folds: str | None, seed: int, limits: Limits
) -> "tuple[hetnet.Entities, Outcome]":
    """An outcome, with its entities in its order."""
    from hetnet.evaluate.splits import splits_of

    if folds is None:
        X = model.estimated_on_ if task.test is None else task.test
        return X, model.outcome(task.test, task.test_labels, **vars(limits))
    splits = splits_of(folds, task.labels, seed)[0]
    X = task.X[[row for _, rows in splits for row in rows]]
    return X, hetnet.cross_validate(model, task.X, task.labels, folds=splits, **vars(limits))


def _print_details(
    task: "hetnet.Task", quality: "Quality", misses: "dict[str, NearMissQuality]"
) -> None:
    if task.multilabel:
        figures = {name: value for name, value in quality.at_k.items() if name.endswith("@5")}
        figures |= {f"{kind} break-even": value for kind, value in quality.break_even.items()}
        print(", ".join(f"{name} {value:.3f}" for name, value in figures.items()))
    if misses:
        print()
        print_table(
            ["near misses by", "micro F1_U", "macro F1_U", "micro ES", "macro ES"],
            ([s, q.micro_f1_u, q.macro_f1_u, q.micro_es, q.macro_es] for s, q in misses.items()),
        )
    print()
    by_size = sorted(quality.per_class.items(), key=lambda item: -item[1].support)
    print_table(
        ["class", "precision", "recall", "F1", "entities"],
        ([task.classes[c].name, q.precision, q.recall, q.f1, q.support] for c, q in by_size),
    )


def compare(
    files: Files,
    specs: Annotated[
        list[str],
        Option("--model", metavar="NAME", help="A name, CONFIG.toml or PROGRAM.pd; repeat."),
    ],
    what: TaskOptions,
    problem: ProblemOptions,
    testing: Testing,
    repeats: int = option("N", "Run N times, with other folds and seeds.", 1, min=1),
    out: list[Path] | None = option(
        "-o --out OUT", "A table (.csv, .md, .tex) or a plot (.svg, .pdf, .png); repeat."
    ),
    as_json: AsJson = False,
) -> None:
    """Run models on the same folds, and test each against the first.

    \b
    Example:
      hetnet compare library.ttl --label subject --model knn --model augmented.toml
      hetnet compare library.ttl --label subject --model knn --model svm --repeats 10 -o t.tex
    """
    from hetnet.evaluate.sufficiency import check_enough, why_no_figure, without_figures
    from hetnet.models.comparison import SUFFIXES

    for path in out or ():
        check_destination(path)
        check_suffix(path, SUFFIXES, "a comparison")
        check_chart(path)
    made = [(spec, problem.applied(hetnet.make_model(spec, what.seed))) for spec in specs]
    task = what.task(files, testing.test)
    if out:
        check_enough(task.labels, task.test_labels)
    found = hetnet.compare(
        made, task, folds=testing.folds, repeats=repeats, seed=what.seed, **vars(problem.limits)
    )
    doubt = why_no_figure(task.labels, task.test_labels)
    if doubt:
        (notice if as_json else print)(f"The models cannot be told apart: {doubt}.")
    if as_json:
        print_json(without_figures(found.to_json()) if doubt else found.to_json())
    elif not doubt:
        print(found)
    for path in out or ():
        found.save(path)
        notice(f"Wrote the comparison to {path}.")


COMMANDS = evaluate, compare
