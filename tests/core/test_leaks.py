"""Labels are drawn at random here, so whatever beats chance has seen them."""

import random

import pytest

from hetnet import AutoClassifier, InputError, load, query
from hetnet.formats import Source

E = "http://e.org/"
HEAD = f"""@prefix : <{E}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix s: <https://schema.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
LABELS = random.Random(0).choices(range(4), k=120)
TREE = "".join(f":c{c} skos:broader :g{c // 2} ." for c in range(4))


def turtle(text):
    return load(Source.of_bytes((HEAD + text).encode(), "graph.ttl"))


def papers(ontology, *statements, count=120):
    """Papers of which the first 100 have a topic; each statement is made of a range of them."""
    lines = [f':p{n} a :Paper; :title "w{n % 7}"; :by :a{n % 9} .' for n in range(count)]
    for pattern, rows in ((("{p} :topic {c} ."), range(100)), *statements):
        lines += [pattern.format(p=f":p{n}", c=f":c{LABELS[n]}", g=f":g{LABELS[n] // 2}", n=n % 9)
                  for n in rows]  # fmt: skip
    return turtle("\n".join(lines) + ontology)


def accuracy(task):
    return AutoClassifier().fit(task.X, task.y).outcome().quality().micro_f1


# Unlabelled papers have these relations too, so only the declaration shows what they are.
FORWARD = ("{p} :x {c} .", range(70)), ("{p} :x :c0 .", range(110, 120))
BACKWARD = ("{c} :x {p} .", range(70)), (":c0 :x {p} .", range(110, 120))


@pytest.mark.parametrize(
    ("ontology", "statements", "labelled"),
    [
        (":x rdfs:subPropertyOf :topic .", FORWARD, 110),
        (":topic rdfs:subPropertyOf :x .", FORWARD, 100),
        (":x owl:equivalentProperty :topic .", FORWARD, 110),
        (":topic owl:sameAs :x .", FORWARD, 110),
        (":topic owl:inverseOf :x .", BACKWARD, 110),
        (":x s:inverseOf :topic .", BACKWARD, 110),
        (":x rdfs:subPropertyOf [ owl:inverseOf :topic ] .", BACKWARD, 110),
        (":topic rdfs:subPropertyOf :y . :y owl:equivalentProperty :z . :x owl:inverseOf :z .",
         BACKWARD, 100),
        (":y rdfs:subPropertyOf :topic, :x .", FORWARD, 100),
        (":x owl:propertyChainAxiom (:topic skos:broader) .", [("{p} :x {g} .", range(120))], 100),
        (":y owl:propertyChainAxiom ([owl:inverseOf :by] :topic); owl:inverseOf :x .",
         [("{c} :x :a{n} .", range(9))], 100),
        ("", [("{p} :x {g} .", range(100))], 100),
        ("", [("{g} :x {p} .", range(60))], 100),
        ("", [('{p} :x "group {g}", :all .', range(100))], 100),
        ("", [("{p} :x {g} .", range(92)), ("{p} :x :g0 .", range(92, 100))], 100),
        ("", [("{p} :x true .", [n for n in range(100) if LABELS[n] < 2])], 100),
        ("", [("{c} :x {p} .", range(80))], 100),
        ("", [("[] :x {p}; :value {c}; :source :a{n} .", range(80))], 100),
        ("".join(f":c{c}{n} skos:broader :c{c} ." for c in range(4) for n in range(9)),
         [("{p} :x {c}{n} .", range(100))], 100),
    ],
)  # fmt: skip
def test_what_gives_the_labels_away_is_hidden(ontology, statements, labelled):
    task = papers(ontology, *statements).task("Paper", label="topic")
    assert not query(task.graph, f"ASK {{ ?s <{E}x> ?o }}").askAnswer
    assert len(task.graph.relations["by"]) == 120
    assert (len(task.X), len(task.unlabelled)) == (labelled, 120 - labelled)


def test_random_labels_score_as_chance():
    graph = papers(
        ":topic rdfs:subPropertyOf :about; owl:inverseOf :of; owl:equivalentProperty :on .",
        ("{p} :about {c}, :a{n}; :field {g} .", range(100)),
        ("{c} :of {p} . {p} :on {c} .", range(85)),
    )
    assert accuracy(graph.task("Paper", label="topic")) < 0.4


def test_a_wider_relation_keeps_what_is_no_label():
    ontology = ":topic rdfs:subPropertyOf :x . :by rdfs:subPropertyOf :x ."
    graph = papers(ontology, ("{p} :x {c} .", range(100)), ("{p} :x :a{n} .", range(120)))
    for options in (
        {"label": "topic"},
        {"labels": {f":p{n}": f":c{LABELS[n]}" for n in range(50)}},
    ):
        seen = graph.task("Paper", **options).graph
        assert (seen.relations["x"].matrix != seen.relations["by"].matrix).nnz == 0


def test_a_type_that_is_defined_by_a_label_is_hidden():
    graph = papers(
        ":First owl:equivalentClass [ owl:onProperty :topic; owl:hasValue :c0 ] .",
        ("{p} a :First .", [n for n in range(100) if LABELS[n] == 0]),
        ("{p} a :Book .", range(0, 120, 2)),
    )
    types = graph.task("Paper", label="topic").graph.types
    assert {name: len(members) for name, members in types.items()} == {"Paper": 120, "Book": 60}


def test_a_symmetric_label_is_read_and_hidden_both_ways():
    graph = papers(":topic a owl:SymmetricProperty .", ("{c} :topic {p} .", range(50, 110)))
    task = graph.task("Paper", label="topic")
    assert (len(task.X), "topic" in task.graph.relations) == (110, False)


def test_a_parent_that_unlabelled_entities_have_too_is_evidence():
    task = papers(TREE, ("{p} :x {g} .", range(120))).task("Paper", label="topic")
    assert len(task.graph.relations["x"]) == 120


def test_a_relation_of_labelled_entities_alone_stays_if_it_is_about_something_else():
    task = papers(TREE, ("{p} :x :shelf{n} .", range(100))).task("Paper", label="topic")
    assert len(task.graph.relations["x"]) == 100


def test_a_parent_is_hidden_where_all_are_labelled_or_tested():
    parent = "{p} :x {g} .", range(100)
    assert "x" not in papers(TREE, parent, count=100).task("Paper", label="topic").graph.relations
    test = {f":p{n}": f":c{LABELS[n]}" for n in range(70, 100)}
    assert "x" not in papers("", parent).task("Paper", label="topic", test=test).graph.relations


@pytest.mark.parametrize("forward", [":p0 :topic :a .", ":a :has :p0 ."])
def test_a_label_may_be_stated_only_through_its_inverse(forward):
    text = ":has owl:inverseOf :topic . :p0 a :P . :p1 a :P . :p2 a :P . :b :has :p1 ."
    task = turtle(text + forward).task(label="topic")
    assert (task.y.tolist(), task.unlabelled.ids) == ([E + "a", E + "b"], [E + "p2"])
    assert "has" not in task.graph.relations


def test_a_hidden_inverse_states_no_labels():
    graph = papers(":x owl:inverseOf :topic .", *BACKWARD)
    assert len(graph.task("Paper", label="topic", hide=["x"]).X) == 100


def test_entities_of_a_rare_type_are_classified_too():
    text = "".join(f':m{n} a :Film; :title "t{n}" . ' for n in range(8))
    text += ":a a :Actor; :born 1950 . :m0 :in :fr . :fr a :Land ."
    text += ':Film a owl:Class; :title "Film" .'
    text += ':m9 :title "u"; :in :it; :page <http://e.org/9.html> . :b :born 1960 .'
    task = turtle(text).task(label="rdf:type")
    assert sorted(task.unlabelled.ids) == [E + "b", E + "it", E + "m9"]
    assert [member.name for member in task.classes] == ["Actor", "Film", "Land"]


def test_the_term_that_a_reader_chose_does_not_name_the_labels():
    entries = "".join(f"@book{{k{n}, title={{T{n}}}, keywords={{w{n % 2}}}}}\n" for n in range(4))
    graph = load(Source.of_bytes(entries.encode(), "a.bib"))
    with pytest.raises(InputError, match=r"no relation 'topic'.*--label keyword"):
        graph.task(label="topic")
    assert len(graph.task(label="keyword").X) == len(graph.task(label="foaf:topic").X) == 4


def test_a_common_supertype_does_not_leave_the_untyped_out():
    text = "".join(
        f":{kind} rdfs:subClassOf :Person . :{kind}1 a :{kind}; :born 1 ." for kind in "ABC"
    )
    task = turtle(text + ':f a :Film; :title "t" . :g :title "u" . :h :born 2 .').task(
        label="rdf:type"
    )
    assert (len(task.X), task.unlabelled.ids) == (4, [E + "g", E + "h"])
