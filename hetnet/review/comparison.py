"""All measures of certainty and all predictors of quality, side by side."""

from collections.abc import Iterable

import numpy as np

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.decide.certainty import SCORE, measures
from hetnet.decide.certainty_measures import AssignedScore
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import ErrorReduction, Mistakes
from hetnet.graph import Entities, LabelRow, Labels
from hetnet.graph.label_rows import label_rows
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
            f"TDP {v}": rated(model, outcome, TDP(v).fit(model.held_out_).predict)
            for v in TDP_VARIANTS
        }
        | text_predictors(model.training_, model.labels_, X, word_classes=word_classes)
    )
    true = Mistakes.of(outcome).entity_f1
    return {name: correlations(values, true) for name, values in predictors.items()}


def tested(model: Classifier, rows: Iterable[LabelRow]) -> tuple[Entities, Outcome]:
    """The entities of a table of labels, in the model's own graph, and its outcome on them."""
    training, sets = model.training_, dict[int, list[str]]()
    members, trained_on = training.hiding.members(training.graph), set(training.index.tolist())
    for row in label_rows(training.graph.whole, list(rows)):
        text, label, file, line = row.entity, row.label, row.file, row.line
        entity = training.graph.naming.find(text, members, file=file, line=line)
        if entity in trained_on:
            cure = "Train without the test set's labels."
            raise InputError(f"the model was trained on {text!r}", file=file, line=line, cure=cure)
        if label:
            member = training.classes.find(label)
            sets.setdefault(entity, []).append(member.id if member else label)
    X = training.select(np.array(list(sets)))
    return X, model.outcome(X, Labels.from_sets(list(sets.values()), model.labels_.multilabel))
