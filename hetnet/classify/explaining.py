"""Explanations for classifiers whose scores are not log-odds."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.special import logit

from hetnet.graph import Entities, Graph
from hetnet.results.explanation import REST, Contribution, Evidence, Explanation, merge_sources

if TYPE_CHECKING:
    from hetnet.classify.base import Classifier
    from hetnet.classify.content import ContentClassifier

_NAMED_NEIGHBOURS = 50
_NAMED_TERMS = 100
_ORDERS = 4


def neighbours(graph: Graph, entities: np.ndarray, amounts: np.ndarray) -> list[Evidence]:
    """The entities that matter most by name, and the others as one item."""
    order = np.argsort(-np.abs(amounts), kind="stable")[: np.count_nonzero(amounts)]
    top, rest, ids = order[:_NAMED_NEIGHBOURS], order[_NAMED_NEIGHBOURS:], graph.nodes.ids
    named = [
        Evidence(graph.naming.name(entity) or ids[entity], amount, ids[entity])
        for entity, amount in zip(entities[top].tolist(), amounts[top].tolist(), strict=True)
    ]
    return [*named, Evidence(REST, float(amounts[rest].sum()))]


def reconciled(draft: Explanation, model: Classifier, X: Entities, column: int) -> Explanation:
    """An explanation in log-odds, with one more part for what score augmenters change."""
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


def explain_content(model: ContentClassifier, X: Entities, column: int) -> Explanation:
    """For any learner: each term gets what the score gains when it joins the others."""
    vector = model._vectors(X)
    if model.learner_ is None or not vector.nnz:
        return additive([], model, X, column)
    learner, representation = model.learner_, model.representation_
    columns = vector.indices.tolist()
    ids = representation.get_feature_names_out()
    words = getattr(representation, "words_", ids)
    prior = float(model.labels_.prior[column])
    gains = _gains(vector, lambda rows: learner.scores(rows)[:, column], prior)
    named = np.argsort(-np.abs(vector.data), kind="stable")[:_NAMED_TERMS]
    terms = [Evidence(words[columns[i]], gains[i], ids[columns[i]]) for i in named]
    terms.append(Evidence(REST, np.delete(gains, named).sum()))
    return additive([Contribution.of("its own content", terms=terms)], model, X, column, prior)


def _gains(
    vector: sparse.csr_array, score: Callable[[sparse.csr_array], np.ndarray], start: float
) -> np.ndarray:
    """Shapley values, estimated over a few orders and their reverses. They add up exactly."""
    ranks = np.argsort(np.argsort(-np.abs(vector.data), kind="stable"))
    # The slightest terms of a long text join as one.
    groups = np.minimum(ranks, _NAMED_TERMS)
    count, rng = groups.max() + 1, np.random.default_rng(0)
    orders = [rng.permutation(count) for _ in range(_ORDERS)]
    totals = np.zeros(count)
    for turns in [*orders, *(count - 1 - turns for turns in orders)]:
        rows, places = np.nonzero(turns[groups] <= np.arange(count)[:, None])
        cells = rows.astype(np.int32), vector.indices[places]
        growing = sparse.csr_array((vector.data[places], cells), (count, vector.shape[1]))
        totals += np.diff(score(growing), prepend=start)[turns]
    return (totals / np.bincount(groups))[groups] / (2 * _ORDERS)
