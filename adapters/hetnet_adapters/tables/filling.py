"""From the cells of a column to statements about the rows' entities."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from hetnet.core.errors import listed
from hetnet.formats import Reading
from hetnet.formats.cells import LIST_SEPARATOR, spelling_twins
from hetnet.formats.lists import split
from hetnet.formats.tables import Table
from hetnet.graph import names
from hetnet.graph.columns import Kind
from hetnet.graph.missing import MARKS
from hetnet.graph.names import bare
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.numbers import notation_of, number, serial_date, time_of_day
from hetnet_adapters.tables.values import vector_in

_DATE_LIKE = re.compile(r"\d[-/.]\d+[-/.]\d|[A-Za-z]{3}")


@dataclass(frozen=True)
class ColumnLoader:
    """One column of one table, with the entity of each row."""

    table: Table
    position: int
    entities: list[int]
    reading: Reading

    @property
    def name(self) -> str:
        return self.table.header[self.position]

    def filled(self) -> Iterator[tuple[int, int, str]]:
        """The line, the entity and the text of each cell that is not empty."""
        cells = self.table.column(self.position)
        return (
            found for found in zip(self.table.lines, self.entities, cells, strict=True) if found[2]
        )

    def predicate(self, kind: Kind | None = None) -> int:
        iri = headings.predicate_iri(self.name, self.table.keys[self.position])
        return self.reading.builder.predicate(self.name, kind, iri=iri)

    def add_literals(self, kind: Kind, predicate: int | None = None) -> None:
        builder = self.reading.builder
        code = self.predicate(kind) if predicate is None else predicate
        for _, entity, cell in self.filled():
            for value in split(cell, None) if LIST_SEPARATOR in cell else [cell]:
                builder.statement(entity, code, builder.literal(value))

    def add_types(self, separator: str | None, default: str) -> None:
        types: dict[str, None] = {}
        for entity, cell in zip(self.entities, self.table.column(self.position), strict=True):
            for type in split(cell, separator) or [default]:
                self.reading.builder.add_type(entity, bare(type))
                types[type] = None
        if problem := spelling_twins(types, self.name):
            self.reading.warn(problem, self.table.source)

    def add_links(
        self,
        separator: str | None,
        find: Callable[[str], int],
        weights: list[float],
        relation: tuple[str, str] | None = None,
    ) -> list[str]:
        """Link each row to what `find` gives for its values, and return the distinct values."""
        key = self.table.keys[self.position]
        name, iri = relation or (self.name, headings.predicate_iri(self.name, key))
        self.reading.builder.predicate(name, iri=iri)
        targets: dict[str, int] = {}

        @cache
        def ends(cell: str) -> tuple[int, ...]:
            values = split(cell, separator)
            for value in values:
                if value not in targets:
                    targets[value] = find(bare(value))
            return tuple(map(targets.__getitem__, values))

        rows = zip(self.table.column(self.position), weights, strict=True)
        found = [() if math.isnan(weight) else ends(cell) for cell, weight in rows]
        counts, linked = list(map(len, found)), list(chain.from_iterable(found))
        if linked:
            sources = np.repeat(self.entities, counts)
            self.reading.builder.links(sources, iri, linked, np.repeat(weights, counts))
        return list(targets)

    def add_numbers(self) -> None:
        builder, source, code = self.reading.builder, self.table.source, self.predicate("number")
        cells = dict.fromkeys(cell for _, _, cell in self.filled())
        notation, unclear = notation_of(cells, self.table.separator)
        odd = []
        # A spreadsheet saves a date that has lost its format as a number of days.
        are_dates = bool(headings.DATE.fullmatch(headings.words(self.name))) or any(
            isinstance(notation.value(cell), str) for cell in cells if _DATE_LIKE.search(cell)
        )

        @cache
        def literal(cell: str) -> int | None:
            value = (are_dates and serial_date(cell)) or notation.value(cell)
            if isinstance(value, str):
                time = time_of_day(cell)
                return builder.literal(value + time, names.XSD + ("dateTime" if time else "date"))
            if value is not None and value.is_integer():
                return builder.literal(
                    cell if cell.isascii() and cell.isdigit() else str(int(value)),
                    names.XSD + "integer",
                )
            return None if value is None else builder.literal(repr(value), names.XSD + "double")

        for line, entity, cell in self.filled():
            if cell == unclear:
                problem = f"{cell} in the column {self.name!r} can be read two ways"
                self.reading.warn(
                    f"{problem}, and is taken for {notation.value(cell)}", source, line
                )
                unclear = None
            value = literal(cell)
            if value is None and cell not in MARKS:
                odd.append(line)
                value = builder.literal(cell.replace(LIST_SEPARATOR, " ").strip())
            if value is not None:
                builder.statement(entity, code, value)
        if odd:
            problem = f"the column {self.name!r} holds numbers, except on lines {listed(odd)}"
            self.reading.warn(problem, source)

    def add_vectors(self, separator: str | None) -> None:
        entities: list[int] = []
        vectors: list[np.ndarray] = []
        gaps = []
        for line, entity, cell in self.filled():
            values = vector_in(cell, separator)
            if None in values or (vectors and len(values) != len(vectors[0])):
                problem = f"{self.name!r} is not a list of numbers as long as the others"
                self.reading.bad(problem, self.table.source, line)
            else:
                entities.append(entity)
                vectors.append(np.array(values, np.float32))
                gaps += [line] * bool(np.isnan(vectors[-1]).any())
        if gaps:
            problem = f"missing numbers in {self.name!r} count as 0: lines {listed(gaps)}"
            self.reading.warn(problem, self.table.source)
        if vectors:
            matrix = np.array(vectors)
            self.reading.builder.features(
                self.name, entities, np.where(np.isnan(matrix), 0, matrix)
            )


def weights_of(table: Table, position: int | None, reading: Reading) -> list[float]:
    """Each row's weight: 1 where it has none, and NaN for a bad one that is passed over."""
    if position is None:
        return [1.0] * len(table.rows)
    cells = table.column(position)
    notation, _ = notation_of(dict.fromkeys(cells), table.separator)
    weights = []
    for line, cell in zip(table.lines, cells, strict=True):
        weight = number(cell, notation.mark) if cell else 1.0
        if weight is None or not 0 <= weight < 1e38:
            problem = f"the weight {cell!r} is not a number from 0 up"
            cure = f"Correct it, or set --column {table.header[position]}=ignore"
            reading.bad(problem, table.source, line, cure)
            weight = math.nan
        weights.append(weight)
    return weights
