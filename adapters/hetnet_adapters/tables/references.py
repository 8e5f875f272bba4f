"""From the values of a key to the rows that they name."""

from collections.abc import Container
from functools import cached_property

import numpy as np

from hetnet.core.errors import listed
from hetnet.formats import Reading, Source
from hetnet.graph import names
from hetnet.graph.keys import id_key
from hetnet_adapters.tables.earlier import known_id
from hetnet_adapters.tables.nodes import NodeTables, joined


def scope_of_values(target: NodeTables, to: tuple[str, ...]) -> str:
    """For the values of columns that are not the table's id, where no row is known to have them."""
    return f"{target.type}.{'+'.join(to)}"


class References:
    """The rows of one table by their values in the columns `to`, here or in an earlier graph."""

    def __init__(
        self, target: NodeTables, to: tuple[str, ...], rows: Container[int], reading: Reading
    ) -> None:
        """`rows` are the entities of all tables."""
        self._target, self._to, self._rows, self._reading = target, to, rows, reading
        self._unknown: dict[str, None] = {}

    def entities(self, values: list[str], source: Source) -> np.ndarray:
        """The entity that each value names."""
        target, found = self._target, np.full(len(values), -1, np.int32)
        if self._to == target.id_columns and source not in target.apart:
            found = target.entities_of(values)
        missed = np.flatnonzero(found < 0)
        found[missed] = [self._entity(values[place], source) for place in missed.tolist()]
        return found

    def _entity(self, value: str, source: Source) -> int:
        """A value that no row has gets an entity with no type, which its holders then share."""
        target, builder, like = self._target, self._reading.builder, self._reading.options.like
        is_id = self._to == target.id_columns
        row = target.entity(value, source) if is_id else self._by_value.get(id_key(value))
        if row is not None:
            return row
        if not is_id and (known := self._earlier.get(id_key(value))):
            return builder.node(*known)
        scope = target.scope if is_id else scope_of_values(target, self._to)
        value = known_id(like, value, scope)
        iri = value if names.is_iri(value) else names.mint(names.ID, value, scope)
        if not scope and not names.is_iri(value) and self._is_foreign(iri):
            iri = names.mint(names.ID, value, target.type)
        if like is None or (target.size and iri not in like.whole.nodes.by_iri):
            self._unknown[value] = None
        return builder.node(iri, value)

    def _is_foreign(self, iri: str) -> bool:
        """Whether a row of another table has this IRI."""
        return self._reading.builder.known_node(iri) in self._rows

    def warn(self, column: str, source: Source) -> None:
        """Of the values that no row had, since the last call."""
        if self._unknown and self._reading.is_whole:
            problem = f"the column {column!r} names ids that no row has: {listed(self._unknown)}"
            self._reading.warn(problem, source)
        self._unknown = {}

    @cached_property
    def _by_value(self) -> dict[str, int]:
        pairs = (
            pair
            for table, rows in zip(self._target.tables, self._target.rows, strict=False)
            for pair in zip(joined(table, self._to), rows.tolist(), strict=True)
        )
        return {id_key(value): row for value, row in pairs if value}

    @cached_property
    def _earlier(self) -> dict[str, tuple[str, str]]:
        return self._target.earlier.rows_by(self._to)
