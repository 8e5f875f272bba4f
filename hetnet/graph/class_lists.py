"""The classes that a user lists by name, and the task's labels in their terms."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.graph import names
from hetnet.graph.classes import NO_CLASS, Class, Classes, concepts
from hetnet.graph.graph import Graph
from hetnet.graph.keys import label_key
from hetnet.graph.label_relations import obvious_label
from hetnet.graph.label_values import LabelSets

# Names, names with their descriptions, or a SKOS vocabulary.
ClassList = Iterable[str | Class] | Mapping[str, str] | Graph


def listed_classes(given: ClassList) -> Classes:
    """
    >>> [(c.name, c.description) for c in listed_classes({"Radio": "antennas", "Security": ""})]
    [('Radio', 'antennas'), ('Security', '')]
    """
    if isinstance(given, str | PathLike):
        cure = "Give a list of names, or hetnet.read_classes(FILE)."
        raise InputError(f"`classes` is {str(given)!r}", cure=cure)
    if isinstance(given, Graph):
        members = _concepts_of(given)
    elif isinstance(given, Mapping):
        members = [Class(str(k).strip(), description=str(v or "")) for k, v in given.items()]
    else:
        members = [c if isinstance(c, Class) else Class(str(c).strip()) for c in given]
    seen = set()
    for member in members:
        if (key := label_key(member.id)) in ("", NO_CLASS):
            raise InputError(f"a class cannot be called {member.id!r}", cure="Remove it.")
        if key in seen:
            raise InputError(f"the class {member.id!r} is listed twice", cure="Remove one.")
        seen.add(key)
    if not members:
        raise InputError("no class is listed", cure="Name some classes.")
    return Classes(tuple(replace(member, listed=True) for member in members))


def _concepts_of(graph: Graph) -> list[Class]:
    notes = [graph.values_of(names.SKOS + name) for name in ("definition", "scopeNote")]
    return [
        replace(Class.of(graph, c), description=" ".join(v for n in notes for v in n.values_of(c)))
        for c in concepts(graph).tolist()
    ]


def label_among(graph: Graph, target: str | None, classes: Classes) -> str | None:
    """The relation that plainly holds labels, if most of its values are listed classes."""
    try:
        label = obvious_label(graph, target)
    except InputError:
        return None
    values = graph.assignments(graph.predicate_catalog.iri(label))[1]
    distinct, counts = np.unique(values, return_counts=True)
    known = [_listed(Class.of(graph, value), classes) is not None for value in distinct.tolist()]
    return label if counts[known].sum() > counts.sum() / 2 else None


def type_with_most_text(graph: Graph) -> str:
    """The IRI of the type that names are likeliest to be meant for."""
    lengths = np.zeros(len(graph))
    for field in graph.fields_of("text"):
        lengths += np.bincount(field.entities, list(map(len, field.values)), len(graph))
    lengths[graph.members_of(names.CONCEPT)] = 0
    # What is only pointed to, such as a cited reference, describes the records and is none.
    starts, ends = np.zeros((2, len(graph)), bool)
    for relation in graph.relations.values():
        starts[relation.sources] = ends[relation.targets] = True
    lengths[ends & ~starts] /= 100
    groups = {iri: graph.members_of(iri) for iri in graph.type_catalog.names}
    sizes = {iri: (lengths[members].sum(), -len(members)) for iri, members in groups.items()}
    best = max(sizes, key=sizes.__getitem__, default=None)
    if best is None or not sizes[best][0]:
        cure = "Name a type with --target, or mark a column with --column NAME=text."
        raise InputError("no type of entity has any text", file=graph.report.place, cure=cure)
    if len(groups) > 1:
        notice(f"The target is {graph.type_catalog.names[best]}.")
    return best


def in_terms_of(classes: Classes, sets: LabelSets) -> LabelSets:
    """Labels that give a listed class's id or name become that class. Others stay."""
    used = dict.fromkeys(member for found in sets.values() for member in found)
    tied = {member: _listed(member, classes) or member for member in used}
    if others := [m.name for m in tied.values() if not m.listed and m.id != NO_CLASS]:
        notice(f"Some labels are not among the listed classes, and join them: {listed(others)}.")
    return {entity: list(dict.fromkeys(map(tied.__getitem__, own))) for entity, own in sets.items()}


def _listed(member: Class, classes: Classes) -> Class | None:
    spellings = filter(None, (member.iri, member.id, *member.names[:1]))
    return next(filter(None, map(classes.find, spellings)), None)
