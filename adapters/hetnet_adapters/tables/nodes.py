"""Tables with the same columns, whose rows are entities of one type."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property
from itertools import chain, compress, repeat

import numpy as np

from hetnet.core.errors import listed
from hetnet.core.matrices import repeating
from hetnet.formats import Reading, Source
from hetnet.formats.grid import Cells, row_keys
from hetnet.formats.ids import composite, counts_rows, is_unnamed
from hetnet.formats.tables import Table, column_key
from hetnet.formats.used_keys import UsedKeys, place_iri
from hetnet.graph import names
from hetnet.graph.descriptions import Description
from hetnet.graph.keys import are_own_keys, id_key
from hetnet.graph.minting import are_places
from hetnet.graph.names import bare_all
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.earlier import Earlier, earlier_tables, known_ids
from hetnet_adapters.tables.numbers import date
from hetnet_adapters.tables.repeats import works_of
from hetnet_adapters.tables.roles import (
    given_roles,
    index_keys,
    is_label,
    is_shared_identifier,
    naming_column,
)
from hetnet_adapters.tables.values import Values


def name_of(table: Table) -> str:
    return table.name or table.sheet or table.source.stem


def _part_of(table: Table) -> str | None:
    """What tells a table from the others of its source."""
    return table.sheet or (table.name if table.name != table.source.name else None)


def place_of(table: Table) -> str:
    return f"{table.source} ({part})" if (part := _part_of(table)) else table.source.name


def stem_of(table: Table) -> str:
    return column_key(name_of(table))


def apart_iri(table: Table, position: int) -> str:
    """For a row whose id another record had first."""
    return place_iri(table.source, f"row {table.first_row + position + 1}", _part_of(table))


def joined(table: Table, keys: tuple[str, ...]) -> Cells:
    """Each row's values in these columns, as one id."""
    if len(keys) == 1:
        return _cells(table, keys[0])
    return Cells.of(map(composite, _tuples(table, keys)))


def _cells(table: Table, key: str) -> Cells:
    position = table.position(key)
    return Cells.all("", len(table.rows)) if position is None else table.cells(position)


