"""A graph's schema as SVG: a box for each type, with its fields and its links to other types."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hetnet.core.dependencies import reachable
from hetnet.core.html import shown
from hetnet.graph import names
from hetnet.graph.graph import Graph

_MOST_TYPES, _MOST_LINKS, _MOST_FIELDS = 16, 8, 8
_WIDTH, _LINE, _GAP, _MARGIN = 210, 17, 56, 12
_INK, _FAINT, _LINK, _HEAD = "#1f2933", "#66727f", "#1d5fa8", "#e3ecf7"


class _Row(NamedTuple):
    name: str
    note: str
    # The type that it links to.
    target: int | None = None


@dataclass(eq=False)
class _Box:
    """A type. One without a name only keeps a lane free for a link that passes its column."""

    name: str = ""
    size: int = 0
    rows: list[_Row] = field(default_factory=list)
    x: float = 0
    y: float = 0

    @property
    def height(self) -> float:
        return _LINE * len(self.rows) + 30 if self.name else 0

    @property
    def door(self) -> float:
        """The height at which links arrive."""
        return self.y + 12 * bool(self.name)


def schema_svg(graph: Graph) -> str:
    """The largest types, each with its commonest links and fields. The rest are counted."""
    boxes, others = _boxes(graph)
    columns, routes = _arranged(boxes)
    width = max(len(columns) * (_WIDTH + _GAP) - _GAP, 480) + 2 * _MARGIN
    height = max((box.y + box.height for column in columns for box in column), default=0) + 34
    note = f"{len(graph):,} entities, {len(graph.statements):,} statements"
    note += f"; {others:,} smaller types are not shown" * bool(others)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height:g}" role="img" '
        f'viewBox="0 0 {width} {height:g}" font-family="sans-serif" font-size="12" '
        'style="max-width:100%;height:auto">'
        '<rect width="100%" height="100%" fill="white"/>'
        + "".join(_arrow(*route) for route in routes)
        + "".join(map(_drawn, boxes.values()))
        + f'<text x="{_MARGIN}" y="{height - 10:g}" fill="{_FAINT}">{note}</text></svg>'
    )


def _boxes(graph: Graph) -> tuple[dict[int, _Box], int]:
    """The types that are shown, by their places in `graph.types`, and the number of the others."""
    types = [*graph.types, "(no type)"]
    owner = _owners(graph)
    links: dict[int, Counter[tuple[str, int]]] = defaultdict(Counter)
    for name, relation in graph.relations.items():
        pairs = owner[relation.sources] * len(types) + owner[relation.targets]
        for pair, count in _counts(pairs):
            links[pair // len(types)][name, pair % len(types)] = count
    fields: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter)
    for name, values in graph.fields.items():
        is_date = graph.literals.form(values.codes[0]).startswith(names.XSD + "date")
        for type, count in _counts(owner[values.entities]):
            fields[type][name, "date" if is_date else values.kind] = count
    for name, block in graph.features.items():
        for type, count in _counts(owner[block.entities]):
            fields[type][name, f"{block.matrix.shape[1]:,} numbers"] = count
    sizes = Counter(dict(_counts(owner[_used(graph)])))
    tables = {column.rows for column in graph.report.columns} - {""}
    # The values in a table's column are entities, but are drawn as a field of its rows.
    values_only = {
        type
        for type in sizes
        if tables and types[type] not in tables and not links[type]
        if {name.lower() for name, _ in fields[type]} <= {"name"}
    }
    kept = [type for type, _ in sizes.most_common() if type not in values_only]
    boxes = {type: _Box(types[type], sizes[type]) for type in kept[:_MOST_TYPES]}
    for type, box in boxes.items():
        arrows = []
        for (name, target), count in links[type].most_common():
            if target in values_only:
                fields[type][name, "category"] += count
            else:
                arrows.append(_Row(name, f"→ {types[target]}", target))
        plain = [_Row(*described) for described, _ in fields[type].most_common()]
        box.rows = _cut(arrows, _MOST_LINKS, "links") + _cut(plain, _MOST_FIELDS, "fields")
    return boxes, len(kept) - len(boxes)


def _owners(graph: Graph) -> np.ndarray:
    """Each entity's type: the commonest of those that it is said to have. The last is none."""
    places = {iri: place for place, iri in enumerate(graph.type_catalog.names)}
    typed, owner = graph.links_of(names.RDF_TYPE), np.full(len(graph), len(places))
    nodes, which, counts = np.unique(typed.targets, return_inverse=True, return_counts=True)
    iris = [graph.nodes.iris[node] for node in nodes.tolist()]
    # Protégé makes every individual an owl:NamedIndividual.
    ranks = counts * [iri in places and not iri.startswith(names.OWL) for iri in iris]
    order = np.argsort(ranks[which], kind="stable")
    found = np.array([places.get(iri, len(places)) for iri in iris], int)
    owner[typed.sources[order]] = found[which][order]
    return owner


