"""A printed figure is true of the entities that it names, or it is not printed."""

import csv
import json
import re

import numpy as np
import pyshacl
import pytest
import rdflib

import hetnet
from hetnet.review import Review
from hetnet_ontology import SHAPES, VOCABULARY

HN = rdflib.Namespace("urn:hetnet:vocab#")
FIGURE = re.compile(r"[01]\.\d{3}")
LEARN = ["--label", "label", "--model", "logistic-regression"]


def documents(shares, count, telling, seed):
    """Texts of 12 words, of which about the share `telling` belong to the text's class."""
    rng = np.random.default_rng(seed)
    y = rng.choice(list(shares), count, p=list(shares.values())).tolist()

    def word(label):
        stem, size = (label, 15) if rng.random() < telling else ("any", 80)
        return f"{stem}x{rng.integers(size)}"

    return [" ".join(word(label) for _ in range(12)) for label in y], y


def table(path, texts, labels):
    with path.open("w", newline="") as stream:
        rows = ((f"d{n}", text, [*labels, ""][min(n, len(labels))]) for n, text in enumerate(texts))
        csv.writer(stream).writerows([("id", "text", "label"), *rows])
    return path


def expected_and_true(run, tmp_path, telling, *flags):
    classes = dict.fromkeys(["ash", "elm", "oak", "yew"], 0.25)
    (old, y), (new, truth) = documents(classes, 400, 0.2, 0), documents(classes, 500, telling, 1)
    data, out = table(tmp_path / "d.csv", old + new, y), tmp_path / "p.csv"
    said = run("classify", data, *LEARN, "-o", out, *flags).out
    rows = list(csv.DictReader(out.read_text().splitlines()))
    hits = sum(row["label"] == truth[int(row["entity"][1:]) - len(old)] for row in rows)
    return said, 2 * hits / (len(truth) + sum(bool(row["label"]) for row in rows))


@pytest.mark.parametrize("flags", [[], ["--top", 2], ["--min-score", 0.7]])
def test_the_figure_holds_for_like_entities(run, tmp_path, flags):
    said, true = expected_and_true(run, tmp_path, 0.2, *flags)
    assert said.startswith("Expected on the 500 entities") and ("accuracy" in said) == (not flags)
    assert float(FIGURE.findall(said)[0]) == pytest.approx(true, abs=0.04)


def test_harder_entities_get_their_own_figure_and_no_other(run, tmp_path):
    said, true = expected_and_true(run, tmp_path, 0.08)
    expected, _, high = map(float, FIGURE.findall(said))
    assert expected == pytest.approx(true, abs=0.15) and high < 0.87
    assert run("train", tmp_path / "d.csv", *LEARN, "-o", tmp_path / "m.hetnet").out == said


@pytest.mark.parametrize("labels", [["cat"], ["cat"] * 12, ["cat", "dog"] * 2])
def test_too_few_labels_or_one_class_give_no_figure(run, tmp_path, labels):
    data = table(
        tmp_path / "d.csv", [f"{name} story {n}" for n, name in enumerate(labels * 3)], labels
    )
    model = tmp_path / "m.hetnet"
    for command in (
        ["classify", data, *LEARN, "-o", tmp_path / "p.csv"],
        ["train", data, *LEARN, "-o", model],
        ["evaluate", data, *LEARN],
        ["compare", data, *LEARN],
        ["review", "plan", model, "--target", "0.9"],
    ):
        found = run(*command)
        assert not FIGURE.search(found.out + found.err) and "check about" not in found.out
        assert re.search("too few|only one entity|same class", found.out + found.err)
    assert not Review(hetnet.load_model(model)).progress().expected.is_known


