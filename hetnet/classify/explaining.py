"""Bringing an explanation in line with what augmenters and normalising make of a score."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.special import logit

from hetnet.classify.base import Classifier
from hetnet.graph import Entities
from hetnet.results.explanation import Contribution, Explanation, merge_sources


def completed(
    draft: Explanation | None, model: Classifier, X: Entities, column: int
) -> Explanation:
    """From the explanation of a classifier's own score, or none if it has no evidence."""
    if draft is None or draft.link == "identity":
        return additive(
            draft.sources if draft else (), model, X, column, draft.baseline if draft else 0
        )
    if not model.augmenters_:
        return draft
    score = float(model.as_probabilities(model.class_scores(X))[0, column])
    bounded = min(max(score, 1e-15), 1 - 1e-15)
    total = logit(bounded) if draft.link == "logistic" else np.log(bounded) + draft.normaliser
    change = Contribution("the augmenters", float(total - draft.total))
    return replace(draft, score=score, sources=merge_sources([*draft.sources, change]))


def additive(
    parts: Iterable[Contribution], model: Classifier, X: Entities, column: int, baseline: float = 0
) -> Explanation:
    """From parts that add up, with `baseline`, to a classifier's own score before augmenters."""
    parts, scores = list(parts), model.class_scores(X)
    score = float(model.as_probabilities(scores)[0, column])
    if not scores.any():
        return Explanation("", "", "", "", score, baseline=score)
    if model.augmenters_:
        change = scores[0, column] - model._scores(X)[0, column]
        parts.append(Contribution("the augmenters", float(change)))
    # Scores become probabilities by one factor for all of an entity's classes.
    factor = float(model.as_probabilities(scores).max() / scores.max())
    sources = merge_sources(part.scaled(factor) for part in parts)
    return Explanation("", "", "", "", score, baseline * factor, sources)