def _used(graph: Graph) -> np.ndarray:
    """The entities that are described or linked to, which the types themselves seldom are."""
    is_used = np.zeros(len(graph), bool)
    is_used[graph.nodes.canonical[graph.statements.subject]] = True
    for relation in graph.relations.values():
        is_used[relation.targets] = True
    for block in graph.features.values():
        is_used[block.entities] = True
    return is_used


def _counts(values: np.ndarray) -> list[tuple[int, int]]:
    return list(zip(*(a.tolist() for a in np.unique(values, return_counts=True)), strict=True))


def _cut(rows: list[_Row], most: int, what: str) -> list[_Row]:
    if len(rows) <= most + 1:
        return rows
    return [*rows[:most], _Row("", f"and {len(rows) - most:,} more {what}")]


def _arranged(boxes: dict[int, _Box]) -> tuple[list[list[_Box]], list[tuple[int, list[_Box]]]]:
    """The boxes in columns, and each link's row with the boxes on its way.

    Links run to the right. One that would close a circle has its row, but no arrow.
    """
    after: dict[_Box, list[_Box]] = {box: [] for box in boxes.values()}
    arrows = []
    for box in after:
        for line, row in enumerate(box.rows):
            target = None if row.target is None else boxes.get(row.target)
            if target and box not in reachable([target], after.get):
                after[box].append(target)
                arrows.append((line, box, target))
    depth = dict.fromkeys(after, 0)
    for _ in after:
        for _, box, target in arrows:
            depth[target] = max(depth[target], depth[box] + 1)
    # Types with no arrow fill up the shortest columns.
    linked = {box for _, *ends in arrows for box in ends}
    columns: list[list[_Box]] = [[] for _ in range(max([3, *depth.values()]) + 1)]
    for box in filter(linked.__contains__, after):
        columns[depth[box]].append(box)
    for box in (box for box in after if box not in linked):
        min(columns, key=lambda column: sum(other.height for other in column)).append(box)
    lanes: dict[tuple[_Box, int], _Box] = defaultdict(_Box)
    routes = [
        (line, [box, *(lanes[target, d] for d in range(depth[box] + 1, depth[target])), target])
        for line, box, target in arrows
    ]
    for (_, place), lane in lanes.items():
        columns[place].append(lane)
    _place(columns := list(filter(None, columns)), routes)
    return columns, routes


def _place(columns: list[list[_Box]], routes: list[tuple[int, list[_Box]]]) -> None:
    """Each column in the order of the heights that its links come from, so that few cross."""
    for number, column in enumerate(columns):
        heights = defaultdict(list)
        for line, way in routes:
            for box, following in pairwise(way):
                heights[following].append(_exit(box, line))
        column.sort(key=lambda box: fmean(heights[box] or [np.inf]))
        y: float = _MARGIN
        for box in column:
            box.x, box.y = _MARGIN + number * (_WIDTH + _GAP), y
            y += box.height + 16


def _exit(box: _Box, line: int) -> float:
    return box.y + (36 + _LINE * line) * bool(box.name)


def _arrow(line: int, way: list[_Box]) -> str:
    path = f"M{way[0].x + _WIDTH:g} {_exit(way[0], line):g}"
    for box, following in pairwise(way):
        middle, end = following.x - _GAP / 2, following.x - 7
        path += f"H{box.x + _WIDTH:g}C{middle:g} {_exit(box, line):g} "
        path += f"{middle:g} {following.door:g} {end:g} {following.door:g}"
    tip = f'<path d="M{way[-1].x:g} {way[-1].door:g}l-8 -4v8z" fill="{_LINK}"/>'
    return f'<path d="{path}" fill="none" stroke="{_LINK}" stroke-width="1.2"/>{tip}'


def _drawn(box: _Box) -> str:
    def line(y: float, name: str, note: str, colour: str, weight: str = "normal") -> str:
        name = names.local_name(name) if names.is_iri(name) else name
        room = max(10, 28 - len(name))
        return (
            f'<text x="8" y="{y}" fill="{colour}" font-weight="{weight}">'
            f"{shown(name, 28 - min(len(note), room))}</text>"
            f'<text x="{_WIDTH - 8}" y="{y}" fill="{_FAINT}" text-anchor="end">'
            f"{shown(note, room)}</text>"
        )

    rows = (
        line(40 + _LINE * number, row.name, row.note, _INK if row.target is None else _LINK)
        for number, row in enumerate(box.rows)
    )
    return (
        f'<g transform="translate({box.x:g} {box.y:g})">'
        f'<rect width="{_WIDTH}" height="{box.height:g}" fill="white" stroke="{_FAINT}"/>'
        f'<rect x="0.5" y="0.5" width="{_WIDTH - 1}" height="23" fill="{_HEAD}"/>'
        f"{line(16, box.name, f'{box.size:,}', _INK, 'bold')}{''.join(rows)}</g>"
    )