@pytest.mark.parametrize(
    "shares", [{"out": 0.97, "rare": 0.03}, {"a": 0.49, "b": 0.48, "rare": 0.03}]
)
def test_the_plan_counts_the_unfound_members_of_a_rare_class(run, tmp_path, shares):
    texts, y = documents(shares, 1600, 0.5, 0)
    common = [text for text, label in zip(texts, y, strict=True) if label != "rare"]
    # Nothing in its text tells a rare one from the others.
    texts = [common[n % len(common)] if y[n] == "rare" else text for n, text in enumerate(texts)]
    model = tmp_path / "m.hetnet"
    run("train", table(tmp_path / "d.csv", texts, y[:400]), *LEARN, "-o", model)
    found = run("review", "plan", model, "--target", "0.9")
    assert "% of the class rare, check about" in found.out and "still unfound" in found.err
    plan = json.loads(run("review", "plan", model, "--target", "0.9", "--json").out)
    assert plan["curve"][0]["micro_f1"] > 0.9 and plan["target"]["checks"] > 200
    assert plan["classes"][0]["unfound"][0] == pytest.approx(y[400:].count("rare"), rel=0.5)


def test_a_dozen_labels_cannot_promise_perfection():
    model = hetnet.make_model("knn").fit(["cats purr", "dogs bark"] * 6, ["cat", "dog"] * 6)
    forecast = Review(model, X=["cats purr"] * 50).plan().after(0)
    assert forecast.low <= 0.8 and 0.9 < forecast.micro_f1 < 0.98


def test_a_calibrated_score_is_its_own_certainty(task):
    model = hetnet.make_model().fit(task.X, task.labels)
    for limits in ({}, {"top": 1}):
        rows = list(model.classify(task.unlabelled, **limits).rows())
        assert [row["certainty"] for row in rows] == [row["score"] for row in rows]


@pytest.mark.parametrize("name", ["auto", "svm"])
@pytest.mark.parametrize("y", [["cat", "dog"] * 3, [["cat", "pet"], ["dog", "pet"]] * 3])
def test_classify_gives_an_empty_text_no_label_and_predict_a_class(name, y):
    model = hetnet.make_model(name).fit(["cats purr", "dogs bark"] * 3, y)
    for limits in ({}, {"top": 1}):
        found = model.classify(["", " \n", "cats purr"], **limits)
        assert [bool(one.labels) for one in found] == [False, False, True]
    assert np.ravel(model.predict([""])).astype(bool).any()


def test_rdf_names_the_predicate_and_marks_weak_guesses():
    graph, words = rdflib.Graph(), ["ash", "elm", "oak", "yew"]
    texts = [*(f"{word} tree" for word in words * 3), "tree", "ash tree"]
    papers = [rdflib.URIRef(f"urn:paper:{n}") for n in range(len(texts))]
    for paper, text in zip(papers, texts, strict=True):
        graph.add((paper, rdflib.DCTERMS.title, rdflib.Literal(text)))
    for paper, word in zip(papers, words * 3, strict=False):
        graph.add((paper, rdflib.DCTERMS.subject, rdflib.Literal(word)))
    task = hetnet.load(graph).task(label="subject")
    model = hetnet.ContentClassifier(
        hetnet.classify.NaiveBayes(0.01), hetnet.Representation("count")
    )
    found = model.fit(task.X, task.labels).classify(task.unlabelled).to_rdflib()
    assert set(found.subjects(HN.predicted)) == set(papers[-2:])
    assert set(found.subjects(HN.weaklyPredicted)) == {papers[-2]}
    assert [found.value(node, HN.entity) for node in found.subjects(HN.weak)] == [papers[-2]]
    about = [*found.subjects(HN.entity), *found.subjects(HN.model)]
    assert {found.value(node, HN.predicate) for node in about} == {rdflib.DCTERMS.subject}
    used = {term for triple in found for term in triple if term.startswith(HN)}
    assert used <= set(rdflib.Graph().parse(str(VOCABULARY)).subjects())
    assert pyshacl.validate(found, shacl_graph=rdflib.Graph().parse(str(SHAPES)))[0]
