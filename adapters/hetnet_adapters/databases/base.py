"""What every kind of database offers to the reader and the writer."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

# A schema, which is empty in SQLite, and a name.
Name = tuple[str, str]
# A view stands for all that is computed from tables: virtual and foreign tables too.
Kind = Literal["table", "view", "forbidden"]
# A column's declared type, as far as its values do not show it.
Declared = Literal["", "text", "binary", "boolean", "date", "enum", "index"]


class Reference(NamedTuple):
    """A foreign key. Without `to`, it names the other table's primary key."""

    columns: Sequence[str]
    table: Name
    to: Sequence[str]


@dataclass
class Definition:
    name: Name
    columns: dict[str, Declared]
    primary_key: Sequence[str] = ()
    references: list[Reference] = field(default_factory=list)
    # For a column whose own values the driver cannot give: SQL, with {} for the column.
    expressions: dict[str, str] = field(default_factory=dict)


class Database(ABC):
    """An open transaction. Unless it was opened for writing, the connection allows none."""

    # The schema of a name that has none.
    schema = ""
    # Whether any column can hold any type.
    is_loose = False
    # What stands for a value in a statement.
    mark = "?"

    @abstractmethod
    def catalog(self) -> dict[Name, Kind]:
        """The user's tables and views, without partitions and what the system keeps for itself."""

    @abstractmethod
    def definition(self, name: Name) -> Definition: ...

    @abstractmethod
    def run(self, sql: str, values: tuple[Any, ...] = ()) -> Iterable[Sequence[Any]]: ...

    def schemas(self) -> Collection[str]:
        return ()

    @contextmanager
    def creating(self, name: Name, is_trial: bool) -> Iterator[Name]:
        """The name under which to make a table, which has this one once it is whole."""
        yield name
        self.run("ROLLBACK" if is_trial else "COMMIT")

    def quoted(self, *parts: str) -> str:
        return ".".join('"{}"'.format(part.replace('"', '""')) for part in parts if part)

    def count(self, name: Name, most: int) -> int:
        """The number of rows, up to `most`: a view may have no end."""
        rows = f"SELECT 1 FROM {self.quoted(*name)} LIMIT {most}"
        [(count,)] = self.run(f"SELECT count(*) FROM ({rows}) AS counted")
        return count

    def columns(self, table: Definition, names: Sequence[str]) -> list[Sequence[Any]]:
        """The values of some columns, in the order of the primary key."""
        order = ", ".join(f"t.{self.quoted(name)}" for name in table.primary_key)
        sql = f"{self._select(table, names)}{' ORDER BY ' * bool(order)}{order}"
        return list(zip(*self.run(sql), strict=True)) or [() for _ in names]

    def batches(
        self, table: Definition, names: Sequence[str], rows: int
    ) -> Generator[list[Sequence[Any]], None, None]:
        """As `columns`, for so many rows at a time, in the order in which they are stored."""
        with self.cursor(self._select(table, names)) as cursor:
            while found := cursor.fetchmany(rows):
                yield list(zip(*found, strict=True))

    @abstractmethod
    def cursor(self, sql: str) -> AbstractContextManager[Any]:
        """For `fetchmany` on a result that is never held whole."""

    def _select(self, table: Definition, names: Sequence[str]) -> str:
        chosen = (
            table.expressions.get(n, "{}").replace("{}", f"t.{self.quoted(n)}") for n in names
        )
        return f"SELECT {', '.join(chosen)} FROM {self.quoted(*table.name)} AS t"
