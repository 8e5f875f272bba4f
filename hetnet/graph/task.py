"""A task: labelled entities, unlabelled ones, and a graph that does not give the labels away."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.core.matrices import apart_from, distinct
from hetnet.core.notices import notice
from hetnet.graph import names
from hetnet.graph.class_lists import (
    ClassList,
    in_terms_of,
    label_among,
    listed_classes,
    type_with_most_text,
)
from hetnet.graph.classes import NO_CLASS, Class, Classes, concepts
from hetnet.graph.entities import Entities
from hetnet.graph.graph import Graph
from hetnet.graph.hiding import Hiding
from hetnet.graph.label_relations import key_relations, label_relation, obvious_label
from hetnet.graph.label_rows import LabelTable, label_rows
from hetnet.graph.label_values import (
    LabelSets,
    LabelValues,
    label_sets,
    settle_unflagged,
    united,
    without_conflicts,
)
from hetnet.graph.labels import LabelRow, Labels
from hetnet.graph.leaks import hide_leaks
from hetnet.graph.naming import contains
from hetnet.graph.ontology import entailed
from hetnet.graph.revision import replacements
from hetnet.graph.targets import types_of_labelled, types_of_listed, untyped_peers
from hetnet.graph.timed_tasks import Time, as_names, with_listed_dates, with_time


@dataclass(frozen=True, eq=False)
class Task:
    """`X` and its labels train a model, which then classifies `unlabelled`."""

    X: Entities
    labels: Labels
    unlabelled: Entities
    test: Entities | None = None
    test_labels: Labels | None = None

    @cached_property
    def y(self) -> np.ndarray:
        """The labels for scikit-learn: an array of classes, or an indicator matrix."""
        return self.labels.for_sklearn()

    @property
    def graph(self) -> Graph:
        """The graph that classifiers see."""
        return self.X.graph

    @property
    def classes(self) -> Classes:
        """The columns of `y`, followed by the vocabulary's classes that have no example."""
        return self.X.classes

    @property
    def multilabel(self) -> bool:
        return self.labels.multilabel


def make_task(
    self: Graph,
    target: str | None = None,
    label: str | Sequence[str] | None = None,
    *,
    labels: LabelTable | None = None,
    classes: ClassList | None = None,
    test: LabelTable | None = None,
    entities: Iterable[str | LabelRow] | None = None,
    hide: Iterable[str] = (),
    multilabel: bool | None = None,
    missing: Collection[str] = (),
    exact_labels: bool = False,
    time: Time | None = None,
) -> Task:
    """Take the labels of the `target` type out of the graph.

    They come from the relation `label` or from the table `labels`. Entities in `test` never
    train. `entities` are the ones to classify, and `hide` names more relations to take out.
    `label` may name several relations, such as a column of flags for each class. `missing` and
    `exact_labels` are as for `load`. With `classes` (names, names with descriptions, or a SKOS
    graph), no label is needed. `time` names the column that dates the entities, those of other
    tables as `TABLE.COLUMN`, or one date for all: then no later row is evidence for an entity, and
    every estimate tests on later entities than it trains on.
    """
    if label is not None and labels is not None:
        raise InputError("labels come from a relation or a table", cure="Give only one of the two.")
    graph, catalog = self, self.predicate_catalog
    hiding = Hiding(
        targets=(graph.type_catalog.iri(target),) if target else (),
        hidden=tuple(
            iri
            for name in ([hide] if isinstance(hide, str) else hide)
            for iri in key_relations(graph, name) or [catalog.iri(name)]
        ),
    )
    values, times = LabelValues(missing, exact_labels), as_names(time)
    rows = [] if labels is None else label_rows(graph, labels, times)
    named_classes = None if classes is None else listed_classes(classes)
    if (
        named_classes
        and not (rows or label)
        and (label := label_among(graph, target, named_classes))
    ):
        notice(f"Using the relation {label} as the labels.")
    if named_classes and not (rows or label):
        hiding = replace(hiding, targets=hiding.targets or (type_with_most_text(graph),))
        members, sets = hiding.members(graph), dict[int, list[Class]]()
    elif rows:
        hiding, members, sets = _from_table(graph, hiding, rows)
        sets = values.respelt(sets)
    else:
        if not label:
            label = obvious_label(graph, target)
            notice(f"Using the relation {label} as the labels.")
        named = [label] if isinstance(label, str) else label
        first, *more = dict.fromkeys(label_relation(graph, name, target) for name in named)
        hiding = replace(hiding, label=first, more_labels=tuple(more))
        hiding, members, sets = _from_relations(graph, hiding, values)
    sets = settle_unflagged(sets, multilabel, len(sets) < len(members))
    if named_classes:
        sets = in_terms_of(named_classes, sets)
    if not multilabel:
        sets = without_conflicts(graph, sets, hiding.labels, rows)
        values.check(sets, catalog.names.get(hiding.label or "", ""))

    test_rows = [] if test is None else label_rows(graph, test, times)
    tested = np.unique([_find(graph, row, members) for row in test_rows]).astype(np.int32)
    members, held_back = distinct(members, tested), set(tested.tolist())
    sets = {entity: found for entity, found in sets.items() if entity not in held_back}
    if named_classes and not sets:
        X, y = _no_training_set(graph, named_classes, multilabel)
    else:
        X, y = _training_set(graph, sets, multilabel)
    rest = apart_from(members, X.index)

    hiding = hide_leaks(X, y, rest, tested, hiding) if sets else hiding
    if named_classes:
        known = Classes((*X.classes, *(c for c in named_classes if c.id not in X.classes)))
    else:
        known = _with_vocabulary(graph, X.classes, hiding.label)
    if dated := [(_find(graph, row, members), row) for row in (*rows, *test_rows) if row.date]:
        graph = with_listed_dates(graph, dated)
    X = Entities(hiding.apply(graph, members), X.index, known, hiding)
    if times:
        X, y = with_time(X, y, times, members)
    if entities is not None:
        given = [entities] if isinstance(entities, str) else entities
        rows = [row if isinstance(row, LabelRow) else LabelRow(str(row)) for row in given]
        rest = np.array(list(dict.fromkeys(_find(graph, row, members) for row in rows)))
    task = Task(X, y, X.select(rest))
    return task if test is None else _before_test(with_test(task, graph, test_rows, members))


