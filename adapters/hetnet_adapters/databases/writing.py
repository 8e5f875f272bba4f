"""A new table, whose keys are those of the table that it says more about."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from hetnet.core.errors import InputError
from hetnet.formats.protocol import NewTable
from hetnet.formats.typed import cell_of
from hetnet_adapters.databases.base import Database, Name
from hetnet_adapters.databases.choosing import is_table_of, short_names

_TYPES = {
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE PRECISION",
    dt.date: "DATE",
    dt.datetime: "TIMESTAMP",
}
# For a column that has no values to go by.
_USUAL = {"score": float, "certainty": float, "evidence": bool}
_VALUES_AT_ONCE = 900


def add_table(database: Database, table: NewTable) -> None:
    catalog = database.catalog()
    schema, _, rest = table.name.partition(".")
    has_schema = rest and schema in database.schemas()
    name = (schema, rest) if has_schema else (database.schema, table.name)
    if any((own, other.lower()) == (name[0], name[1].lower()) for own, other in catalog):
        problem = f"it already has a table {table.name}"
        raise InputError(problem, cure="Choose another name, or drop that table first.")
    with database.creating(name, table.is_trial) as draft:
        place, columns = database.quoted(*draft), dict(table.columns)
        origins = short_names(database, catalog).items()
        origin = next((one for one, short in origins if is_table_of(table.origin, short)), None)
        keys = _stored_keys(database, origin, table) if origin else {}
        added = []
        for column, values in columns.items():
            if column not in keys:
                type, columns[column] = _typed(column, values, database)
                added.append(f"{database.quoted(column)} {type}")
        if origin and keys:
            # Copied so, a key has the very type of its original, such as uuid.
            pairs = zip(table.keys, keys, strict=True)
            copied = ", ".join(f"{database.quoted(a)} AS {database.quoted(b)}" for a, b in pairs)
            source = database.quoted(*origin)
            database.run(f"CREATE TABLE {place} AS SELECT {copied} FROM {source} WHERE 1 = 0")
            for column in added:
                database.run(f"ALTER TABLE {place} ADD COLUMN {column}")
        else:
            database.run(f"CREATE TABLE {place} ({', '.join(added)})")
        _insert(database, place, list(zip(*(columns | keys).values(), strict=True)))


def _stored_keys(database: Database, origin: Name, table: NewTable) -> dict[str, Sequence[Any]]:
    """The key columns as the database has them; none unless it has every row."""
    definition, names = database.definition(origin), list(table.columns)[: len(table.keys)]
    if not definition.columns.keys() >= set(table.keys):
        return {}
    stored = zip(*database.columns(definition, table.keys), strict=True)
    by_cells = {tuple(map(cell_of, key)): key for key in stored}
    wanted = zip(*(map(cell_of, table.columns[name]) for name in names), strict=True)
    found = [by_cells[key] for key in wanted if key in by_cells]
    if len(found) < len(table.columns[names[0]]):
        return {}
    return {name: [key[place] for key in found] for place, name in enumerate(names)}


def _typed(name: str, values: list[Any], database: Database) -> tuple[str, list[Any]]:
    kinds = {type(value) for value in values if value is not None} or {_USUAL.get(name, str)}
    kind = kinds.pop() if len(kinds) == 1 else str
    if kind is int and any(abs(value or 0) >> 63 for value in values):
        kind = str
    if kind not in _TYPES or (database.is_loose and issubclass(kind, dt.date)):
        values = [v if v is None or isinstance(v, str) else cell_of(v) for v in values]
    return _TYPES.get(kind, "TEXT"), values


def _insert(database: Database, place: str, rows: list[tuple[Any, ...]]) -> None:
    if not rows:
        return
    marks, step = f"({', '.join([database.mark] * len(rows[0]))})", _VALUES_AT_ONCE // len(rows[0])
    place = place.replace("%", "%%") if "%" in marks else place
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        sql = f"INSERT INTO {place} VALUES {', '.join([marks] * len(part))}"
        database.run(sql, tuple(value for row in part for value in row))
