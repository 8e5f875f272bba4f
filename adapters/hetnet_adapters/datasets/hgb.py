"""The node classification sets of the Heterogeneous Graph Benchmark (Lv et al., KDD 2021)."""

import html
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.formats.json import parse_json
from hetnet.graph import LabelRow
from hetnet_adapters.datasets.common import LABEL, class_entity, member, rows
from hetnet_adapters.datasets.vectors import SparseRows

# A longer "name" is a document's text.
_LONGEST_NAME = 150


def _sniff(source: Source) -> int:
    return SURE if {"node.dat", "link.dat"} <= source.children.keys() else NO


def _read(folder: Source, reading: Reading) -> None:
    described = folder.children.get("info.dat")
    info = parse_json(described.text(), described) if described else {}
    type_names = _section(info, "node.dat", "node type")
    entities, types = _read_nodes(member(folder, "node.dat"), reading, type_names)
    meanings = _section(info, "link.dat", "link type")
    _read_links(member(folder, "link.dat"), reading, entities, types, meanings)
    if labels := folder.children.get("label.dat"):
        builder = reading.builder
        for row, type in _labels(labels, reading):
            if row.entity in entities:
                name = str(_section(info, "label.dat", "node type", type).get(row.label, ""))
                builder.link(entities[row.entity], LABEL, class_entity(builder, row.label, name))
            else:
                reading.bad(f"node.dat has no id {row.entity!r}", labels, row.line)


def held_out_labels(folder: Source, reading: Reading) -> list[LabelRow]:
    """The rows of label.dat.test, which loading never reads."""
    return [row for row, _ in _labels(member(folder, "label.dat.test"), reading)]


def _labels(source: Source, reading: Reading) -> Iterator[tuple[LabelRow, str]]:
    for line, (id, _, type, labels, *_) in rows(source, reading, 4):
        for label in labels.split(","):
            yield LabelRow(id, label.strip(), source.name, line), type


def _section(info: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        info = info.get(key) if isinstance(info, dict) else None
    return info if isinstance(info, dict) else {}


def _read_nodes(
    source: Source, reading: Reading, type_names: dict[str, Any]
) -> tuple[dict[str, int], dict[int, str]]:
    builder = reading.builder
    entities, types = {}, {}
    names: dict[str, dict[int, str]] = defaultdict(dict)
    features: dict[str, SparseRows] = defaultdict(SparseRows)
    for line, (id, name, code, *vector) in rows(source, reading, 3, most=3):
        type = str(type_names.get(code, f"type{code}"))
        entity = entities[id] = builder.entity(id, type)
        types[entity], names[type][entity] = type, name
        try:
            if vector:
                features[type].add(entity, vector[0], ",")
        except ValueError as error:
            reading.bad(str(error), source, line, "Check that the file is complete")
    for named in names.values():
        is_prose = sum(map(len, named.values())) > _LONGEST_NAME * len(named)
        for entity, name in named.items():
            if text := html.unescape(name).replace("_", " ").strip("' "):
                builder.text(entity, "text" if is_prose else "name", text)
    for type, vectors in features.items():
        builder.features(type, vectors.entities, vectors.matrix())
    builder.report.records += len(entities)
    return entities, types


def _read_links(
    source: Source,
    reading: Reading,
    entities: dict[str, int],
    types: dict[int, str],
    meanings: dict[str, Any],
) -> None:
    columns: dict[str, array[float]] = defaultdict(lambda: array("d"))
    for line, fields in rows(source, reading, 4):
        try:
            link = entities[fields[0]], entities[fields[1]], float(fields[3])
            if not 0 <= link[2] < 1e38:
                raise ValueError
            columns[fields[2]].extend(link)
        except KeyError as error:
            reading.bad(f"node.dat has no id {error}", source, line, "Check that it is complete")
        except ValueError:
            reading.bad(f"the weight {fields[3]!r} is not a number from 0 up", source, line)
    links = {code: np.frombuffer(column).reshape(-1, 3) for code, column in sorted(columns.items())}
    ends = {code: (types[int(rows[0, 0])], types[int(rows[0, 1])]) for code, rows in links.items()}
    # Of a link type and its exact reverse, keep the one that starts at the more central type.
    degree = Counter(start for start, _ in ends.values())
    kept: list[str] = []
    for code in sorted(links, key=lambda code: -degree[ends[code][0]]):
        opposite = (other for other in kept if ends[other] == ends[code][::-1])
        if not any(_are_reverses(links[code], links[other]) for other in opposite):
            kept.append(code)
    targets = Counter(ends[code][1] for code in kept)
    used = set()
    for code in kept:
        start, end = ends[code]
        words = re.split(r"->?", str(_section(meanings, code).get("meaning", "")))
        name = "_".join(words[1:-1]) or (end if targets[end] == 1 else f"{start}_{end}")
        name = {"cite": "cites"}.get(name, name)
        name = f"{name}{code}" if name in used else name
        used.add(name)
        reading.builder.links(links[code][:, 0], name, links[code][:, 1], links[code][:, 2])


def _are_reverses(first: np.ndarray, second: np.ndarray) -> bool:
    turned = second[:, [1, 0, 2]]
    return np.array_equal(first[np.lexsort(first.T)], turned[np.lexsort(turned.T)])


FORMAT = Format("hgb", "a folder or zip of the HGB benchmark", sniff=_sniff, read=_read)
