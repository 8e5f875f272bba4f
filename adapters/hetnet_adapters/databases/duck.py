"""DuckDB files."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import duckdb

from hetnet.core.errors import InputError
from hetnet.core.interrupting import interruptibly
from hetnet.formats import Source
from hetnet_adapters.databases.base import Database, Declared, Definition, Kind, Name, Reference

# A view in the file could otherwise read other files, or fetch an extension.
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}
# The file may define macros with the names of the system's functions.
_OWN = "database_name = system.main.current_database()"
_DECLARED: dict[str, Declared] = {"BLOB": "binary", "GEOMETRY": "binary", "ENUM": "enum"}


class Duck(Database):
    schema = "main"

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def catalog(self) -> dict[Name, Kind]:
        rows = self.run(
            "SELECT schema_name, table_name, 'table' FROM system.main.duckdb_tables() "
            f"WHERE {_OWN} UNION ALL "
            "SELECT schema_name, view_name, 'view' FROM system.main.duckdb_views() "
            f"WHERE {_OWN} AND NOT internal"
        )
        # A full-text index is a schema of tables.
        return {(s, name): kind for s, name, kind in rows if not s.startswith("fts_main_")}

    def definition(self, name: Name) -> Definition:
        def about(columns: str, function: str) -> list[Any]:
            where = f"{_OWN} AND schema_name = ? AND table_name = ?"
            sql = f"SELECT {columns} FROM system.main.{function}() WHERE {where}"
            return self._connection.execute(sql, name).fetchall()

        found = Definition(name, {})
        for column, type, *_ in self.run(f"DESCRIBE {self.quoted(*name)}"):
            found.columns[column] = _DECLARED.get(type.partition("(")[0], "")
            if type.startswith(("DATE", "TIMESTAMP")) and not type.endswith("]"):
                in_utc = "make_timestamp(epoch_us({}))" if type.endswith("ZONE") else "{}"
                found.expressions[column] = f"CASE WHEN isfinite({{}}) THEN {in_utc} END"
            elif type == "FLOAT":
                # As a double, the 0.1 that was stored would be 0.10000000149.
                found.expressions[column] = "{}::VARCHAR::DOUBLE"
        keys = "constraint_type, constraint_column_names, referenced_table, referenced_column_names"
        for type, columns, table, to in about(keys, "duckdb_constraints"):
            if type == "PRIMARY KEY":
                found.primary_key = columns
            elif type == "FOREIGN KEY":
                found.references.append(Reference(columns, (name[0], table), to))
        return found

    def run(self, sql: str, values: tuple[Any, ...] = ()) -> Iterable[Sequence[Any]]:
        return self._call(lambda: self._connection.execute(sql, values).fetchall())

    def cursor(self, sql: str) -> AbstractContextManager[Any]:
        # DuckDB would keep all that it has read, up to most of the machine's memory.
        self._connection.execute("SET memory_limit = '300MB'")
        result = self._call(lambda: self._connection.execute(sql))
        return nullcontext(
            SimpleNamespace(fetchmany=lambda n: self._call(lambda: result.fetchmany(n)))
        )

    def _call(self, work: Callable[[], Any]) -> Any:
        return interruptibly(work, self._connection.interrupt)

    def schemas(self) -> Collection[str]:
        sql = f"SELECT schema_name FROM system.main.duckdb_schemas() WHERE {_OWN}"
        return [name for (name,) in self.run(sql)]


@contextmanager
def reading(source: Source) -> Iterator[Database]:
    with source.on_disk(".wal") as path, _opened(path, source, read_only=True) as connection:
        yield Duck(connection)


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    with _opened(path.resolve(), path, read_only=False) as connection:
        yield Duck(connection)
        # Closing does this too, but fails in silence, and the file may be moved without its log.
        connection.execute("CHECKPOINT")


@contextmanager
def _opened(path: Path, place: object, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(path, read_only, _SETTINGS) as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute("SET TimeZone = 'UTC'")
            connection.begin()
            yield connection
    except duckdb.PermissionException as error:
        problem = f"it may not lead to other files, as a view can: {str(error).splitlines()[0]}"
        raise InputError(
            problem, file=place, cure="Name those files, or store the view as a table."
        ) from error
    except duckdb.Error as error:
        said = str(error).splitlines()[0]
        is_open = isinstance(error, duckdb.ConnectionException) or "lock" in said
        cure = "Close the other connections to it." * is_open
        raise InputError(f"DuckDB says: {said}", file=place, cure=cure) from error
