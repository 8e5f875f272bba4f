"""Reading the parents of classes from the graph, a table or a mapping."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.formats import Source
from hetnet.formats.tables import read_table
from hetnet.graph import Class, Classes, Entities, Labels
from hetnet.graph.keys import label_key, label_text
from hetnet.graph.labels import is_absent
from hetnet.graph.missing import missing_marks
from hetnet.graph.names import SCHEMA_PREDICATES, SKOS

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl")
_CHILD = ("class", "child", "label", "narrower")
_PARENT = ("parent", "broader")


def parents_in(
    given: PathLike | Mapping[str, Any], X: Entities, labels: Labels
) -> tuple[dict[str, list[str]], dict[str, Class]]:
    """The parents of each class by id, and the classes that the graph adds."""
    members: dict[str, Class] = {}
    known = Classes((*X.classes, *(Class(c) for c in labels.classes if c not in X.classes)))

    others: dict[str, str] = {}

    def id_of(name: Any) -> str:
        member = known.find(str(name))
        return member.id if member else others.setdefault(label_key(name), label_text(name))

    if isinstance(given, Mapping):
        lists = ((c, p if isinstance(p, list | tuple | set) else [p]) for c, p in given.items())
        pairs = [
            (id_of(child), id_of(p)) for child, above in lists for p in above if not is_absent(p)
        ]
    elif isinstance(given, os.PathLike) or Path(given).suffix.lower() in _TABLES:
        pairs = [(id_of(child), id_of(parent)) for child, parent in _table_pairs(given, known)]
    else:
        pairs, members = _graph_pairs(X, given, known)
    parents: dict[str, list[str]] = defaultdict(list)
    for child, parent in dict.fromkeys(pairs):
        parents[child] += [parent] * (parent != child)
    return parents, members


def _table_pairs(path: PathLike, known: Classes) -> list[tuple[str, str]]:
    table = read_table(Source.at(path), known=(*_CHILD, *_PARENT))
    child, parent = table.position(*_CHILD), table.position(*_PARENT)
    if child is None or parent is None:
        cure = "Start it with the header class,parent."
        raise InputError(
            "it lacks the columns class and parent", file=path, line=table.header_line, cure=cure
        )
    pairs = [(row[child], row[parent]) for row in table.rows if row[child] and row[parent]]
    # R writes NA for the parent of a root.
    marks = missing_marks({name for pair in pairs for name in pair}).sure - {c for c, _ in pairs}
    return [pair for pair in pairs if pair[1] not in marks or pair[1] in known]


def _graph_pairs(
    X: Entities, relation: str, known: Classes
) -> tuple[list[tuple[str, str]], dict[str, Class]]:
    graph = X.graph.whole
    if relation == "broader":
        up, down = graph.links_of(SCHEMA_PREDICATES["broader"]), graph.links_of(SKOS + "narrower")
        ends = np.r_[up.sources, down.targets], np.r_[up.targets, down.sources]
    else:
        ends = graph.relation(relation).sources, graph.relation(relation).targets
    if not len(ends[0]):
        cure = "Load the vocabulary too, or name a table of classes and their parents."
        raise InputError(
            f"the hierarchy needs the relation {relation}, which is missing", cure=cure
        )
    by_entity = dict(zip(known.entities(graph).tolist(), known, strict=True))
    for entity in np.unique(ends).tolist():
        by_entity[entity] = by_entity.get(entity) or Class.of(graph, entity)
    pairs = [(by_entity[a].id, by_entity[b].id) for a, b in np.transpose(ends).tolist()]
    return pairs, {member.id: member for member in by_entity.values()}
