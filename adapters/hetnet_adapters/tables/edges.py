"""Tables whose rows are links."""

from pathlib import PurePath

import numpy as np

from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.formats import Reading
from hetnet.formats.cells import spelling_twins
from hetnet.formats.grid import Cells
from hetnet.formats.tables import Table, column_key
from hetnet.graph.columns import Column, Statements
from hetnet.graph.names import bare
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.ends import default_type, entities_at
from hetnet_adapters.tables.filling import weights_of
from hetnet_adapters.tables.given_keys import table_names_in
from hetnet_adapters.tables.nodes import NodeTables, name_of, place_of, stem_of
from hetnet_adapters.tables.roles import given_roles, index_keys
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
            if all(Values(table.cells(i)[:200]).words < 5 for i in others):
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
        (i for i in kinds if not {c.lower() for c in table.cells(i).values} <= _DIRECTIONS), None
    )
    default = (
        _default_relation(table, reading) if relation is None else _named_after(stem_of(table))
    )
    types = [table.position(f"{table.keys[end]}_type") for end in ends]
    weights = weights_of(table, weight, reading)
    is_whole = table.cells(ends[0]).is_filled & table.cells(ends[1]).is_filled
    for row in np.flatnonzero(~is_whole).tolist():
        reading.bad("the link lacks one of its ends", table.source, table.lines[row], "Fill it in")
    links = table.where(is_kept := is_whole & ~np.isnan(weights))
    named = Cells.all(default, len(links.rows)) if relation is None else links.cells(relation)
    relations = [bare(name) or default for name in named.values]
    iris = [headings.predicate_iri(name, column_key(name)) for name in relations]
    codes = [builder.predicate(name, iri=iri) for name, iri in zip(relations, iris, strict=True)]
    (sources, targets), unknown = entities_at(links, ends, types, groups, reading)
    predicates = np.array(codes, np.int32)[named.codes]
    builder.statements(Statements.of(sources, predicates, targets, weights[is_kept]))
    if relation is not None:
        spelt = {column_key(name): name for name in table.cells(relation).values}
        if problem := spelling_twins(spelt.values(), table.header[relation]):
            reading.warn(problem, table.source)
    if reading.is_whole and (repeats := np.count_nonzero(~table.grid.are_first())):
        reading.warn(f"repeated links count once: {repeats:,} of them", table.source)
    if reading.is_whole and unknown and default_type(groups, reading) is None:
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
        if i not in roles
        and key in free
        and key not in ("id", "type")
        and any(table.cells(i).values)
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
