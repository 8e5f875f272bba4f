"""PyTorch Geometric's HeteroData, in and out."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError, import_extra, listed
from hetnet.core.notices import notice
from hetnet.formats import Reading
from hetnet.graph import Graph
from hetnet_adapters.datasets.common import LABEL, class_entity
from hetnet_adapters.tables.plain import PlainGraph

_READ = {"x", "y", "num_nodes", "ids", "classes", "train_mask", "val_mask", "test_mask"}


def from_pyg(data: Any, reading: Reading) -> None:
    """A node goes by its position within its type. Only `y` under the masks for training and
    validation is read, so that test labels stay out of the graph.
    """
    pyg = import_extra("torch_geometric.data", "pyg")
    if isinstance(data, pyg.Data):
        stores, edge_stores = {"node": data}, {("node", "link", "node"): data}
    elif isinstance(data, pyg.HeteroData):
        stores, edge_stores = dict(data.node_items()), dict(data.edge_items())
    else:
        cure = "Pass one HeteroData or Data, such as dataset[0]."
        raise InputError(f"a {type(data).__name__} cannot be loaded", cure=cure)
    links = {kind: _array(s.edge_index) for kind, s in edge_stores.items() if "edge_index" in s}
    sizes: dict[str, int] = defaultdict(int)
    for (start, _, end), index in links.items():
        for type_name, ends in zip((start, end), index, strict=True):
            sizes[type_name] = max(sizes[type_name], ends.max(initial=-1) + 1)
    entities = {
        name: _add_nodes(name, stores.get(name, {}), sizes[name], reading)
        for name in dict.fromkeys([*stores, *sizes])
    }
    uses = Counter(name for _, name, _ in links)
    for (start, name, end), index in links.items():
        if index.min(initial=0) < 0:
            raise InputError(
                f"the edge_index of {name!r} holds a negative number", cure="Correct it."
            )
        # hetnet walks every link both ways, so the copies that ToUndirected adds say nothing new.
        forward = links.get((end, name.removeprefix("rev_"), start)) if name[:4] == "rev_" else None
        if forward is None or not np.array_equal(forward, index[::-1]):
            store = edge_stores[start, name, end]
            weights = _array(store.edge_weight) if "edge_weight" in store else 1.0
            relation = f"{start}_to_{end}" if name == "to" and uses[name] > 1 else name
            reading.builder.links(
                entities[start][index[0]], relation, entities[end][index[1]], weights
            )
    held = {key for store in (*stores.values(), *edge_stores.values()) for key in store.keys()}  # noqa: SIM118
    if unread := sorted(held - _READ - {"edge_index", "edge_weight"}):
        reading.warn(f"these attributes are not read: {listed(unread)}")


def _add_nodes(type: str, store: Any, linked: int, reading: Reading) -> np.ndarray:
    builder = reading.builder
    size = int(store.num_nodes) if "num_nodes" in store else 0
    size = next((len(store[key]) for key in ("x", "y", "ids") if key in store), size) or linked
    if linked > size:
        problem = f"an edge_index names node {linked - 1} of {type!r}, which has {size} nodes"
        raise InputError(problem, cure="Correct the edge_index or num_nodes.")
    ids = store["ids"] if "ids" in store else range(size)
    entities = np.array([builder.entity(str(id), type, scope=type) for id in ids], np.int32)
    builder.report.records += size
    if "x" in store:
        builder.features(type, entities, _array(store.x).reshape(size, -1).astype(np.float32))
    if "y" in store:
        y = _array(store.y).reshape(size, -1)
        masks = {
            key: _array(store[key]).reshape(size, -1)[:, 0].astype(bool)
            for key in ("train_mask", "val_mask", "test_mask")
            if key in store
        }
        test = masks.pop("test_mask", np.zeros(size, bool))
        known = ~test & np.any(list(masks.values()) or [~test], axis=0)
        if y.shape[1] > 1:
            rows, columns = np.nonzero((y > 0) & known[:, None])
        else:
            rows = np.flatnonzero(known & (y[:, 0] >= 0))
            columns = y[rows, 0].astype(int)
        for column in np.unique(columns).tolist():
            label = class_entity(
                builder, str(store.classes[column] if "classes" in store else column), ""
            )
            members = entities[rows[columns == column]]
            builder.links(members, LABEL, np.full(len(members), label))
    return entities


def _array(tensor: Any) -> np.ndarray:
    if not hasattr(tensor, "detach"):
        return np.asarray(tensor)
    return tensor.detach().cpu().to_dense().numpy()


def to_pyg(graph: Graph) -> Any:
    """Each node gets its narrowest type, with `ids` and `x`.

    A relation that its format declares to hold labels becomes `y`, `classes` and `train_mask`.
    """
    torch = import_extra("torch", "pyg")
    data = import_extra("torch_geometric.data", "pyg").HeteroData()
    labels = [graph.relations[n] for n in graph.report.label_relations if n in graph.relations][:1]
    relations = [r for r in graph.relations.values() if r not in labels]
    members = _members(graph, relations)
    kind, position = np.full(len(graph), -1), np.zeros(len(graph), np.int64)
    for code, (type, entities) in enumerate(members.items()):
        kind[entities], position[entities] = code, np.arange(len(entities))
        store = data[type]
        store.num_nodes, store.ids = len(entities), [graph.nodes.ids[e] for e in entities.tolist()]
        if blocks := _feature_blocks(graph, entities):
            store.x = torch.from_numpy(sparse.hstack(blocks).toarray().astype(np.float32))
        for relation in labels:
            classes = np.array(
                sorted(
                    np.unique(relation.targets),
                    key=lambda c: (len(graph.nodes.ids[c]), graph.nodes.ids[c]),
                )
            )
            y = relation.matrix[entities][:, classes].toarray() > 0
            if y.any():
                single = np.where(y.any(axis=1), y.argmax(axis=1), -1)
                store.y = torch.from_numpy(
                    y.astype(np.float32) if y.sum(axis=1).max() > 1 else single
                )
                store.classes = [graph.nodes.ids[c] for c in classes]
                store.train_mask = torch.from_numpy(y.any(axis=1))
    types = list(members)
    for relation in relations:
        pairs = kind[relation.sources] * len(types) + kind[relation.targets]
        for pair in np.unique(pairs).tolist():
            rows, (start, end) = pairs == pair, divmod(pair, len(types))
            store = data[types[start], relation.name, types[end]]
            store.edge_index = torch.from_numpy(
                position[np.stack([relation.sources[rows], relation.targets[rows]])]
            )
            if (relation.weights != 1).any():
                store.edge_weight = torch.from_numpy(relation.weights[rows])
    if left := [name for name, field in graph.fields.items() if field.kind in ("text", "category")]:
        notice(f"HeteroData leaves out {listed(left)}; terms=True adds their words as nodes.")
    return data


def _members(graph: Graph, relations: list[Any]) -> dict[str, np.ndarray]:
    free = np.zeros(len(graph), bool)
    free[list(PlainGraph(graph).keys)] = True
    for name in graph.report.label_relations[:1]:
        if name in graph.relations:
            free[graph.relations[name].targets] = False
    for relation in relations:
        free[relation.sources] = free[relation.targets] = True
    members = {}
    by_size = sorted(graph.types.items(), key=lambda item: len(item[1]))
    for name, entities in [*by_size, ("untyped", np.arange(len(graph)))]:
        if len(own := entities[free[entities]]):
            members[name], free[own] = own, False
    return members


def _feature_blocks(graph: Graph, entities: np.ndarray) -> list[Any]:
    """The feature vectors and the numbers that any of these entities has."""
    blocks = []
    for block in graph.features.values():
        _, rows, own = np.intersect1d(entities, block.entities, return_indices=True)
        if len(rows):
            shape = len(entities), len(block.entities)
            blocks.append(sparse.csr_array((np.ones(len(rows)), (rows, own)), shape) @ block.matrix)
    for field in graph.fields_of("number"):
        column = np.zeros(len(graph))
        column[field.entities] = np.nan_to_num(field.numbers)
        if np.isin(field.entities, entities).any():
            blocks.append(sparse.csr_array(column[entities, None]))
    return blocks
