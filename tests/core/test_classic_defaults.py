"""What keeps the classic methods at their published quality."""

import numpy as np
import pytest
from scipy import sparse

from hetnet import KNN, ContentClassifier, HybridClassifier, Representation, SCutFBR, make_model
from hetnet.classify import DeltaKNN, NaiveBayes, RelationalClassifier
from hetnet.decide import FixedCut
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import Mistakes
from hetnet.graph import GraphBuilder, Labels
from hetnet.review import TDP
from hetnet.review.quality import correlations
from hetnet.rules import RuleClassifier, export


def test_a_trifle_of_micro_f1_does_not_silence_a_small_class():
    # One in five of the entities that score 0.5 for the small class is in it.
    labels = Labels.of([["big", "small"]] * 5 + [["big"]] * 4995)
    small = np.r_[[0.5] * 24, 0.9, [0.0] * 4975]
    decider = SCutFBR().fit(np.c_[np.ones(5000), small], labels)
    assert decider.decide(np.array([[1.0, 0.5]])).all()


def test_smoothing_follows_the_scale_of_the_weights():
    counts, labels = sparse.csr_array([[1.0, 0]] * 9 + [[0, 1.0]]), Labels.of([*"aaaaaaaaab"])
    scores = [
        NaiveBayes(alpha).fit(counts * scale, labels).scores(sparse.csr_array([[0, 1.0]]))
        for alpha, scale in ((1, 1), (None, 1), (None, 0.1), (1, 0.1))
    ]
    np.testing.assert_allclose(scores[1:3], [scores[0]] * 2)
    assert scores[3][0, 1] < scores[0][0, 1] / 2


def test_of_equally_good_k_a_class_takes_the_largest():
    model = DeltaKNN(ks=[3, 1]).fit(["cats purr", "dogs bark"] * 6, ["cat", "dog"] * 6)
    assert model.k_.tolist() == [3, 3]


@pytest.mark.parametrize("name", ["knn", "delta-knn", "adaptive-knn", "naive-bayes"])
def test_a_stock_phrase_that_all_classes_use_counts_for_less(name):
    phrase, pets = "sent from my old mobile phone, please excuse errors", ["cats", "dogs", "owls"]
    texts, new = [*pets, *(f"{pet} {phrase}" for pet in pets)] * 20, [f"owls {phrase}"]
    models = make_model(name), make_model(name).set_params(representation=Representation())
    weighted, plain = (
        model.fit(texts, pets * 40).representation_.transform(new) for model in models
    )
    assert weighted.max() > 1.5 * plain.max()


def test_supervised_power_softens_the_score_and_drops_no_term():
    texts, labels = ["cat purr", "cat nap", "dog bark", "dog nap"], [0, 0, 1, 1]
    weights = [
        Representation(normalise=False, **settings).fit_transform(texts, labels).toarray()[1]
        for settings in ({}, {"supervised": "chi2", "supervised_power": 0.5})
    ]
    assert weights[1] == pytest.approx(weights[0] * [1, 4**0.5, 1, 1, 1])


@pytest.mark.parametrize("truth", ["a", "b"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_tie_goes_to_the_member_that_is_right_more_often(truth, order):
    builder, known = GraphBuilder(), {f"p{n}": "ab"[n % 2] for n in range(20)}
    other = "ab".replace(truth, "")
    papers = [(paper, label, f"word{n // 2}") for n, (paper, label) in enumerate(known.items())]
    papers += [("lone", other, "rare"), ("new", truth, "rare")]
    for name, venue, title in papers:
        builder.link(paper := builder.entity(name, "paper"), "venue", builder.entity(f"v{venue}"))
        builder.text(paper, "title", title)
    task = builder.build().task(labels=known | {"lone": other})
    members = [("titles", ContentClassifier(KNN())), ("links", RelationalClassifier("venue"))]
    model = HybridClassifier(members[::order], "equal").fit(task.X, task.y)
    assert model.predict_proba(task.unlabelled)[0] == pytest.approx([0.5, 0.5])
    for one in model, RuleClassifier(export(model)).fit(task.X, task.y):
        assert one.predict(task.unlabelled).tolist() == [truth]


@pytest.mark.parametrize("tuned", [False, True])
def test_tdp_is_not_drowned_by_distant_classes(tuned):
    # Entities with one label are sure and right; those with three are doubtful and often wrong.
    random, decider = np.random.default_rng(0), FixedCut(min_score=0.5)
    scores = random.uniform(0, 0.1, (200, 60))
    scores[:100, 0], scores[100:, :3] = 0.9, random.uniform(0.6, 0.8, (100, 3))
    scores[100:, 3:8] = 0.45
    truth = np.zeros(scores.shape, int)
    truth[:, 0], truth[100:, 1:8] = 1, random.random((100, 7)) < 0.5
    outcome = Outcome(Labels.of(truth), scores, scores >= 0.5)
    true, tdp = Mistakes.of(outcome).entity_f1, TDP("BRS")
    assert correlations(tdp.predict(scores, outcome.assigned, decider), true).pearson < 0
    tdp.fit(outcome, decider if tuned else None)
    assert correlations(tdp.predict(scores, outcome.assigned, decider), true).pearson > 0.7


def test_tdp_doubts_a_label_that_was_given_for_want_of_any():
    scores, decider = np.array([[0.9, 0.0], [0.1, 0.0]]), FixedCut(min_score=0.5)
    outcome = Outcome(Labels.of([["a"], ["b"]]), scores, scores > 0)
    sure, forced = TDP("BRS").fit(outcome).predict(scores, outcome.assigned, decider)
    assert forced < 0.1 and sure > 0.8
