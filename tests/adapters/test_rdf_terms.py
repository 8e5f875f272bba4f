"""RDF 1.2, and statements whose terms cannot be kept."""

import pyoxigraph as ox
import pytest

from hetnet import InputError, load, query
from hetnet.formats import save

ANNOTATED = """@prefix : <e:> .
:a :title "Cod" ; :topic :fish ~ :claim {| :confidence 0.9 |} .
:b :title "Lava" ; :topic :rock ; :denies <<( :a :says <<( :b :is "a \\"x\\""@en )>> )>> .
:c :title "Eel" .
"""


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".nq", ".trig", ".rdf"])
def test_triple_terms_come_out_as_they_went_in(write, tmp_path, suffix):
    save(load(write("a.ttl", ANNOTATED)), there := tmp_path / f"b{suffix}")
    save(load(there), back := tmp_path / "c.nt")
    assert set(ox.parse(path=back)) == set(ox.parse(ANNOTATED, ox.RdfFormat.TURTLE))


def test_triple_terms_can_be_queried_but_are_no_evidence(write, tmp_path):
    graph = load(write("a.ttl", ANNOTATED))
    rows = query(graph, "SELECT ?o ?t { ?r rdf:reifies <<( <e:a> ?p ?o )>>, ?t }")
    assert [tuple(map(str, row)) for row in rows] == [
        ("e:fish", "<<( <e:a> <e:topic> <e:fish> )>>")
    ]
    assert graph.task(label="topic").graph.fields["reifies"].kind == "id"
    with pytest.raises(InputError, match="JSON-LD has no triple terms"):
        save(graph, tmp_path / "a.jsonld")


def test_many_triple_terms_are_not_taken_for_nested_ones(write):
    text = "".join(f"<e:r{n}> <e:p> <<( <e:a> <e:p> <e:{n}> )>> .\n" for n in range(3000))
    assert [len(load(write(name, text)).statements) for name in ("a.ttl", "a.nt")] == [3000] * 2


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".trig"])
@pytest.mark.parametrize(
    "term", ["<e:x|y>", "<e:x y>", '"x"@en--ltr', "<<( _:n <e:p> <e:o> )>>", '"1"^^<e:x|y>']
)
def test_a_bad_term_is_named_by_line_and_can_be_skipped(write, suffix, term):
    path = write("a" + suffix, f'<e:a> <e:p> "x" .\n\n<e:b> <e:p> {term} .\n<e:c> <e:p> "z" .\n')
    with pytest.raises(InputError, match=r"line 3.*--skip-bad"):
        load(path)
    graph = load(path, skip_bad=True)
    assert (len(graph.statements), graph.literals.values) == (2, ["x", "z"])
    assert ["line 3" in warning for warning in graph.report.warnings] == [True]


def test_skipping_a_statement_keeps_the_others_of_its_subject(write):
    turtle = '<e:a> <e:p> "x" ;\n <e:p> <e:x|y> ;\n <e:p> "z" .'
    xml = """<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Description><value>x</value>
    <value xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" r:resource="e:x|y"/>
    <value>z</value></Description></RDF>"""
    for path in write("a.ttl", turtle), write("a.rdf", xml):
        graph = load(path, skip_bad=True)
        assert (len(graph.statements), graph.literals.values) == (2, ["x", "z"])
        assert "line 2" in graph.report.warnings[0]


def test_broken_turtle_is_not_skipped_as_nobody_knows_where_it_ends(write):
    with pytest.raises(InputError, match="not valid Turtle"):
        load(write("a.ttl", '<e:a> <e:p> "x .\n<e:b> <e:p> "y" .\n'), skip_bad=True)
