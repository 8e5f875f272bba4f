import io
import re

import pytest

import hetnet
from hetnet.formats import ReadOptions, Source, WriteBack
from hetnet.formats.loading import resolve
from hetnet.formats.registry import writer_for
from hetnet.graph import Class
from hetnet.results.write_back import own_writer


def _write(name, data, labels=("Cod",), origin="model", suffix=None, more=(), task=None, **options):
    files = [(name, data), *dict(more).items()]
    sources = [Source.of_bytes(d, n, options.get("encoding")) for n, d in files]
    graph, reading = hetnet.load(*sources, **options), ReadOptions(**options)
    chosen = [(Class(label) if isinstance(label, str) else label, 0.75) for label in labels]
    entities = dict.fromkeys(range(len(graph)), chosen)
    if "paper" in graph.types:
        entities = dict.fromkeys(graph.types["paper"].tolist(), chosen)
    elif graph.types:
        entities = dict.fromkeys(next(iter(graph.types.values())).tolist(), chosen)
    found = [pair for source in sources for pair in resolve(source, reading)]
    job = WriteBack(graph, found, reading, entities, dict.fromkeys(entities, origin), task)
    path = f"out{suffix}" if suffix else name
    own = None if suffix else own_writer(path, graph.report.files[:1])
    (own or writer_for(path, "write_back")).write_back(job, out := io.BytesIO())
    return out.getvalue()


@pytest.fixture(scope="session")
def write():
    """write(name, data, labels, origin) gives every record the labels, and returns the bytes."""
    return _write


def _facts(name, data, **options):
    graph = hetnet.load(Source.of_bytes(data, name, options.get("encoding")), **options)
    names = graph.naming.name
    links = {
        (relation.name, names(source), names(target))
        for relation in graph.relations.values()
        for source, target in zip(relation.sources, relation.targets, strict=True)
    }
    return links, {name: sorted(field.values) for name, field in graph.fields.items()}


@pytest.fixture(scope="session")
def facts():
    """facts(name, data) is what hetnet reads from a file."""
    return _facts


def _marc(*fields, coding="a"):
    directory = area = b""
    for field in fields:
        data = field.encode() if isinstance(field, str) else field
        content = re.sub(rb"(?<!\x1b)\$", b"\x1f", data[4:]) + b"\x1e"
        directory += b"%b%04d%05d" % (data[:3], len(content), len(area))
        area += content
    base = 25 + len(directory)
    leader = b"%05dnam %b22%05d a 4500" % (base + len(area) + 1, coding.encode(), base)
    return leader + directory + b"\x1e" + area + b"\x1d"


@pytest.fixture(scope="session")
def marc():
    """marc("001 7", "245 00$aCod") is a binary record."""
    return _marc
