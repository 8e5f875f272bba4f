"""GraphML, as Gephi, yEd, igraph, Neo4j, TinkerPop and networkx write it."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import Any, BinaryIO

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.formats import Reading, Source
from hetnet.formats.cells import LIST_SEPARATOR
from hetnet.formats.json import flat_cells
from hetnet.formats.xml import checked_xml, xml_tree
from hetnet.graph import Graph
from hetnet_adapters.networks.nx import to_networkx
from hetnet_adapters.networks.records import Record, add_network
from hetnet_adapters.rdf.writing import NOT_XML

# The keys under which Neo4j repeats a type, whether or not it has declared them.
_NEO4J_KEYS = ("labels", "label", "TYPE")


def read_graphml(source: Source, reading: Reading) -> None:
    found = elements_of(source, reading)
    add_network(found["node"], found["edge"], source, reading)


def elements_of(source: Source, reading: Reading) -> dict[str, list[Record]]:
    """Those of each kind, node or edge."""
    # networkx's reader ignores defaults, and fails on values with spaces around them.
    root = xml_tree(checked_xml(source), source)
    if root.tag.rpartition("}")[2] != "graphml":
        raise InputError("it is not GraphML", file=source, cure="Name its format with --from.")
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}
    found: dict[str, list[Record]] = defaultdict(list)
    # A model that learned Neo4j's labels as a column goes on reading them so.
    like = reading.options.like
    reads_neo4j = not like or all(column.name != "labels" for column in like.whole.report.columns)
    for kind, ends in (("node", ("id",)), ("edge", ("source", "target"))):
        own = (key for key in keys.values() if key.get("for", "all") in (kind, "all"))
        defaults = {_name(k): _value(d, k) for k in own for d in k.iterfind("{*}default")}
        for element in root.iter("{*}" + kind):
            ids = tuple(element.get(end, "").strip() for end in ends)
            data = [(item, keys.get(item.get("key"))) for item in element.iterfind("{*}data")]
            typed = {}
            if reads_neo4j and (said := _neo4j_type(element, kind)):
                data = [
                    (i, k) for i, k in data if i.get("key") not in _NEO4J_KEYS or i.text != said
                ]
                types = LIST_SEPARATOR.join(filter(None, said.split(":")))
                typed = {":LABEL": types} if kind == "node" else {":TYPE": said}
            if not all(ids):
                reading.bad(f"the {kind} needs {' and '.join(ends)}", source, element.sourceline)
            elif any(key is None for _, key in data):
                reading.bad("no <key> declares this <data>", source, element.sourceline)
            else:
                cells = {_name(key): _value(item, key) for item, key in data}
                found[kind].append((element.sourceline, ids, defaults | cells | typed))
    for element in root.iter("{*}hyperedge"):
        reading.bad("hyperedges are not read", source, element.sourceline, "Make it a node")
    return found


def _neo4j_type(element: Any, kind: str) -> str:
    """Neo4j writes a node's types as `:Paper:Review`, and an edge's as an XML attribute."""
    if kind == "edge":
        return element.get("label", "")
    types = element.get("labels") or element.findtext("{*}data[@key='labels']") or ""
    return types if types.startswith(":") else ""


def _name(key: Any) -> str:
    return key.get("attr.name") or ("label" if key.get("yfiles.type") else key.get("id", ""))


def _value(element: Any, key: Any) -> str:
    # yEd keeps a node's caption among its drawing instructions.
    parts = list(element.iter("{*}NodeLabel", "{*}EdgeLabel")) if len(element) else [element]
    text = " ".join(part.text or "" for part in parts).strip()
    if key.get("attr.type") == "boolean" and text:
        return "true" if text.lower() in ("true", "1") else "false"
    if key.get("attr.list"):
        with suppress(ValueError, RecursionError):
            return flat_cells({"": json.loads(text, parse_int=str, parse_float=str)}).get("", "")
    return "" if text == "NaN" and key.get("attr.type") in ("double", "float") else text


def write_graphml(graph: Graph, stream: BinaryIO) -> None:
    import networkx

    if graph.features:
        notice(
            f"GraphML has no feature vectors, so those of {listed(graph.features)} are left out."
        )
    network = to_networkx(graph, features=False)
    replaced = 0
    for _, attributes in network.nodes(data=True):
        for name, value in attributes.items():
            if isinstance(value, list | str):
                text = value if isinstance(value, str) else "|".join(map(str, value))
                attributes[name], count = NOT_XML.subn(" ", text)
                replaced += count
    if replaced:
        notice(f"XML cannot hold control characters, so {replaced:,} became spaces.")
    # An edge's key becomes its id, which must be unique in the file.
    numbered = networkx.MultiDiGraph()
    numbered.add_nodes_from(network.nodes(data=True))
    numbered.add_edges_from(
        (u, v, f"e{n}", d) for n, (u, v, d) in enumerate(network.edges(data=True))
    )
    try:
        networkx.write_graphml(numbered, stream, infer_numeric_types=True)
    except ValueError as error:
        problem = "XML cannot hold the control characters in an id or a name"
        raise InputError(problem, cure="Write Turtle (.ttl), which can.") from error
