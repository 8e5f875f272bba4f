import pytest

import hetnet
from hetnet.formats import Source
from hetnet.graph.quads import quads
from hetnet_adapters.bibliographic.rdf import records

LIBRARY = """@prefix dct: <http://purl.org/dc/terms/> . @prefix : <http://e.org/> .
:a dct:title "One" ; dct:creator :x , :y ; dct:isPartOf :v ; dct:references :b , :far .
:b dct:title "Two" ; dct:creator :y ; dct:issued "2020" ; dct:subject :topic .
:untitled dct:creator :z . :x <http://xmlns.com/foaf/0.1/name> "Writer X" .
"""


def described(graph):
    statements = set(map(str, quads(graph, derived=True)))
    return statements, set(graph.types), set(graph.relations), graph.report.records


@pytest.mark.parametrize(
    ("more", "native"),
    [
        ("", True),
        (':c dct:title "Three" ; dct:creator "Writer Z" .', False),
        (':v dct:title "A journal" .', False),
        (':a dct:identifier "10.1000/1" .', False),
        ('<https://doi.org/10.1000/2> dct:title "Four" ; dct:creator :x .', False),
    ],
)
def test_the_quick_way_is_taken_only_where_it_gives_the_same_graph(monkeypatch, more, native):
    def load():
        return described(hetnet.load(Source.of_bytes((LIBRARY + more).encode(), "library.ttl")))

    verdicts, is_native = [], records.is_native
    monkeypatch.setattr(
        records, "is_native", lambda *a: verdicts.append(is_native(*a)) or verdicts[-1]
    )
    quick = load()
    monkeypatch.setattr(records, "is_native", lambda *_: False)
    assert quick == load()
    assert verdicts == [native]
