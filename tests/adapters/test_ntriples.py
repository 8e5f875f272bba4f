"""N-Triples that is read in bulk gives what the parser gives for each line."""

import random

import pytest

from hetnet import InputError, load
from hetnet.graph import node_table
from hetnet_adapters.rdf import ntriples, reading, streams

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
    '<http://x.org/a> <http://x.org/p> "a"@en--ltr .',
    "<http://x.org/a> <http://x.org/p> <<( <a:s> <a:p> <a:o> )>> .",
    '<http://x.org/a> <http://x.org/p> "a"@EN-gb .',
    '<http://x.org/a> <http://x.org/p> "a" @en .',
    '<http://x.org/a> <http://x.org/p> "a" . # "b" .',
    '<http://x.org/a> <http://x.org/p> "a"^^<http://www.w3.org/2001/XMLSchema#string> .',
    '<http://x.org/a> <http://x.org/p> "\\ud800" .',
    '<http://x.org/a> <http://x.org/p> "\udcff" .',
    '<http://x.org/a>\t<http://x.org/p>\t"a\tb"\t.',
    "<http://x.org/a>  <http://x.org/b> .",
    "_:a.#b <http://x.org/p> _:é .",
    "<http://x.org/a> <http://x.org/p> <http://x.org/b> .\r<a:s> <a:p> <a:o> .",
    " .",
    "",
]


def outcome(path, **options):
    try:
        graph = load(path, **options)
    except InputError as error:
        return str(error)
    rows, nodes, literals = graph.statements, graph.nodes, graph.literals
    columns = rows.subject, rows.predicate, rows.object, literals.form_codes, nodes.origin
    texts = nodes.iris, nodes.ids, literals.values, literals.forms, graph.report.warnings
    return graph.predicates, texts, [column.tolist() for column in columns]


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Checks a text both ways, and gives the share of its blocks that were read in bulk."""
    monkeypatch.setattr(node_table, "_MANY", 1)
    monkeypatch.setattr(ntriples, "_NODES_AT_ONCE", 20)
    in_bulk, path = ntriples.plain_block, tmp_path / "graph.nt"

    def check(text, block, **options):
        path.write_bytes(text.encode(errors="surrogateescape"))
        found = []
        monkeypatch.setattr(streams, "_BLOCK", block)
        monkeypatch.setattr(ntriples, "plain_block", lambda b: found.append(r := in_bulk(b)) or r)
        monkeypatch.setattr(reading, "_WORTH_CUTTING", 0)
        quick = outcome(path, **options)
        monkeypatch.setattr(reading, "_WORTH_CUTTING", 1 << 20)
        assert quick == outcome(path, **options)
        return sum(block is not None for block in found) / len(found)

    return check


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("odd", ODD)
def test_the_same_graph_or_error(odd, end, compare):
    pick = random.Random(0).choice
    lines = [
        f"{pick(NODES)} <http://x.org/{pick('pq')}> {pick(NODES + VALUES)} ." for _ in range(300)
    ]
    lines.insert(200, odd)
    assert compare(end.join(lines), 4000) > 0.5


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(3))
def test_damaged_lines_are_skipped_alike(seed, compare):
    draw, lines = random.Random(seed), []
    signs = [*'<>"\\ \t.#%:/?@^_-[]|{`0aé\x7f\x85\ue000\ufffe', "%4", "//", ":80", "\\u0020", ""]
    for _ in range(400):
        line = f"{draw.choice(NODES)} <a:p> {draw.choice(NODES + VALUES)} ."
        for _ in range(draw.randrange(3)):
            place = draw.randrange(len(line))
            line = line[:place] + draw.choice(signs) + line[place + draw.randrange(2) :]
        lines.append(line)
    assert 0.3 < compare("\n".join(lines), 1, skip_bad=True) < 0.9
