"""networkx graphs, in and out."""

from typing import Any

from hetnet.core.errors import InputError
from hetnet.formats import Reading, Source
from hetnet.formats.json import flat_cells
from hetnet.graph import Graph
from hetnet_adapters.networks.records import add_network
from hetnet_adapters.tables.plain import PlainGraph


def from_networkx(network: Any, reading: Reading) -> None:
    import networkx

    if not isinstance(network, networkx.Graph):
        raise InputError(f"a {type(network).__name__} cannot be loaded", cure="Pass the graph.")
    ids = {node: str(node) for node in network}
    if len(set(ids.values()) - {""}) < len(ids):
        cure = "Give each node a name of its own with networkx.relabel_nodes."
        raise InputError("two nodes read the same as text, or one is empty", cure=cure)
    nodes = [
        (n, (ids[node],), _cells(data))
        for n, (node, data) in enumerate(network.nodes(data=True), 1)
    ]
    links = (
        network.edges(keys=True, data=True) if network.is_multigraph() else network.edges(data=True)
    )
    edges = []
    for n, (source, target, *key, data) in enumerate(links, 1):
        # A multigraph's key, where it is a word, is how many people name a relation.
        named = (
            {"relation": key[0]} if key and isinstance(key[0], str) and "type" not in data else {}
        )
        edges.append((n, (ids[source], ids[target]), _cells(named | data)))
    add_network(nodes, edges, Source(f"a {type(network).__name__}", "nodes"), reading)  # type: ignore[arg-type]


def _cells(data: dict[Any, Any]) -> dict[str, str]:
    return flat_cells({name: v.tolist() if hasattr(v, "tolist") else v for name, v in data.items()})


def to_networkx(graph: Graph, features: bool = True) -> Any:
    """Nodes get `type` and their fields, as lists where there are several values.

    Edges get `relation` and `weight`.
    """
    import networkx

    plain, network = PlainGraph(graph), networkx.MultiDiGraph()
    found: dict[int, dict[str, list[Any]]] = {entity: {} for entity in plain.keys}
    for entity, name, value in plain.values("type"):
        found[entity].setdefault(name, []).append(value)
    network.add_nodes_from(
        (plain.keys[entity], {name: v if len(v) > 1 else v[0] for name, v in values.items()})
        for entity, values in found.items()
    )
    for name, block in graph.features.items() if features else ():
        for entity, vector in zip(block.entities.tolist(), block.matrix.toarray(), strict=True):
            network.nodes[plain.keys[entity]][name] = vector
    for source, name, target, weight in plain.links():
        network.add_edge(plain.keys[source], plain.keys[target], relation=name, weight=weight)
    return network
