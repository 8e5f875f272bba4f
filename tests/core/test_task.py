import numpy as np
import pytest
import rdflib

from hetnet import GraphBuilder, InputError, RelationalClassifier, load, query
from hetnet.formats import Source
from hetnet.graph import LabelRow


def papers(extra=lambda builder, paper, label, row: None, count=40):
    """Papers in three classes; the last ten have no label."""
    builder = GraphBuilder()
    for row in range(count):
        paper = builder.entity(f"p{row}", "paper")
        builder.text(paper, "title", f"paper number {row}")
        if row < count - 10:
            label = builder.entity(f"c{row % 3}", "class", name=f"Class {row % 3}")
            builder.link(paper, "subject", label)
            extra(builder, paper, label, row)
    return builder.build()


def turtle(text):
    return load(Source.of_bytes(f"@prefix : <http://e.org/> . {text}".encode(), "graph.ttl"))


def test_the_labels_leave_the_graph_that_classifiers_see():
    graph = papers()
    task = graph.task("paper", label="subject")
    assert (len(task.X), len(task.unlabelled), task.y[:3].tolist()) == (30, 10, ["c0", "c1", "c2"])
    assert not query(task.graph, "ASK { ?p dcterms:subject ?c }").askAnswer
    assert query(graph, "ASK { ?p dcterms:subject ?c }").askAnswer


@pytest.mark.parametrize(
    "copy",
    [
        lambda b, paper, label, row: b.link(paper, "copy", label),
        lambda b, paper, label, row: row and b.link(label, "copy", paper),
        lambda b, paper, label, row: b.text(paper, "copy", f"class {row % 3}"),
        lambda b, paper, label, row: b.attribute(paper, "copy", 7 + row % 3),
    ],
    ids=["same", "inverse but for one", "by name", "under other names"],
)
def test_a_copy_of_the_labels_is_hidden_too(copy, caplog):
    graph = papers(copy).task("paper", label="subject").graph
    assert "copy" not in graph.predicate_catalog
    assert "copy repeats the labels" in caplog.text


def test_a_partial_match_that_unlabelled_entities_have_too_gets_only_a_notice(caplog):
    def some(builder, paper, label, row):
        if row < 15:
            builder.link(label, "some", paper)
            builder.link(label, "some", builder.entity(f"p{30 + row % 5}"))

    graph = papers(some)
    assert "some" in graph.task("paper", label="subject").graph.relations
    assert "gives away 50%" in caplog.text
    assert not graph.task("paper", label="subject", hide=["some"]).graph.relations


def test_a_table_replaces_the_labels_of_the_files_even_where_it_disagrees():
    task = papers().task(labels={"p0": "c1", "p1": "c2", "p2": "c0", "p35": "c0"})
    assert task.y.tolist() == ["c1", "c2", "c0", "c0"]
    assert len(task.unlabelled) == 36
    assert not task.graph.relations
    assert task.classes["c1"].name == "Class 1"


