"""Tables whose rows are links."""

import math
from array import array
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.formats import Reading
from hetnet.formats.cells import spelling_twins
from hetnet.formats.tables import Table, column_key
from hetnet.graph import names
from hetnet.graph.columns import Column, Statements
from hetnet.graph.names import bare
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.earlier import known_id
from hetnet_adapters.tables.filling import weights_of
from hetnet_adapters.tables.given_keys import table_names_in
from hetnet_adapters.tables.nodes import NodeTables, name_of, place_of, stem_of
from hetnet_adapters.tables.roles import given_roles, index_keys, is_label
from hetnet_adapters.tables.values import Values

_DIRECTIONS = {"directed", "undirected", "mixed", ""}
_PLAIN_STEMS = ("edge", "link", "edgelist", "edge_list", "relation", "relationship")


def ends_of(table: Table, reading: Reading) -> tuple[int, int] | None:
    """The columns of a link's two ends, if that is what the rows are."""
    keys, given = table.keys, given_roles(reading.options)
    if any(given.get(key) == "id" for key in table.primary_key):
        return None
    labels = reading.options.label_keys
    # Keys say which tables the ends are in, and a row with an id may be referred to in turn.
    if table.foreign_keys or len(table.primary_key) == 1:
        return None
    if stem_of(table) in table_names_in(reading.options.keys):
        return None
    for pair in headings.ENDS:
        if all(key in keys and key not in labels and key not in given for key in pair):
            ends = keys.index(pair[0]), keys.index(pair[1])
            # Messages also go from and to, and news also has a source.
            others = (i for i, key in enumerate(keys) if i not in ends and key not in given)
            if all(Values(table.column(i)[:200]).words < 5 for i in others):
                return ends
    return None


def add_edges(
    table: Table, ends: tuple[int, int], groups: list[NodeTables], reading: Reading
) -> None:
    builder, given = reading.builder, given_roles(reading.options)
    indexes = index_keys([table], reading.options)
    free = [key for key in table.keys if given.get(key) != "ignore" and key not in indexes]
    weight = table.position(*(key for key in headings.WEIGHT if key in free))
    kinds = (table.keys.index(key) for key in headings.RELATION if key in free)
    relation = next(
        (i for i in kinds if not {c.lower() for c in table.column(i)} <= _DIRECTIONS), None
    )
    default = (
        _default_relation(table, reading) if relation is None else _named_after(stem_of(table))
    )
    types = [table.position(f"{table.keys[end]}_type") for end in ends]
    unknown: list[str] = []
    finders = [_finder(table, end, groups, reading, unknown) for end in ends]

    @cache
    def predicate(name: str) -> int:
        return builder.predicate(name, iri=headings.predicate_iri(name, column_key(name)))

    links, weights = array("i"), array("f")
    (start, end), (find_start, find_end), (start_type, end_type) = ends, finders, types
    for line, row, value in zip(
        table.lines, table.rows, weights_of(table, weight, reading), strict=True
    ):
        if not row[start] or not row[end]:
            reading.bad("the link lacks one of its ends", table.source, line, "Fill it in")
        elif not math.isnan(value):
            source = find_start(bare(row[start]), "" if start_type is None else row[start_type])
            target = find_end(bare(row[end]), "" if end_type is None else row[end_type])
            name = (relation is not None and bare(row[relation])) or default
            links.extend((source, predicate(name), target))
            weights.append(value)
    sources, predicates, targets = np.array(links, np.int32).reshape(-1, 3).T
    builder.statements(Statements.of(sources, predicates, targets, np.array(weights)))
    if relation is not None:
        spelt = {column_key(name): name for name in dict.fromkeys(table.column(relation))}
        if problem := spelling_twins(spelt.values(), table.header[relation]):
            reading.warn(problem, table.source)
    if repeats := len(table.rows) - len(set(map(tuple, table.rows))):
        reading.warn(f"repeated links count once: {repeats:,} of them", table.source)
    if unknown and _default_type(groups, reading) is None:
        reading.warn(
            f"links name ids that no node has: {listed(dict.fromkeys(unknown))}", table.source
        )

    roles = {ends[0]: "source", ends[1]: "target", relation: "relation", weight: "weight"}
    roles |= dict.fromkeys(types, "type")
    for position, name in enumerate(table.header):
        role = roles.get(position, "ignore")
        reason = "by its name" if position in roles else "a link has only a relation and a weight"
        builder.report.columns.append(Column(place_of(table), name, role, reason))
    unused = [
        table.header[i]
        for i, key in enumerate(table.keys)
        if i not in roles and key in free and key not in ("id", "type") and any(table.column(i))
    ]
    if unused:
        problem = f"links keep only a relation and a weight, and not {listed(unused)}"
        if groups and relation is None:
            keys = (f"--key {name_of(table)}.{table.header[end]}=TABLE" for end in ends)
            problem += f". With {' '.join(keys)}, each row is an entity that keeps them"
        reading.warn(problem, table.source)


