"""Figures of quality in words. Each is true of the entities that it names, or is left out."""

from typing import TYPE_CHECKING

import hetnet
from hetnet.core.notices import notice, stage

if TYPE_CHECKING:
    from hetnet.evaluate import Quality
    from hetnet.review import Forecast

# A command that does not label entities classifies no more of them than this for its forecast.
_SAMPLE = 3000
_OFFER = """ Checking a random sample gives an estimate. With a model from hetnet train:
  hetnet review export MODEL.hetnet --queue random --count 50 -o sample.xlsx
  hetnet review import MODEL.hetnet sample.xlsx"""


def counted(count: int, one: str, many: str = "") -> str:
    """
    >>> counted(1, "row"), counted(1200, "row"), counted(0, "entity", "entities")
    ('1 row', '1,200 rows', '0 entities')
    """
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"


def how_estimated(labels: "hetnet.Labels") -> str:
    return "Tested forward in time" if labels.is_timed else "Cross-validated"


def quality_in_words(quality: "Quality", multilabel: bool, how: str) -> str:
    micro = f"{_measure(quality, multilabel)} {quality.micro_f1:.3f}"
    macro = f"macro F1 {quality.macro_f1:.3f}"
    extra = "".join(f", {k.replace('_', ' ')} {value:.3f}" for k, value in quality.extra.items())
    return f"{how} on {quality.entities:,} labelled entities: {micro}, {macro}{extra}."


def forecast_in_words(forecast: "Forecast", measure: str) -> str:
    if not forecast.is_known:
        return f"{measure} unknown"
    return f"{measure} {forecast.micro_f1:.3f} ({forecast.low:.3f} to {forecast.high:.3f})"


@stage("Estimating the quality")
def quality_of_labels(
    predictions: "hetnet.Predictions",
    top: int | None = None,
    min_score: float | None = None,
    *,
    sampled_from: int | None = None,
) -> str:
    """What to expect of these labels, and the cross-validated figures if they agree with that."""
    import numpy as np

    from hetnet.evaluate.sufficiency import why_no_figure
    from hetnet.review.outcomes import held_out_predictions
    from hetnet.review.planner import Planner

    model, X = predictions.model, predictions.X
    if reason := why_no_figure(model.labels_):
        offer = _OFFER if model.training_.classes.listed else ""
        return f"The quality is unknown: {reason}.{offer}"
    outcome, multilabel = model.outcome(top=top, min_score=min_score), model.labels_.multilabel
    quality = outcome.quality()
    cross_validated = quality_in_words(quality, multilabel, how_estimated(model.labels_))
    is_new = model.training_.rows_by_entity(X.graph)[X.index] < 0
    left_out = np.flatnonzero(~(is_new & predictions.evidence)).tolist()
    if not (count := len(X) - len(left_out)):
        return cross_validated
    planner = Planner(predictions, held_out_predictions(model, top, min_score), left_out, outcome)
    plan = planner.plan(dict.fromkeys(left_out, (0, False)))
    for warning in plan.warnings:
        notice(warning)
    forecast = plan.after(0)
    which = f"the {count:,} entities that it labels" if count > 1 else "the entity that it labels"
    if sampled_from:
        which = f"the {sampled_from:,} unlabelled entities, from a sample"
    expected = f"Expected on {which}: {forecast_in_words(forecast, _measure(quality, multilabel))}."
    agrees = not planner.shifts and forecast.low <= quality.micro_f1 <= forecast.high
    return f"{expected}\n{cross_validated}" if agrees else expected


def quality_of_model(model: "hetnet.Classifier", unlabelled: "hetnet.Entities") -> str:
    """`quality_of_labels` for the entities that the model is there to label."""
    from hetnet.core.matrices import some_of

    sample = unlabelled.select(some_of(unlabelled.index, _SAMPLE))
    sampled_from = len(unlabelled) if len(sample) < len(unlabelled) else None
    return quality_of_labels(model.classify(sample), sampled_from=sampled_from)


def _measure(quality: "Quality", multilabel: bool) -> str:
    """Micro F1 is the accuracy only while each entity gets one label."""
    is_accuracy = not multilabel and abs(quality.micro_f1 - quality.accuracy) < 1e-9
    return "accuracy" if is_accuracy else "micro F1"
