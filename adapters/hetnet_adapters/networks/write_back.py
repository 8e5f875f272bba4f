"""Labels added to GraphML, as the attributes that a table would get as columns."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from hetnet.formats import Reading, Source, Table, WriteBack
from hetnet_adapters.bibliographic.write_back import xml_text
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput, space_before
from hetnet_adapters.bibliographic.write_back.tables import added_columns
from hetnet_adapters.bibliographic.write_back.xml_text import Element
from hetnet_adapters.networks.graphml import elements_of
from hetnet_adapters.networks.records import node_table


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    names, table, cells = added_columns(job, "graphml", _nodes)
    out = TextOutput([table.source])
    text = out.text
    root = next(xml_text.elements_in(text, ["graphml"]))
    prefix = root.tag.removesuffix("graphml")
    keys = {
        _attribute(text, key, "attr.name"): _attribute(text, key, "id") for key in root.named("key")
    }
    # Keys are declared before the first graph.
    start = root.named("graph")[0].start
    declared = (
        f'<{prefix}key id="{name}" for="node" attr.name="{name}" attr.type="string"/>'
        for name in names
        if name not in keys
    )
    edits = [Edit(start, start, "".join(key + space_before(text, start) for key in declared))]
    nodes = (node for node in _inside(root) if _is_read(text, node, set(keys.values())))
    for node, values in zip(nodes, cells, strict=True):
        own = {keys.get(name, name): value for name, value in (values or {}).items()}
        old = [data for data in node.named("data") if _attribute(text, data, "key") in own]
        new = [
            f'<{prefix}data key="{key}">{out.writable(xml_text.content(value))}</{prefix}data>'
            for key, value in own.items()
            if value
        ]
        # The graph inside a node stays last.
        node.children = [child for child in node.children if child.name != "graph"]
        edits += xml_text.renewed(text, node, old, new)
    out.write(stream, edits)


def _nodes(source: Source, reading: Reading) -> Table:
    return node_table(elements_of(source, reading)["node"], source)


def _inside(parent: Element) -> Iterator[Element]:
    for child in parent.children:
        inner = list(_inside(child))
        yield from [child] * (child.name == "node") + inner


def _is_read(text: str, node: Element, keys: set[str]) -> bool:
    """--skip-bad passes over a node that has no id, or data that no key declares."""
    used = {_attribute(text, data, "key") for data in node.named("data")} - {"labels"}
    return bool(_attribute(text, node, "id").strip()) and used <= keys


def _attribute(text: str, element: Element, name: str) -> str:
    pattern = rf"""\s{re.escape(name)}\s*=\s*(["'])(.*?)\1"""
    found = re.search(pattern, text[element.start : element.inner_start], re.DOTALL)
    return found[2] if found else ""
