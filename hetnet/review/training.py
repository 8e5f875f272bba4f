"""The decision log as labels."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from sklearn.base import clone

from hetnet.classify import Classifier
from hetnet.errors import InputError, listed
from hetnet.graph import Classes, Entities, Graph, GraphBuilder, Labels, Task, join
from hetnet.graph.entities import same_entities
from hetnet.reporting import notice
from hetnet.results.predictions import Decision
from hetnet.review.log import DECIDING, DecisionLog, Entry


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


def decisions_in(X: Entities, log: DecisionLog) -> dict[int, Decision]:
    """The standing decisions on any entity in the graph of `X`, for `Predictions`."""
    return {
        entity: Decision(tuple(X.classes[c] for c in entry.labels), entry.reviewer, entry.time)
        for entity, entry in located(X.graph, log.decisions().values()).items()
    }


def with_decisions(task: Task, log: DecisionLog) -> Task:
    """A task in which the log's decisions add to the labels, or replace them."""
    entries = log.decisions().values()
    X, labels = _with_texts(task.X, entries), task.labels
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
    index, first = getattr(model, "labels_before_log_", (model.training_.index, model.labels_))
    training, labels = _without_decisions(model, index, first, log)
    if X is not None and (same_entities(X.graph, training.graph)[X.index] < 0).any():
        training = _grown(training, X.graph.whole, X.index)
    task = with_decisions(Task(training, labels, training[:0]), log)
    trained = clone(model).fit(task.X, task.labels)
    trained.labels_before_log_ = index, first
    return trained


def _without_decisions(
    model: Classifier, index: np.ndarray, labels: Labels, log: DecisionLog
) -> tuple[Entities, Labels]:
    """The model's labels, with the first ones back wherever this log has had a decision.

    That decision may have been undone since. What other logs have taught the model stays.
    """
    X = model.training_
    if labels is model.labels_:
        return X, labels
    first = dict(zip(index.tolist(), labels.sets(), strict=True))
    sets = dict(zip(X.index.tolist(), model.labels_.sets(), strict=True))
    for entity in located(X.graph, (e for e in log.entries() if e.action in DECIDING)):
        if entity in first:
            sets[entity] = first[entity]
        else:
            sets.pop(entity, None)
    return X.select(np.array(list(sets))), Labels.from_sets(list(sets.values()), labels.multilabel)


def _with_texts(X: Entities, entries: Iterable[Entry]) -> Entities:
    """`X` in a graph that also has the documents which only the log holds."""
    graph = X.graph
    texts = {e.iri: e.text for e in entries if e.text is not None}
    texts = {iri: text for iri, text in texts.items() if iri not in graph.nodes.by_iri}
    if not texts:
        return X
    fields = graph.fields_of("text")
    usual = max(fields, key=lambda f: np.isin(X.index, f.entities).sum(), default=None)
    builder = GraphBuilder(graph.language)
    added = [builder.entity(iri, *X.hiding.targets[:1]) for iri in texts]
    for entity, text in zip(added, texts.values(), strict=True):
        builder.text(entity, usual.iri if usual else "text", text)
    return _grown(X, builder.build(), np.array(added))


def _grown(X: Entities, other: Graph, targets: np.ndarray) -> Entities:
    """`X` in its graph joined with another, whose `targets` have their labels hidden too."""
    whole, moved = join(X.graph.whole, other)
    old = whole.nodes.canonical[X.index]
    members = np.unique(np.r_[X.hiding.members(whole), old, moved[targets]])
    return replace(X, graph=X.hiding.apply(whole, members), index=old)