def _before_test(task: Task) -> Task:
    """With a time, only the entities that are earlier than all tested ones train."""
    if task.test is None or task.test.times is None or not (len(task.test) and len(task.X)):
        return task
    is_earlier = task.X.times < task.test.times.min()
    if not is_earlier.any():
        problem = "no labelled entity is earlier than the tested ones"
        raise InputError(problem, cure="Test on the latest entities, or leave out --test.")
    if count := np.count_nonzero(~is_earlier):
        notice(f"{count:,} labelled entities are no earlier than a tested one, and do not train.")
    return replace(task, X=task.X[is_earlier], labels=task.labels[is_earlier])


def _from_relations(
    graph: Graph, hiding: Hiding, values: LabelValues
) -> tuple[Hiding, np.ndarray, LabelSets]:
    """The first relation chooses the targets, and the others are hidden everywhere."""
    found: dict[str, LabelSets] = {}
    for iri in hiding.labels:
        entities, objects = entailed(graph, iri, without=hiding.hidden)
        if not found:
            targets = hiding.targets or types_of_labelled(graph, iri, distinct(entities))
            hiding = replace(hiding, targets=targets)
            members = _members(graph, hiding, entities)
        elif not hiding.targets:
            members = distinct(members, entities)
        keep = np.isin(entities, members)
        if iri == names.RDF_TYPE:
            keep &= ~np.isin(objects, _broad_types(graph, hiding, objects))
        sets = label_sets(graph, entities[keep], objects[keep])
        name = graph.predicate_catalog.names.get(iri, iri)
        found[name] = values.of_relation(graph, iri, sets, len(sets) < len(members))
    hiding = replace(hiding, copies=hiding.more_labels, hidden=hiding.hidden + hiding.more_labels)
    return hiding, members, united(found)


def _broad_types(graph: Graph, hiding: Hiding, types: np.ndarray) -> list[int]:
    """Those that are no labels: the target's own, OWL's, and what only mappings have added."""
    own = [a for iri in hiding.targets for a in graph.ancestors_of(graph.nodes.by_iri[iri])]
    generic = [t for t in np.unique(types) if graph.nodes.iris[t].startswith(names.OWL)]
    rows = graph.statements
    rows = rows[(rows.predicate == graph.predicate_codes.get(names.RDF_TYPE)) & (rows.object >= 0)]
    added = np.setdiff1d(rows.object, rows.object[~rows.derived])
    return [*own, *generic, *graph.nodes.canonical[added]]


def _from_table(
    graph: Graph, hiding: Hiding, rows: list[LabelRow]
) -> tuple[Hiding, np.ndarray, LabelSets]:
    hiding = replace(hiding, targets=hiding.targets or types_of_listed(graph, rows))
    typed = hiding.members(graph)
    found = [_find(graph, row, typed) for row in rows]
    members = _members(graph, hiding, np.array(found, np.int32))
    classes = {label: _class_named(graph, label) for label in {row.label for row in rows}}
    sets: LabelSets = defaultdict(list)
    for entity, row in zip(found, rows, strict=True):
        if not contains(members, entity):
            raise InputError(
                f"{row.entity!r} is not of the target type",
                file=row.file,
                line=row.line,
                cure="Remove the row, or choose another target.",
            )
        if row.label or row.unflagged:
            sets[entity] += [classes[row.label]] if row.label else []
    return hiding, members, sets


