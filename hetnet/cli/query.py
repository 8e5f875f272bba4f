"""hetnet query"""

import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from hetnet.cli.options import Files, Input, Terms
from hetnet.cli.signals import ended_at_once
from hetnet.cli.terminal import print_json, print_table
from hetnet.core.errors import InputError


def query(
    files: Files,
    sparql: Annotated[str, Option(metavar="TEXT|@FILE", help="The query, or a file with it.")],
    reading: Input,
    format: Annotated[
        Literal["table", "csv", "json"],
        Option(metavar="table|csv|json", help="How to print the answer."),
    ] = "table",
    terms: Terms = False,
) -> None:
    """Run SPARQL over files, such as a graph and its predictions.

    \b
    Example:
      hetnet query library.ttl predictions.ttl --sparql 'SELECT * { ?p hn:predicted ?c }'
    """
    from hetnet.formats import Source
    from hetnet.results.sparql import Database

    if os.path.isfile(sparql):
        raise InputError("--sparql names a file", cure=f"Write it as @{sparql}.")
    file = sparql[1:] if sparql.startswith("@") else None
    text = Source.at(Path(file)).text() if file else sparql
    graph = reading.load(files)
    with ended_at_once():
        print_answer(Database(graph, terms=terms).run(text, file=file), format)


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