def test_a_flag_is_not_taken_for_numbered_labels():
    graph = papers(lambda b, paper, label, row: b.attribute(paper, "flag", row // 2 % 2))
    assert "flag" in graph.task(labels={f"p{i}": i % 2 for i in range(20)}).graph.fields


def test_test_entities_never_train():
    task = papers().task("paper", label="subject", test={"p0": "c0", "p1": "Class 1"})
    assert task.test.ids == ["p0", "p1"]
    assert task.test_labels.sets() == [["c0"], ["c1"]]
    assert not {"p0", "p1"} & set(task.X.ids)


def test_labels_on_other_types_stay_as_evidence():
    graph = turtle("""
        :p1 a :P ; :in :v1 ; :area :x . :p2 a :P ; :in :v1 ; :area :y . :p3 a :P ; :in :v2 .
        :p4 a :P ; :area :x . :v2 a :V ; :area :y .""")
    task = graph.task("P", label="area")
    model = RelationalClassifier("in").fit(task.X, task.y)
    assert model.predict_proba(task.unlabelled).tolist() == [[0, 1]]


def test_types_can_be_labels():
    graph = turtle(":a a :P , :X . :b a :P , :Y . :c a :P .")
    task = graph.task("P", label="rdf:type")
    assert task.y.tolist() == ["http://e.org/X", "http://e.org/Y"]
    assert {name: len(members) for name, members in task.graph.types.items()} == {"P": 3}


def test_entities_without_types_are_found_by_what_they_have():
    graph = turtle(':a :title "x" ; :topic "t" . :b :title "y" ; :topic "u" . :c :title "z" .')
    task = graph.task()
    assert (task.y.tolist(), task.unlabelled.ids) == (["t", "u"], ["http://e.org/c"])


def test_two_labels_make_a_task_multi_label_unless_overridden():
    labels = {"p0": ["a", "b"], "p1": "b"}
    assert papers().task(labels=labels).y.tolist() == [[1, 1], [0, 1]]
    assert papers().task(labels=labels, multilabel=False).y.tolist() == ["a", "b"]
    assert not papers().task(labels=[("p0", "a"), ("p0", "a"), ("p1", "b")]).multilabel


def test_an_id_that_two_types_use_is_settled_by_the_others():
    builder = GraphBuilder()
    for type, ids in (("paper", "12"), ("author", "23")):
        for id in ids:
            builder.entity(id, type, scope=type)
    task = builder.build().task(labels={"2": "a", "3": "b"})
    assert task.X.iris == ["urn:hetnet:id:author:2", "urn:hetnet:id:author:3"]


def test_concepts_without_an_example_are_known_classes():
    task = papers(lambda b, *_: b.entity("c9", "class")).task("paper", label="subject")
    assert task.classes.ids == ["c0", "c1", "c2", "c9"]


def test_earlier_predictions_are_neither_labels_nor_evidence():
    graph = papers()
    task = graph.task()
    predictions = RelationalClassifier().fit(task.X, task.y).classify(task.unlabelled)
    again = load(graph, predictions.to_graph()).task()
    assert len(again.X) == 30
    assert not any(r.iri.startswith("urn:hetnet:vocab") for r in again.graph.relations.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "papr", "label": "subject"}, "Did you mean paper"),
        ({"target": "class", "label": "subject"}, "no entity of the target type has a label"),
        ({"labels": [LabelRow("q1", "a", "l.csv", 7)]}, "l.csv, line 7: there is no entity 'q1'"),
        ({"labels": {"p1": None}}, "no row has a label"),
        ({"label": "subject", "labels": {"p1": "a"}}, "only one"),
        ({"label": "subject", "test": {"p1": "zzz"}}, "Spell them as in training"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        papers().task(**options)


def stated(pattern, labelled=30):
    """Forty papers, the first ones with `pattern` filled in."""
    text = "".join(f':p{n} a :Paper; :title "paper {n}" .' for n in range(40))
    return turtle(
        text + "".join(pattern.format(p=f":p{n}", c="abc"[n % 3]) for n in range(labelled))
    )


def test_a_table_may_name_the_classes_by_the_ends_of_their_iris():
    graph = stated("{p} :topic :{c} . :{c} :has {p} .", 40)
    task = graph.task(labels={f":p{n}": "abc"[n % 3] for n in range(20)})
    assert task.classes.ids == ["a", "b", "c"]
    assert set(task.graph.relations) <= {"rdf:type"}


def test_types_that_are_the_labels_under_other_names_are_hidden():
    task = stated("{p} :topic :{c}; a :Kind_{c} .").task(label="topic")
    assert list(task.graph.types) == ["Paper"]


@pytest.mark.parametrize("statement", ["[] :via {p}; :value :{c} .", "{p} :via [ :value :{c} ] ."])
def test_statements_about_the_labels_are_cut_off(statement):
    assert "via" not in stated("{p} :topic :{c} ." + statement).task(label="topic").graph.relations


def test_the_labels_of_another_type_stay_even_where_each_serves_one_entity():
    graph = stated("{p} :topic :{c}; :via [ :topic :{c} ] .")
    assert "via" in graph.task("Paper", label="topic").graph.relations


def test_a_perfect_match_on_all_entities_stays_with_a_notice(caplog):
    task = stated("{p} :topic :{c}; :shelf :s{c} .", 40).task(label="topic")
    assert "shelf" in task.graph.relations
    assert "--hide shelf" in caplog.text


def test_names_may_be_rdflib_terms():
    e = rdflib.Namespace("http://e.org/")
    graph = stated("{p} :topic :{c}; :shelf :s .")
    task = graph.task(e.Paper, label=e.topic, hide=[e.shelf], entities=e.p35)
    assert (len(task.X), task.unlabelled.ids) == (30, ["http://e.org/p35"])
    assert graph.naming.find(e.p35) == task.unlabelled.index[0]


def test_labels_from_python_may_be_numbers_arrays_or_missing():
    given = {"p0": 0, "p1": np.array([1]), "p2": float("nan"), "p3": None}
    for labels in (given, list(given.items())):
        assert papers().task(labels=labels).y.tolist() == ["0", "1"]
    with pytest.raises(InputError, match="read_label_rows"):
        papers().task(labels="labels.csv")


def test_given_labels_are_the_classes_of_a_relation_that_is_hidden():
    labels = {f"p{row}": f"c{row % 3}" for row in range(9)}
    task = papers().task("paper", labels=labels, hide=["subject"])
    assert [member.name for member in task.classes] == ["Class 0", "Class 1", "Class 2"]
    assert "subject" not in task.graph.relations


@pytest.mark.parametrize("start", ["urn:hetnet:id:area:", "http://e.org/area/"])
def test_numbered_labels_replace_the_relation_whose_iris_end_in_them(start):
    lines = (
        f":p{n} a :Paper ; :area <{start}{n % 3}> ; :issue <http://e.org/issue/{n % 2}> ."
        for n in range(30)
    )
    task = turtle(" ".join(lines)).task(labels={f"http://e.org/p{n}": n % 3 for n in range(12)})
    assert list(task.graph.relations) == ["issue"]
