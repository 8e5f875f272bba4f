"""From the records of a request to entities, linked to those that the model knows."""

import secrets
from collections import Counter
from typing import Any

import numpy as np

from hetnet.core.cache import once_each
from hetnet.core.errors import InputError, unknown_name
from hetnet.graph import Entities, GraphBuilder
from hetnet.graph.joining import as_aligned
from hetnet.graph.keys import label_key
from hetnet.graph.views import Field, Relation
from hetnet.models.new_data import by_name
from hetnet.server.schemas import Record


@once_each
def usual_fields(training: Entities) -> dict[str, Field]:
    """The fields that training entities have, the commonest first."""
    fields = training.graph.fields
    uses = Counter({n: np.isin(f.entities, training.index).sum() for n, f in fields.items()})
    return {name: fields[name] for name, count in uses.most_common() if count}


@once_each
def usual_relations(training: Entities) -> dict[str, Relation]:
    """The links that training entities have; those that lead to them are called `^name`."""
    return {
        mark + name: relation
        for name, relation in training.graph.relations.items()
        for mark, ends in (("", relation.sources), ("^", relation.targets))
        if np.isin(ends, training.index).any()
    }


def some_links(training: Entities) -> dict[str, str | list[str]]:
    """Of each kind, one to an entity that the graph has, and one by a name to search for."""
    iris, names = training.graph.nodes.iris, usual_relations(training)
    return {name: [iris[_ends(training, name)[0][0]], secrets.token_hex(8)] for name in names}


def entities_of(records: list[Record], training: Entities) -> tuple[Entities, list[str]]:
    """New entities, and warnings of links that lead to nothing known.

    An id is a record's name within the request; it never stands for an entity of the graph.
    """
    builder, scope = GraphBuilder(training.graph.language), f"record-{secrets.token_hex(8)}"
    ids = [record.id or str(number) for number, record in enumerate(records, 1)]
    if repeated := [id for id, count in Counter(ids).items() if count > 1]:
        raise InputError(f"two records have the id {repeated[0]!r}", cure="Give each its own.")
    index = [builder.node(f"urn:hetnet:{scope}:{row}", id) for row, id in enumerate(ids)]
    named = {record.id: entity for record, entity in zip(records, index, strict=True)}
    warnings = []
    for entity, record in zip(index, records, strict=True):
        for iri in training.hiding.targets:
            builder.add_type(entity, iri)
        _add_values(builder, entity, record, training)
        for name, ends in record.links.items():
            relation = _one_of(usual_relations(training), name, "relation")
            inverse = name.startswith("^")
            for end in [ends] if isinstance(ends, str) else ends:
                if end in named:
                    other = named[end]
                elif (known := _known_end(training, name, end)) is not None:
                    other = builder.node(training.graph.nodes.iris[known])
                else:
                    warnings.append(f"The graph has no {name} {end!r}; it was taken as new.")
                    other = builder.entity(end, scope=f"{scope}-{relation.name}")
                source, target = (other, entity) if inverse else (entity, other)
                builder.link(source, relation.iri, target)
    X = Entities(builder.build(), np.array(index, np.int32))
    if not any(record.links for record in records):
        X = as_aligned(X, training)
    return X, list(dict.fromkeys(warnings))


def _add_values(builder: GraphBuilder, entity: int, record: Record, training: Entities) -> None:
    fields = usual_fields(training)
    if record.text:
        # A model may weigh or pick fields, so plain text goes where its own entities have theirs.
        field = next((field for field in fields.values() if field.kind == "text"), None)
        if field is not None:
            builder.predicate(field.name, "text", iri=field.iri)
        builder.text(entity, "text" if field is None else field.iri, record.text)
    for name, values in record.fields.items():
        field = _one_of(fields, name, "field")
        builder.predicate(field.name, field.kind, iri=field.iri)
        for value in values if isinstance(values, list) else [values]:
            builder.attribute(entity, field.iri, value, field.kind)


def _one_of(choices: dict[str, Any], name: str, kind: str) -> Any:
    if name not in choices:
        raise unknown_name(kind, name, choices)
    return choices[name]


@once_each
def _ends(training: Entities, name: str) -> tuple[np.ndarray, dict[str, list[int]]]:
    relation = usual_relations(training)[name]
    ends = np.unique(relation.sources if name.startswith("^") else relation.targets)
    return ends, by_name(training.graph, ends)


def _known_end(training: Entities, name: str, wanted: str) -> int | None:
    """The entity with this id, else the one with this name among the relation's ends."""
    graph = training.graph
    ends, named = _ends(training, name)
    if graph.naming.candidates(wanted):
        return graph.naming.find(wanted, ends)
    found = named.get(label_key(wanted), [])
    if len(found) > 1:
        cure = f"Use an id, such as {graph.nodes.ids[found[0]]}."
        raise InputError(f"{len(found)} entities are called {wanted!r}", cure=cure)
    return found[0] if found else None
