"""Tables with the same columns, whose rows are entities of one type."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from hetnet.errors import listed
from hetnet.formats import Reading
from hetnet.formats.tables import Table, column_key
from hetnet.graph import names
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.earlier import Earlier
from hetnet_adapters.tables.roles import given_roles, is_shared_identifier, naming_column
from hetnet_adapters.tables.values import Values

# The scope of rows that have only their place in a file for an id.
_NUMBERED = "row-"


def place_of(table: Table) -> str:
    return f"{table.source} ({table.sheet})" if table.sheet else table.source.name


def stem_of(table: Table) -> str:
    return column_key(table.sheet or table.source.stem)


def bare(id: str) -> str:
    """An id without the angle brackets that may stand around an IRI."""
    return id[1:-1] if id[:1] == "<" and id[-1] == ">" and names.is_iri(id[1:-1]) else id


class NodeTables:
    def __init__(self, tables: list[Table], reading: Reading) -> None:
        self.tables, self._reading = tables, reading
        self.names = {key: name for t in tables for key, name in zip(t.keys, t.header, strict=True)}
        self.earlier = Earlier(reading.options.like, self.names)
        self.type, self.scope = "row", ""
        # The tables whose entities these rows say more about.
        self.extends: NodeTables | None = None
        self.entities: dict[str, int] = {}

    @cached_property
    def columns(self) -> dict[str, Values]:
        """Each column's values, a repeated row counted once."""
        cells: dict[str, list[str]] = {key: [] for key in self.names}
        for table in self.tables:
            distinct = dict.fromkeys(map(tuple, table.rows))
            for key, column in zip(table.keys, zip(*distinct, strict=True), strict=False):
                cells[key] += column
        return {key: Values(column) for key, column in cells.items()}

    @cached_property
    def naming(self) -> tuple[str, str] | None:
        """The key of the column that names the rows, and why it does."""
        options, earlier = self._reading.options, self.earlier.columns
        if not earlier or "id" in given_roles(options).values():
            return naming_column(self.columns, options)
        for key, column in earlier.items():
            if column.role == "id":
                return key, "as in the earlier file"
        unseen = {
            key: v
            for key, v in self.columns.items()
            if key not in earlier or key in headings.ROW_ID
        }
        return naming_column(unseen, options)

    @cached_property
    def ids(self) -> Values:
        return Values(map(bare, self.columns[self.naming[0]].cells) if self.naming else ())

    @property
    def subjects(self) -> set[str]:
        """What another table's column would call these rows."""
        words = [*map(stem_of, self.tables), *(self.naming or ())[:1]]
        return {headings.subject_of(word) for word in words if word not in headings.ROW_ID}

    def follow_earlier(self) -> None:
        if found := self.earlier.rows():
            self.type = found[0] or self.type
            self.scope = "" if found[1].startswith(_NUMBERED) else found[1]

    def identities(self, table: Table) -> Iterator[tuple[str, str]]:
        """The id and its scope, for each row."""
        position = table.position(self.naming[0]) if self.naming else None
        # An unnamed column of numbers is the index that pandas and R write.
        is_index = (
            self.naming and self.naming[0] in ("column_1", "unnamed:_0") and self.ids.are_digits
        )
        local = ""
        for number, row in enumerate(table.rows, 1):
            id = "" if position is None else bare(row[position])
            if id and not is_index:
                yield id, self.scope
            else:
                local = local or f"{_NUMBERED}{table.source.digest}{table.sheet or ''}"
                yield id or (f"row {number}" if self.naming else str(number)), local

    def add_entities(self, table: Table) -> list[int]:
        """The entity of each row. Rows that describe one thing get one entity."""
        builder, merge = self._reading.builder, self._reading.options.merge
        shared = self._shared_identifier(table) if merge and not self.naming else None
        entities, repeats, unnamed = [], [], []
        seen: dict[object, int] = {}
        for line, row, (id, scope) in zip(
            table.lines, table.rows, self.identities(table), strict=True
        ):
            entity = builder.entity(id, scope=scope)
            key: object = entity
            if merge and not self.naming:
                key = row[shared] if shared is not None and row[shared] else tuple(row)
            if key in seen:
                repeats.append(line)
                builder.merge(seen[key], entity, "the rows describe one thing")
            entity = seen.setdefault(key, entity)
            if isinstance(key, str) and names.is_iri(key):
                builder.merge(entity, builder.entity(key))
            if self.naming and id.startswith("row ") and scope != self.scope:
                unnamed.append(line)
            entities.append(self.entities.setdefault(id, entity) if scope == self.scope else entity)
        if repeats and not self.extends:
            problem = (
                f"rows that repeat an earlier entity count once with it: lines {listed(repeats)}"
            )
            self._reading.warn(problem, table.source)
        if unnamed:
            problem = f"rows with no id go by their numbers: lines {listed(unnamed)}"
            self._reading.warn(problem, table.source)
        return entities

    def _shared_identifier(self, table: Table) -> int | None:
        keys = table.keys
        return next(
            (i for i, k in enumerate(keys) if is_shared_identifier(k, self.columns[k])), None
        )
