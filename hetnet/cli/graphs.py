"""hetnet inspect, convert and query"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

import hetnet
from hetnet.cli.command import ended_at_once, option
from hetnet.cli.options import AsJson, Files, Input, Terms, query_text
from hetnet.cli.output import check_destination
from hetnet.cli.projects import project_among
from hetnet.cli.review.options import Scope
from hetnet.cli.terminal import print_json, print_table
from hetnet.core.notices import notice

_MOST_ROWS = 40


def inspect(files: Files, reading: Input, as_json: AsJson = False) -> None:
    """Show what was read, and which relations could be labels.

    \b
    Example:
      hetnet inspect papers.csv --column year=link
    """
    summary = _summary(reading.load(files))
    if as_json:
        print_json(summary)
        return
    print_table(["file", "format"], (file.values() for file in summary["files"][:_MOST_ROWS]))
    print(f"\n{summary['records']:,} records, {summary['statements']:,} statements")
    _section(["type", "entities"], sorted(summary["types"].items(), key=lambda row: -row[1]))
    _section(["relation", "links"], sorted(summary["relations"].items(), key=lambda row: -row[1]))
    _section(["field", "kind", "values"], [(n, *f.values()) for n, f in summary["fields"].items()])
    _section(["features", "width"], list(summary["features"].items()))
    keys = [
        (
            f"{k['table']}.{','.join(k['columns'])}",
            f"{k['target']}.{','.join(k['to'])}",
            k["reason"],
        )
        for k in summary["keys"]
    ]
    _section(["key (change it with --key)", "refers to", "why"], keys, most=len(keys))
    columns = [(c["name"], c["role"], c["reason"]) for c in summary["columns"]]
    _section(["column", "role (change it with --column NAME=ROLE)", "why"], columns)
    _section(["kept", "merged into it", "why"], [tuple(m.values()) for m in summary["merges"]])
    _section(
        ["could be --label", "on type", "labelled", "unlabelled", "classes"],
        [tuple(candidate.values()) for candidate in summary["label_candidates"]],
    )


def _summary(graph: "hetnet.Graph") -> dict[str, Any]:
    from hetnet.graph import label_candidates

    report = graph.report
    return {
        "files": [{"name": name, "format": format} for name, format in report.files],
        "records": report.records,
        "statements": int((~graph.statements.derived).sum()),
        "types": {name: len(members) for name, members in graph.types.items()},
        "relations": {name: len(relation) for name, relation in graph.relations.items()},
        "fields": {name: {"kind": f.kind, "values": len(f)} for name, f in graph.fields.items()},
        "features": {name: block.matrix.shape[1] for name, block in graph.features.items()},
        "columns": [asdict(column) for column in report.columns],
        "keys": [asdict(key) for key in report.keys],
        "merges": [asdict(merge) for merge in report.merges],
        "label_candidates": [asdict(candidate) for candidate in label_candidates(graph)],
        "warnings": report.warnings,
    }


def _section(header: list[str], rows: list[Any], most: int = _MOST_ROWS) -> None:
    if rows:
        print()
        print_table(header, rows[:most])
    if len(rows) > most:
        print(f"and {len(rows) - most:,} more, which --json lists")


def convert(
    files: Files,
    out: Annotated[Path, Option("-o", "--out", metavar="OUT", help="Its suffix picks the format.")],
    reading: Input,
    terms: Terms = False,
) -> None:
    """Write files as one graph in another format.

    \b
    Example:
      hetnet convert nodes.csv edges.csv -o graph.ttl
    """
    from hetnet.formats.registry import writer_for

    format = writer_for(out, "write", "write_folder")
    check_destination(out, folder=bool(format and format.write_folder))
    hetnet.save(reading.load(files), out, terms=terms)
    notice(f"Wrote the graph to {out}.")


def query(
    files: Files,
    sparql: Annotated[str, Option(metavar="TEXT|@FILE", help="The query, or a file with it.")],
    reading: Input,
    format: Literal["table", "csv", "json"] = option(
        "table|csv|json", "How to print the answer.", "table"
    ),
    terms: Terms = False,
) -> None:
    """Run SPARQL over files, such as a graph and its predictions.

    \b
    Example:
      hetnet query library.ttl predictions.ttl --sparql 'SELECT * { ?p hn:predicted ?c }'
    """
    from hetnet.results.sparql import Database

    file = sparql[1:] if sparql.startswith("@") else None
    text = query_text("--sparql", sparql)
    graph = _with_results(files, reading) or reading.load(files)
    with ended_at_once():
        print_answer(Database(graph, terms=terms).run(text, file=file), format)


def _with_results(files: list[Path], reading: Input) -> "hetnet.Graph | None":
    """A project that has a model is queried with its predictions and decisions."""
    project = project_among(files)
    if project is None or project.is_screening or not project.model.exists():
        return None
    with Scope(reading, None, None, None).review(project.folder) as review:
        return hetnet.load(review.model.training_.graph.whole, review.results().to_graph())


def print_answer(answer: Any, format: str) -> None:
    import pyoxigraph as ox

    from hetnet.results.table import write_table

    is_graph = isinstance(answer, ox.QueryTriples)
    if format == "json" and not is_graph:
        print(answer.serialize(format=ox.QueryResultsFormat.JSON).decode())
    elif isinstance(answer, ox.QueryBoolean):
        print(str(bool(answer)).lower())
    elif is_graph and format == "table":
        sys.stdout.write(answer.serialize(format=ox.RdfFormat.N_TRIPLES).decode())
    else:
        header = (
            ["subject", "predicate", "object"] if is_graph else [v.value for v in answer.variables]
        )
        rows = ([_text(term) for term in row] for row in answer)
        if format == "table":
            print_table(header, rows)
            return
        records = (dict(zip(header, row, strict=True)) for row in rows)
        if format == "csv":
            write_table(records, sys.stdout, ".csv", header)
        else:
            print_json(list(records))


def _text(term: Any) -> str:
    return "" if term is None else getattr(term, "value", str(term))


COMMANDS = inspect, convert, query
