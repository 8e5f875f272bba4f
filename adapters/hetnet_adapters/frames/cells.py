"""Columns of Python values as a table, whichever library held them."""

import hashlib
import io
from collections.abc import Collection, Iterable
from functools import partial

from hetnet.formats import Source
from hetnet.formats.tables import Table, table_of_values
from hetnet.formats.typed import Column, typed_columns


def typed_table(
    columns: Iterable[Column],
    name: str | None,
    *,
    categories: Collection[str] = (),
    source: Source | None = None,
) -> Table:
    """Each column gets the type of its values, unless it is among the `categories`.

    >>> table = typed_table([("n", [1.0, None]), ("by", [{"id": 7}, {"id": 8}])], "a")
    >>> table.header, table.rows, table.types
    (['n', 'by.id'], [['1', '7'], ['', '8']], {'n': 'number', 'by.id': 'number'})
    """
    place = str(source or name or "the data frame")
    typed = typed_columns(columns, place, categories)
    if source is None:
        # The digest of a source tells its keyless rows from those of another.
        digest = hashlib.sha256(repr(name).encode())
        for column in typed:
            digest.update("\0".join([column.name, *column.cells, ""]).encode())
        source = Source(place, f"{name or 'rows'}.frame", partial(io.BytesIO, digest.digest()))
    return table_of_values(source, typed, name)
