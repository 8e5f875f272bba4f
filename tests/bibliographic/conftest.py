import pytest

import hetnet


class Shelf:
    """Writes files, loads them, and answers in names."""

    def __init__(self, folder):
        self.folder = folder

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, files, **options):
        return hetnet.load(*(self.put(*pair) for pair in files.items()), **options)

    @staticmethod
    def linked(graph, entity, relation):
        """The names of what an entity, given by its id or index, links to."""
        if relation not in graph.predicate_catalog:
            return []
        links = graph.relation(relation)
        node = graph.naming.find(entity) if isinstance(entity, str) else entity
        targets = links.targets[links.sources == node].tolist()
        return [graph.naming.name(target) or graph.nodes.ids[target] for target in targets]

    @staticmethod
    def count(graph, type):
        return len(graph.types.get(type, ()))


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path)
