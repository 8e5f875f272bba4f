import csv
import socket

import networkx as nx
import pyshacl
import pytest
import rdflib

import hetnet
from hetnet import ContentClassifier, InputError, RelationalClassifier
from hetnet.core.files import guard_cell, unguard_cell
from hetnet_ontology import SHAPES, VOCABULARY

HN = rdflib.Namespace("urn:hetnet:vocab#")


@pytest.fixture(scope="module")
def model(task):
    return RelationalClassifier("author").fit(task.X, task.y)


@pytest.fixture(scope="module")
def predictions(model, task):
    return model.classify(task.unlabelled)


def conforms(graph):
    return pyshacl.validate(graph, shacl_graph=rdflib.Graph().parse(str(SHAPES)))[0]


def test_rdf_fits_the_shapes_and_the_vocabulary(predictions, tmp_path):
    predictions.save(tmp_path / "p.ttl")
    graph = rdflib.Graph().parse(tmp_path / "p.ttl")
    assert len(set(graph.subjects(HN.predicted))) == predictions.evidence.sum() == 86
    assert (None, rdflib.DCTERMS.subject, None) not in graph
    used = {term for triple in graph for term in triple if term.startswith(HN)}
    assert used <= set(rdflib.Graph().parse(str(VOCABULARY)).subjects())
    assert conforms(graph)
    graph.set((next(graph.subjects(HN.score)), HN.score, rdflib.Literal(2.0)))
    assert not conforms(graph)


def test_queries_see_facts_and_predictions_and_take_bindings(predictions, task):
    sparql = "SELECT (COUNT(DISTINCT ?p) AS ?n) { ?p hn:predicted|dcterms:subject ?c }"
    assert next(iter(predictions.query(sparql))).n.toPython() == 73 + 86
    first = predictions[0]
    by_title = "SELECT ?c { ?p hn:predicted ?c ; dcterms:title ?title } # ?title"
    assert [
        str(row.c) for row in predictions.query(by_title, {"title": first.name})
    ] == first.labels
    assert not list(predictions.query(by_title, {"title": '" . } UNION { ?p ?q ?c } #'}))
    paper = rdflib.URIRef(first.entity)
    assert [row.p for row in predictions.query("SELECT ?p { ?p a ?t }", {"p": paper})] == [paper]
    assert len(predictions.query("CONSTRUCT WHERE { ?p hn:predicted ?c }").graph) == 86


@pytest.mark.parametrize(
    "clause",
    [
        "SERVICE <{url}> {{ ?s ?p ?o }}",
        "sErViCeSILENT<{url}>{{?s ?p ?o}}",
        "FILTER(1 <2 && 3> 2) SERVICE # x\n<{url}> {{}}",
        "\\u0053ERVICE <{url}> {{}}",
        "SERVICEhere:x {{}}",
        "?s ?p trueSERVICE:x {{ ?a ?b ?c }}",
        "?a ?b ?c FILTER EXISTS {{ SERVICE ?x {{}} }} VALUES ?x {{ <{url}> }}",
    ],
)
def test_no_spelling_of_service_calls_out(library, clause):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        prologue = f"PREFIX here: <{url}> PREFIX : <{url}> PREFIX trueSERVICe: <urn:x:>"
        with pytest.raises(InputError):
            hetnet.query(library, f"{prologue} SELECT * {{ {clause.format(url=url)} }}")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_service_is_an_ordinary_word_elsewhere(library):
    sparql = 'PREFIX service: <urn:service:> SELECT ?service { BIND("SERVICE <x> {}" AS ?service) }'
    assert [str(row.service) for row in hetnet.query(library, sparql)] == ["SERVICE <x> {}"]


def test_predictions_return_to_the_blank_nodes_of_an_rdflib_graph():
    graph, nodes = rdflib.Graph(), [rdflib.BNode() for _ in range(3)]
    for node, title, label in zip(nodes, ["cat", "eel", "cat"], ["a", "b", None], strict=True):
        graph.add((node, rdflib.DCTERMS.title, rdflib.Literal(title)))
        if label:
            graph.add((node, rdflib.DCTERMS.subject, rdflib.Literal(label)))
    task = hetnet.load(graph).task(label="subject")
    ContentClassifier().fit(task.X, task.y).classify(task.unlabelled).to_rdflib(into=graph)
    assert graph.value(nodes[2], HN.predicted) == rdflib.Literal("a")


def test_predictions_return_to_a_networkx_graph():
    graph = nx.karate_club_graph()
    task = hetnet.load(graph).task(label="club", entities=["1"])
    RelationalClassifier().fit(task.X, task.y).classify(task.unlabelled).to_networkx(graph)
    assert graph.nodes[1]["predicted"] == ["Mr. Hi"]


def test_tables_keep_formulas_as_text_and_list_entities_without_labels(tmp_path):
    model = ContentClassifier().fit(["=cat()", "eel"], ["@a", "b"])
    model.classify(["=cat()", "owl"], min_score=0.6).save(tmp_path / "p.csv")
    rows = list(csv.reader((tmp_path / "p.csv").read_text().splitlines()))
    assert rows[0][:6] == ["entity", "name", "label", "label_name", "score", "certainty"]
    assert [row[:3] for row in rows[1:]] == [["0", "'=cat()", "'@a"], ["1", "owl", ""]]


@pytest.mark.parametrize("cell", ["=1", "'=1", "'a", "-1", "-a", " +1", "\tx", ""])
def test_guarded_cells_come_back(cell):
    assert unguard_cell(guard_cell(cell)) == cell


def test_a_carriage_return_does_not_start_a_row(tmp_path):
    model = ContentClassifier().fit(["cat", "eel"], ["a\r=1", "b"])
    model.classify(["cat"]).save(tmp_path / "p.csv")
    with (tmp_path / "p.csv").open(newline="") as text:
        assert [row["label"] for row in csv.DictReader(text)] == ["a\r=1"]
