"""From the ids at the ends of an edge table's links to entities."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from hetnet.core.errors import InputError
from hetnet.core.matrices import firsts_of
from hetnet.formats import Reading
from hetnet.formats.grid import Cells, renumbered, row_keys
from hetnet.formats.tables import Table, column_key
from hetnet.graph import names
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.earlier import known_ids
from hetnet_adapters.tables.nodes import NodeTables
from hetnet_adapters.tables.roles import is_label


class _End(NamedTuple):
    """The distinct pairs of an id and a stated type in one column."""

    ids: list[str]
    types: Cells
    # The first row of each pair, and the pair of each row.
    firsts: np.ndarray
    pairs: np.ndarray


def entities_at(
    table: Table,
    ends: tuple[int, int],
    types: Sequence[int | None],
    groups: list[NodeTables],
    reading: Reading,
) -> tuple[list[np.ndarray], list[str]]:
    """The entity at each end of each link, and the ids that no node had.

    `types` are the columns that say which table each end is in.
    """
    both = [_end(table, *columns) for columns in zip(ends, types, strict=True)]
    found = [_rows(table, *own, groups) for own in zip(both, ends, strict=True)]
    # The others become nodes in the order in which the links name them.
    missed = [np.flatnonzero(entities < 0) for entities in found]
    turns = [2 * both[side].firsts[missed[side]] + side for side in (0, 1)]
    order = np.argsort(np.concatenate(turns))
    sides = list(zip(both, missed, strict=True))
    ids = np.concatenate([np.array(end.ids, object)[own] for end, own in sides])[order].tolist()
    kinds = Cells.stacked(
        [end.types.where(side < 0) for end, side in zip(both, found, strict=True)]
    )
    nodes = np.empty(len(order), np.int32)
    nodes[order], unknown = _nodes(ids, kinds.values, kinds.codes[order], groups, reading)
    found[0][missed[0]], found[1][missed[1]] = np.split(nodes, [len(missed[0])])
    return [entities[end.pairs] for entities, end in zip(found, both, strict=True)], unknown


def default_type(groups: list[NodeTables], reading: Reading) -> str | None:
    """The type of a node that only links name, unless some table should have described it."""
    for group in groups:
        if sum(not is_label(key, reading.options) for key in group.names) > 1:
            return None
    return groups[0].type if groups else "node"


def _end(table: Table, position: int, type: int | None) -> _End:
    ids = table.cells(position)
    ids = ids.mapped(names.bare_all(ids.values))
    if type is None:
        return _End(ids.values, Cells.all("", len(ids.values)), firsts_of(ids.codes), ids.codes)
    keys = row_keys([ids, table.cells(type)])
    _, firsts, pairs = np.unique(keys, return_index=True, return_inverse=True)
    return _End(ids[firsts], Cells.of(table.cells(type)[firsts]), firsts, pairs)


def _rows(table: Table, end: _End, position: int, groups: list[NodeTables]) -> np.ndarray:
    """For each pair, the entity of a table's row; -1 if no table has the id."""
    found, is_unclear = np.full(len(end.ids), -1, np.int32), np.zeros(len(end.ids), bool)
    for group in groups:
        own = group.entities_of(end.ids)
        is_unclear |= (own >= 0) & (((found >= 0) & (found != own)) | bool(group.apart))
        found = np.where(found >= 0, found, own)
    unclear = np.flatnonzero(is_unclear)
    for pair in unclear[end.firsts[unclear].argsort()].tolist():
        found[pair] = _row(table, position, end.ids[pair], end.types[pair], groups)
    return found


def _row(table: Table, position: int, id: str, type: str, groups: list[NodeTables]) -> int:
    holders = [group for group in groups if group.spelt(id) in group.entities]
    if len({group.entities[group.spelt(id)] for group in holders}) > 1:
        holders = [g for g in holders if headings.subject_of(column_key(type)) in g.subjects]
        if len(holders) != 1:
            raise InputError(
                f"the id {id!r} names a row in several tables",
                file=table.source,
                line=table.lines[names.bare_all(table.column(position)).index(id)],
                cure=f"Add a column {table.keys[position]}_type with the table's name, or call "
                "this column after the table, as in paper_id.",
            )
    group, id = holders[0], holders[0].spelt(id)
    # Where ids start again, only the links of the same file can tell which row is meant.
    sources = [source for source, rows in group.apart.items() if id in rows]
    if sources and all(own.source != table.source for own in group.tables):
        raise InputError(
            f"the id {id!r} names a row in {sources[0]}, and another row before it",
            file=table.source,
            cure="Give each row an id of its own, or train on one file and predict the other.",
        )
    return group.apart.get(table.source, {}).get(id, group.entities[id])


def _nodes(
    ids: list[str], types: list[str], stated: np.ndarray, groups: list[NodeTables], reading: Reading
) -> tuple[np.ndarray, list[str]]:
    """The nodes of ids that no table has, and those of the ids that are new altogether.

    `stated` has the place of each one's type among the `types`.
    """
    builder, like = reading.builder, reading.options.like
    ids, before = known_ids(like, ids), builder.node_count
    nodes = builder.nodes(iris := names.iris_of(ids), ids)
    is_new = np.zeros(len(nodes), bool)
    is_new[firsts_of(nodes, before)] = True
    others = [{predicate.iri for predicate in builder.predicates}]
    for known in others if like is None else (*others, like.nodes.by_iri):
        is_new &= ~np.fromiter(map(known.__contains__, iris), bool, len(iris))
    default = default_type(groups, reading) or ""
    used, codes = renumbered(stated + len(types) * is_new, 2 * len(types))
    choices = [*types, *(type or default for type in types)]
    kinds = Cells.of(choices[n] for n in used.tolist())
    kinds = Cells(kinds.values, kinds.codes[codes])
    if len(given := kinds.filled()):
        code, named = builder.predicate("rdf:type"), np.array(list(map(builder.type, given.values)))
        builder.statements_in_turn(nodes[kinds.is_filled], code, named[given.codes])
    return nodes, list(compress(ids, is_new.tolist()))
