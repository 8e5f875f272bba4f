"""RDF vocabularies. All records here are synthetic."""

from pathlib import Path

import pytest

import hetnet
from hetnet.core.errors import InputError

PREFIXES = """@prefix : <http://example.org/> . @prefix map: <urn:hetnet:mapping#> .
@prefix dc: <http://purl.org/dc/elements/1.1/> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix bibo: <http://purl.org/ontology/bibo/> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix swrc: <http://swrc.ontoware.org/ontology#> . @prefix s: <https://schema.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
SOURCES = {
    "dc": ':p dc:title "Graphs" ; dc:creator "Li, Ann" ; dct:isPartOf [ dc:title "Acta" ].',
    "bibo": """:p a bibo:AcademicArticle ; dct:title "Graphs"@en ; bibo:authorList ( :ann ) ;
        dct:isPartOf :acta . :ann foaf:name "Ann Li" . :acta a bibo:Journal ; dct:title "Acta" .""",
    "swrc": """:p a swrc:Article ; swrc:title "Graphs" ; swrc:author :ann ; swrc:journal "Acta" .
        :ann swrc:name "Ann Li" .""",
    "schema.org": """:p a s:ScholarlyArticle ; s:headline "Graphs" ; s:author [ s:name "Ann Li" ] ;
        s:isPartOf [ s:isPartOf [ a s:Periodical ; s:name "Acta" ] ] .""",
    "subclass": """:Memo rdfs:subClassOf bibo:Document . :by rdfs:subPropertyOf dct:creator .
        :p a :Memo ; dct:title "Graphs" ; :by "Ann Li" ; dct:isPartOf "Acta" .""",
    "own mapping": """:mine map:extends map:common ; map:recordType :Memo ; map:title :heading ;
        map:author ( :credit :who ) ; map:venue :in .
        :p a :Memo ; :heading "Graphs" ; :credit [ :who "Ann Li" ] ; :in "Acta" .""",
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_vocabulary_lands_on_the_schema_and_only_adds(shelf, name):
    from rdflib import Graph
    from rdflib.compare import isomorphic

    graph = shelf.load({"a.ttl": PREFIXES + SOURCES[name]})
    assert (graph.report.records, graph.entities("paper").ids) == (1, ["http://example.org/p"])
    assert graph.fields["title"].values_of(graph.types["paper"][0]) == ["Graphs"]
    assert shelf.linked(graph, "http://example.org/p", "author") == ["Ann Li"]
    assert shelf.linked(graph, "http://example.org/p", "venue") == ["Acta"]
    assert isomorphic(hetnet.to_rdflib(graph), Graph().parse(shelf.folder / "a.ttl"))


def test_iris_merge_by_identifier_and_never_by_name(shelf):
    text = "".join(
        f':{id} a bibo:Article ; dct:title "Same" ; dct:date "2020" ; dct:creator :ann{id} {more}.'
        f':ann{id} foaf:name "Ann Li" .'
        for id, more in (
            ("a", '; bibo:doi "10.1000/a"'),
            ("b", '; bibo:doi "10.1000/A"'),
            ("c", ""),
        )
    )
    graph = shelf.load({"a.ttl": PREFIXES + text, "b.bib": "@misc{k, doi={10.1000/a}}"})
    assert (shelf.count(graph, "paper"), shelf.count(graph, "author")) == (2, 3)
    assert graph.naming.find("k") == graph.naming.find("http://example.org/b")


def test_the_source_of_a_restated_label_is_hidden_with_it(shelf):
    text = "".join(f':p{i} a s:Article ; s:name "T" ; s:keywords "k{i}, all" .' for i in range(3))
    task = shelf.load({"a.ttl": PREFIXES + text}).task(label="keyword")
    assert sorted(task.classes.ids) == ["all", "k0", "k1", "k2"]
    assert "keywords" not in task.graph.fields


def test_the_mapping_in_the_manual(shelf):
    page = (Path(__file__).resolve().parents[2] / "docs/bibliographic.md").read_text("utf-8")
    mapping = page.partition("```turtle")[2].partition("```")[0]
    data = ':r a s:Report ; s:name "R" . :m a :Memo ; :heading "M" ; :credit [ :who "Ann Li" ] .'
    graph = shelf.load({"a.ttl": PREFIXES + data, "mapping.ttl": mapping})
    assert (graph.entities("paper").names, graph.entities("author").names) == (
        ["R", "M"],
        ["Ann Li"],
    )


def test_other_rdf_is_left_alone(shelf):
    text = ':v a <http://www.w3.org/2002/07/owl#Ontology> ; dc:title "T" ; dc:creator "A" .'
    graph = shelf.load({"a.ttl": PREFIXES + text + ':x dc:creator "B" .'})
    assert graph.report.records == 0 and not graph.statements.derived.any()


def test_a_misspelt_mapping_term_gets_candidates(shelf):
    with pytest.raises(InputError, match="Did you mean title"):
        shelf.load({"a.ttl": PREFIXES + ":m map:recordType :Memo ; map:titel :heading ."})


def test_an_unknown_remote_context_is_refused(shelf):
    text = '{"@context": ["https://schema.org", "https://example.org/c"], "@type": "Book"}'
    with pytest.raises(InputError, match="does not use the network"):
        shelf.load({"a.json": text})
