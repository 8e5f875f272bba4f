"""Hierarchies, tiers, costs, finding and filtering, in Python and from the command line."""

import csv
import gc
import io
import json
import subprocess
import sys

import numpy as np
import pytest

import hetnet
from hetnet import KNN, ContentClassifier, Graph, InputError
from hetnet.classify import (
    HierarchicalClassifier,
    more_like,
    rank_classes,
    rank_entities,
    search,
)
from hetnet.decide.hierarchy import Hierarchy
from hetnet.models import RecordFilter

PARENTS = {"cat": "pet", "dog": "pet", "pet": "animal", "cow": "animal"}
SOUNDS = {"cat": "purr", "dog": "bark", "cow": "moo"}


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def animals(**settings):
    model = HierarchicalClassifier(ContentClassifier(KNN()), PARENTS, **settings)
    return model.fit([*SOUNDS.values()] * 3, [*SOUNDS] * 3)


def test_falls_back_to_the_nearest_confident_ancestor():
    predictions = animals(fall_back=0.6).classify(["purr", "purr bark", "purr moo"])
    assert [p.labels for p in predictions] == [["cat"], ["pet"], ["animal"]]
    scores = {found.label.id: found.score for found in predictions[1].suggestions}
    assert scores == pytest.approx({"cat": 0.5, "dog": 0.5, "pet": 1, "animal": 1})
    explanation = predictions.explain("1", "pet")
    assert [source.contribution for source in explanation.sources] == pytest.approx([0.5, 0.5])
    assert animals(fall_back=None).predict(["purr purr bark"]).tolist() == ["cat"]


def test_a_right_parent_earns_hierarchical_credit():
    # Of cat, pet and animal, two are found.
    quality = animals(fall_back=0.6).outcome(["purr bark"], ["cat"]).quality()
    assert (quality.micro_f1, quality.extra["hierarchical_f1"]) == (0, 0.8)


def test_closing_adds_ancestors_to_training_and_decisions():
    model = animals(close_labels=True)
    assert set(model.classify(["purr"])[0].labels) == {"cat", "pet", "animal"}
    assert model.outcome(["purr"], ["cat"]).quality().micro_f1 == 1


def test_a_parent_with_examples_does_not_swallow_its_children():
    model = HierarchicalClassifier(ContentClassifier(KNN()), PARENTS)
    model.fit(["purr", "leash", "moo"], ["cat", "pet", "cow"])
    assert model.predict(["purr", "leash"]).tolist() == ["cat", "pet"]


def test_a_class_with_two_parents_counts_once_above_them():
    tree = Hierarchy.of(list("abcd"), {"a": ["b", "c"], "b": ["d"], "c": ["d"]})
    own = np.array([[0.5, 0.25, 0, 0.125]])
    assert tree.summed(own).tolist() == [[0.5, 0.75, 0.5, 0.875]]
    assert tree.unsummed(tree.summed(own)).tolist() == own.tolist()
    assert tree.raised(own).tolist() == [[0.5] * 4]


@pytest.mark.parametrize(
    ("hierarchy", "words"),
    [("broader", "relation broader"), ({"x": "y"}, "no parent"), ({"a": "b", "b": "a"}, "circle")],
)
def test_a_senseless_hierarchy_is_refused(hierarchy, words):
    with pytest.raises(InputError, match=words):
        HierarchicalClassifier(hierarchy=hierarchy).fit(["one", "two"], ["a", "b"])


@pytest.fixture
def farm(tmp_path):
    lines = [
        "@prefix : <http://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .",
        "@prefix dcterms: <http://purl.org/dc/terms/> .",
        *(f":{child} a skos:Concept ; skos:broader :{up} ." for child, up in PARENTS.items()),
        ':pet skos:prefLabel "Pets" . :mixed a :Note ; dcterms:title "purr bark" .',
        ':plain a :Note ; dcterms:title "moo" .',
    ]
    for row, (label, sound) in enumerate([*SOUNDS.items()] * 5):
        lines.append(f':n{row} a :Note ; dcterms:title "{sound}" ; dcterms:subject :{label} .')
    (tmp_path / "farm.ttl").write_text("\n".join(lines))
    return tmp_path / "farm.ttl"


@pytest.mark.parametrize("model", ["knn", "auto"])
def test_a_hierarchy_from_the_command_line_survives_saving(run, farm, tmp_path, model):
    saved = tmp_path / "m.hetnet"
    trained = run(
        "train", farm, "--label", "subject", "--model", model, "--fall-back", 0.7, "-o", saved
    )
    assert trained.status == 0, trained.err
    assert [row["label_name"] for row in table(run("predict", saved, farm).out)] == ["Pets", "cow"]


