"""Results as a new table of a database."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from hetnet.core.addresses import Address, place_named
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.core.overwriting import LOG_SUFFIX
from hetnet.formats import Format, Source, formats
from hetnet.formats.protocol import NewTable
from hetnet.formats.registry import is_decision_log
from hetnet.graph import Entities
from hetnet.results.own_values import key_columns, own_keys, table_of


def database_at(place: PathLike) -> Format | None:
    """The kind of database that is there, or that a new file of that name would be."""
    place = place_named(place)
    databases = [format for format in formats().values() if format.add_table]
    if isinstance(place, Address):
        return next((format for format in databases if place.scheme in format.schemes), None)
    if Path(place).resolve().name.endswith(LOG_SUFFIX) or str(place).endswith(LOG_SUFFIX):
        return None
    if Path(place).is_file() and Path(place).stat().st_size:
        source = Source.at(place)
        is_open_to_tables = source.is_on_disk and not is_decision_log(source)
        return next((f for f in databases if is_open_to_tables and f.fit(source)[0]), None)
    return next((f for f in databases if Path(place).suffix.lower() in f.suffixes), None)


def check_no_database(place: PathLike) -> None:
    if database_at(place):
        cure = "To add a table to it, name one with --out-table, or use to_database."
        raise InputError("this is a database", file=place_named(place), cure=cure)


def check_new_table(place: PathLike, name: str) -> None:
    """Make the table and take it back, so that a refusal comes before the work."""
    _add(place, NewTable(name, {"entity": []}, is_trial=True))


def check_keys(X: Entities) -> None:
    described = table_of(X)
    if described and not key_columns(X) and _is_from_database(X, described[0].file):
        problem = "its rows have no key, so predictions could not be joined to them"
        cure = "Name one with --column NAME=id, or write to a file."
        raise InputError(problem, file=described[0].file, cure=cure)


def add_table(place: PathLike, name: str, columns: dict[str, list[Any]], X: Entities) -> None:
    """`columns` start with the `own_keys` of the entities."""
    check_keys(X)
    keys = [column.name for column in key_columns(X)]
    if keys and list(own_keys(X)) == keys:
        return _add(place, NewTable(name, columns, table_of(X)[0].file, keys))
    _add(place, NewTable(name, columns))


def copy_with_table(source: Source, path: Path, columns: dict[str, list[Any]], X: Entities) -> None:
    """A copy of a database's file, with these as a table. One from an earlier copy stays."""
    with source.on_disk() as original:
        shutil.copyfile(original, path)
    names = ["hetnet_labels", *(f"hetnet_labels_{number}" for number in range(2, 100))]
    add_table(path, next((name for name in names if _is_free(path, name)), names[0]), columns, X)


def _is_free(place: Path, name: str) -> bool:
    with suppress(InputError):
        check_new_table(place, name)
        return True
    return False


def _is_from_database(X: Entities, table: str) -> bool:
    databases = {name for name, format in formats().items() if format.add_table}
    files = X.graph.whole.report.files
    return any(format in databases and table.startswith(f"{file} (") for file, format in files)


def _add(place: PathLike, table: NewTable) -> None:
    place = place_named(place)
    if not (format := database_at(place)) or not format.add_table:
        cure = "Name an SQLite or DuckDB file, or the address of a database."
        raise InputError("no table can be added to this", file=place, cure=cure)
    if not table.name.strip():
        raise InputError("the new table has no name", file=place)
    format.add_table(place if isinstance(place, Path) else Path(place), table)
