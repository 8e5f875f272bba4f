"""From the cells of a column to statements about the rows' entities."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hetnet.core.errors import listed
from hetnet.formats import Reading
from hetnet.formats.cells import LIST_SEPARATOR, spelling_twins
from hetnet.formats.grid import Cells
from hetnet.formats.lists import split, split_all
from hetnet.formats.tables import Table
from hetnet.graph import names
from hetnet.graph.columns import Kind
from hetnet.graph.missing import MARKS
from hetnet.graph.names import bare, bare_all
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.numbers import notation_of, number, serial_date, time_of_day
from hetnet_adapters.tables.values import vector_in

_DATE_LIKE = re.compile(r"\d[-/.]\d+[-/.]\d|[A-Za-z]{3}")


@dataclass(frozen=True)
class ColumnLoader:
    """One column of one table, with the entity of each row."""

    table: Table
    position: int
    entities: np.ndarray
    reading: Reading

    @property
    def name(self) -> str:
        return self.table.header[self.position]

    @property
    def cells(self) -> Cells:
        return self.table.cells(self.position)

    def filled(self) -> Iterator[tuple[int, int, str]]:
        """The line, the entity and the text of each cell that is not empty."""
        rows = zip(self.table.lines, self.entities.tolist(), self.cells, strict=True)
        return (found for found in rows if found[2])

    def predicate(self, kind: Kind | None = None) -> int:
        iri = headings.predicate_iri(self.name, self.table.keys[self.position])
        return self.reading.builder.predicate(self.name, kind, iri=iri)

    def add_literals(self, kind: Kind, predicate: int | None = None) -> None:
        builder = self.reading.builder
        code = self.predicate(kind) if predicate is None else predicate
        if LIST_SEPARATOR in "".join(self.cells.values):
            rows, items = split_all(self.cells, None)
        else:
            rows, items = self.cells.is_filled, self.cells.filled()
        literals = np.array(list(map(builder.literal, items.values)), np.int32)
        builder.statements_in_turn(self.entities[rows], code, literals[items.codes])

    def add_types(self, separator: str | None, default: str) -> None:
        builder, cells = self.reading.builder, self.cells
        lists = (split(cell, separator) or [default] for cell in cells.values)
        rows, items = split_all(cells.mapped(map(LIST_SEPARATOR.join, lists)), None)
        if len(rows):
            code = builder.predicate("rdf:type")
            types = np.array([builder.type(bare(type)) for type in items.values])
            builder.statements_in_turn(self.entities[rows], code, types[items.codes])
        if problem := spelling_twins(items.values, self.name):
            self.reading.warn(problem, self.table.source)

    def add_links(
        self,
        separator: str | None,
        find: Callable[[list[str]], Sequence[int] | np.ndarray],
        weights: np.ndarray,
        relation: tuple[str, str] | None = None,
    ) -> list[str]:
        """Link each row to what `find` gives for its values, and return the distinct values."""
        key = self.table.keys[self.position]
        name, iri = relation or (self.name, headings.predicate_iri(self.name, key))
        self.reading.builder.predicate(name, iri=iri)
        is_kept = ~np.isnan(weights)
        rows, items = split_all(self.cells.where(is_kept), separator)
        if len(rows):
            targets = np.asarray(find(bare_all(items.values)), np.int32)[items.codes]
            sources, weights = self.entities[is_kept][rows], weights[is_kept][rows]
            self.reading.builder.links(sources, iri, targets, weights)
        return items.values

    def add_numbers(self) -> None:
        builder, source, code = self.reading.builder, self.table.source, self.predicate("number")
        rows, filled = np.flatnonzero(self.cells.is_filled), self.cells.filled()
        cells = filled.values
        notation, unclear = notation_of(cells, self.table.separator)
        # A spreadsheet saves a date that has lost its format as a number of days.
        are_dates = bool(headings.DATE.fullmatch(headings.words(self.name))) or any(
            isinstance(notation.value(cell), str) for cell in cells if _DATE_LIKE.search(cell)
        )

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

        if unclear:
            problem = f"{unclear} in the column {self.name!r} can be read two ways"
            line = self.table.lines[int(self.cells.holds(unclear).argmax())]
            self.reading.warn(
                f"{problem}, and is taken for {notation.value(unclear)}", source, line
            )
        # No literal has the code 0.
        literals, is_odd = np.zeros(len(cells), np.int32), np.zeros(len(cells), bool)
        for place, cell in enumerate(cells):
            if (value := literal(cell)) is None and cell not in MARKS:
                is_odd[place] = True
                value = builder.literal(cell.replace(LIST_SEPARATOR, " ").strip())
            literals[place] = value or 0
        found = literals[filled.codes]
        builder.statements_in_turn(self.entities[rows[found < 0]], code, found[found < 0])
        if odd := [self.table.lines[row] for row in rows[is_odd[filled.codes]].tolist()]:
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


def weights_of(table: Table, position: int | None, reading: Reading) -> np.ndarray:
    """Each row's weight: 1 where it has none, and NaN for a bad one that is passed over."""
    if position is None:
        return np.broadcast_to(np.float32(1), len(table.rows))
    cells = table.cells(position)
    notation, _ = notation_of(cells.values, table.separator)
    numbers = (number(cell, notation.mark) if cell else 1.0 for cell in cells.values)
    sound = [n if n is not None and 0 <= n < 1e38 else math.nan for n in numbers]
    weights = np.array(sound, np.float32)[cells.codes]
    for row in np.flatnonzero(np.isnan(weights)).tolist():
        problem = f"the weight {cells[row]!r} is not a number from 0 up"
        cure = f"Correct it, or set --column {table.header[position]}=ignore"
        reading.bad(problem, table.source, table.lines[row], cure)
    return weights