@pytest.fixture
def notes(tmp_path):
    lines = ["id,text,shelf,label"]
    for row, (label, sound) in enumerate([*SOUNDS.items()] * 6):
        lines.append(
            f"n{row},the {sound} is heard again and again {row},{label}-shelf{row % 2},{label}"
        )
    (tmp_path / "notes.csv").write_text("\n".join([*lines, "new,a purr or a bark,,\n"]))
    return tmp_path / "notes.csv"


def test_parents_and_costs_from_tables(run, notes, tmp_path):
    (tmp_path / "tree.csv").write_text("class,parent\ncat,pet\ndog,pet\n")
    (tmp_path / "costs.csv").write_text("predicted,true,cost\ncat,dog,9\ndog,cat,9\n")
    start = "classify", notes, "--label", "label", "--model", "knn"
    found = run(*start, "--hierarchy", tmp_path / "tree.csv", "--fall-back", 0.6)
    assert table(found.out)[0]["label"] == "pet"
    assert table(run(*start, "--costs", tmp_path / "costs.csv").out)[0]["label"] == "cow"
    refused = run(*start, "--costs", tmp_path / "costs.csv", "--top", 1)
    assert (refused.status, "--costs" in refused.err) == (2, True)


@pytest.mark.parametrize("model", ["knn", "auto"])
def test_primary_and_secondary_labels(run, tmp_path, model):
    lines = ["@prefix : <http://example.org/> ."]
    for row, (label, sound) in enumerate([*SOUNDS.items()] * 6):
        lines.append(f':n{row} a :Note ; :title "a {sound} is heard on day {row} of the year" .')
        lines.append(f":n{row} :topic :{label}, :noise ; :major :{label} ." * (row < 17))
    source, saved = tmp_path / "notes.ttl", tmp_path / "m.hetnet"
    source.write_text("\n".join(lines))
    task = source, "--label", "topic", "--primary", "major", "--model", model
    assert run("train", *task, "-o", saved).status == 0
    tiers = {row["label_name"]: row["tier"] for row in table(run("predict", saved, source).out)}
    assert tiers == {"cow": "primary", "noise": "secondary"}
    assert "major" not in hetnet.load_model(saved).training_.graph.relations
    assert json.loads(run("evaluate", *task, "--json").out)["preferential_f1"] == 1
    run("predict", saved, source, "-o", tmp_path / "out.nt")
    assert "predictedPrimary> <http://example.org/cow>" in (tmp_path / "out.nt").read_text()


def test_macro_f1_and_thresholds_by_name(run, sample, tmp_path):
    start = "train", sample, "--label", "subject", "--multi-label", "-o", tmp_path / "m.hetnet"
    assert run(*start, "--model", "knn", "--metric", "macro", "--decide", "pcut").status == 0
    assert repr(hetnet.load_model(tmp_path / "m.hetnet").decider_) == "PCut(metric='macro')"
    assert "Did you mean macro" in run(*start, "--metric", "marco").err


def test_more_like_is_the_cosine_with_the_centroid():
    found = more_like(["red", "wine", "red wine", "tea", "red tea"], ["0", "1"])
    red, other = np.log(5 / 3), np.log(5 / 2)
    length = np.hypot(red, other) * 2**0.5
    assert [one.id for one in found] == ["2", "4"]
    assert [one.score for one in found] == pytest.approx([(red + other) / length, red / length])


def test_links_help_to_find_more(library, task):
    members = task.X[task.y == task.y[0]]

    def precision(links):
        found = more_like(task.X, members[:4], top=len(members) - 4, links=links)
        return np.mean([one.id in members.ids for one in found])

    assert precision(0.3) > precision(0)


def test_search_by_language_model():
    # "tea" is half of the collection, so each gain is log(1 + share / 0.5).
    found = search(["green tea", "tea", "wine"], "tea", method="language-model")
    assert [(one.id, np.exp(one.score)) for one in found] == [
        ("1", pytest.approx(3)),
        ("0", pytest.approx(2)),
    ]


def test_find_from_the_command_line(run, notes, tmp_path):
    (tmp_path / "liked.csv").write_text("entity\nn2\n")
    found = table(run("find", notes, "--like", "n5", "--examples", tmp_path / "liked.csv").out)
    assert {row["entity"] for row in found[:4]} == {"n8", "n11", "n14", "n17"}
    found = table(run("find", notes, "--query", "purring and barking", "--top", 1).out)
    assert [(row["entity"], row["rank"]) for row in found] == [("new", "1")]
    assert "no entity 'n99'" in run("find", notes, "--like", "n99").err
    assert run("find", notes).status == 2


