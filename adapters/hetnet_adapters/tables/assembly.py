"""All the tables of one reading as one graph."""

import re
from collections.abc import MutableMapping
from dataclasses import replace
from functools import partial

import numpy as np

from hetnet.core.errors import unknown_name
from hetnet.formats import Reading, Source
from hetnet.formats.cells import spelling_twins
from hetnet.formats.grid import Cells, Grid
from hetnet.formats.ids import counts_rows
from hetnet.formats.lists import split_all
from hetnet.formats.missing import known_values
from hetnet.formats.tables import Table
from hetnet.graph import Graph, names
from hetnet.graph.columns import Column, Rows
from hetnet.graph.keys import label_key, one_spelling, report_respelt
from hetnet.graph.names import bare_all
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.earlier import known_id
from hetnet_adapters.tables.edges import add_edges, ends_of
from hetnet_adapters.tables.filling import ColumnLoader, weights_of
from hetnet_adapters.tables.grouping import grouped
from hetnet_adapters.tables.keys import Key
from hetnet_adapters.tables.nodes import NodeTables, apart_iri, joined, place_of
from hetnet_adapters.tables.preparing import prepared
from hetnet_adapters.tables.references import References
from hetnet_adapters.tables.repeats import note_repeats
from hetnet_adapters.tables.roles import Role, given_roles, inferred_role, is_label, link_role
from hetnet_adapters.tables.schema import Schema

_ROW_NAME = names.mint(names.PROPERTY, "name", "row")


