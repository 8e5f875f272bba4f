import json
import math

import numpy as np
import pytest
from scipy.special import expit
from sklearn.preprocessing import FunctionTransformer

from hetnet import (
    KNN,
    AutoClassifier,
    ClassDependency,
    ContentClassifier,
    EvidenceSource,
    HybridClassifier,
    RelationalClassifier,
    Representation,
    Stack,
    Stacking,
    features as views,
    save_model,
)
from hetnet.features import Diffusion, Topics
from hetnet.learners import (
    SVM,
    BoostedTrees,
    ComplementNaiveBayes,
    GivenScores,
    KernelRidge,
    LabelVotes,
    Ridge,
    Rocchio,
    SelfTraining,
)
from hetnet.results.explanation import REST, Contribution, Evidence, Explanation

MODELS = {
    "auto": AutoClassifier(),
    "auto, augmented": AutoClassifier(max_depth=0, augment=[ClassDependency()]),
    "stack": Stack(
        [ContentClassifier(KNN(5)), RelationalClassifier(), AutoClassifier(max_depth=0)]
    ),
    "stacking": Stacking(),
    "svm": ContentClassifier(),
    "knn": ContentClassifier(KNN(5)),
    "relational": RelationalClassifier(),
    "hybrid": HybridClassifier(weights="equal"),
}


def check_sums(record, expected):
    total = record["baseline"] + sum(source["contribution"] for source in record["sources"])
    links = {"identity": float, "logistic": expit}
    score = links.get(record["link"], lambda total: math.exp(total - record["normaliser"]))(total)
    assert record["total"] == pytest.approx(total)
    assert score == pytest.approx(expected, rel=1e-3, abs=1e-6)
    assert record["score"] == pytest.approx(expected, rel=1e-3, abs=1e-6)
    for source in record["sources"]:
        for items in filter(None, (source["terms"], source["neighbours"])):
            parts = source["offset"] + sum(item["contribution"] for item in items)
            assert parts == pytest.approx(source["contribution"], abs=1e-4)


@pytest.mark.parametrize("kind", ["task", "multilabel_task"])
@pytest.mark.parametrize("name", MODELS)
def test_the_parts_add_up_to_the_probability(name, kind, request):
    task = request.getfixturevalue(kind)
    model = MODELS[name].fit(task.X, task.labels)
    for X in (task.unlabelled[[0]], task.X[[0]], ["ranking a query"]):
        for label, expected in zip(model.classes_[:2], model.predict_proba(X)[0], strict=False):
            check_sums(json.loads(model.explain(X, label).to_json(3)), expected)


TEXT = views.Representation(statistics="graph")
SOURCES = [
    EvidenceSource(TEXT, learner)
    for learner in (Ridge(), KernelRidge(), SVM(), Rocchio(1, 0), ComplementNaiveBayes(), KNN())
] + [
    EvidenceSource(views.UnitLength(views.Topics(TEXT, 8), [0, 2, 3])),
    EvidenceSource(views.NeighbourMean("cites|^cites", TEXT)),
    EvidenceSource(views.NeighbourMean("venue/^venue", views.Topics(TEXT, 8))),
    EvidenceSource(views.NeighbourCounts("author/^author", TEXT)),
    EvidenceSource(views.LinkedEntities("author")),
    EvidenceSource(views.LabelledNeighbours("venue/^venue"), LabelVotes()),
    EvidenceSource(views.PathLabels(["venue", "author"]), GivenScores()),
    EvidenceSource(views.Diffusion([views.Topics(TEXT, 8), views.Ranks()], steps=(1, 3))),
    EvidenceSource(views.Spectrum(8)),
    EvidenceSource(views.Diffusion([views.Topics(TEXT, 8)], steps=(4,), restart=0.2)),
    EvidenceSource(views.LabelPropagation(), GivenScores()),
    EvidenceSource(views.Topics(TEXT, 8), SelfTraining()),
    EvidenceSource(TEXT, BoostedTrees(10)),
    EvidenceSource(
        views.Joined(
            [
                views.Degrees(),
                views.NeighbourSummary("cites", views.Length(TEXT), extremes=True),
                views.IterativeLabels(["venue/^venue"]),
            ]
        ),
        BoostedTrees(10),
    ),
]


