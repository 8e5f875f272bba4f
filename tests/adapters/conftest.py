import io
import zipfile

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


@pytest.fixture(scope="session")
def zipped():
    def zipped(members):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return packed.getvalue()

    return zipped