def _members(graph: Graph, hiding: Hiding, labelled: np.ndarray) -> np.ndarray:
    if hiding.targets or not len(labelled):
        return hiding.members(graph)
    return untyped_peers(graph, np.unique(labelled), hiding.label)


def _class_named(graph: Graph, label: str) -> Class:
    """A label of a table is an entity only if it is an IRI: `3` need not mean the node 3."""
    node = graph.nodes.by_iri.get(names.expand(label, graph.prefixes))
    if node is None:
        return Class(label, iri=label if names.is_iri(label) else None)
    return replace(Class.of(graph, int(graph.nodes.canonical[node])), id=label)


def _training_set(
    graph: Graph, sets: LabelSets, multilabel: bool | None
) -> tuple[Entities, Labels]:
    if not sets:
        raise InputError(
            "no entity of the target type has a label to train on",
            file=graph.report.place,
            cure="Check --target and --label; hetnet inspect lists the choices.",
        )
    if new := replacements(graph, dict.fromkeys(chain.from_iterable(sets.values()))):
        sets = {entity: [new.get(m.id, m) for m in found] for entity, found in sets.items()}
    index = sorted(sets)
    ids = [list(dict.fromkeys(member.id for member in sets[entity])) for entity in index]
    several = [graph.nodes.ids[e] for e, found in zip(index, ids, strict=True) if len(found) > 1]
    if multilabel is False and several:
        notice(f"Only the first label counts for {listed(several)}, as the task is single-label.")
        ids = [found[:1] for found in ids]
    y = Labels.from_sets(ids, bool(several) or not all(ids) if multilabel is None else multilabel)
    by_id = {member.id: member for found in sets.values() for member in found}
    classes = Classes(tuple(by_id[label] for label in y.classes))
    return Entities(graph, np.array(index, np.int32), classes), y


def _no_training_set(
    graph: Graph, classes: Classes, multilabel: bool | None
) -> tuple[Entities, Labels]:
    if multilabel:
        cure = "Leave out --multi-label; --top or --min-score assigns several classes."
        raise InputError("names alone give one class to each entity", cure=cure)
    if len(classes) < 2:
        cure = "List another, or rank the entities for a topic with hetnet screen."
        raise InputError("one class and no labels leave nothing to choose", cure=cure)
    return Entities(graph, np.zeros(0, np.int32), classes), Labels.of([]).over(classes.ids)


def _with_vocabulary(graph: Graph, seen: Classes, label: str | None) -> Classes:
    """Tie plain labels to the graph's classes, and add the concepts that have no example."""
    vocabulary = concepts(graph)
    values = np.union1d(vocabulary, graph.links_of(label or "").targets)
    known = Classes(tuple(Class.of(graph, value) for value in values.tolist()))
    tied = Classes(
        tuple(
            replace(match, id=member.id)
            if not member.iri and (match := known.find(member.id))
            else member
            for member in seen
        )
    )
    used = tied.entities(graph)
    if not np.isin(used, vocabulary).any():
        return tied
    if lacking := [member.id for member, entity in zip(tied, used, strict=True) if entity < 0]:
        notice(f"The vocabulary lacks {len(lacking):,} of the labels: {listed(lacking)}.")
    unused = np.isin(values, np.setdiff1d(vocabulary, used))
    unseen = (m for m, free in zip(known, unused, strict=True) if free and m.id not in tied)
    return Classes((*tied, *unseen))


def with_test(task: Task, graph: Graph, rows: list[LabelRow], members: np.ndarray) -> Task:
    """The task, with the rows of a table of labels as its test set."""
    sets: dict[int, list[str]] = {}
    new = replacements(graph, (_class_named(graph, label) for label in {r.label for r in rows}))
    for row in rows:
        if row.label:
            current = new[row.label].iri if row.label in new else None
            match = task.classes.find(current or names.expand(row.label, graph.prefixes))
            label = match.id if match and row.label not in task.classes else row.label
            sets.setdefault(_find(graph, row, members), []).append(label)
        elif row.unflagged and task.multilabel:
            sets.setdefault(_find(graph, row, members), [])
    labels = Labels.from_sets(list(sets.values()), task.multilabel)
    known = {*task.classes.ids, *[NO_CLASS] * bool(task.classes.listed)}
    if unknown := [label for label in labels.classes if str(label) not in known]:
        problem = f"no training entity has the labels {listed(unknown)}"
        if len(unknown) == len(labels.classes):
            cure = f"Spell them as in training: {listed(task.classes.ids)}."
            raise InputError(problem, file=rows[0].file, cure=cure)
        notice(f"In the test set, {problem}.")
    test = task.X.select(np.array(list(sets)))
    return replace(task, test=test, test_labels=labels.over(task.labels.classes))


def _find(graph: Graph, row: LabelRow, members: np.ndarray) -> int:
    among = members if len(members) else None
    return graph.naming.find(row.entity, among, file=row.file, line=row.line)
