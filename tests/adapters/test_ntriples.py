"""N-Triples that is looked up in bulk gives what the parser gives for each line."""

import random

import pytest

from hetnet import InputError, load
from hetnet_adapters.rdf import reading, streams

NODES = [*(f"<http://x.org/{name}>" for name in ("a", "b", "é", "\\u00e9", "c#d")), "_:n", "_:m.1"]
VALUES = ['"a b ."', '"a b ."@en', '"\\"<x>\\n"', '""', '"1"^^<http://x.org/a>', '"http://x.org/a"']
ODD = [
    '"a b ." <http://x.org/p> <http://x.org/a> .',
    "<http://x.org/a> _:n <http://x.org/b> .",
    "<http://x.org/a><http://x.org/q> <http://x.org/b> . # .",
    '<http://x.org/a> <http://x.org/q>"b <c" .',
    "<http://x.org/a> <http://x.org/p> <http://x.org/b> . # a comment .",
    "<http://x.org/a> <http://x.org/p> <http://x.org/b>",
    "<http://x.org/a> <http://x.org/p> <http://x.org/b c> .",
    "<http://x.org/a> <http://x.org/p> http://x.org/b .",
    "<http://x.org/a>\t<http://x.org/p>  <http://x.org/b>.",
    "<http://x.org/a> <http://x.org/p> .",
    "# <http://x.org/p> <http://x.org/b> .",
    "<a> <http://x.org/p> <http://x.org/b> .",
    " .",
    "",
]


def outcome(path):
    try:
        graph = load(path)
    except InputError as error:
        return str(error)
    rows = graph.statements
    columns = [column.tolist() for column in (rows.subject, rows.predicate, rows.object)]
    return graph.nodes.iris, graph.literals.values, graph.predicates, columns


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("odd", ODD)
def test_the_same_graph_or_error(odd, end, tmp_path, monkeypatch):
    pick = random.Random(0).choice
    lines = [
        f"{pick(NODES)} <http://x.org/{pick('pq')}> {pick(NODES + VALUES)} ." for _ in range(300)
    ]
    lines.insert(200, odd)
    (path := tmp_path / "graph.nt").write_bytes(end.join(lines).encode())
    monkeypatch.setattr(streams, "_BLOCK", 4000)
    in_bulk, found = reading.plain_statements, []

    def watched(*arguments):
        found.append(in_bulk(*arguments))
        return found[-1]

    monkeypatch.setattr(reading, "plain_statements", watched)
    quick = outcome(path)
    assert found[0] is not None
    monkeypatch.setattr(reading, "plain_statements", lambda *_: None)
    assert quick == outcome(path)
