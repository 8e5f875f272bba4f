"""hetnet inspect"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from hetnet.cli.options import AsJson, Files, Input
from hetnet.cli.terminal import print_json, print_table

if TYPE_CHECKING:
    from hetnet.graph import Graph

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
    columns = [(c["name"], c["role"], c["reason"]) for c in summary["columns"]]
    _section(["column", "role (change it with --column NAME=ROLE)", "why"], columns)
    _section(["kept", "merged into it", "why"], [tuple(m.values()) for m in summary["merges"]])
    _section(
        ["could be --label", "on type", "labelled", "unlabelled", "classes"],
        [tuple(candidate.values()) for candidate in summary["label_candidates"]],
    )


def _summary(graph: "Graph") -> dict[str, Any]:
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
        "merges": [asdict(merge) for merge in report.merges],
        "label_candidates": [asdict(candidate) for candidate in label_candidates(graph)],
        "warnings": report.warnings,
    }


def _section(header: list[str], rows: list[Any]) -> None:
    if rows:
        print()
        print_table(header, rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        print(f"and {len(rows) - _MOST_ROWS:,} more, which --json lists")
