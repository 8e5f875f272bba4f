"""The tables among the user's files, with the entity of each row."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from hetnet.formats import Reading, Source, WriteBack
from hetnet.formats.tables import Table, read_table, read_tables
from hetnet.graph import Graph
from hetnet_adapters import tables
from hetnet_adapters.bibliographic import wos
from hetnet_adapters.bibliographic.marks import ORIGIN, PREDICTED
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.tables import exports
from hetnet_adapters.bibliographic.tables.layouts import LAYOUTS
from hetnet_adapters.tables.assembly import row_iris
from hetnet_adapters.tables.headings import KNOWN

EXPORTS = (*(layout.name for layout in LAYOUTS), "wos-table")
# For each row of a table, the values of hetnet's columns; None leaves the row's own.
AddedValues = list[Mapping[str, str] | None]
TableReader = Callable[[Source, Reading], Table]


@dataclass(eq=False, slots=True)
class Row:
    # The rows of a table of edges are no entities.
    entity: int | None
    # What an earlier write-back put in it.
    labels: str
    origin: str


def entity_of(graph: Graph, iri: str) -> int | None:
    node = graph.nodes.as_read(iri)
    return None if node is None else int(graph.nodes.canonical[node])


def tables_of(
    job: WriteBack,
    reading: Reading,
    records: Mapping[Source, list[tuple[Record, int]]],
    documents: Mapping[Source, Mapping[int, str]],
    further: Mapping[str, TableReader],
) -> list[tuple[Table, list[Row]]]:
    """`further` formats are read as tables too, each by its function."""
    found = []
    for source, format in job.sources:
        if format.name in EXPORTS:
            table = (wos if format.name == "wos-table" else exports).table_of(source, reading)
            placed = ((record.line, entity) for record, entity in records.get(source, ()))
            found.append((table, _rows(table, _by_line(table, placed))))
        elif format.name == "annif-csv":
            table = read_table(source, reading, known={"text", "subject_uris"})
            iris = (documents[source].get(line, "") for line in table.lines)
            found.append((table, _rows(table, (entity_of(job.graph, iri) for iri in iris))))
        elif (read := further.get(format.name)) or format in tables.FORMATS:
            own = [read(source, reading)] if read else read_tables(source, reading, known=KNOWN)
            for table in own:
                entities = [entity_of(job.graph, i) for i in row_iris(table, reading, job.graph)]
                found.append((table, _rows(table, entities)))
    return found


def _by_line(table: Table, placed: Iterable[tuple[int | None, int]]) -> Iterator[int | None]:
    """The rows of a JSON array may share a line."""
    waiting = defaultdict[int | None, deque[int]](deque)
    for line, entity in placed:
        waiting[line].append(entity)
    return (waiting[line].popleft() if waiting[line] else None for line in table.lines)


def _rows(table: Table, entities: Iterable[int | None]) -> list[Row]:
    labels, origins = (
        [""] * len(table.rows) if (place := table.position(name)) is None else table.column(place)
        for name in (PREDICTED, ORIGIN)
    )
    return [Row(*parts) for parts in zip(entities, labels, origins, strict=True)]
