"""The tables of a database as typed tables with their keys."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice, track
from hetnet.formats import Reading, Source, Table, limits
from hetnet.formats.cells import column_key
from hetnet.formats.pieces import piece_of
from hetnet.formats.protocol import Cutting
from hetnet.formats.table_pieces import LargeTable, TablePiece
from hetnet.formats.tables import ForeignKey
from hetnet.formats.typed import free_name
from hetnet_adapters.databases.base import Database, Definition, Name
from hetnet_adapters.databases.choosing import chosen, short_names
from hetnet_adapters.databases.values import is_mixed, meant
from hetnet_adapters.frames.cells import typed_table

# The rows that tell how wide a table is, and the most that are counted.
_GAUGED, _MOST_ROWS = 500, 100_000_000
# The columns that tell a table of hetnet's own predictions.
_PREDICTED = {"label", "label_name", "score", "certainty", "evidence"}
_PASSWORD = re.compile(
    r"(?:(?:user|hashed|encrypted)_?)?(?:password|passwd|pwd)(?:_?(?:hash|salt|digest))?|user_pass"
    r"|(?:\w+_)?(?:access|refresh|api|auth|reset|password|remember|confirmation|unlock)_?token"
    r"|(?:\w+_)?(?:api|secret|private|activation)_?key|(?:client|otp|totp|api)_?secret"
)
# Their keys let anyone log in.
_LOGINS = re.compile(r"django_session|(?:\w+_)?(?:authtoken_token|(?:access|refresh)_?tokens?)")


def tables_of(database: Database, source: Source, reading: Reading) -> list[Table]:
    definitions, wanted, shown = _chosen_columns(database, source, reading)
    headings = _filled_headings(wanted, _filled(database, wanted, shown))
    table = partial(_table, headings, shown, source, database.is_loose)
    return [
        table(definitions[name], database.columns(definitions[name], wanted[name]))
        for name in track(headings, "Reading tables")
    ]


def size_of(database: Database, source: Source, reading: Reading) -> float:
    """As `Piecewise.size`."""
    _, wanted, _ = _chosen_columns(database, source, reading)
    cells = sum(_cells(database, wanted).values())
    # The database's values become Python objects first.
    return max(cells, source.bulk / 50) if cells <= limits.DATABASE_CELLS else math.inf


def large_tables(database: Database, source: Source, cutting: Cutting) -> list[LargeTable]:
    definitions, wanted, shown = _chosen_columns(database, source, Reading(cutting.options))
    filled = [name for name in wanted if wanted[name] and database.count(name, 1)]
    headings, place = _filled_headings(wanted, filled), piece_of(source, b"", "")
    table = partial(_table, headings, shown, place, database.is_loose)

    def large(name: Name) -> LargeTable:
        with closing(database.batches(definitions[name], wanted[name], _GAUGED)) as batches:
            first = next(batches)
        size = sum(1 + len(str(value)) / 50 for column in first for value in column)
        rows = math.ceil(cutting.size * len(first[0]) / size)

        def pieces() -> Iterator[TablePiece]:
            for turn, values in enumerate(database.batches(definitions[name], wanted[name], rows)):
                yield TablePiece(partial(_piece, table, definitions[name], values), turn * rows)

        return LargeTable(source, pieces, math.ceil(database.count(name, _MOST_ROWS) / rows))

    return list(map(large, filled))


def _piece(table: Callable[..., Table], definition: Definition, values: Any, _: Reading) -> Table:
    return table(definition, values)


def _chosen_columns(
    database: Database, source: Source, reading: Reading
) -> tuple[dict[Name, Definition], dict[Name, list[str]], dict[Name, str]]:
    """The tables to read, their columns to read, and the names by which all are shown."""
    catalog = database.catalog()
    shown = short_names(database, catalog)
    definitions = {}
    for name in chosen(catalog, shown, source, reading):
        definition = database.definition(name)
        if not definition.columns:
            raise InputError(f"this user may not read {shown[name]}", cure="Ask for the right.")
        # As evidence, they would feed a model its own guesses.
        if definition.columns.keys() >= _PREDICTED and shown[name] not in reading.options.tables:
            notice(f"{source}: passed over {shown[name]}, which holds predictions.")
        elif _LOGINS.fullmatch(column_key(name[1])) and shown[name] not in reading.options.tables:
            notice(f"{source}: passed over {shown[name]}, which holds logins.")
        else:
            definitions[name] = definition
    _resolve_references(definitions)
    kept = {*reading.options.label_keys, *map(column_key, reading.options.columns)}
    wanted = {name: _wanted(one, definitions, kept) for name, one in definitions.items()}
    if unfit := [
        f"{shown[name]}.{column}"
        for name, one in definitions.items()
        for column, declared in one.columns.items()
        if declared != "index" and column not in wanted[name]
    ]:
        notice(f"{source}: passed over columns of binary data or passwords: {listed(unfit)}.")
    return definitions, wanted, shown


def _filled_headings(wanted: dict[Name, list[str]], filled: list[Name]) -> dict[Name, Any]:
    if not filled:
        raise InputError("it has no table with rows", cure="Check that it is the right database.")
    return {name: _headings(wanted[name]) for name in filled}


def _resolve_references(definitions: dict[Name, Definition]) -> None:
    """Keep the keys among these tables. SQLite takes them in any case, and even to nowhere."""

    def spelt(columns: Sequence[str], table: Definition) -> list[str]:
        own = {column.lower(): column for column in table.columns}
        return [c if c in table.columns else own.get(c.lower(), "") for c in columns]

    by_lower = {(schema, name.lower()): one for (schema, name), one in definitions.items()}
    for table in definitions.values():
        references, table.references = table.references, []
        for key in references:
            schema, name = key.table
            if other := definitions.get(key.table) or by_lower.get((schema, name.lower())):
                own, to = spelt(key.columns, table), spelt(key.to or other.primary_key, other)
                key = key._replace(columns=own, table=other.name, to=to)
                if len(own) == len(to) and all(own + to) and key not in table.references:
                    table.references.append(key)


def _wanted(table: Definition, definitions: dict[Name, Definition], kept: set[str]) -> list[str]:
    """Pictures and search indexes are no evidence; a binary key, such as a UUID, is.

    Passwords are none either, and a model file would hold them.
    """
    unfit = {
        name
        for name, declared in table.columns.items()
        if declared in ("binary", "index") or _PASSWORD.fullmatch(column_key(name))
        if column_key(name) not in kept
    }
    if unfit:
        unfit -= {*table.primary_key, *(name for key in table.references for name in key.columns)}
        keys = (key for other in definitions.values() for key in other.references)
        unfit -= {name for key in keys if key.table == table.name for name in key.to}
    return [name for name in table.columns if name not in unfit]


def _filled(
    database: Database, wanted: dict[Name, list[str]], shown: dict[Name, str]
) -> list[Name]:
    """The tables with rows. Too many are refused before any is fetched."""
    cells = _cells(database, wanted)
    if sum(cells.values()) > limits.DATABASE_CELLS:
        largest = shown[max(cells, key=cells.__getitem__)]
        raise InputError(
            f"its tables have more than {limits.DATABASE_CELLS:,} cells; {largest} is large",
            cure="Name the tables to read, or a view of fewer rows, with --table.",
        )
    return [name for name in wanted if cells[name]]


def _cells(database: Database, wanted: dict[Name, list[str]]) -> dict[Name, int]:
    """Each table's, until they are too many."""
    left, cells = limits.DATABASE_CELLS, {}
    for name, columns in wanted.items():
        cells[name] = len(columns) and len(columns) * database.count(name, left // len(columns) + 1)
        if (left := left - cells[name]) < 0:
            break
    return cells


def _headings(columns: list[str]) -> dict[str, str]:
    """A heading for each column, whose key no other has: a table may have both "a b" and a_b."""
    found: dict[str, tuple[str, str]] = {}
    for column in columns:
        heading = free_name(column.strip(), found)
        found[column_key(heading)] = column, heading
    return dict(found.values())


def _table(
    headings: dict[Name, dict[str, str]],
    shown: dict[Name, str],
    source: Source,
    is_loose: bool,
    definition: Definition,
    found: list[Sequence[Any]],
) -> Table:
    def keys(table: Name, columns: Sequence[str]) -> tuple[str, ...]:
        return tuple(column_key(headings[table][column]) for column in columns)

    name, declared, own = definition.name, definition.columns, headings[definition.name]
    columns = dict(zip(own, found, strict=True))
    ids = {*definition.primary_key, *(c for key in definition.references for c in key.columns)}
    table = typed_table(
        (
            (own[c], values if c in ids else meant(values, declared[c]))
            for c, values in columns.items()
        ),
        shown[name],
        categories={own[c] for c in own if declared[c] == "enum"},
        source=source,
    )
    types = dict(table.types)
    if is_loose:
        # These came from a CSV file, and are read as one: NA may be missing, and 12 a number.
        is_import = set(declared.values()) == {"text"} and not any(
            None in v for v in columns.values()
        )
        for column, values in columns.items():
            is_text = types.get(key := column_key(own[column])) == "text"
            if is_text and column not in ids and (is_import or is_mixed(values)):
                del types[key]
    return replace(
        table,
        sheet=shown[name],
        types=types,
        primary_key=keys(name, definition.primary_key),
        foreign_keys=tuple(
            ForeignKey(keys(name, key.columns), shown[key.table], keys(key.table, key.to))
            for key in definition.references
            if key.table in headings
        ),
    )
