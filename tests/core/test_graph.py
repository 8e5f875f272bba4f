import pickle

import numpy as np
import pytest

import hetnet
from hetnet import GraphBuilder, InputError, load
from hetnet.formats import Source
from hetnet.graph import Path, distinct_steps, join, with_terms

PREFIXES = """@prefix : <http://e.org/> . @prefix o: <http://other.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""


def turtle(text):
    return load(Source.of_bytes((PREFIXES + text).encode(), "graph.trig"))


def arrivals(graph, path, start):
    walk = Path.parse(path, graph).walk(graph, graph.entities(ids=[start]).index)
    ids = (graph.nodes.ids[entity].rpartition("/")[2] for entity in walk.indices)
    return dict(zip(ids, walk.data.round(6), strict=True))


def test_a_graph_cannot_be_changed(library):
    with pytest.raises(ValueError, match="read-only"):
        library.statements.subject[0] = 1
    with pytest.raises(AttributeError):
        library.statements = None


def test_entities_can_be_sent_to_another_process(task):
    task.X.graph.cached("unpicklable", lambda: lambda: None)
    assert pickle.loads(pickle.dumps(task.X)).names == task.X.names


def test_saying_a_thing_twice_counts_once():
    graph = turtle(":a :p :b . :a :p :b . :g { :a :p :b } ")
    assert graph.relation("p").matrix.sum() == 1


def test_a_type_includes_its_descendants_even_in_a_cycle():
    graph = turtle(":a a :A . :b a :B . :B rdfs:subClassOf :C . :C rdfs:subClassOf :A , :B .")
    assert {name: len(members) for name, members in graph.types.items()} == {"A": 2, "B": 1, "C": 1}


def test_same_as_merges_and_both_ids_answer():
    graph = turtle(':a a :T ; :p :x . :b a :T ; :p :y ; owl:sameAs :a . :c a :T ; :name "a" .')
    assert len(graph.types["T"]) == 2
    assert arrivals(graph, "p", ":b") == arrivals(graph, "p", ":a") == {"x": 0.5, "y": 0.5}


def test_names_are_short_prefixed_or_whole_and_mistakes_get_candidates():
    graph = turtle(":a :author :b ; :p :b ; o:p :c .")
    assert graph.relation("o:p").iri == graph.relation("http://other.org/p").iri
    with pytest.raises(InputError, match=r"ambiguous.*:p, o:p"):
        graph.relation("p")
    with pytest.raises(InputError, match="Did you mean author"):
        graph.relation("autor")


def test_literal_fields_get_a_kind():
    rows = (
        f':e{i} :about "a long text {i}" ; :n {i} ; :tag "t{i % 2}" ; :doi "x/{i}" .'
        for i in range(6)
    )
    kinds = {name: field.kind for name, field in turtle(" ".join(rows)).fields.items()}
    assert kinds == {"about": "text", "n": "number", "tag": "category", "doi": "id"}


PAPERS = """:p1 :author :a , :b ; :cites :p2 ; :title "sparse graphs" .
:p2 :author :b ; :title "graphs" . :p3 :cites :p1 ; :title "trees" ."""


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("author", {"a": 0.5, "b": 0.5}),
        ("author/^author", {"p1": 0.75, "p2": 0.25}),
        ("cites|^cites", {"p2": 0.5, "p3": 0.5}),
        ("(cites | ^cites)/<http://e.org/author>", {"b": 0.5}),
        ("^(cites/^author)|^cites", {"p3": 1.0}),
        ("term/^term", {"p1": 0.75, "p2": 0.25}),
    ],
)
def test_walks(path, expected):
    assert arrivals(turtle(PAPERS), path, ":p1") == expected


@pytest.mark.parametrize("path", ["", "author/", "(author", "author)", "|cites", "^"])
def test_a_malformed_path_is_refused(path):
    with pytest.raises(InputError, match="not a path"):
        Path.parse(path, turtle(PAPERS))


@pytest.mark.parametrize("path", ["venue/^venue", "author/^author/venue/^venue", "cites|^cites"])
def test_the_shortcuts_agree_with_the_whole_walk(task, path):
    graph, starts = task.graph, task.X.index
    parsed, values = Path.parse(path, graph), np.random.default_rng(0).random((len(graph), 2))
    walk = parsed.walk(graph, starts).toarray()
    np.testing.assert_allclose(parsed.gather(graph, starts, values).toarray(), walk @ values)
    np.testing.assert_allclose(parsed.returns(graph, starts), walk[range(len(starts)), starts])


def test_link_weights_divide_a_walk():
    builder = GraphBuilder()
    a, b, c = map(builder.entity, "abc")
    builder.link(a, "r", b, 3)
    builder.link(a, "r", c)
    assert arrivals(builder.build(), "r", "a") == {"b": 0.75, "c": 0.25}


def test_a_relation_that_mirrors_another_is_one_step():
    assert list(map(str, distinct_steps(turtle(":a :p :b . :b :q :a .")))) == ["p", "q"]


def test_terms_become_weighted_entities_on_request():
    graph = with_terms(turtle(':p :title "Graphs of graphs and trees" .'))
    assert arrivals(graph, "term", ":p") == {"graph": 0.666667, "tree": 0.333333}


def test_joining_keeps_indices_adds_links_and_replaces_values():
    known = turtle(PAPERS)
    joined, _ = join(known, turtle(':p2 :title "new" ; :author :a . :p4 :author :b .'))
    assert joined.nodes.ids[: len(known)] == known.nodes.ids
    assert joined.entities(ids=[":p1", ":p2"]).texts() == ["sparse graphs", "new"]
    assert set(arrivals(joined, "author/^author", ":p4")) == {"p1", "p2", "p4"}


def test_a_merge_is_no_relation(tmp_path):
    same = "<http://www.w3.org/2002/07/owl#sameAs>"
    (path := tmp_path / "a.nt").write_text(f"<e:a> {same} <e:b> .\n<e:b> <e:cites> <e:c> .\n")
    assert list(hetnet.load(path).relations) == ["cites"]
    assert list(hetnet.load(path, merge=False).relations) == ["sameAs", "cites"]
