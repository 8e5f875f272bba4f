"""PostgreSQL, MySQL and MariaDB, through SQLAlchemy."""

import secrets
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from hetnet.core.addresses import Address
from hetnet.core.errors import InputError, import_extra
from hetnet.formats import Source
from hetnet_adapters.databases.base import Database, Declared, Definition, Kind, Name, Reference

_CONNECT_SECONDS = 15
_LOCK_SECONDS = 60
# A parent's rows include those of its partitions and heirs. Extensions have tables of their own.
_POSTGRES_CATALOG = """
SELECT n.nspname, c.relname, c.relkind IN ('r', 'p'), ARRAY(
    SELECT attname::text FROM pg_attribute
    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, attnum, 'SELECT'))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid)
AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
"""


class _Server(Database):
    mark = "%s"
    dialect: str
    driver: str
    # Statements that begin one snapshot in which nothing can be written.
    read_only: tuple[str, ...]

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._inspector = sa.inspect(connection)
        self.schema = self._inspector.default_schema_name or ""

    def definition(self, name: Name) -> Definition:
        place = name[1], name[0]
        with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):
            columns = self._inspector.get_columns(*place)
            key = self._inspector.get_pk_constraint(*place)["constrained_columns"]
            keys = self._inspector.get_foreign_keys(*place, postgresql_ignore_search_path=True)
        found = Definition(name, {}, key)
        for column in columns:
            type = getattr(column["type"], "data_type", column["type"])
            found.columns[column["name"]] = self._declared(type)
            found.expressions[column["name"]] = self._expression(type)
        for one in keys:
            table = one["referred_schema"] or self.schema, one["referred_table"]
            found.references.append(
                Reference(one["constrained_columns"], table, one["referred_columns"])
            )
        return found

    def run(self, sql: str, values: tuple[Any, ...] = ()) -> Iterable[Sequence[Any]]:
        result = self._connection.exec_driver_sql(sql, values, {"no_parameters": not values})
        return result.fetchall() if result.returns_rows else []

    def cursor(self, sql: str) -> AbstractContextManager[Any]:
        options = {"no_parameters": True, "stream_results": True}
        return self._connection.exec_driver_sql(sql, (), options)

    def _declared(self, type: Any) -> Declared:
        if isinstance(type, sa.Enum):
            return "enum"
        if isinstance(type, postgresql.TSVECTOR):
            return "index"
        return "binary" if isinstance(type, sa.types._Binary) else ""

    def _expression(self, type: Any) -> str:
        return "{}"


class Postgres(_Server):
    dialect, driver = "postgresql", "psycopg"
    read_only = (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'",
        "SET LOCAL timezone = 'UTC'",
    )

    def catalog(self) -> dict[Name, Kind]:
        return {
            name: "view" if not is_table else "table" if columns else "forbidden"
            for name, (is_table, columns) in self._readable.items()
        }

    def definition(self, name: Name) -> Definition:
        found, (_, readable) = super().definition(name), self._readable[name]
        found.columns = {c: kind for c, kind in found.columns.items() if c in readable}
        found.primary_key = found.primary_key if set(found.primary_key) <= readable else ()
        return found

    def schemas(self) -> Collection[str]:
        return self._inspector.get_schema_names()

    @cached_property
    def _readable(self) -> dict[Name, tuple[bool, set[str]]]:
        return {(s, n): (is_table, set(own)) for s, n, is_table, own in self.run(_POSTGRES_CATALOG)}

    def _expression(self, type: Any) -> str:
        if isinstance(type, sa.Date | sa.DateTime):
            return "CASE WHEN isfinite({}) THEN {} END"
        if isinstance(type, sa.ARRAY) and isinstance(type.item_type, sa.Enum | postgresql.DOMAIN):
            return "{}::text[]"
        return "{}::numeric" if isinstance(type, postgresql.MONEY) else "{}"


class MySql(_Server):
    dialect, driver = "mysql", "pymysql"
    read_only = (
        "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        f"SET SESSION lock_wait_timeout = {_LOCK_SECONDS}, time_zone = '+00:00'",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT",
    )

    def catalog(self) -> dict[Name, Kind]:
        if not self.schema:
            raise InputError("the address names no database", cure="End it with /DATABASE.")
        views: dict[Name, Kind] = {
            (self.schema, n): "view" for n in self._inspector.get_view_names()
        }
        return views | {(self.schema, name): "table" for name in self._inspector.get_table_names()}

    @contextmanager
    def creating(self, name: Name, is_trial: bool) -> Iterator[Name]:
        """No transaction takes back a CREATE TABLE here."""
        draft = name[0], f"hetnet_part_{secrets.token_hex(4)}"
        try:
            yield draft
            if not is_trial:
                self.run(f"RENAME TABLE {self.quoted(*draft)} TO {self.quoted(*name)}")
        finally:
            self.run(f"DROP TABLE IF EXISTS {self.quoted(*draft)}")

    def quoted(self, *parts: str) -> str:
        return ".".join("`{}`".format(part.replace("`", "``")) for part in parts if part)

    def _declared(self, type: Any) -> Declared:
        return "boolean" if getattr(type, "display_width", 0) == 1 else super()._declared(type)

    def _expression(self, type: Any) -> str:
        if isinstance(type, sa.Date | sa.DateTime):
            return "CASE WHEN month({}) > 0 AND day({}) > 0 THEN {} END"
        return "{} + 0" if type.__visit_name__ == "BIT" else "{}"


@contextmanager
def reading(source: Source) -> Iterator[Database]:
    assert source.address is not None
    with _opened(source.address, read_only=True) as database:
        yield database


def writing(address: Address) -> AbstractContextManager[Database]:
    return _opened(address, read_only=False)


@contextmanager
def _opened(address: Address, read_only: bool) -> Iterator[Database]:
    server = Postgres if address.scheme.startswith("postgres") else MySql
    import_extra(server.driver, "databases")
    try:
        url = _url(address, server)
        # PyMySQL would send a password as Latin-1, and MySQL's own client sends UTF-8.
        extra = {"password": url.password.encode()} if url.password and server is MySql else {}
        engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=extra)
        with engine.connect() as connection:
            for statement in server.read_only if read_only else ():
                connection.exec_driver_sql(statement)
            yield server(connection)
        return
    except InputError:
        raise
    except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:
        said = address.without_secrets(getattr(error, "orig", error))
    # Raised out here, it keeps no hold on the driver's error, which may quote the address.
    raise InputError(f"the database says: {said}", file=address)


def _url(address: Address, server: type[_Server]) -> sa.URL:
    url = address.parts_of_url
    settings = {"connect_timeout": str(_CONNECT_SECONDS)} | url.parameters
    return sa.URL.create(
        f"{server.dialect}+{server.driver}",
        settings.pop("user", url.user) or None,
        settings.pop("password", url.password) or None,
        unquote(url.host).strip("[]") or None,
        int(url.port) if url.port else None,
        unquote(url.path[1:]) or None,
        settings,
    )
