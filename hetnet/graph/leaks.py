"""Finding the relations that repeat a task's labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hetnet.graph import names
from hetnet.graph.assignments import assignments
from hetnet.graph.classes import Classes
from hetnet.graph.entities import Entities
from hetnet.graph.graph import Graph
from hetnet.graph.labels import Labels
from hetnet.matrices import indicator

NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Overlap:
    """How far one predicate, read in one direction, agrees with the labels."""

    iri: str
    inverse: bool
    # The share of the label pairs that it reproduces.
    recall: float
    # Of the classes that it gives to labelled entities, the share that is right.
    precision: float
    # Whether its values are the classes, whatever it assigns them to.
    speaks_of_classes: bool
    # Whether it is the labels under other names, and is missing where they are missing.
    renamed: bool


def overlaps(X: Entities, labels: Labels, unlabelled: np.ndarray) -> Iterator[Overlap]:
    """The overlap of each predicate that touches the labelled entities `X`."""
    graph = X.graph
    classes = Classes(tuple(X.classes[label] for label in labels.classes))
    class_of = _class_of_values(graph, classes)
    numbered = all(member.id.lstrip("-").replace(".", "").isdigit() for member in classes)
    row_of = X.rows_by_entity(graph)
    for iri in graph.predicate_catalog.names:
        for inverse in (False, True):
            entities, values = assignments(graph, iri, inverse)
            rows = row_of[entities]
            rows, given = rows[rows >= 0], values[rows >= 0]
            if iri.startswith(names.HN) or not len(rows):
                continue
            columns = class_of[given]
            pairs = indicator(rows[columns >= 0], columns[columns >= 0], labels.shape)
            right = (pairs * labels.matrix).sum()
            precision = right / max(1, pairs.nnz)
            yield Overlap(
                iri,
                inverse,
                right / labels.matrix.nnz,
                precision,
                # Any count or flag may take the values 0 and 1, so numbers must also agree.
                (columns >= 0).mean() >= NEARLY_ALL and (not numbered or precision >= NEARLY_ALL),
                len(unlabelled) > 0
                and np.isin(unlabelled, entities).mean() <= 1 - NEARLY_ALL
                and _one_to_one(rows, given, labels),
            )


def _class_of_values(graph: Graph, classes: Classes) -> np.ndarray:
    """The class that each value spells, or -1; literals index the array from its end."""
    spellings = {
        text.casefold(): column
        for column, member in enumerate(classes)
        for text in (member.name, member.id)
    }
    longest = max(map(len, spellings)) + 8

    def match(texts: list[str]) -> np.ndarray:
        found = (spellings.get(t.strip().casefold(), -1) if len(t) < longest else -1 for t in texts)
        return np.fromiter(found, np.int32, len(texts))

    of_literal, of_node = match(graph.literals.values), match(graph.nodes.ids)
    for field in graph.naming.name_fields:
        named = of_literal[field.codes] >= 0
        of_node[field.entities[named]] = of_literal[field.codes[named]]
    for iri, name in graph.type_catalog.names.items():
        if name.casefold() in spellings:
            of_node[graph.nodes.by_iri[iri]] = spellings[name.casefold()]
    entities = classes.entities(graph)
    of_node[entities[entities >= 0]] = np.flatnonzero(entities >= 0)
    return np.r_[of_node, of_literal[::-1]]


def _one_to_one(rows: np.ndarray, values: np.ndarray, labels: Labels) -> bool:
    distinct, columns = np.unique(values, return_inverse=True)
    if len(distinct) != len(labels.classes) or len(labels) < 2 * len(distinct):
        return False
    together = labels.matrix.T @ indicator(rows, columns, (len(labels), len(distinct)))
    return together.max(axis=1).sum() >= NEARLY_ALL * max(labels.matrix.nnz, len(rows))
