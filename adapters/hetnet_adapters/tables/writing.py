"""A graph as one table, with a row for each entity."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from hetnet.core.errors import listed
from hetnet.core.files import as_text, csv_writer, guard_cell
from hetnet.core.notices import notice
from hetnet.graph import Graph
from hetnet_adapters.tables.plain import PlainGraph

_TYPE = "rdf:type"


def write_delimited(separator: str, graph: Graph, stream: BinaryIO) -> None:
    header = list(dict.fromkeys(["entity", _TYPE, *graph.fields, *graph.relations]))
    with as_text(stream) as text:
        writer = csv_writer(text, separator)
        writer.writerow(map(guard_cell, header))
        for row in _rows(graph):
            writer.writerow(guard_cell("|".join(map(str, row.get(name, ())))) for name in header)


def write_json_lines(graph: Graph, stream: BinaryIO) -> None:
    with as_text(stream) as text:
        for row in _rows(graph):
            record = {
                name: values if len(values) > 1 else values[0] for name, values in row.items()
            }
            text.write(json.dumps(record, ensure_ascii=False) + "\n")


def _rows(graph: Graph) -> Iterator[dict[str, list[Any]]]:
    lost = [f"the weights of {r.name}" for r in graph.relations.values() if np.any(r.weights != 1)]
    if lost := lost + [f"the feature vectors {name}" for name in graph.features]:
        notice(f"A table of entities leaves out {listed(lost)}.")
    plain = PlainGraph(graph)
    rows = {entity: {"entity": [key]} for entity, key in plain.keys.items()}
    for entity, name, value in plain.values(_TYPE):
        rows[entity].setdefault(name, []).append(value)
    for source, name, target, _ in plain.links():
        rows[source].setdefault(name, []).append(plain.keys[target])
    return iter(rows.values())
