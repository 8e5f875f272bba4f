"""All measures of certainty and all predictors of quality, side by side."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hetnet.classify import Classifier
from hetnet.core.errors import InputError, placed
from hetnet.decide.certainty import SCORE, measures
from hetnet.decide.certainty_measures import AssignedScore
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import ErrorReduction, Mistakes
from hetnet.graph import Entities, LabelRow, Task
from hetnet.graph.label_rows import label_rows
from hetnet.graph.task import with_test
from hetnet.review.outcomes import rated
from hetnet.review.quality import TDP, TDP_VARIANTS, Correlations, correlations, text_predictors


def compare_certainty(
    model: Classifier, outcome: Outcome, shares: Iterable[float] = (0.05, 0.1, 0.2)
) -> dict[str, dict[str, float]]:
    """Each measure's ENER on an outcome, under keys such as "micro 0.1"."""
    sample = model.held_out_.sample()
    mistakes, shares, found = Mistakes.of(outcome), list(shares), {}
    single = {} if outcome.truth.multilabel else {SCORE: AssignedScore()}
    for name, measure in (single | measures()).items():
        certainty = rated(model, outcome, measure.fit(sample, model.decider_).certainty)
        found[name] = {
            f"{metric} {share:g}": reduction.ener(share)
            for metric in ("micro", "macro")
            for reduction in [ErrorReduction.of(mistakes, certainty, metric)]
            for share in shares
        }
    return found


def compare_predictors(
    model: Classifier, outcome: Outcome, X: Entities, *, word_classes: bool = False
) -> dict[str, Correlations]:
    """How well each predictor follows the true F1 of the entities `X` of an outcome."""
    predictors = (
        {"certainty": rated(model, outcome)}
        | {
            f"TDP {v}": rated(model, outcome, TDP(v).fit(model.held_out_, model.decider_).predict)
            for v in TDP_VARIANTS
        }
        | text_predictors(model.training_, model.labels_, X, word_classes=word_classes)
    )
    true = Mistakes.of(outcome).entity_f1
    return {name: correlations(values, true) for name, values in predictors.items()}


def tested(model: Classifier, rows: Iterable[LabelRow]) -> tuple[Entities, Outcome]:
    """The entities of a table of labels, in the model's own graph, and its outcome on them."""
    X, labels, graph = model.training_, model.labels_, model.training_.graph.whole
    X, rows = replace(X, classes=X.classes.led_by(labels.classes)), label_rows(graph, list(rows))
    members, trained_on = X.hiding.members(X.graph), set(X.index.tolist())
    for row in rows:
        with placed(row.file, row.line):
            if graph.naming.find(row.entity, members) in trained_on:
                cure = "Train without the test set's labels."
                raise InputError(f"the model was trained on {row.entity!r}", cure=cure)
    task: Any = with_test(Task(X, labels, X[:0]), graph, rows, members)
    return task.test, model.outcome(task.test, task.test_labels)
