import gzip

import pytest
import rdflib
from rdflib.compare import isomorphic

from hetnet.core.errors import InputError
from hetnet.formats import load, save, to_rdflib

TURTLE = r"""
@prefix e: <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
e:a a e:Thing ; e:note "Zoë \"q\"\n\tline\r\n"@de, " padded ", "" ; e:size "007"^^e:code, 1.5 ;
    e:part [ e:next [ e:value true ] ], _:shared ; e:list (1 2) .
_:shared e:back e:a .
e:top a skos:Concept ; skos:narrower e:low .
"""
TRIPLE = "<http://e.org/a> <http://e.org/p> <http://e.org/{}> .\n"


@pytest.mark.parametrize("suffix", ["ttl", "nt", "nq", "trig", "rdf", "jsonld"])
def test_rdf_comes_out_as_it_went_in(write, tmp_path, suffix):
    save(load(write("in.ttl", TURTLE)), out := tmp_path / f"out.{suffix}")
    expected = rdflib.Graph().parse(data=TURTLE)
    assert isomorphic(to_rdflib(load(out)), expected)
    syntax = {"nq": "nt", "trig": "ttl", "rdf": "xml", "jsonld": "json-ld"}.get(suffix, suffix)
    assert isomorphic(rdflib.Graph().parse(out, format=syntax), expected)


def test_rdflib_objects_go_in_and_out():
    given = rdflib.Graph().parse(data=TURTLE)
    assert set(to_rdflib(load(given))) == set(given)


def test_named_graphs_survive_or_are_announced(write, tmp_path, caplog):
    graph = load(write("in.trig", "<http://e.org/g> { " + TRIPLE.format("b") + "}"))
    save(load(to_rdflib(graph)), tmp_path / "out.nq")
    assert (tmp_path / "out.nq").read_text().endswith("<http://e.org/g> .\n")
    save(graph, tmp_path / "out.nt")
    assert "no named graphs" in caplog.text


def test_blank_and_relative_nodes_keep_their_iris(write):
    text = TURTLE + "<doc1> e:p <#x> ."
    first, second = load(write("a/x.ttl", text)), load(write("b/y.ttl", text))
    assert first.nodes.iris == second.nodes.iris
    assert first.entities(ids=["doc1"]).ids == ["doc1"]


def test_skos_and_prefixes(write, links):
    graph = load(write("a.ttl.gz", gzip.compress(b"\xef\xbb\xbf" + TURTLE.encode())))
    assert links(graph, "broader") == [("http://example.org/low", "http://example.org/top")]
    assert (graph.report.records, graph.prefixes["e"]) == (1, "http://example.org/")


def test_bad_line_is_named_or_skipped(write):
    path = write("a.nt", "".join(map(TRIPLE.format, ["b", "b c", "d"])))
    with pytest.raises(InputError, match=r"a.nt, line 2"):
        load(path)
    graph = load(path, skip_bad=True)
    assert (len(graph.statements), len(graph.report.warnings)) == (2, 1)


def test_json_ld_reports_what_it_drops(write):
    text = '{"@id": "a:a", "a:p": [1, {"@id": "a:b c"}, {"@value": "x", "@language": "en_US"}]}'
    graph = load(write("a.jsonld", text))
    assert len(graph.statements) == 1
    assert graph.report.warnings[0].endswith("'a:b c', 'en_US'")


def test_rdf_xml_may_have_entities_and_cdata(write):
    text = f"""<!DOCTYPE RDF [<!ENTITY e 'http://e.org/'>]><r:RDF xmlns:r="{rdflib.RDF}">
    <r:Bag r:about="&e;a"><r:value>a<![CDATA[<b>]]>&#13;</r:value></r:Bag></r:RDF>"""
    graph = load(write("a.rdf", text))
    assert (graph.nodes.ids[0], graph.literals.values) == ("http://e.org/a", ["a<b>\r"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.rdf", f'<rdf:RDF xmlns:rdf="{rdflib.RDF}">\n<rdf:Description/>', "line 2"),
        ("a.jsonld", '{"@context": "http://localhost/c", "@id": "a:b"}', "network"),
        ("a.jsonld", '{"name": "x"}', "no @context"),
        ("a.rdf", f'<RDF xmlns="{rdflib.RDF}">\n<Bag xml:base="a:b c"/></RDF>', "line 2"),
        ("a.nt", TRIPLE.format("b") + "<a:a> <a:p> <<( _:a <a:p> <a:a> )>> .", "line 2"),
        ("a.ttl", TURTLE[:-8], "line 7"),
    ],
)
def test_what_a_parser_would_pass_in_silence_is_refused(write, name, text, cause):
    with pytest.raises(InputError, match=cause):
        load(write(name, text))


@pytest.mark.parametrize(
    ("name", "count"), [("yso-archaeology.rdf", 130), ("yso-excerpt.ttl", 270)]
)
def test_real_vocabularies(shared, name, count):
    assert load(shared / "formats/skos" / name).report.records == count