def _named_after(stem: str) -> str:
    return "link" if headings.subject_of(stem) in _PLAIN_STEMS else stem


def _default_relation(table: Table, reading: Reading) -> str:
    """The file's name; but `new_edges.csv` continues the `edges.csv` of an earlier graph."""
    stem, like = stem_of(table), reading.options.like
    if like is None or _named_after(stem) in like.whole.predicate_catalog:
        return _named_after(stem)
    files = {column.file for column in like.whole.report.columns if column.role == "source"}
    stems = {column_key(PurePath(file).name.partition(".")[0]) for file in files}
    known = [other for other in stems if _named_after(other) in like.whole.predicate_catalog]
    alike = [other for other in known if other in stem] or (known if len(files) == 1 else [])
    if len(alike) != 1:
        return _named_after(stem)
    name = _named_after(alike[0])
    notice(f"The rows of {table.source} count as the model's relation {name}.")
    return name


def _default_type(groups: list[NodeTables], reading: Reading) -> str | None:
    """The type of a node that only links name, unless some table should have described it."""
    for group in groups:
        if sum(not is_label(key, reading.options) for key in group.names) > 1:
            return None
    return groups[0].type if groups else "node"


def _row(group: NodeTables, id: str, links: Table) -> int:
    """Where ids start again, only the links of the same file can tell which row is meant."""
    sources = [source for source, rows in group.apart.items() if id in rows]
    if sources and all(table.source != links.source for table in group.tables):
        raise InputError(
            f"the id {id!r} names a row in {sources[0]}, and another row before it",
            file=links.source,
            cure="Give each row an id of its own, or train on one file and predict the other.",
        )
    return group.apart.get(links.source, {}).get(id, group.entities[id])


def _finder(
    table: Table, end: int, groups: list[NodeTables], reading: Reading, unknown: list[str]
) -> Callable[[str, str], int]:
    builder, like = reading.builder, reading.options.like
    default = _default_type(groups, reading)

    @cache
    def find(id: str, type: str) -> int:
        holders = [group for group in groups if group.spelt(id) in group.entities]
        if len(holders) > 1 and len({group.entities[group.spelt(id)] for group in holders}) > 1:
            holders = [g for g in holders if headings.subject_of(column_key(type)) in g.subjects]
            if len(holders) != 1:
                key = table.keys[end]
                raise InputError(
                    f"the id {id!r} names a row in several tables",
                    file=table.source,
                    line=table.lines[[bare(cell) for cell in table.column(end)].index(id)],
                    cure=f"Add a column {key}_type with the table's name, or call this column "
                    "after the table, as in paper_id.",
                )
        if holders:
            return _row(holders[0], holders[0].spelt(id), table)
        id = known_id(like, id)
        iri = id if names.is_iri(id) else names.mint(names.ID, id)
        if builder.knows(iri) or (like is not None and iri in like.nodes.by_iri):
            return builder.entity(id, type or None)
        unknown.append(id)
        return builder.entity(id, type or default)

    return find
