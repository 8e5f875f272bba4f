"""Samples of tables as one graph, and then each piece of those tables by the same decisions."""

from collections import ChainMap

from hetnet.formats import Reading
from hetnet.formats.grid import Cells
from hetnet.formats.protocol import NotInPieces
from hetnet.formats.tables import Table
from hetnet.graph import names
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.assembly import TableSet
from hetnet_adapters.tables.edges import add_edges
from hetnet_adapters.tables.ends import default_type
from hetnet_adapters.tables.nodes import NodeTables, joined
from hetnet_adapters.tables.references import scope_of_values
from hetnet_adapters.tables.roles import given_roles


class DecidedTables(TableSet):
    """In a piece, a key leads to the IRI that its row has, in whichever piece that is."""

    def finish(self) -> None:
        super().finish()
        self._sampled_spellings = self._spellings
        if self._edges and (scoped := [group for group in self._entities if group.scope]):
            raise NotInPieces(
                "its ids are another table's too, which links of this size cannot tell apart",
                file=scoped[0].place,
                cure="Give each row an id of its own, or name each end's table with --key.",
            )

    def add_piece(self, sample: Table, piece: Table, reading: Reading) -> None:
        """Some rows of the table whose sample `add` returned."""
        self._reading, self._by_key, self._rows, self._columns = reading, {}, set(), {}
        self._spellings = ChainMap({}, self._sampled_spellings)
        for group in {*self._groups, *self._schema.targets}:
            group.start_again(reading)
        for table, ends in self._edges:
            if table is sample:
                return add_edges(piece, ends, self._entities, reading)
        group = self._group_of(sample)
        samples, group.tables = group.tables, [piece]
        try:
            if group not in self._schema.starts:
                self._add_aliases(group, piece, group.add_entities(piece).tolist())
            return self._add_rows(group)
        finally:
            group.tables = samples

    def turn_of(self, sample: Table) -> int:
        """Rows come before what only links them, as they do in memory."""
        if any(table is sample for table, _ in self._edges):
            return 2
        return int(self._group_of(sample) in self._schema.starts)

    def aliases(self) -> list[str]:
        return [_prefix(scope_of_values(*key)) for key in self._other_keys]

    def spelt_alike(self) -> list[str]:
        return sorted({_prefix(scope) for scope, _ in self._sampled_spellings if scope})

    def own_values(self) -> list[str]:
        """The predicates of which two rows with one id should have the same value."""
        if "id" in given_roles(self._reading.options).values():
            return []
        return [
            headings.predicate_iri(group.headings[key], key)
            for group in self._entities
            for key, role in self._roles[group].items()
            if role.name in ("text", "number") and group.id_columns and not group.extends
        ]

    def may_type_rows(self) -> bool:
        """Whether a piece of an edge table may give a node another type than its row has."""
        stated = (f"{t.keys[end]}_type" in t.keys for t, ends in self._edges for end in ends)
        has_default = self._edges and default_type(self._entities, self._reading)
        return bool(self._entities and (any(stated) or (has_default and self._entities[1:])))

    @property
    def _entities(self) -> list[NodeTables]:
        return [group for group in self._groups if group not in self._schema.starts]

    @property
    def _other_keys(self) -> list[tuple[NodeTables, tuple[str, ...]]]:
        """The columns that keys refer to, other than ids."""
        keys = (key for own in self._schema.keys.values() for key in own.values())
        return list(dict.fromkeys((k.target, k.to) for k in keys if k.to != k.target.id_columns))

    def _group_of(self, sample: Table) -> NodeTables:
        return next(g for g in self._groups if any(table is sample for table in g.tables))

    def _add_aliases(self, group: NodeTables, piece: Table, entities: list[int]) -> None:
        builder = self._reading.builder
        for to in (to for target, to in self._other_keys if target is group):
            for entity, value in zip(entities, joined(piece, to), strict=True):
                if value:
                    builder.merge(entity, builder.entity(value, scope=scope_of_values(group, to)))

    def _cells(self, group: NodeTables, key: str) -> Cells:
        return Cells.stacked([joined(table, (key,)).filled() for table in group.tables])


def _prefix(scope: str) -> str:
    return names.mint(names.ID, "", scope)
