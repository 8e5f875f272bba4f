"""The labels that came with the input: in its files, or in the table that a model learned."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from hetnet.graph import Class, Entities, Graph, Labels, align
from hetnet.graph.label_values import stated_labels
from hetnet.graph.names import RDF_TYPE
from hetnet.graph.reconciling import reconciled
from hetnet.results import Predictions


def with_other_targets(X: Entities, training: Entities) -> Entities:
    """`X`, followed by the other entities of its graph that are of the kind that is labelled."""
    if training.hiding.targets:
        targets = training.hiding.members(X.graph.whole)
    else:
        graph = reconciled(X.graph.whole, training.graph.whole, training.hiding.label)
        labelled = np.array(list(stated_labels(graph, training.hiding)), np.int32)
        targets = np.union1d(labelled, np.flatnonzero(training.rows_by_entity(graph) >= 0))
    return X.select(np.r_[X.index, np.setdiff1d(targets, X.index)])


def given_labels(targets: Entities, training: Entities, labels: Labels) -> dict[int, list[Class]]:
    """The labels of those `targets` that have any, by their index once aligned with `training`.

    A label that the files state counts if it has changed since training. If not, the training
    label counts, because a table of labels may have replaced the stated one.
    """
    scope, known = align(targets, training), training.graph.whole
    stated, earlier = _stated(targets.graph.whole, training), _stated(known, training)
    in_known = training.select(np.arange(len(known))).rows_by_entity(scope.graph)[scope.index]
    rows, sets = training.rows_by_entity(scope.graph)[scope.index], labels.sets()
    found = {}
    for own, entity, there, row in zip(
        *(index.tolist() for index in (targets.index, scope.index, in_known, rows)), strict=True
    ):
        if own in stated and stated[own].keys() != earlier.get(there, {}).keys():
            found[entity] = list(stated[own].values())
        elif row >= 0:
            found[entity] = [training.classes[label] for label in sets[row]]
    return found


def completed(
    predictions: Predictions,
    targets: Entities,
    training: Entities,
    labels: Labels,
    decided: Iterable[int] = (),
    **limits: Any,
) -> tuple[Predictions, dict[int, list[Class]]]:
    """The given labels of `targets`, and predictions for those that only seem to have one.

    Their label was a decision that is now undone, or is of a relation that a table replaced.
    """
    model, X = predictions.model, predictions.X
    scope, given = align(targets, model.training_), given_labels(targets, training, labels)
    stated = list(stated_labels(scope.graph.whole, scope.hiding))
    is_trained = model.training_.rows_by_entity(scope.graph)[scope.index] >= 0
    labelled = scope.index[is_trained | np.isin(scope.index, stated)]
    if len(more := np.setdiff1d(labelled, [*X.index.tolist(), *given, *decided])):
        predictions = model.classify(X.select(np.r_[X.index, more]), **limits)
    return predictions, given


def beside_given(predictions: Predictions, X: Entities, **limits: Any) -> Predictions:
    """The predictions for `X`, and the given labels of the other targets of its graph."""
    model, predicted = predictions.model, set(predictions.X.index.tolist())
    targets = with_other_targets(X, model.training_)
    predictions, given = completed(predictions, targets, model.training_, model.labels_, **limits)
    return predictions.with_given({e: own for e, own in given.items() if e not in predicted})


def _stated(graph: Graph, training: Entities) -> dict[int, dict[str, Class]]:
    """The labels that a graph states of each entity, as the model's classes where it has them."""

    @cache
    def known(member: Class) -> Class | None:
        match = training.classes.find(member.iri or member.id) or training.classes.find(member.id)
        # Most types, such as the target type itself, are no labels.
        return match or (None if training.hiding.label == RDF_TYPE else member)

    return {
        entity: classes
        for entity, members in stated_labels(graph, training.hiding).items()
        if (classes := {c.id: c for c in map(known, members) if c})
    }
