"""The decision log as labels."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from sklearn.base import clone

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.graph import Entities, Graph, GraphBuilder, Labels, Task, join
from hetnet.graph.classes import NO_CLASS
from hetnet.graph.entities import same_entities
from hetnet.graph.joining import align
from hetnet.review.log import DECIDING, DecisionLog, Entry
from hetnet.review.matching import Matches, match_entries, report_unmatched, targets_with


def with_decisions(task: Task, log: DecisionLog) -> Task:
    """A task in which the log's decisions add to the labels, or replace them."""
    X = _with_texts(task.X, log.standing())
    listed = [task.unlabelled, *([] if task.test is None else [task.test])]
    return _decided(replace(task, X=X), log, [targets_with(X, *listed)])


def _decided(task: Task, log: DecisionLog, exports: list[Entities]) -> Task:
    """A decision counts on its record in each of the `exports`, which share the task's graph."""
    X, labels = task.X, task.labels
    matches = [Matches.of(export, log) for export in exports]
    report_unmatched(log, *matches)
    pairs = (pair for found in matches for pair in found.decisions.items())
    decided = dict(sorted(pairs, key=lambda pair: pair[1].number))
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
        spelt = (c if c in known else (X.classes.find(c) or X.classes[c]).id for c in entry.labels)
        sets[entity] = [known.get(label, label) for label in spelt]
    if not labels.multilabel and labels.classes.dtype.kind in "UO":
        sets = {entity: found or [NO_CLASS] for entity, found in sets.items()}
    elif not labels.multilabel and (count := sum(not found for found in sets.values())):
        notice(
            f"{count:,} decisions that no class fits do not train: the model was fitted on labels "
            "that are no text. Fit it on y.astype(str) to learn from them."
        )
    sets = {entity: found for entity, found in sets.items() if found or labels.multilabel}
    labels = Labels.from_sets(list(sets.values()), labels.multilabel)
    X = replace(X, classes=X.classes.led_by(labels.classes))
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
    before = getattr(model, "labels_before_log_", (model.training_.index, model.labels_))
    training, labels = labels_before(model, log)
    old = targets_with(training).index
    X = None if X is None else align(X, model.training_)
    if X is not None and (same_entities(X.graph, training.graph)[X.index] < 0).any():
        training = _grown(training, X.graph.whole, X.index)
    training = _with_texts(training, log.standing())
    graph = training.graph
    # A record that changed much between two exports is in the graph twice.
    new = np.empty(0, np.int32) if X is None else same_entities(X.graph, graph)[X.index]
    old = np.union1d(graph.nodes.canonical[old], np.setdiff1d(targets_with(training).index, new))
    exports = [training.select(index) for index in (old, new) if len(index)]
    task = _decided(Task(training, labels, training[:0]), log, exports)
    trained = clone(model).fit(task.X, task.labels)
    trained.labels_before_log_ = before
    return trained


def labels_before(model: Classifier, log: DecisionLog) -> tuple[Entities, Labels]:
    """The model's labels without this log's decisions, each replaced by the label before it.

    A decision may have been undone since. What other logs have taught the model stays.
    """
    X = model.training_
    index, labels = getattr(model, "labels_before_log_", (X.index, model.labels_))
    if labels is model.labels_:
        return X, labels
    first = dict(zip(index.tolist(), labels.sets(), strict=True))
    sets = dict(zip(X.index.tolist(), model.labels_.sets(), strict=True))
    decided = (entry for entry in log.entries() if entry.action in DECIDING)
    for entity in match_entries(targets_with(X), decided, log.trained).values():
        if entity in first:
            sets[entity] = first[entity]
        else:
            sets.pop(entity, None)
    kept = Labels.from_sets(list(sets.values()), labels.multilabel)
    return X.select(np.array(list(sets))), kept if sets else labels[:0]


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
