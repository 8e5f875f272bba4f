import pytest


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def links():
    def links(graph, name):
        relation, ids = graph.relation(name), graph.nodes.ids
        pairs = zip(relation.sources, relation.targets, strict=True)
        return sorted((ids[source], ids[target]) for source, target in pairs)

    return links
