"""A graph as a folder of Parquet files, one for each relation that a rule program can read."""

from pathlib import Path

from hetnet.formats import Format
from hetnet.graph import Graph


def write_folder(graph: Graph, folder: Path) -> None:
    # Every command that reads a file imports this module; only this one needs the rule engine.
    from hetnet.rules import Program, graph_relations

    relations = graph_relations(graph)
    del relations["stem"]
    with Program("").running(list(relations), relations) as run:
        for name in relations:
            run.write(name, Path(folder, f"{name}.parquet"))


FORMATS = (
    Format(
        "parquet",
        "A folder of Parquet files with the graph's relations, for rules on DuckDB or Spark",
        (".parquet",),
        write_folder=write_folder,
    ),
)