class TableSet:
    """Decides after the last file, as a column may name rows of a table that comes later."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._nodes: list[Table] = []
        self._edges: list[tuple[Table, tuple[int, int]]] = []
        self._groups: list[NodeTables] = []
        self._by_key: dict[tuple[NodeTables, tuple[str, ...]], References] = {}
        self._rows: set[int] = set()
        self._empty: list[Table] = []
        # Each source's place among the files that were read.
        self._files: dict[Source, int] = {}
        # By scope and folded case: columns such as actor_1 and actor_2 share their values.
        self._spellings: MutableMapping[tuple[str, str], str] = {}
        # The spelling of each value in a column, which a group's tables share.
        self._columns: dict[tuple[NodeTables, str], dict[str, str]] = {}
        self._roles: dict[NodeTables, dict[str, Role]] = {}

    def add(self, table: Table) -> Table | None:
        """The table as it will be read, unless it is passed over."""
        if not table.rows and table.name is None:
            self._empty.append(table)
            return None
        table = prepared(table, self._reading)
        self._files[table.source] = len(self._reading.builder.report.files) - 1
        if ends := ends_of(table, self._reading):
            self._edges.append((table, ends))
        else:
            self._nodes.append(table)
        return table

    def add_network(self, nodes: Table, edges: Table) -> None:
        """A table whose first column is `entity`, and one that starts with the links' ends."""
        self._files[nodes.source] = len(self._reading.builder.report.files) - 1
        self._nodes.append(prepared(nodes, self._reading))
        self._edges.append((prepared(edges, self._reading), (0, 1)))

    def finish(self) -> None:
        reading = self._reading
        for table in self._empty:
            # An export of a whole database has a file for each empty table, too.
            if len(self._nodes) + len(self._edges) < 2:
                table.check_has_rows()
            reading.warn("the table has no rows", table.source)
        keys = {key for table in self._nodes + [t for t, _ in self._edges] for key in table.keys}
        for key in given_roles(reading.options):
            if key not in keys:
                raise unknown_name("column", key, keys)
        self._groups = grouped(self._nodes, reading, bool(self._edges))
        self._types = {group.type for group in self._groups}
        self._schema = schema = Schema(self._groups, reading)
        nodes = [group for group in self._groups if group not in schema.starts]
        for group in nodes:
            for table in group.tables:
                self._rows.update(group.add_entities(table).tolist())
        for group in self._groups:
            self._add_rows(group)
        for table, ends in self._edges:
            add_edges(table, ends, nodes, reading)

    def _add_rows(self, group: NodeTables) -> None:
        builder, start = self._reading.builder, self._schema.starts.get(group)
        if group not in self._roles:
            self._roles[group] = {key: self._role(group, key) for key in group.columns}
        roles = self._roles[group]
        is_typed = any(role.name == "type" for role in roles.values())
        for number, table in enumerate(group.tables):
            if start:
                table, entities = self._link_rows(group, table, start)
            else:
                entities = group.rows[number]
                builder.set_origin(entities, self._files[table.source])
            if len(entities) and not (is_typed or start or group.extends):
                type = builder.type(group.type, group.called)
                builder.links(entities, "rdf:type", np.full(len(entities), type))
            self._fill(group, table, entities, roles)
            type_name, ids = "" if is_typed else group.type, () if start else group.id_columns
            note = type_name, group.called, group.scope, ids, bool(group.extends)
            builder.report.tables.append(Rows(place_of(table), group.name, *note))
        builder.report.keys += self._schema.report(group)
        if group in self._schema.targets:
            self._name_rows(group, roles)
        if not group.extends and not start:
            note_repeats(group.tables, group.rows, self._reading)

    def _link_rows(self, group: NodeTables, table: Table, start: Key) -> tuple[Table, np.ndarray]:
        """The rows of a link table that start somewhere, and the entities that they start from."""
        references, cells = self._references(start), joined(table, start.columns)
        filled = cells.filled()
        found = references.entities(bare_all(filled.values), table.source)
        references.warn(",".join(map(group.headings.__getitem__, start.columns)), table.source)
        return table.where(cells.is_filled), found[filled.codes]

    def _references(self, key: Key) -> References:
        if (key.target, key.to) not in self._by_key:
            self._by_key[key.target, key.to] = References(
                key.target, key.to, self._rows, self._reading
            )
        return self._by_key[key.target, key.to]

    def _role(self, group: NodeTables, key: str) -> Role:
        options, values = self._reading.options, group.columns[key]
        name, keys = group.headings[key], self._schema.keys[group]
        start, given = self._schema.starts.get(group), given_roles(options).get(key)
        if start and (key,) == start.columns:
            return Role("id", f"ids of rows in {start.target.place}")
        if group.naming and key == group.naming[0] and not start:
            return Role("id", group.naming[1])
        if found := keys.get((key,)):
            reason, ids = f"ids of rows in {found.target.place}", found.target.values_in(found.to)
            if values.distinct <= ids or found.reason == "declared":
                return Role("link", reason)
            return link_role(reason, name, values, options)
        if given:
            if given == "link":
                return link_role("set by --column", name, values, options)
            separator = values.separator if given in ("type", "vector") else None
            return Role("identifier" if given == "id" else given, "set by --column", separator)
        if (column := group.earlier.columns.get(key)) and column.reason != "empty":
            is_list = column.role == "link" and not column.separator and values.separator == "|"
            return Role(column.role, "as in the earlier file", "|" if is_list else column.separator)
        if key in group.indexes:
            return Role("ignore", "row numbers")
        if key in headings.WEIGHT and (start or (group.extends and len(group.names) == 3)):
            return Role("weight", "by its name")
        if start and (len(keys) > 1 or key in start.columns):
            return Role("ignore", "a link table's rows are only links")
        if group.extends and group.is_stamp(key):
            return Role("ignore", "the same time in every row")
        if self._edges and key in headings.LAYOUT and {"r", "g", "b"} <= group.names.keys():
            return Role("ignore", "the layout of a drawing")
        if (group, key) in self._schema.loose:
            return Role("link", "a key to a table that was not read")
        # Where all is text, as after an import from CSV, the type says nothing.
        type = None if group.is_all_text else group.types.get(key)
        role = inferred_role(name, values, options, bool(self._edges), type)
        if start and role.name == "identifier" and headings.IDENTIFIER.fullmatch(group.words[key]):
            return Role("link", "the other end of each link")
        if role.name == "number":
            cells = max((joined(table, (key,)) for table in group.tables), key=len)
            if len(cells) > 7 and counts_rows(cells):
                return Role("ignore", "row numbers")
        return role

    def _fill(
        self, group: NodeTables, table: Table, entities: np.ndarray, roles: dict[str, Role]
    ) -> None:
        builder, start = self._reading.builder, self._schema.starts.get(group)
        keys = {own: key for own, key in self._schema.keys[group].items() if key is not start}
        ordered = [roles[key] for key in table.keys]
        kinds = [role.name for role in ordered]
        weights = weights_of(
            table, kinds.index("weight") if "weight" in kinds else None, self._reading
        )
        for position, (key, role) in enumerate(zip(table.keys, ordered, strict=True)):
            cells = ColumnLoader(table, position, entities, self._reading)
            column = Column(
                place_of(table),
                cells.name,
                role.name,
                role.reason,
                role.separator,
                table.missing[key],
                table.doubts[key] or role.doubt,
                type=table.types.get(key, ""),
                rows=group.called or group.type,
            )
            builder.report.columns.append(column)
            if found := keys.get((key,)):
                self._refer(group, found, cells, role.separator, weights)
            elif role.name == "link":
                self._link(group, key, cells, role, weights)
            elif role.name == "text":
                # Where a node's "label" is its name, it must not pass for a class.
                cells.add_literals(
                    "text", builder.predicate("name", "text") if key == "label" else None
                )
            elif role.name == "identifier":
                cells.add_literals("id")
            elif role.name == "number" or (role.name == "id" and group.types.get(key) == "date"):
                cells.add_numbers()
            elif role.name == "vector":
                cells.add_vectors(role.separator)
            elif role.name == "type":
                cells.add_types(role.separator, group.type)
            elif role.name == "id" and not (start or group.extends) and group.is_called_by_id:
                cells.add_literals("text")
        for own in (own for own in keys if len(own) > 1):
            header = [",".join(map(group.headings.__getitem__, own))]
            whole = replace(table, header=header, rows=Grid([joined(table, own)], len(table.rows)))
            cells = ColumnLoader(whole, 0, entities, self._reading)
            self._refer(group, keys[own], cells, None, weights)

    def _refer(
        self,
        group: NodeTables,
        key: Key,
        cells: ColumnLoader,
        separator: str | None,
        weights: np.ndarray,
    ) -> None:
        references, source = self._references(key), cells.table.source
        find = partial(references.entities, source=source)
        cells.add_links(separator, find, weights, self._schema.relation(group, key))
        references.warn(cells.name, source)

    def _name_rows(self, group: NodeTables, roles: dict[str, Role]) -> None:
        """Rows that keys refer to may be classes, which are shown by name: CategoryName, say."""
        if any(re.fullmatch(r"name|(?:.*_)?title|headline", key) for key in group.names):
            return
        columns = [
            key
            for key in group.names
            if roles[key].name in ("text", "link") and (key,) not in self._schema.keys[group]
            if (values := group.columns[key]).variety > 0.9 and values.words < 8
            if not values.are_digits and (len(group.names) <= 3 or "name" in key)
        ]
        builder = self._reading.builder
        for key in sorted(columns, key=lambda key: "name" not in key)[:1]:
            # As an id it is no evidence a second time.
            code = builder.predicate("row name", "id", iri=_ROW_NAME)
            pairs = zip(np.concatenate(group.rows).tolist(), group.tuples((key,)), strict=True)
            for entity, (cell,) in pairs:
                if cell:
                    builder.statement(entity, code, builder.literal(cell), derived=True)

    def _link(
        self, group: NodeTables, key: str, cells: ColumnLoader, role: Role, weights: np.ndarray
    ) -> None:
        """To an entity for each value of a column that is no key."""
        builder, options = self._reading.builder, self._reading.options
        subject, earlier = headings.subject_of(group.words[key]), group.earlier.targets(key)
        if subject in self._types:
            subject += "_value"
        type, scope = earlier or (subject, subject)
        are_ids = bool(headings.IDENTIFIER.fullmatch(group.words[key]))
        is_exact = are_ids or (options.exact_labels and is_label(key, options))
        if not is_exact and (group, key) not in self._columns:
            self._columns[group, key] = self._spelling(group, key, role, scope)
        spelling = self._columns.get((group, key), {})

        def find(value: str) -> int:
            value = known_id(options.like, spelling.get(value, value), scope)
            if names.is_iri(value) or (earlier and scope != subject):
                return builder.entity(value, scope=scope)
            has_words = any(map(str.isalpha, value)) and not are_ids
            return builder.entity(value, type, name=value if has_words else None, scope=scope)

        values = cells.add_links(role.separator, lambda values: list(map(find, values)), weights)
        if problem := spelling_twins((spelling.get(value, value) for value in values), cells.name):
            self._reading.warn(problem, cells.table.source)

    def _cells(self, group: NodeTables, key: str) -> Cells:
        return group.columns[key].cells

    def _spelling(self, group: NodeTables, key: str, role: Role, scope: str) -> dict[str, str]:
        """One id for all the spellings of each value in a column; an earlier graph's if it can."""
        like, items = (
            self._reading.options.like,
            split_all(self._cells(group, key), role.separator)[1],
        )
        uses = dict(zip(items.values, np.bincount(items.codes).tolist(), strict=True))
        known = set() if like is None else known_values(like, group.names.get(key, key))
        own, shared = one_spelling(uses), self._spellings
        found = {
            value: shared.get((scope, spelt.casefold()), spelt) for value, spelt in own.items()
        }
        if len(set(found.values())) < len(set(own.values())):
            # Case counts in this column.
            found = own
        shared.update({(scope, spelt.casefold()): spelt for spelt in found.values()})
        if is_label(key, self._reading.options) and like is None:
            report_respelt(found)
        if like is not None and not known.issuperset(uses):
            by_key = like.whole.cached(
                ("keys", key), lambda: {label_key(v): v for v in sorted(known)}
            )
            found = {value: by_key.get(label_key(value), spelt) for value, spelt in found.items()}
        return found | {value: value for value in known.intersection(uses)}


def row_iris(table: Table, reading: Reading, graph: Graph | None = None) -> list[str]:
    """The IRI under which each row of a table was read into `graph`; see `Nodes.as_read`."""
    table = prepared(table, reading)
    group = NodeTables([table], reading)
    group.follow_earlier()
    iris, latest = [], {}
    for position, iri in enumerate(group.identities(table)[1]):
        if graph and graph.nodes.as_read(apart := apart_iri(table, position)) is not None:
            latest[iri] = apart
        iris.append(latest.get(iri, iri))
    return iris
