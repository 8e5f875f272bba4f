"""Parquet: tables, and a graph as a folder with a file for each relation that rules can read."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.formats import MAYBE, NO, SURE, Format, Reading, ReadOptions, Source, Table, WriteBack
from hetnet.formats.parquet import arrow_table, is_parquet, read_values
from hetnet.formats.protocol import Cutting, Piecewise
from hetnet.formats.table_pieces import LargeTable, parquet_in_pieces, parquet_size
from hetnet.formats.tables import read_table
from hetnet.graph import Graph, GraphBuilder
from hetnet_adapters.bibliographic.write_back.tables import added_columns
from hetnet_adapters.tables.assembly import TableSet
from hetnet_adapters.tables.pieces import read_in_pieces

# The relations that say all that the others say, each with three or four columns.
_RELATIONS = {"type.parquet": 3, "attribute.parquet": 4, "relationship.parquet": 4}
# What relations have no place for: IRIs, datatypes, languages, features, how it was read.
_WHOLE = "_graph.hetnet"


def write_folder(graph: Graph, folder: Path) -> None:
    # Every command that reads a file imports this module; only this one needs the rule engine.
    from hetnet.models.files import write_graph
    from hetnet.rules import Program, graph_relations

    relations = graph_relations(graph)
    del relations["stem"]
    with Program("").running(list(relations), relations) as run:
        for name in relations:
            run.write(name, Path(folder, f"{name}.parquet"))
    # Once it is read, all of it comes from one file: the folder.
    report = replace(graph.report, files=[], records_by_file=[], warnings=[])
    nodes = replace(graph.nodes, origin=graph.nodes.origin.clip(max=0))
    graph = replace(graph, nodes=nodes, report=report, unhidden=None)
    with Path(folder, _WHOLE).open("wb") as stream:
        write_graph(graph, stream, _digests(Source.at(folder)))


def _sniff(source: Source) -> int:
    if _RELATIONS.keys() <= source.children.keys():
        return SURE
    return MAYBE if is_parquet(source) else NO


def _read(source: Source, reading: Reading) -> None:
    builder = reading.builder
    if not _RELATIONS.keys() <= source.children.keys():
        table = read_table(source, reading)
        table.check_has_rows()
        builder.report.records += len(table.rows)
        reading.collector(TableSet).add(table)
    elif (graph := _whole_graph(source)) is not None:
        graph.report.files.append(builder.report.files.pop())
        builder.statements(builder.include(graph)[1])
    else:
        _add_relations(source, builder)


def _write_back(job: WriteBack, stream: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    names, table, cells = added_columns(job, "parquet", _one_table)
    if (source := table.source).is_folder:
        coded = read_values(source)[0].items()
        whole = arrow_table({name: [own.values[c] for c in own.codes] for name, own in coded})
    else:
        whole = pq.read_table(pa.BufferReader(source.bytes()))
    for name in names:
        place = whole.schema.get_field_index(name)
        old = whole[name].to_pylist() if place >= 0 else [None] * len(cells)
        values = [
            was if row is None else row[name] or None for was, row in zip(old, cells, strict=True)
        ]
        add = partial(whole.set_column, place) if place >= 0 else whole.append_column
        whole = add(name, pa.array(values, pa.string()))
    pq.write_table(whole, stream)


def _one_table(source: Source, reading: Reading) -> Table:
    if _RELATIONS.keys() <= source.children.keys():
        raise InputError(
            "a folder of relations has no place for labels", file=source, cure="Write RDF."
        )
    return read_table(source, reading)


def _size(source: Source, options: ReadOptions) -> float | None:
    return None if _RELATIONS.keys() <= source.children.keys() else parquet_size(source)


def _large_tables(source: Source, cutting: Cutting) -> list[LargeTable]:
    return [parquet_in_pieces(source, read_table, cutting.size)]


def _digests(folder: Source) -> dict[str, str]:
    files = {name: folder.children[name] for name in _RELATIONS}
    return {name: "" if file.is_folder else file.digest for name, file in files.items()}


def _whole_graph(folder: Source) -> Graph | None:
    """The graph as it was written, unless someone has changed its relations since."""
    from hetnet.models.files import read_graph

    if _WHOLE not in folder.children:
        return None
    graph, digests = read_graph(folder.children[_WHOLE])
    if changed := [name for name, own in _digests(folder).items() if own != digests.get(name)]:
        notice(f"{folder}: {listed(changed)} changed, so only the relations are read.")
        return None
    return graph


def _add_relations(folder: Source, builder: GraphBuilder) -> None:
    def rows(name: str) -> Iterator[tuple[Any, ...]]:
        coded, _ = read_values(file := folder.children[name])
        columns = {key: map(own.values.__getitem__, own.codes) for key, own in coded.items()}
        if len(columns) != _RELATIONS[name] or "weight" not in columns:
            cure = "Name the files one by one, if they are ordinary tables."
            raise InputError(f"its columns are {listed(columns)}", file=file, cure=cure)
        weights = columns.pop("weight")
        found = zip(weights, *columns.values(), strict=True)
        return ((row[0], *map(str, row[1:])) for row in found if None not in row)

    for _, type, entity in rows("type.parquet"):
        builder.entity(entity, type)
    for _, name, entity, value in rows("attribute.parquet"):
        builder.statement(builder.entity(entity), builder.predicate(name), builder.literal(value))
    for weight, name, start, end in rows("relationship.parquet"):
        builder.link(builder.entity(start), name, builder.entity(end), float(weight))


FORMATS = (
    Format(
        "parquet",
        "a table as Parquet; or a folder with a graph's relations, for rules on DuckDB or Spark",
        (".parquet",),
        sniff=_sniff,
        read=_read,
        write_folder=write_folder,
        write_back=_write_back,
        holds_only="the rows of {file}",
        piecewise=Piecewise(_size, read_in_pieces, _large_tables),
    ),
)
