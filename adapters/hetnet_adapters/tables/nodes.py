"""Tables with the same columns, whose rows are entities of one type."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from hetnet.core.errors import listed
from hetnet.formats import Reading, Source
from hetnet.formats.ids import counts_rows, is_unnamed
from hetnet.formats.tables import Table, column_key
from hetnet.formats.used_keys import UsedKeys, place_iri
from hetnet.graph import names
from hetnet.graph.descriptions import Description
from hetnet.graph.keys import id_key
from hetnet.graph.minting import is_place
from hetnet.graph.names import bare
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.earlier import Earlier, known_id
from hetnet_adapters.tables.repeats import works_of
from hetnet_adapters.tables.roles import (
    given_roles,
    index_keys,
    is_label,
    is_shared_identifier,
    naming_column,
)
from hetnet_adapters.tables.values import Values


def place_of(table: Table) -> str:
    return f"{table.source} ({table.sheet})" if table.sheet else table.source.name


def stem_of(table: Table) -> str:
    return column_key(table.sheet or table.source.stem)


def apart_iri(table: Table, position: int) -> str:
    """For a row whose id another record had first."""
    return place_iri(table.source, f"row {position + 1}", table.sheet)


def _is_text(key: str, values: Values) -> bool:
    is_prose = values.words >= 3 and not headings.LINK.fullmatch(key) and not values.are_lists
    return bool(headings.TEXT.fullmatch(key)) or (is_prose and values.variety > 0.5)


class NodeTables:
    def __init__(self, tables: list[Table], reading: Reading) -> None:
        self.tables, self._reading = tables, reading
        self.names = {key: name for t in tables for key, name in zip(t.keys, t.header, strict=True)}
        self.earlier = Earlier(reading.options.like, self.names)
        # The row numbers that a program added, which say nothing of what the rows are.
        self.indexes = {key: self.names.pop(key) for key in index_keys(tables, reading.options)}
        self.words = {key: headings.words(n) for key, n in (self.names | self.indexes).items()}
        self.type, self.scope = "row", ""
        # The tables whose entities these rows say more about.
        self.extends: NodeTables | None = None
        self.entities: dict[str, int] = {}
        # By file, the rows whose ids other rows had first.
        self.apart: dict[Source, dict[str, int]] = {}

    @cached_property
    def columns(self) -> dict[str, Values]:
        """Each column's values, a repeated row counted once."""
        cells: dict[str, list[str]] = {key: [] for key in self.words}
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
            return self._naming_among(self.columns)
        for key, column in earlier.items():
            if column.role == "id":
                return key, "as in the earlier file"
        unseen = {
            key: v
            for key, v in self.columns.items()
            if key not in earlier or key in headings.ROW_ID
        }
        return self._naming_among(unseen)

    def _naming_among(self, columns: dict[str, Values]) -> tuple[str, str] | None:
        """An index gives way to real ids; if it only counts rows, to whatever else names them."""
        own = {key: values for key, values in columns.items() if key not in self.indexes}
        found = naming_column(own, self.words, self._reading.options)
        if found and (found[0] in headings.ROW_ID or found[1] == "set by --column"):
            return found
        for key in filter(self.indexes.__contains__, columns):
            parts = [t.column(t.keys.index(key)) for t in self.tables if key in t.keys]
            is_id = found and headings.IDENTIFIER.fullmatch(self.words[found[0]])
            if found and (is_id or (is_unnamed(key) and all(map(counts_rows, parts)))):
                return found
            parts = parts if is_unnamed(key) else [columns[key].cells]
            if all(len(set(cells)) == len(cells) for cells in parts):
                return key, "the index of the rows"
        return found

    @cached_property
    def ids(self) -> Values:
        return Values(map(bare, self.columns[self.naming[0]].cells) if self.naming else ())

    @property
    def subjects(self) -> set[str]:
        """What another table's column would call these rows."""
        words = [*map(stem_of, self.tables), *(self.words[key] for key in (self.naming or ())[:1])]
        return {headings.subject_of(word) for word in words if word not in headings.ROW_ID}

    def follow_earlier(self) -> None:
        if found := self.earlier.rows():
            self.type, self.scope = found[0] or self.type, found[1]

    def identities(self, table: Table) -> Iterator[tuple[str, str]]:
        """For each row, its id and the IRI that this id alone would give it."""
        position = table.position(self.naming[0]) if self.naming else None
        is_index = self.naming and is_unnamed(self.naming[0]) and self.ids.are_digits
        for number, row in enumerate(table.rows, 1):
            id = "" if position is None else bare(row[position])
            if id and not is_index:
                known = known_id(self._reading.options.like, id, self.scope)
                yield id, id if names.is_iri(id) else names.mint(names.ID, known, self.scope)
            else:
                id = id or (f"row {number}" if self.naming else str(number))
                yield id, place_iri(table.source, id, table.sheet)

    def add_entities(self, table: Table) -> list[int]:
        """The entity of each row. Rows that describe one thing get one entity."""
        builder, merge = self._reading.builder, self._reading.options.merge
        is_unnamed = not self.naming or self.naming[0] in self.indexes
        shared = self._shared_identifier(table) if merge and is_unnamed else None
        identities = list(self.identities(table))
        others = self._other_records(table, [iri for _, iri in identities])
        works = [] if shared is None else works_of(table.column(shared), self._describer(table))
        entities, repeats, unnamed = [], [], []
        seen: dict[object, int] = {}
        for number, (line, row, (id, iri)) in enumerate(
            zip(table.lines, table.rows, identities, strict=True)
        ):
            entity = builder.node(apart_iri(table, others[number]) if number in others else iri, id)
            key: object = entity
            if works and works[number]:
                key = works[number]
            elif merge and not self.naming:
                key = tuple(row)
            if key in seen:
                repeats.append(line)
                builder.merge(seen[key], entity, "the rows describe one thing")
            entity = seen.setdefault(key, entity)
            if isinstance(key, str) and names.is_iri(key):
                builder.merge(entity, builder.entity(key))
            if number in others:
                self.apart.setdefault(table.source, {}).setdefault(id, entity)
            elif not is_place(iri):
                self.entities.setdefault(id, entity)
            elif self.naming and id.startswith("row "):
                unnamed.append(line)
            entities.append(entity)
        if others and self.extends:
            # They only looked like more about the other table's rows.
            for entity in entities:
                builder.add_type(entity, self.type)
        if repeats and not self.extends:
            problem = (
                f"rows that repeat an earlier entity count once with it: lines {listed(repeats)}"
            )
            self._reading.warn(problem, table.source)
        if unnamed:
            problem = f"rows with no id go by their numbers: lines {listed(unnamed)}"
            self._reading.warn(problem, table.source)
        return entities

    def entity(self, id: str, source: Source) -> int | None:
        """The row that an id means in a file, which is that file's own if ids start again."""
        id = self.spelt(id)
        return self.apart.get(source, {}).get(id, self.entities.get(id))

    def spelt(self, id: str) -> str:
        """An id as these tables write it."""
        return id if id in self.entities else self._by_key.get(id_key(id), id)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {id_key(id): id for id in self.ids.cells}

    def _other_records(self, table: Table, iris: list[str]) -> dict[int, int]:
        """The rows whose ids have named other records."""
        base = self.extends
        if not self.naming or (base and (base.naming or ("",))[0] != self.naming[0]):
            return {}
        options = self._reading.options
        said = [key for key in table.keys if key != self.naming[0] and not is_label(key, options)]
        if len(said) == 1 and headings.LINK.fullmatch(said[0]):
            # A list of links, such as id,author, to which another file may add.
            return {}
        repeats = bool(base) or "id" in given_roles(options).values()
        return self._reading.collector(UsedKeys).others(
            table.source, iris, self._describer(table), repeats=repeats
        )

    def _describer(self, table: Table) -> Callable[[int], Description]:
        """What the row with a number says of itself, less its id and its labels."""
        options, base = self._reading.options, self.extends
        given = given_roles(options)

        @cache
        def columns() -> list[tuple[int, str, bool]]:
            return [
                (position, key, _is_text(key, self.columns[key]))
                for position, key in enumerate(table.keys)
                if key != (self.naming or ("",))[0] and given.get(key) != "ignore"
                if key not in self.indexes
                if not is_label(key, options) and not key.startswith(headings.PREDICTED)
            ]

        def describe(number: int) -> Description:
            row = table.rows[number]
            texts = [(key, row[position]) for position, key, is_text in columns() if is_text]
            details = [(key, row[position]) for position, key, is_text in columns() if not is_text]
            return Description.of(texts, () if base else details)

        return describe

    def _shared_identifier(self, table: Table) -> int | None:
        keys = table.keys
        return next(
            (i for i, k in enumerate(keys) if is_shared_identifier(k, self.columns[k])), None
        )
