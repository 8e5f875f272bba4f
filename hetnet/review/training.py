"""The decision log as labels."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from sklearn.base import clone

from hetnet.classify import Classifier
from hetnet.errors import InputError, listed
from hetnet.graph import Classes, Entities, Graph, Labels, Task
from hetnet.reporting import notice
from hetnet.review.log import DecisionLog, Entry


def located(graph: Graph, entries: Iterable[Entry]) -> dict[int, Entry]:
    """The entries whose entities are in a graph, by entity."""
    found = {}
    for entry in sorted(entries, key=lambda entry: entry.number):
        candidates = graph.naming.candidates(entry.iri) or [
            # Another file may use the same id for another record.
            entity
            for entity in graph.naming.candidates(entry.entity)
            if graph.naming.name(entity) == entry.name
        ]
        if len(candidates) == 1:
            found[candidates[0]] = entry
    return found


def with_decisions(task: Task, log: DecisionLog) -> Task:
    """A task in which the log's decisions add to the labels, or replace them."""
    X, labels = task.X, task.labels
    entries = log.decisions().values()
    decided = located(X.graph, entries)
    used = {entry.number for entry in decided.values()}
    if absent := [entry.entity for entry in entries if entry.number not in used]:
        notice(f"The log has decisions on entities that are not in the graph: {listed(absent)}.")
    if task.test is not None and (tested := decided.keys() & set(task.test.index.tolist())):
        notice(f"{len(tested):,} decisions are on entities of the test set, and do not train.")
        decided = {entity: entry for entity, entry in decided.items() if entity not in tested}

    # Labels are text in the log, and may be numbers in a model.
    known = {str(label): label for label in labels.classes.tolist()}
    sets = dict(zip(X.index.tolist(), labels.sets(), strict=True))
    for entity, entry in decided.items():
        if len(entry.labels) > 1 and not labels.multilabel:
            raise InputError(
                f"{entry.entity!r} has several labels in the log, and the task is single-label",
                file=log.path,
                cure="Add --multi-label.",
            )
        sets[entity] = [known.get(label, label) for label in entry.labels]
    sets = {entity: found for entity, found in sets.items() if found or labels.multilabel}
    labels = Labels.from_sets(list(sets.values()), labels.multilabel)
    ids = dict.fromkeys([*map(str, labels.classes), *X.classes.ids])
    X = replace(X, classes=Classes(tuple(X.classes[label] for label in ids)))
    rest = task.unlabelled.index[~np.isin(task.unlabelled.index, list(decided))]
    return Task(
        X.select(np.array(list(sets))),
        labels,
        X.select(rest),
        None if task.test is None else X.select(task.test.index),
        None if task.test_labels is None else task.test_labels.over(labels.classes),
    )


def train_again(model: Classifier, log: DecisionLog, X: Entities | None = None) -> Classifier:
    """A new model with the same settings, trained on the old labels and the log's decisions.

    `X` brings in entities from other files than the model's own.
    """
    task = with_decisions(Task(model.training_, model.labels_, model.training_[:0]), log)
    return clone(model).fit(task.X, task.labels)