def _tuples(table: Table, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return zip(*(_cells(table, key) for key in keys), strict=True)


def absent_tables(groups: list[NodeTables], reading: Reading) -> Iterator[NodeTables]:
    """Without rows: the earlier graph's tables that this reading lacks, for keys to refer to."""
    like = reading.options.like
    if like is None or not (like.whole.report.keys or reading.options.keys):
        return
    tables, present = earlier_tables(like), {n.name for g in groups for n in g.earlier.notes}
    for file, note in tables.notes.items():
        if note.name not in present:
            present.add(note.name)
            header = [column.name for column in tables.columns[file].values()]
            table = Table(Source.of_bytes(b"", file), header, [], [], name=note.name)
            group = NodeTables([table], reading)
            group.follow_earlier()
            yield group


def _is_text(key: str, values: Values) -> bool:
    is_prose = values.words >= 3 and not headings.LINK.fullmatch(key) and not values.are_lists
    return bool(headings.TEXT.fullmatch(key)) or (is_prose and values.variety > 0.5)


class NodeTables:
    def __init__(self, tables: list[Table], reading: Reading, labels: Collection[str] = ()) -> None:
        """`labels` are the label columns whose values repeat in some table."""
        self.tables, self._reading, self._labels = tables, reading, labels
        self.name, self.place = name_of(tables[0]), place_of(tables[0])
        # Whether a database or the user has named the table, which makes it a type of its own.
        self.is_named = tables[0].name is not None
        self.size = sum(len(table.rows) for table in tables)
        self.types = {key: type for table in tables for key, type in table.types.items()}
        self.is_all_text = set(self.types.values()) == {"text"}
        self.names = {key: name for t in tables for key, name in zip(t.keys, t.header, strict=True)}
        self.earlier = Earlier(reading.options.like, self.names, self.name, self.is_named)
        # The row numbers that a program added, which say nothing of what the rows are.
        self.indexes = {key: self.names.pop(key) for key in index_keys(tables, reading.options)}
        self.headings = self.names | self.indexes
        self.words = {key: headings.words(name) for key, name in self.headings.items()}
        self.type, self.scope = "row", ""
        self.called: str | None = None
        # The tables whose entities these rows say more about.
        self.extends: NodeTables | None = None
        self.entities: dict[str, int] = {}
        # For each table, the entity of each row.
        self.rows: list[np.ndarray] = []
        # By file, the rows whose ids other rows had first.
        self.apart: dict[Source, dict[str, int]] = {}
        self._values: dict[tuple[str, ...], set[str]] = {}

    def start_again(self, reading: Reading) -> None:
        """Forget the entities, and keep what was decided."""
        _ = self.ids
        self._reading, self.entities, self.rows, self.apart = reading, {}, [], {}

    def position(self, key: str) -> int:
        return next(place for t in self.tables if (place := t.position(key)) is not None)

    def spelling(self, keys: tuple[str, ...]) -> str:
        return f"{self.name}.{','.join(self.headings[key] for key in keys)}"

    def tuples(self, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        return chain.from_iterable(_tuples(table, keys) for table in self.tables)

    def values_in(self, keys: tuple[str, ...]) -> set[str]:
        """The distinct values of one column, or of several as `joined`."""
        return self.columns[keys[0]].items if len(keys) == 1 else self._joined(keys)

    def is_unique(self, keys: tuple[str, ...]) -> bool:
        if len(keys) == 1:
            return self.columns[keys[0]].variety == 1 or not self.columns[keys[0]].cells
        columns = [Cells.stacked([_cells(table, key) for table in self.tables]) for key in keys]
        is_whole = np.logical_and.reduce([column.is_filled for column in columns])
        return not len(repeating(row_keys(columns)[is_whole]))

    def _joined(self, keys: tuple[str, ...]) -> set[str]:
        if keys not in self._values:
            self._values[keys] = set(filter(None, map(composite, self.tuples(keys))))
        return self._values[keys]

    def is_text(self, key: str) -> bool:
        return _is_text(key, self.columns[key])

    def is_stamp(self, key: str) -> bool:
        """Whether a column holds only the one time at which the whole table was filled."""
        values = self.columns[key]
        is_constant = values.is_full and len(values.cells.values) == 1 and self.size >= 20
        return is_constant and date(values.cells[0], day_first=False) is not None

    def is_surrogate(self, key: str) -> bool:
        """Whether an id is only a number that the database gave."""
        return self.columns[key].are_digits or "uuid" in key or key in headings.ROW_ID

    def is_settled(self, key: str) -> bool:
        """Whether the earlier graph has decided if a column is a key."""
        column = self.earlier.columns.get(key)
        if column is None or column.reason == "empty":
            return False
        return bool(self.earlier.notes) or column.role != "link"

    @cached_property
    def _primary_key(self) -> tuple[str, ...]:
        given, notes = given_roles(self._reading.options), self.earlier.notes
        keys = notes[0].id if notes and len(notes[0].id) > 1 else self.tables[0].primary_key
        is_replaced = any(role == "id" and key in self.headings for key, role in given.items())
        is_changed = len(keys) == 1 and keys[0] in given
        return () if is_replaced or is_changed or not self.headings.keys() >= set(keys) else keys

    @property
    def is_called_by_id(self) -> bool:
        """Whether the ids are names or titles, and so text as well."""
        key = "".join(self.id_columns)
        is_text = key == "name" or bool(self._primary_key and headings.TEXT.fullmatch(key))
        return is_text and self.ids.words > 1.5

    @property
    def id_columns(self) -> tuple[str, ...]:
        return self.naming[:1] if self.naming else self._primary_key

    @cached_property
    def columns(self) -> dict[str, Values]:
        """Each column's values, a file's repeated row counted once."""
        cells: dict[str, list[Cells]] = {key: [] for key in self.words}
        for table in self.tables:
            rows = table.grid if self.is_named else table.grid.where(table.grid.are_first())
            for key, column in zip(table.keys, rows.columns, strict=False):
                cells[key].append(column)
        return {
            key: Values(Cells.stacked(parts), min(t.varieties.get(key, 1) for t in self.tables))
            for key, parts in cells.items()
        }

    @cached_property
    def naming(self) -> tuple[str, str] | None:
        """The key of the column that names the rows, and why it does."""
        options, earlier = self._reading.options, self.earlier.columns
        if self._primary_key:
            return None if self._primary_key[1:] else (self._primary_key[0], "the primary key")
        if not earlier or "id" in given_roles(options).values():
            return self._naming_among(self.columns)
        for key, column in earlier.items():
            if column.role == "id":
                is_link = any(not known.iri for known in self.earlier.keys.values())
                return None if is_link else (key, "as in the earlier file")
        unseen = {
            key: v
            for key, v in self.columns.items()
            if key not in earlier or key in headings.ROW_ID
        }
        return self._naming_among(unseen)

    def _naming_among(self, columns: dict[str, Values]) -> tuple[str, str] | None:
        """An index gives way to real ids; if it only counts rows, to whatever else names them."""
        own = {key: values for key, values in columns.items() if key not in self.indexes}
        options, given = self._reading.options, given_roles(self._reading.options)
        declared = {key for t in self.tables for known in t.foreign_keys for key in known.columns}
        for key in [key for key in own if key not in given]:
            is_repeated = self.is_named and own[key].variety < 1
            type = None if headings.IDENTIFIER.fullmatch(self.words[key]) else self.types.get(key)
            is_content = type not in (None, "text", "number")
            if is_repeated or is_content or key in declared:
                # It keeps its place, as the first column is the likeliest id.
                own[key] = Values(())
        found = naming_column(own, self.words, options, self._labels)
        if found and (found[0] in headings.ROW_ID or found[1] == "set by --column"):
            return found
        for key in filter(self.indexes.__contains__, columns):
            parts = [joined(t, (key,)) for t in self.tables if t.position(key) is not None]
            is_id = found and headings.IDENTIFIER.fullmatch(self.words[found[0]])
            if found and (is_id or (is_unnamed(key) and all(map(counts_rows, parts)))):
                return found
            parts = parts if is_unnamed(key) else [columns[key].cells]
            if all(len(set(cells)) == len(cells) for cells in parts):
                return key, "the index of the rows"
        return found

    @cached_property
    def ids(self) -> Values:
        values = self.columns[self.naming[0]] if self.naming else Values(())
        cells = values.cells.mapped(bare_all(values.cells.values))
        return values if cells is values.cells and values.is_full else Values(cells)

    @property
    def subjects(self) -> set[str]:
        """What another table's column would call these rows."""
        words = [*map(stem_of, self.tables), *(self.words[key] for key in (self.naming or ())[:1])]
        return {headings.subject_of(word) for word in words if word not in headings.ROW_ID}

    def follow_earlier(self) -> None:
        if self.earlier.notes and (note := self.earlier.notes[0]).type:
            self.type, self.called, self.scope = note.type, note.called, note.scope
        elif found := self.earlier.rows():
            self.called = None
            self.type, self.scope = found[0] or self.type, found[1]

    def identities(self, table: Table) -> tuple[list[str], list[str]]:
        """For each row, its id and the IRI that this id alone would give it."""
        ids = list(joined(table, self.id_columns)) if self.id_columns else [""] * len(table.rows)
        ids = bare_all(ids)
        is_index = self.naming and is_unnamed(self.naming[0]) and self.ids.are_digits
        known = known_ids(self._reading.options.like, ids, self.scope)
        iris = names.iris_of(known, self.scope)
        if is_index or not all(ids):
            for row in (row for row, id in enumerate(ids) if is_index or not id):
                number = table.first_row + row + 1
                ids[row] = ids[row] or (f"row {number}" if self.naming else str(number))
                iris[row] = place_iri(table.source, ids[row], _part_of(table))
        return ids, iris

    def add_entities(self, table: Table) -> np.ndarray:
        """The entity of each row. Rows that describe one thing get one entity."""
        builder = self._reading.builder
        ids, iris = self.identities(table)
        others = self._other_records(table, iris)
        apart = {number: apart_iri(table, first) for number, first in others.items()}
        own = [apart.get(number, iri) for number, iri in enumerate(iris)] if apart else iris
        entities, repeats = self._merged(table, builder.nodes(own, ids))
        found, is_keyed = entities.tolist(), ~are_places(iris)
        unnamed = [
            table.lines[number]
            for number in np.flatnonzero(~is_keyed).tolist()
            if self.naming and ids[number].startswith("row ") and number not in others
        ]
        for number in sorted(others):
            self.apart.setdefault(table.source, {}).setdefault(ids[number], found[number])
            is_keyed[number] = False
        # An id names the first row that has it.
        pairs = compress(zip(ids[::-1], found[::-1], strict=True), is_keyed[::-1].tolist())
        earlier, self.entities = self.entities, dict(pairs)
        self.entities.update(earlier)
        if others and self.extends:
            # They only looked like more about the other table's rows.
            for entity in found:
                builder.add_type(entity, self.type)
        if repeats and not self.extends:
            problem = (
                f"rows that repeat an earlier entity count once with it: lines {listed(repeats)}"
            )
            self._reading.warn(problem, table.source)
        if unnamed:
            problem = f"rows with no id go by their numbers: lines {listed(unnamed)}"
            self._reading.warn(problem, table.source)
        self.rows.append(entities)
        return entities

    def _merged(self, table: Table, nodes: np.ndarray) -> tuple[np.ndarray, list[int]]:
        """The entity of each row's node, and the lines of the rows that repeat an earlier one."""
        builder = self._reading.builder
        # Each row of a database counts, even if another says the same.
        merge = self._reading.options.merge and not self.is_named
        is_unnamed = not self.naming or self.naming[0] in self.indexes
        shared = self._shared_identifier(table) if merge and is_unnamed else None
        works = [] if shared is None else works_of(table.column(shared), self._describer(table))
        by_cells = merge and not self.naming and not table.types and self._is_individual(table)
        keys = row_keys(table.grid.columns) if by_cells else nodes
        rows = np.arange(len(nodes)) if works else repeating(keys)
        entities, repeats, seen = nodes.copy(), [], dict[object, int]()
        for number, node, own in zip(
            *(a.tolist() for a in (rows, nodes[rows], keys[rows])), strict=True
        ):
            key = (works and works[number]) or own
            if key in seen:
                repeats.append(table.lines[number])
                builder.merge(seen[key], node, "the rows describe one thing")
            entities[number] = entity = seen.setdefault(key, node)
            if isinstance(key, str) and names.is_iri(key):
                builder.merge(entity, builder.entity(key))
        return entities, repeats

    def _is_individual(self, table: Table) -> bool:
        """Whether rows have texts or names. Equal answers or measurements come by chance."""
        columns = map(Values, table.grid.columns)
        has_names = (values.variety > 0.9 and not values.are_numbers for values in columns)
        return any(map(self.is_text, table.keys)) or any(has_names)

    def entities_of(self, ids: list[str]) -> np.ndarray:
        """The first row with each id, however it is spelt; -1 where there is none."""
        found = np.fromiter(map(self.entities.get, ids, repeat(-1)), np.int32, len(ids))
        missed = list(compress(ids, (found < 0).tolist()))
        if missed and not (self._has_plain_ids and are_own_keys(missed)):
            found[found < 0] = [self.entities.get(self.spelt(id), -1) for id in missed]
        return found

    @cached_property
    def _has_plain_ids(self) -> bool:
        return are_own_keys(self.ids.cells.values)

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
        if self.is_named and self.scope and len(self.tables) == 1:
            return {}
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