@pytest.mark.parametrize("scale", ["margins", "scores"])
@pytest.mark.parametrize("source", SOURCES, ids=lambda s: f"{s.description}, {s.learner}")
def test_every_source_splits_its_score_exactly(source, scale, task):
    X = task.unlabelled[[0]]
    values = source.fit(task.X, task.labels).read(X, scale)[0][0]
    parts, baseline = source.explain(X, values.argmax(), scale)
    assert values.std() > 0
    assert baseline + sum(p.contribution for p in parts) == pytest.approx(values.max(), abs=1e-4)
    for part in parts:
        for items in filter(None, (part.terms, part.neighbours)):
            total = part.offset + sum(item.contribution for item in items)
            assert total == pytest.approx(part.contribution, abs=1e-4)


def test_names_the_venue_and_the_words_that_decide(papers, split):
    task = split(*papers(words=0, venues=1), 150)
    explanation = AutoClassifier(without=["eigenvectors"]).fit(task.X, task.y).explain("p200")
    assert explanation.label == "c2"
    assert explanation.neighbours[0].id.startswith("v2")
    texts, labels = ["cats purr", "a cat naps", "dogs bark", "a dog digs"], list("aabb")
    for model in (AutoClassifier(), ContentClassifier()):
        assert model.fit(texts, labels).explain(["a nap of owls"]).terms[0].name == "naps"


def test_a_short_list_keeps_strong_evidence_against():
    amounts = {"a": 2, "b": 0.25, "c": 0.5, "d": -3}
    part = Contribution.of("text", terms=[Evidence(*item) for item in amounts.items()])
    record = Explanation("e", "", "c", "", -0.25, sources=(part,)).to_dict(2)
    shown = [(term["name"], term["contribution"]) for term in record["sources"][0]["terms"]]
    assert shown == [("a", 2), ("d", -3), (REST, 0.75)]


def test_names_cannot_steer_a_terminal():
    part = Contribution.of("by \x1b[2J", neighbours=[Evidence("\x1b[31m", 1, "x")])
    assert "\x1b" not in str(Explanation("e\x1b", "\x1b", "c\x1b", "", 1, sources=(part,)))


def test_command(run, task, tmp_path):
    model, path = AutoClassifier().fit(task.X, task.y), tmp_path / "model.hetnet"
    save_model(model, path)
    entity = task.unlabelled.ids[0]
    expected = model.predict_proba(task.unlabelled[[0]])[0]
    check_sums(json.loads(run("explain", path, entity, "--json").out), expected.max())
    worst = model.classes_[np.argmin(expected)]
    other = run("explain", path, entity, "--json", "--class", worst)
    check_sums(json.loads(other.out), expected.min())
    assert "terms:" in run("explain", path, entity).out
    assert "the paper's own text: " in run("explain", path).out
    shares = json.loads(run("explain", path, "--json").out)["sources"]
    assert sum(source["share"] for source in shares) == pytest.approx(1)
    assert run("explain", path, "nobody").status == 2

    new = tmp_path / "new.ttl"
    new.write_text(
        "@prefix d: <http://purl.org/dc/terms/> ."
        '<urn:x:new> a d:BibliographicResource ; d:title "Ranking for search" .'
    )
    assert "ranking" in run("explain", path, "urn:x:new", "--in", new).out


def test_a_dense_representation_is_explained():
    lengths = FunctionTransformer(
        lambda X: np.array([[len(text) / 5, 1] for text in X.texts()]),
        feature_names_out=lambda *_: ["length", "constant"],
    )
    model = ContentClassifier(representation=lengths).fit(["a", "b", "long text"], list("ssl"))
    explanation = model.explain(["a much longer text"], "l")
    assert explanation.terms[0].name == "length"
    check_sums(explanation.to_dict(), model.predict_proba(["a much longer text"])[0, 0])


def test_sums_hold_when_only_the_nearest_entities_are_looked_at(task, monkeypatch):
    view = Diffusion([Topics(Representation(), 8)], (2, 4))
    model = Stack([EvidenceSource(view)]).fit(task.X, task.labels)
    whole = model.explain(task.unlabelled[0])
    monkeypatch.setattr("hetnet.features.structure._MOST_REACHED", 5)
    cut = model.explain(task.unlabelled[0])
    assert len(cut.neighbours) <= 10 < len(whole.neighbours)
    assert cut.total == pytest.approx(whole.total, abs=1e-4)
    for source in cut.sources:
        for items in (source.terms, source.neighbours):
            amount = source.offset + sum(item.contribution for item in items)
            assert amount == pytest.approx(source.contribution, abs=1e-4)
