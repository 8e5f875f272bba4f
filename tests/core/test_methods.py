"""Values worked out by hand."""

from math import log

import numpy as np
import pytest
from sklearn.metrics import f1_score, ndcg_score
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import hetnet
from hetnet import (
    KNN,
    ContentClassifier,
    HybridClassifier,
    Labels,
    RelationalClassifier,
    Representation,
)
from hetnet.evaluate import folds, hold_out, measure
from hetnet.text import Analyzer


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("en", "The computer's SYSTEMS", ["comput", "system"]),
        ("de", "Die Häuser und das Haus", ["haus", "haus"]),
        ("fi", "Kirkoissa ja linnoissa", ["kirko", "lino"]),
        ("fr", "les e\u0301coles", ["écol"]),
        ("xx", "no stems", ["no", "stems"]),
    ],
)
def test_terms_by_language(language, text, terms):
    assert Analyzer(language).terms(text) == terms


@pytest.mark.parametrize(("weighting", "count"), [("tfc", 2), ("ltc", 1 + log(2))])
def test_weights(weighting, count):
    vectors = Representation(weighting).fit_transform(["cat cat dog", "dog", "eel"]).toarray()
    expected = np.array([count * log(3), log(3 / 2), 0])
    np.testing.assert_allclose(vectors[0], expected / np.linalg.norm(expected), rtol=1e-6)


def test_chi_square_keeps_the_telling_terms():
    texts, labels = ["cat fur red", "cat fur", "eel red", "eel fur"], list("aabb")
    assert Representation(terms=2).fit(texts, labels).get_feature_names_out().tolist() == [
        "cat",
        "eel",
    ]


@pytest.mark.parametrize("estimator", [GaussianNB(), DecisionTreeClassifier()])
@pytest.mark.parametrize("labels", [["a", "b"], [["a"], ["b", "c"]]])
def test_any_scikit_learn_classifier_fits_and_saves(estimator, labels, tmp_path):
    model = ContentClassifier(estimator).fit(["cat fur", "eel fin"] * 5, labels * 5)
    hetnet.save_model(model, tmp_path / "m.hetnet")
    predictions = hetnet.load_model(tmp_path / "m.hetnet").classify(["cat fur", "eel fin"])
    assert [sorted(p.labels) for p in predictions] == [list(label) for label in labels]


@pytest.fixture(scope="module")
def coauthors():
    builder = hetnet.GraphBuilder()
    for id, title, authors in [
        ("p1", "cat", "a"),
        ("p2", "eel", "ab"),
        ("p3", "eel", "b"),
        ("p4", "cat", "ab"),
        ("p5", "", ""),
    ]:
        paper = builder.entity(id, "paper")
        builder.text(paper, "title", title)
        for author in authors:
            builder.link(paper, "author", builder.entity(author, "author"))
    return builder.build().task(labels={"p1": "x", "p2": "y", "p3": "y"})


def test_relational_scores_leave_out_the_own_label(coauthors):
    model = RelationalClassifier("author/^author").fit(coauthors.X, coauthors.y)
    np.testing.assert_allclose(model.class_scores(coauthors.unlabelled[0]), [[1 / 6, 1 / 2]])
    expected = [[0, 1 / 3], [1 / 6, 1 / 6], [0, 1 / 3]]
    np.testing.assert_allclose(model.class_scores(coauthors.X), expected)


def test_no_evidence_gives_the_prior_and_a_flag(coauthors):
    model = RelationalClassifier("author").fit(coauthors.X, coauthors.y)
    np.testing.assert_allclose(model.predict_proba(coauthors.unlabelled[1]), [[1 / 3, 2 / 3]])
    assert model.classify(coauthors.unlabelled).evidence.tolist() == [True, False]


@pytest.mark.parametrize(
    ("options", "x"),
    [
        ({"weights": "equal"}, (1 + 1 / 4) / 2),
        ({"weights": {"text": 1, "links": 3}}, (1 + 3 / 4) / 4),
        ({"weights": "equal", "normalise": "total"}, (1 + 1 / 6) / (1 + 2 / 3)),
    ],
)
def test_hybrid_sums(coauthors, options, x):
    members = [("text", ContentClassifier(KNN())), ("links", RelationalClassifier("author"))]
    model = HybridClassifier(members, **options).fit(coauthors.X, coauthors.y)
    np.testing.assert_allclose(model.predict_proba(coauthors.unlabelled[0]), [[x, 1 - x]])


def test_learned_weights_drop_a_useless_member(task):
    noise = ContentClassifier(KNN(1), Representation(fields=["name"]))
    model = HybridClassifier([("noise", noise), ("links", RelationalClassifier("author"))])
    assert model.set_params(noise__learner__k=2).fit(task.X, task.y).weights_["noise"] < 0.05


@pytest.mark.parametrize(("variant", "threshold"), [(0, np.inf), (1, 0.9)])
def test_scut_fbr_distrusts_a_poor_class(variant, threshold):
    scores = np.array([[0.8, 0.9], [0.6, 0.7], [0.2, 0.5], [0.1, 0.3]])
    decider = hetnet.SCutFBR(variant, 0.5).fit(scores, Labels.of([["a"], ["a"], [], ["b"]]))
    np.testing.assert_allclose(decider.thresholds_, [0.4, threshold])


def test_at_least_one_label_only_if_training_always_had_one():
    scores, low = np.array([[0.9, 0.8], [0.2, 0.9], [0.1, 0.7]]), np.array([[0.1, 0.0]])
    for last, count in ((["b"], 1), ([], 0)):
        decider = hetnet.SCut().fit(scores, Labels.of([["a", "b"], ["b"], last]))
        assert decider.decide(low).sum() == count


def test_measures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((50, 6)) < 0.4, rng.random((50, 6))
    quality = measure(Labels.of(truth), scores > 0.5, scores, [3])
    assert quality.micro_f1 == pytest.approx(f1_score(truth, scores > 0.5, average="micro"))
    assert quality.macro_f1 == pytest.approx(f1_score(truth, scores > 0.5, average="macro"))
    assert quality.at_k["ndcg@3"] == pytest.approx(ndcg_score(truth, scores, k=3))
    top = scores >= np.sort(scores)[:, [-3]]
    assert quality.at_k["f1@3"] == pytest.approx(f1_score(truth, top, average="samples"))


@pytest.mark.parametrize("second", [[], ["z"]])
def test_splits_are_stratified_seeded_and_survive_a_class_of_one(second):
    y = [["a", *second]] * 20 + [["b"]] * 10 + [["c"]]
    tests = [test for _, test in folds(y, 5, seed=1)]
    assert sorted(np.concatenate(tests)) == list(range(31))
    assert all((test < 20).sum() == 4 and ((test >= 20) & (test < 30)).sum() == 2 for test in tests)
    assert tests[0].tolist() == folds(y, 5, seed=1)[0][1].tolist() != folds(y, 5, 2)[0][1].tolist()
    assert all(30 in hold_out(y, 0.9, seed)[0] for seed in range(5))
