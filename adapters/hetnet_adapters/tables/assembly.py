"""All the tables of one reading as one graph."""

from collections import Counter

from hetnet.core.errors import listed, unknown_name
from hetnet.formats import Reading, Source
from hetnet.formats.cells import spelling_twins
from hetnet.formats.ids import counts_rows
from hetnet.formats.lists import split
from hetnet.formats.missing import known_values
from hetnet.formats.tables import Table
from hetnet.graph import Graph, names
from hetnet.graph.columns import Column
from hetnet.graph.keys import label_key, one_spelling, report_respelt
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.earlier import known_id
from hetnet_adapters.tables.edges import add_edges, ends_of
from hetnet_adapters.tables.filling import ColumnLoader, weights_of
from hetnet_adapters.tables.grouping import grouped, referred_to
from hetnet_adapters.tables.nodes import NodeTables, apart_iri, place_of
from hetnet_adapters.tables.preparing import prepared
from hetnet_adapters.tables.repeats import note_repeats
from hetnet_adapters.tables.roles import Role, given_roles, inferred_role, is_label, link_role


class TableSet:
    """Decides after the last file, as a column may name rows of a table that comes later."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._nodes: list[Table] = []
        self._edges: list[tuple[Table, tuple[int, int]]] = []
        self._groups: list[NodeTables] = []
        # Each source's place among the files that were read.
        self._files: dict[Source, int] = {}
        # By scope and folded case: columns such as actor_1 and actor_2 share their values.
        self._spellings: dict[tuple[str, str], str] = {}
        # The spelling of each value in a column, which a group's tables share.
        self._columns: dict[tuple[NodeTables, str], dict[str, str]] = {}

    def add(self, table: Table) -> None:
        table = prepared(table, self._reading)
        self._files[table.source] = len(self._reading.builder.report.files) - 1
        if ends := ends_of(table, self._reading):
            self._edges.append((table, ends))
        else:
            self._nodes.append(table)

    def add_network(self, nodes: Table, edges: Table) -> None:
        """A table whose first column is `entity`, and one that starts with the links' ends."""
        self._files[nodes.source] = len(self._reading.builder.report.files) - 1
        self._nodes.append(prepared(nodes, self._reading))
        self._edges.append((prepared(edges, self._reading), (0, 1)))

    def finish(self) -> None:
        reading = self._reading
        keys = {key for table in self._nodes + [t for t, _ in self._edges] for key in table.keys}
        for key in given_roles(reading.options):
            if key not in keys:
                raise unknown_name("column", key, keys)
        self._groups = grouped(self._nodes, reading, bool(self._edges))
        entities = [[group.add_entities(table) for table in group.tables] for group in self._groups]
        for group, found in zip(self._groups, entities, strict=True):
            roles = {key: self._role(group, key) for key in group.columns}
            for table, rows in zip(group.tables, found, strict=True):
                reading.builder.set_origin(rows, self._files[table.source])
                self._fill(group, table, rows, roles)
            if not group.extends:
                note_repeats(group.tables, found, reading)
        for table, ends in self._edges:
            add_edges(table, ends, self._groups, reading)

    def _role(self, group: NodeTables, key: str) -> Role:
        options, values = self._reading.options, group.columns[key]
        name = (group.names | group.indexes)[key]
        if group.naming and key == group.naming[0]:
            return Role("id", group.naming[1])
        if given := given_roles(options).get(key):
            if given == "link":
                return link_role("set by --column", name, values, options)
            separator = values.separator if given in ("type", "vector") else None
            return Role("identifier" if given == "id" else given, "set by --column", separator)
        if (column := group.earlier.columns.get(key)) and column.reason != "empty":
            is_list = column.role == "link" and not column.separator and values.separator == "|"
            return Role(column.role, "as in the earlier file", "|" if is_list else column.separator)
        if key in group.indexes:
            return Role("ignore", "row numbers")
        if group.extends and len(group.names) == 3 and key in headings.WEIGHT:
            return Role("weight", "by its name")
        if self._edges and key in headings.LAYOUT and {"r", "g", "b"} <= group.names.keys():
            return Role("ignore", "the layout of a drawing")
        role = inferred_role(name, values, options, bool(self._edges))
        if role.name not in ("ignore", "type", "vector") and (
            other := referred_to(group, key, self._groups, options)
        ):
            return link_role(f"ids of rows in {place_of(other.tables[0])}", name, values, options)
        if role.name == "number":
            cells = max(
                (t.column(t.keys.index(key)) for t in group.tables if key in t.keys), key=len
            )
            if len(cells) > 7 and counts_rows(cells):
                return Role("ignore", "row numbers")
        return role

    def _fill(
        self, group: NodeTables, table: Table, entities: list[int], roles: dict[str, Role]
    ) -> None:
        builder = self._reading.builder
        ordered = [roles[key] for key in table.keys]
        kinds = [role.name for role in ordered]
        weights = weights_of(
            table, kinds.index("weight") if "weight" in kinds else None, self._reading
        )
        if "type" not in kinds and not group.extends:
            builder.links(entities, "rdf:type", [builder.type(group.type)] * len(entities))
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
                rows=group.type,
            )
            builder.report.columns.append(column)
            if role.name == "link":
                self._link(group, key, cells, role, weights)
            elif role.name == "text":
                # Where a node's "label" is its name, it must not pass for a class.
                cells.add_literals(
                    "text", builder.predicate("name", "text") if key == "label" else None
                )
            elif role.name == "identifier":
                cells.add_literals("id")
            elif role.name == "number":
                cells.add_numbers()
            elif role.name == "vector":
                cells.add_vectors(role.separator)
            elif role.name == "type":
                cells.add_types(role.separator, group.type)
            elif role.name == "id" and key == "name" and group.ids.words > 1.5:
                cells.add_literals("text")

    def _link(
        self, group: NodeTables, key: str, cells: ColumnLoader, role: Role, weights: list[float]
    ) -> None:
        builder, options = self._reading.builder, self._reading.options
        rows, earlier = referred_to(group, key, self._groups, options), group.earlier.targets(key)
        subject = headings.subject_of(group.words[key])
        if any(subject == other.type for other in self._groups):
            subject += "_value"
        type, scope = earlier or (subject, subject)
        are_ids = bool(headings.IDENTIFIER.fullmatch(group.words[key]))
        is_exact = are_ids or rows or (options.exact_labels and is_label(key, options))
        if not is_exact and (group, key) not in self._columns:
            self._columns[group, key] = self._spelling(group, key, role, scope)
        spelling = self._columns.get((group, key), {})
        unknown = []

        def find(value: str) -> int:
            if rows and (row := rows.entity(value, cells.table.source)) is not None:
                return row
            value = known_id(options.like, spelling.get(value, value), scope)
            if rows and not earlier:
                unknown.append(value)
                return builder.entity(value, scope=rows.scope)
            if names.is_iri(value) or (earlier and scope != subject):
                return builder.entity(value, scope=scope)
            has_words = any(map(str.isalpha, value)) and not are_ids
            return builder.entity(value, type, name=value if has_words else None, scope=scope)

        values = cells.add_links(role.separator, find, weights)
        spelt = () if rows else (spelling.get(value, value) for value in values)
        if problem := spelling_twins(spelt, cells.name):
            self._reading.warn(problem, cells.table.source)
        if unknown:
            problem = f"the column {cells.name!r} names ids that no row has: {listed(unknown)}"
            self._reading.warn(problem, cells.table.source)

    def _spelling(self, group: NodeTables, key: str, role: Role, scope: str) -> dict[str, str]:
        """One id for all the spellings of each value in a column; an earlier graph's if it can."""
        uses, like = Counter[str](), self._reading.options.like
        for cell, count in Counter(group.columns[key].cells).items():
            for value in split(cell, role.separator):
                uses[value] += count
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
    for position, (_, iri) in enumerate(group.identities(table)):
        if graph and graph.nodes.as_read(apart := apart_iri(table, position)) is not None:
            latest[iri] = apart
        iris.append(latest.get(iri, iri))
    return iris