def test_rankings_both_ways(run, farm, tmp_path):
    model = ContentClassifier(KNN()).fit([*SOUNDS.values()], [*SOUNDS])
    texts = ["moo", "purr bark bark", "purr"]
    assert [one.id for one in rank_entities(model, texts, "cat")] == ["2", "1", "0"]
    assert [one.id for one in rank_classes(model, texts)[1]] == ["dog", "cat", "cow"]
    run("train", farm, "--label", "subject", "--model", "knn", "-o", tmp_path / "m.hetnet")
    found = run("predict", tmp_path / "m.hetnet", farm, "--rank", "http://example.org/cow")
    assert [(row["name"], row["score"]) for row in table(found.out)] == [
        ("moo", "1.0"),
        ("purr bark", "0.0"),
    ]


@pytest.fixture
def hybrid(notes):
    task = hetnet.load(notes, label="label", columns={"shelf": "link"}).task(label="label")
    assert "shelf" in task.graph.relations
    return hetnet.make_model("hybrid").fit(task.X, task.y)


def test_a_stream_is_answered_before_it_ends(hybrid, tmp_path):
    hetnet.save_model(hybrid, tmp_path / "m.hetnet")
    command = [sys.executable, "-m", "hetnet", "predict", tmp_path / "m.hetnet", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        for record, expected in [
            ({"id": "x", "text": "a moo"}, ("x", "cow")),
            ({"shelf": "dog-shelf1"}, ("2", "dog")),
        ]:
            print(json.dumps(record), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert (answer["entity"], answer["label"]) == expected
        _, errors = process.communicate("{broken\n")
    assert process.returncode == 2
    assert "standard input, line 3" in errors


def test_records_do_not_affect_each_other(hybrid):
    records = [
        {"id": 1, "text": "purr", "shelf": "cow-shelf1"},
        {"id": 1, "text": "bark"},
        {"text": "moo", "shelf": "cow-shelf1"},
        {"text": "moo"},
        {},
    ]
    data = "\ufeff" + "\r\n".join(map(json.dumps, records))
    together = list(RecordFilter(hybrid).json_lines(io.BytesIO(data.encode())))
    assert together == list(RecordFilter(hybrid).records(records))
    assert [found["entity"] for found in together] == ["1", "1", "3", "4", "5"]
    assert not together[-1]["evidence"]


def test_bad_lines_can_be_passed_over(hybrid, caplog):
    data = io.BytesIO(b'[1]\n\n\xff\n{"text": "moo"}\n')
    assert [f["entity"] for f in RecordFilter(hybrid, skip_bad=True).json_lines(data)] == ["4"]
    assert "line 3: skipped" in caplog.text


@pytest.mark.parametrize("name", ["hybrid", "auto"])
def test_a_stream_leaves_nothing_behind(hybrid, name):
    model = hetnet.make_model(name).fit(hybrid.training_, hybrid.labels_)

    def graphs_after(count):
        records = ({"text": f"moo word{n}", "shelf": f"shelf{n}"} for n in range(count))
        assert sum(1 for _ in RecordFilter(model).records(records)) == count
        gc.collect()
        return sum(type(thing) is Graph for thing in gc.get_objects())

    assert graphs_after(3) == graphs_after(12)


def test_a_record_may_name_the_venue_of_an_rdf_graph(task):
    model = hetnet.RelationalClassifier("venue").fit(task.X, task.y)
    paper, venues = task.unlabelled[[0]], task.graph.relation("venue")
    venue = paper.select(venues.targets[venues.sources == paper.index[0]])
    records = [{"venue": venue.iris[0]}, {"venue": venue.names[0]}, {"venue": "Unheard of"}]
    by_iri, by_name, stranger = RecordFilter(model).records(records)
    expected = pytest.approx(model.predict_proba(paper).max(), abs=1e-5)
    assert by_iri["score"] == by_name["score"] == expected
    assert (by_name["evidence"], stranger["evidence"]) == (True, False)


def test_a_record_goes_by_the_first_id_that_it_fills_in(hybrid):
    records = [{"entity": None, "id": "a"}, {"entity": " ", "_id": 7}, {"entity": None, "id": None}]
    found = RecordFilter(hybrid).records(record | {"text": "moo"} for record in records)
    assert [(f["entity"], f["label"]) for f in found] == [("a", "cow"), ("7", "cow"), ("3", "cow")]


@pytest.mark.parametrize("venue", [{"name": "KDD"}, [{"name": "KDD"}]])
def test_an_object_in_the_place_of_a_link_is_named(task, venue):
    model = hetnet.RelationalClassifier("venue").fit(task.X, task.y)
    with pytest.raises(hetnet.InputError, match=r"'venue' holds an object\. Give the id or name"):
        list(RecordFilter(model).records([{"venue": venue}]))
